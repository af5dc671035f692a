"""Adds up the tables, in the shapes that a fit needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.learning.counts import (
    Counts,
    Parts,
    commonest,
    gather,
    moving,
    numbered,
    positions,
    row_numbers,
)
from photolore.learning.dataset import EXAMPLES_PER_COUNT, Dataset, batched
from photolore.learning.examples import Example, judged_mask
from photolore.methods.ridge.tables import (
    CONCEPT_PIXEL,
    CONCEPT_TAG,
    EVERY,
    PHOTO,
    TALLY,
    TERM_SCALE,
    table_name,
)


@dataclass
class Cohort:
    """Concepts that were judged on the same photos, and so share one XᵀX."""

    columns: NDArray[np.intp]
    judged_sets: tuple[str, ...]


@dataclass
class TermCounts:
    """What the tables hold on some concepts of one cohort. Arrays are terms by those concepts."""

    columns: NDArray[np.intp]
    sums: NDArray[np.float32]
    """XᵀY."""
    shown: NDArray[np.float32]
    """Photos that have the term and show the concept."""
    uses: NDArray[np.float32]
    """One column: photos that have the term."""


class TableSums:
    """The co-occurrence tables of the photos with full lists."""

    def __init__(self, dataset: Dataset) -> None:
        self.vocabulary = vocabulary = dataset.vocabulary
        self._tables = dataset.tables(TALLY)
        self._taken_out: dict[str, list[Counts]] = {}
        in_use = sorted({name.split(" ", 2)[1] for name in self._tables})
        self._masks = {one: judged_mask(dataset.judged_sets[one], vocabulary) for one in in_use}

    def take_out(self, examples: Sequence[Example]) -> None:
        for some in batched(examples, EXAMPLES_PER_COUNT):
            for name, part in TALLY.count(some).items():
                self._taken_out.setdefault(name, []).append(-part)

    def photos(self) -> int:
        every = gather(self.parts(CONCEPT_TAG), {EVERY: 0}, {EVERY: 0})
        return int(every.sum()) // PHOTO

    def cohorts(self) -> Iterator[Cohort]:
        columns_of: dict[tuple[str, ...], list[int]] = {}
        for column in range(len(self.vocabulary)):
            judged_in = tuple(name for name, mask in self._masks.items() if mask[column])
            columns_of.setdefault(judged_in, []).append(column)
        return (Cohort(np.array(columns_of[names]), names) for names in sorted(columns_of))

    def parts(self, table: str, judged_sets: Iterable[str] | None = None, *model: str) -> Parts:
        names = self._masks if judged_sets is None else judged_sets
        tables = [
            held.get(table_name(table, name, *model), ())
            for held in (self._tables, self._taken_out)
            for name in names
        ]
        return Parts(lambda: chain(*tables))

    def image_widths(self) -> dict[str, int]:
        """By image model, the columns of its X. One whose photos are all forgotten is left out."""
        models = {model for name in self._tables for model in name.split(" ", 2)[2:]}
        return {
            model: int(row.partition("/")[2])
            for model in models
            for row in commonest(self.parts(CONCEPT_PIXEL, None, model), 1)
        }

    def commonest_terms(self, limit: int) -> list[str]:
        def uses(part: Counts) -> Counts:
            only_every = moving(positions(part.columns, {EVERY: 0}), 1, np.int64)
            return Counts(part.rows, [EVERY], part.values @ only_every)

        return commonest(Parts(lambda: map(uses, self.parts(CONCEPT_TAG))), limit)

    def by_concept(
        self, parts: Iterable[Counts], row_of: Mapping[str, int], cohort: Cohort
    ) -> sparse.csr_array:
        """A column for each concept of the cohort, and a last for any or none."""
        keys = [*(self.vocabulary.keys[column] for column in cohort.columns.tolist()), EVERY]
        return gather(parts, row_of, numbered(keys))

    def term_counts(
        self, cohort: Cohort, row_of: Mapping[str, int], at_once: int
    ) -> Iterator[TermCounts]:
        cells = self.by_concept(self.parts(CONCEPT_TAG, cohort.judged_sets), row_of, cohort).tocsc()
        uses = (cells[:, -1:].toarray() // PHOTO).astype(np.float32)
        for start in range(0, len(cohort.columns), at_once):
            columns = cohort.columns[start : start + at_once]
            both = cells[:, start : start + len(columns)].toarray(order="C")
            shown = both // PHOTO
            sums = (both - shown * PHOTO).astype(np.float32) / TERM_SCALE
            yield TermCounts(columns, sums, shown.astype(np.float32), uses)


def half_of_pairs(
    parts: Iterable[Counts], row_of: Mapping[str, int], scale: int, kind: type
) -> sparse.csr_array:
    """A matrix that, plus its transpose, is a table of pairs in full and no longer scaled."""
    half = gather(parts, row_of, row_of)
    half.data = half.data.astype(kind)
    half.data /= scale**2
    half.data[half.indices == row_numbers(half)] /= 2
    # Transposing sorts, so the order of the sums does not depend on how the parts were cut.
    return half.T.tocsr()
