"""Each term's say on each concept under one model, worked out when the term is first met."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iconcat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.events import Photo
from photolore.methods.ridge.judging import Floats
from photolore.methods.ridge.tables import MAX_TERMS_A_PHOTO, written_terms
from photolore.methods.ridge.terms import NAMES_FROM, TermBank
from photolore.methods.ridge.words import WordWeights, for_pooling, pooled

_CELLS, _MOST_TERMS, _LEAST_TERMS = 20_000_000, 200_000, 8_000
_CELLS_PER_STEP = 500_000
_FIRST_CELLS = 1 << 24


@dataclass
class Heard:
    """What some photos' terms say. Arrays are photos by concepts."""

    sums: Floats
    strongest: Floats
    named: NDArray[np.uint8]
    """1 where a term names the concept itself."""
    implied: NDArray[np.uint8]
    """1 where a term names the concept or a narrower one."""
    terms: sparse.csr_array
    """Photos by the bank's rows: 1 for each term that a photo has."""
    sizes: NDArray[np.integer]
    """How many terms each photo has."""


class Growing:
    """An array that rows are appended to. What `rows` has returned never changes."""

    def __init__(self, width: int, kind: type) -> None:
        # Memory is taken only as it is written to, and starting roomy saves copying.
        self._room: NDArray[Any] = np.empty((_FIRST_CELLS // width, width), kind)
        self.rows = self._room[:0]

    def extend(self, rows: NDArray[Any]) -> None:
        old, new = len(self.rows), len(self.rows) + len(rows)
        if new > len(self._room):
            self._room = np.empty((max(new, 2 * old), self.rows.shape[1]), self.rows.dtype)
            self._room[:old] = self.rows
        self._room[old:new] = rows
        self.rows = self._room[:new]


class TermTable:
    """A row for each term of a bank."""

    def __init__(self, bank: TermBank, learned: WordWeights, enrich: bool) -> None:
        self.bank, self._learned, self._enrich = bank, learned, enrich
        self._concepts = concepts = len(bank.reader.vocabulary)
        self.weights = Growing(concepts, np.float32)
        self.powers = Growing(concepts, np.float32)
        self._flag_words = -(-2 * concepts // 64)
        self._flags = Growing(self._flag_words, np.uint64)
        self._catch_up()

    @property
    def is_full(self) -> bool:
        room = min(_MOST_TERMS, max(_LEAST_TERMS, _CELLS // self._concepts))
        return len(self.bank.terms) > room or len(self.bank) > 2 * _MOST_TERMS

    def _catch_up(self) -> None:
        step = max(1, _CELLS_PER_STEP // self._concepts)
        with self.bank.lock:
            for start in range(len(self._flags.rows), len(self.bank.terms), step):
                rows = np.arange(start, min(start + step, len(self.bank.terms)))
                meanings = self.bank.meanings(rows)
                self.weights.extend(self._learned.weights(meanings, self._enrich))
                self.powers.extend(for_pooling(self._learned.strengths_of(meanings)))
                flags = np.zeros((len(rows), 2, 32 * self._flag_words), bool)
                flags[:, 0, : self._concepts] = meanings.own_matches >= NAMES_FROM
                flags[:, 1, : self._concepts] = meanings.matches >= NAMES_FROM
                self._flags.extend(np.packbits(flags).view(np.uint64).reshape(len(rows), -1))

    def hear(self, photos: Sequence[Photo]) -> Heard:
        written = [
            written_terms(photo) if photo.title or photo.description else photo.tags
            for photo in photos
        ]
        rows = self.bank.rows(reduce(iconcat, written, []))
        if rows.max(initial=0) >= len(self._flags.rows):
            self._catch_up()
        # `_flags` grows last, so the others have at least as many rows.
        flags = self._flags.rows
        terms = _distinct(rows, np.fromiter(map(len, written), np.intp, len(photos)), len(flags))
        sizes = terms.indptr[1:] - terms.indptr[:-1]
        sums = terms @ self.weights.rows[: len(flags)]
        sums *= scale_of(sizes)[:, None]
        sums += self.weights.rows[0]
        strongest = pooled(terms @ self.powers.rows[: len(flags)])

        words = np.zeros((len(photos), self._flag_words), np.uint64)
        [tagged] = sizes.nonzero()
        words[tagged] = np.bitwise_or.reduceat(flags.take(terms.indices, 0), terms.indptr[tagged])
        named, implied = (
            np.unpackbits(half, axis=1, count=self._concepts)
            for half in words.view(np.uint8).reshape(-1, 2, 4 * self._flag_words).swapaxes(0, 1)
        )
        return Heard(sums, strongest, named, implied, terms, sizes)


def scale_of(sizes: NDArray[np.integer]) -> Floats:
    """The factor of each term's weight, on photos with so many terms."""
    # Past the number of terms that learning takes from a photo, more must not weigh more.
    return (np.sqrt(np.minimum(sizes, MAX_TERMS_A_PHOTO)) / np.maximum(sizes, 1)).astype(np.float32)


def _distinct(rows: NDArray[np.int32], sizes: NDArray[np.intp], width: int) -> sparse.csr_array:
    """Photos by the bank's rows, with each term once and without the empty one."""
    # One sort of all cells is several times quicker than SciPy's of each photo's.
    cells = (np.arange(len(sizes)) << 32).repeat(sizes) | rows
    cells.sort()
    is_kept = cells.astype(np.int32) > 0
    is_kept[1:] &= cells[1:] != cells[:-1]
    dropped = np.bincount(cells[~is_kept] >> 32, minlength=len(sizes))
    bounds = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes - dropped, out=bounds[1:])
    columns = cells[is_kept].astype(np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, bounds), (len(sizes), width))
