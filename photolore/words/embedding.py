"""Terms as vectors, from the token embeddings in wordllama's wheel.

The files are read directly: importing wordllama takes half a second and configures logging.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer
from tokenizers.models import Model

WIDTH = 256


def embed(terms: Sequence[str], width: int = WIDTH) -> NDArray[np.float32]:
    """A row of unit length for each term, and of zeros for an empty one."""
    return embed_tokens(tokens_of(terms), width)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at length 1, or else 0."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[:, None]


def tokens_of(terms: Sequence[str]) -> list[tuple[int, ...]]:
    # The tokenizer around this model only marks the spaces, and takes twice as long as the model.
    cut = _model()[0].tokenize
    return [
        tuple([token.id for token in cut("▁" + term.replace(" ", "▁"))]) if term else ()
        for term in terms
    ]


def embed_tokens(tokens: Sequence[Sequence[int]], width: int = WIDTH) -> NDArray[np.float32]:
    """The model was trained so that its first columns serve on their own."""
    weights = _model()[1]
    starts = np.array([0, *accumulate(map(len, tokens))], np.int32)
    columns = np.fromiter(chain.from_iterable(tokens), np.int32, starts[-1])
    counts = csr_array(
        (np.ones(len(columns), np.float32), columns, starts), shape=(len(tokens), len(weights))
    )
    return unit((counts @ weights)[:, :width])


@cache
def _model() -> tuple[Model, NDArray[np.float32]]:
    package = find_spec("wordllama")
    assert package and package.origin, "wordllama is a dependency"
    folder = Path(package.origin).parent
    model = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json")).model
    weights = load_file(folder / f"weights/l2_supercat_{WIDTH}.safetensors")
    return model, weights["embedding.weight"].astype(np.float32)
