"""Each term's say on each concept under one model, worked out when the term is first met."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iconcat
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.events import Photo
from photolore.learning.bounds import Bound
from photolore.methods.ridge.bounds import CACHED_TERMS
from photolore.methods.ridge.context.correcting import apply_choices, apply_hints, mark
from photolore.methods.ridge.context.uses import ContextChanges, Uses
from photolore.methods.ridge.growing import Growing
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.matching import NAMES_FROM
from photolore.methods.ridge.tables import EVERY, MAX_TERMS_A_PHOTO, written_terms
from photolore.methods.ridge.terms import TermBank
from photolore.methods.ridge.words import WordWeights, for_pooling, pooled

_TERMS_PER_STEP = Bound(500_000, 100, 4000)


@dataclass
class Adjustment:
    """What the newest labels add to some terms' rows. Arrays are those terms by concepts."""

    terms: list[str]
    weights: Floats
    powers: Floats
    _places: tuple["TermTable", NDArray[np.int32]] | None = None

    def among(self, rows: NDArray[np.int32], table: "TermTable") -> "AdjustedUses":
        if (known := self._places) is None or known[0] is not table:
            own = table.rows(self.terms)
            known = table, np.full(own.max() + 2, -1, np.int32)
            known[1][own] = np.arange(len(own))
            self._places = known
        places = known[1].take(rows, mode="clip")
        [uses] = (places >= 0).nonzero()
        return AdjustedUses(uses, self.weights[places[uses]], self.powers[places[uses]])


class AdjustedUses(NamedTuple):
    """Some uses of terms, and what an adjustment adds to each."""

    uses: NDArray[np.intp]
    weights: Floats
    powers: Floats


@dataclass
class TermScores:
    """What some photos' terms say. Arrays are photos by concepts."""

    sums: Floats
    strongest: Floats
    named: NDArray[np.uint8]
    """1 where a term names the concept itself."""
    implied: NDArray[np.uint8]
    """1 where a term names the concept or a narrower one."""
    terms: sparse.csr_array
    """Photos by the table's rows: 1 for each term that a photo has."""
    sizes: NDArray[np.integer]
    """How many terms each photo has."""
    chosen: ContextChanges | None
    hinted: ContextChanges | None
    """What reading the terms in context changed. Their `uses` are the cells of `terms`."""
    adjusted: AdjustedUses | None


class TermTable:
    """A row for each of a bank's terms that was heard under this model. `EVERY` is row 0."""

    def __init__(self, bank: TermBank, learned: WordWeights, enrich: bool) -> None:
        self.bank, self._learned, self._enrich = bank, learned, enrich
        self._concepts = concepts = len(bank.reader.vocabulary)
        self.weights = Growing(concepts, np.float32)
        self.powers = Growing(concepts, np.float32)
        self._flag_words = -(-2 * concepts // 64)
        self._flags = Growing(self._flag_words, np.uint64)
        self._in_bank = Growing(1, np.int32, 1024)
        self._row_of = np.zeros(0, np.int32)
        """By row in the bank, with -1 for the terms that have none."""
        self._lock = Lock()
        self.rows([EVERY])

    @property
    def in_bank(self) -> NDArray[np.int32]:
        """By row, the term's row in the bank."""
        return self._in_bank.rows[:, 0]

    @property
    def is_full(self) -> bool:
        return self.bank.is_full or len(self.in_bank) > CACHED_TERMS(self._concepts)

    def rows(self, written: Sequence[str]) -> NDArray[np.int32]:
        in_bank = self.bank.rows(written)
        if (missing := len(self.bank.terms) - len(self._row_of)) > 0:
            with self._lock:
                self._row_of = np.append(self._row_of, np.full(missing + 4096, -1, np.int32))
        rows = self._row_of.take(in_bank)
        if len(places := np.flatnonzero(rows < 0)):
            with self._lock:
                new = np.unique(in_bank[places])
                self._add(new[self._row_of[new] < 0])
            rows[places] = self._row_of[in_bank[places]]
        return rows

    def _add(self, in_bank: NDArray[np.int32]) -> None:
        step = _TERMS_PER_STEP(self._concepts)
        for start in range(0, len(in_bank), step):
            some = in_bank[start : start + step]
            meanings = self.bank.meanings(some)
            weights = self._learned.weights(meanings, self._enrich)
            powers = for_pooling(self._learned.strengths_of(meanings))
            flags = np.zeros((len(some), 2, 32 * self._flag_words), bool)
            flags[:, 0, : self._concepts] = meanings.named
            flags[:, 1, : self._concepts] = meanings.matches >= NAMES_FROM
            self.weights.extend(weights)
            self.powers.extend(powers)
            self._flags.extend(np.packbits(flags).view(np.uint64).reshape(len(some), -1))
            self._in_bank.extend(some[:, None])
            self._row_of[some] = np.arange(len(self.in_bank) - len(some), len(self.in_bank))

    def score_terms(
        self, photos: Sequence[Photo], adjustment: Adjustment | None = None
    ) -> TermScores:
        written = [
            written_terms(photo) if photo.title or photo.description else photo.tags
            for photo in photos
        ]
        rows = self.rows(reduce(iconcat, written, []))
        # Other threads may add rows meanwhile, and `in_bank` grows after the arrays.
        width = len(self.in_bank)
        terms = _distinct(rows, np.fromiter(map(len, written), np.intp, len(photos)), width)
        sizes = terms.indptr[1:] - terms.indptr[:-1]
        sums = terms @ self.weights.rows[:width]
        powers = terms @ self.powers.rows[:width]
        owners = np.arange(len(photos)).repeat(sizes)
        uses = Uses(self.in_bank.take(terms.indices), owners, terms.indptr, sizes)
        if chosen := self.bank.choices.changes(uses):
            own_powers = self.powers.rows[terms.indices[chosen.uses], chosen.columns]
            apply_choices(chosen, owners[chosen.uses], own_powers, sums, powers)
        if hinted := self.bank.hints.changes(uses):
            apply_hints(hinted, owners[hinted.uses], powers)
        if adjusted := adjustment.among(terms.indices, self) if adjustment else None:
            moved = owners[adjusted.uses]
            np.add.at(sums, moved, adjusted.weights)
            np.add.at(powers, moved, adjusted.powers)
            powers[moved] = np.maximum(powers[moved], 0)
        sums *= scale_of(sizes)[:, None]
        sums += self.weights.rows[0]
        strongest = pooled(powers)

        words = np.zeros((len(photos), self._flag_words), np.uint64)
        [tagged] = sizes.nonzero()
        flags = self._flags.rows.take(terms.indices, 0)
        words[tagged] = np.bitwise_or.reduceat(flags, terms.indptr[tagged])
        halves = words.view(np.uint8).reshape(-1, 2, 4 * self._flag_words).swapaxes(0, 1)
        named, implied = np.unpackbits(halves, axis=2, count=self._concepts)
        for changes in filter(None, (chosen, hinted)):
            mark(changes, owners[changes.uses], strongest, named, implied)
        return TermScores(sums, strongest, named, implied, terms, sizes, chosen, hinted, adjusted)


def scale_of(sizes: NDArray[np.integer]) -> Floats:
    """The factor of each term's weight, on photos with so many terms."""
    # Past the number of terms that learning takes from a photo, more must not weigh more.
    return (np.sqrt(np.minimum(sizes, MAX_TERMS_A_PHOTO)) / np.maximum(sizes, 1)).astype(np.float32)


def _distinct(rows: NDArray[np.int32], sizes: NDArray[np.intp], width: int) -> sparse.csr_array:
    """Photos by the table's rows, with each term once and without the empty one."""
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
