"""Terms as vectors, from the token embeddings in wordllama's wheel.

The files are read directly: importing wordllama takes half a second and configures logging.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer

WIDTH = 256


def embed(terms: Sequence[str]) -> NDArray[np.float32]:
    """A row of unit length for each term, and of zeros for an empty one."""
    if not terms:
        return np.zeros((0, WIDTH), np.float32)
    tokenizer, weights = _model()
    tokens = [e.ids for e in tokenizer.encode_batch_fast(list(terms), add_special_tokens=False)]
    starts = np.cumsum([0, *map(len, tokens)])
    used, columns = np.unique(np.fromiter(chain(*tokens), np.int32), return_inverse=True)
    counts = csr_array(
        (np.ones(len(columns), np.float32), columns, starts), shape=(len(terms), len(used))
    )
    sums: NDArray[np.float32] = counts @ weights[used].astype(np.float32)
    sums /= np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-9)[:, None]
    return sums


@cache
def _model() -> tuple[Tokenizer, NDArray[np.float16]]:
    package = find_spec("wordllama")
    assert package and package.origin, "wordllama is a dependency"
    folder = Path(package.origin).parent
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json"))
    weights = load_file(folder / f"weights/l2_supercat_{WIDTH}.safetensors")
    return tokenizer, weights["embedding.weight"]
