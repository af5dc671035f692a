"""Reads the tally into matrices over today's concepts and the filtered, commonest tags."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.learning.counts import Counts, commonest, gather, moving, numbered
from photolore.learning.dataset import Dataset
from photolore.learning.examples import judged_mask
from photolore.methods.manzato.matrices import cells, without_diagonal
from photolore.methods.manzato.tally import ALL_PHOTOS, TALLY, VERDICT_MARK


@dataclass(frozen=True)
class Judged:
    """Rows by concepts: on how many of a row's photos the concept was judged, either way.

    That matrix is dense, so it is held by cohort: the concepts that are in the same judged sets.
    """

    by_cohort: NDArray[np.int64]
    cohort_of: NDArray[np.intp]
    verdicts: sparse.csr_array
    """Rows by concepts: the verdicts on concepts that their photo's full list did not cover."""

    def at(self, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[np.int64]:
        return self.by_cohort[rows, self.cohort_of[columns]] + cells(self.verdicts, rows, columns)

    def by_concept(self) -> NDArray[np.int64]:
        return self.by_cohort.sum(axis=0)[self.cohort_of] + self.verdicts.sum(axis=0)


class Tables:
    """The paper's w(·, ·). It holds the dataset, so a model must not keep it."""

    def __init__(self, dataset: Dataset, filtered: Callable[[str], str], limit: int) -> None:
        self._dataset = dataset
        self._parts = dataset.tables(TALLY)
        self._concepts = dataset.vocabulary.column_of_key
        term_of = {tag: filtered(tag) for tag in commonest(self._table("tags"), limit)}
        self.terms = [term for term in dict.fromkeys(term_of.values()) if term]
        """The filtered tags, commonest first."""
        row_of = numbered(self.terms)
        # A word's misspellings share its row.
        self._tags = {tag: row_of[term] for tag, term in term_of.items() if term}

    def tag_tag(self) -> sparse.csr_array:
        upper = _summed(self._table("tag_tag"), self._tags, self._tags)
        return without_diagonal(upper + upper.T)

    def tag_concept(self) -> sparse.csr_array:
        return _summed(self._table("tag_concept"), self._tags, self._concepts)

    def concept_concept(self) -> sparse.csr_array:
        """Its diagonal is |S(c)|."""
        return _summed(self._table("concept_concept"), self._concepts, self._concepts)

    def judged_beside_tags(self) -> Judged:
        return self._judged("tag_judged", self._tags)

    def judged_beside_concepts(self) -> Judged:
        return self._judged("concept_judged", self._concepts)

    def judged_photos(self) -> NDArray[np.int64]:
        """|S| for each concept: a photo that says nothing of a concept is no part of its S."""
        return self._judged("photos_judged", {ALL_PHOTOS: 0}).by_concept()

    def _table(self, name: str) -> Iterable[Counts]:
        return self._parts.get(name, ())

    def _judged(self, table: str, rows: Mapping[str, int]) -> Judged:
        sets, verdicts, masks = self._judgings
        cohorts, cohort_of = np.unique(masks, axis=1, return_inverse=True)
        by_set = _summed(self._table(table), rows, sets)
        by_verdict = _summed(self._table(table), rows, numbered(list(verdicts)))
        to_concepts = moving(np.fromiter(verdicts.values(), np.int32), len(self._concepts), int)
        return Judged(by_set @ cohorts.astype(int), cohort_of.ravel(), by_verdict @ to_concepts)

    @cached_property
    def _judgings(self) -> tuple[dict[str, int], dict[str, int], NDArray[np.bool_]]:
        """The row of each judged set in the masks, the column that each verdict adds to, masks."""
        vocabulary = self._dataset.vocabulary
        keys_of = {"": (), **self._dataset.judged_sets}
        sets = numbered(sorted(keys_of))
        masks = np.array([judged_mask(keys_of[name], vocabulary) for name in sets])
        verdicts = {}
        for judging in set().union(*(part.columns for part in self._table("photos_judged"))):
            name, mark, key = judging.partition(VERDICT_MARK)
            column = self._concepts.get(key)
            if mark and column is not None and name in sets and not masks[sets[name], column]:
                verdicts[judging] = column
        return sets, verdicts, masks


def _summed(
    parts: Iterable[Counts], rows: Mapping[str, int], columns: Mapping[str, int]
) -> sparse.csr_array:
    """`gather`, where several names may share a position, so that fewer are needed."""
    summed = gather(parts, rows, columns)
    summed.resize([max(names.values(), default=-1) + 1 for names in (rows, columns)])
    return summed
