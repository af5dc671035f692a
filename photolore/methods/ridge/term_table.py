"""Each term's say on each concept under one model, worked out when the term is first met."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.events import Photo
from photolore.methods.ridge.judging import Floats
from photolore.methods.ridge.tables import MAX_TERMS_A_PHOTO, written_terms
from photolore.methods.ridge.terms import NAMES_FROM, Growing, TermBank
from photolore.methods.ridge.words import WordWeights, for_pooling, pooled

_CELLS, _MOST_TERMS, _LEAST_TERMS = 20_000_000, 200_000, 8_000
_CELLS_PER_STEP = 500_000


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
    """Photos by the bank's rows: the factor of each term's weight."""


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
                flags = np.zeros((len(rows), 64 * self._flag_words), bool)
                matches = np.concatenate([meanings.own_matches, meanings.matches], axis=1)
                flags[:, : 2 * self._concepts] = matches >= NAMES_FROM
                self._flags.extend(np.packbits(flags, axis=1).view(np.uint64))

    def hear(self, photos: Sequence[Photo]) -> Heard:
        written = [
            written_terms(photo) if photo.title or photo.description else photo.tags
            for photo in photos
        ]
        rows = self.bank.rows(list(chain.from_iterable(written)))
        if rows.max(initial=0) >= len(self._flags.rows):
            self._catch_up()
        # `_flags` grows last, so the others have at least as many rows.
        flags, bounds = self._flags.rows, np.zeros(len(photos) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, written), np.int32, len(photos)), out=bounds[1:])
        terms = sparse.csr_array((rows > 0, rows, bounds), (len(photos), len(flags)))
        terms.sum_duplicates()
        terms.eliminate_zeros()

        sizes = np.diff(terms.indptr)
        terms.data = np.ones(terms.nnz, np.float32)
        strongest = pooled(terms @ self.powers.rows[: len(flags)])
        # Past the number of terms that learning takes from a photo, more must not weigh more.
        scale = np.sqrt(np.minimum(sizes, MAX_TERMS_A_PHOTO)) / np.maximum(sizes, 1)
        terms.data = np.repeat(scale.astype(np.float32), sizes)
        sums = terms @ self.weights.rows[: len(flags)]
        sums += self.weights.rows[0]

        words = np.zeros((len(photos), self._flag_words), np.uint64)
        tagged = np.flatnonzero(sizes)
        words[tagged] = np.bitwise_or.reduceat(flags[terms.indices], terms.indptr[tagged])
        bits = np.unpackbits(words.view(np.uint8), axis=1, count=2 * self._concepts)
        return Heard(sums, strongest, bits[:, : self._concepts], bits[:, self._concepts :], terms)
