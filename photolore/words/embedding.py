"""Terms as vectors, from the token embeddings in wordllama's wheel.

The files are read directly: importing wordllama takes half a second and configures logging.
"""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer
from tokenizers.models import Model

from photolore.words.compiled import compiled_folder

WIDTH = 256


def embed(terms: Sequence[str], width: int = WIDTH) -> NDArray[np.float32]:
    """A row of unit length for each term, and of zeros for an empty one."""
    return embed_tokens(tokens_of(terms), width)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row at length 1, or else 0."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-9)[:, None]


def tokens_of(terms: Sequence[str]) -> list[tuple[int, ...]]:
    # The tokenizer around this model only marks the spaces, and takes twice as long as the model.
    cut = _tokenizer().tokenize
    return [
        tuple([token.id for token in cut("▁" + term.replace(" ", "▁"))]) if term else ()
        for term in terms
    ]


def embed_tokens(tokens: Sequence[Sequence[int]], width: int = WIDTH) -> NDArray[np.float32]:
    """The model was trained so that its first columns serve on their own."""
    numbers = np.fromiter(chain.from_iterable(tokens), np.int32)
    return unit(sums_of_rows(_weights(width), numbers, list(map(len, tokens))))


def sums_of_rows(
    vectors: NDArray[np.float32], rows: NDArray[np.integer], sizes: ArrayLike
) -> NDArray[np.float32]:
    """For each size, the sum of that many of `rows`, taken in turn."""
    bounds = np.append(np.int32(0), np.cumsum(sizes, dtype=np.int32))
    cells = np.ones(len(rows), np.float32), rows, bounds
    return csr_array(cells, (len(bounds) - 1, len(vectors))) @ vectors


@cache
def _tokenizer() -> Model:
    return Tokenizer.from_file(_file("tokenizers/l2_supercat_tokenizer_config.json")).model


@cache
def _weights(width: int) -> NDArray[np.float32]:
    """From a file of their own, so that all processes share one copy."""

    def save(folder: Path) -> None:
        weights = load_file(_file(f"weights/l2_supercat_{WIDTH}.safetensors"))["embedding.weight"]
        np.save(folder / "weights.npy", weights[:, :width].astype(np.float32, order="C"))

    folder = compiled_folder(f"tokens-{version('wordllama')}-{width}", save)
    return np.load(folder / "weights.npy", mmap_mode="r").view(np.ndarray)


def _file(name: str) -> str:
    package = find_spec("wordllama")
    assert package and package.origin, "wordllama is a dependency"
    return str(Path(package.origin).parent / name)
