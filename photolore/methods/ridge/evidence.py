"""Gathers what a fit needs from the tables and the examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.counts import (
    Counts,
    Parts,
    commonest,
    gather,
    moving,
    numbered,
    positions,
    row_numbers,
)
from photolore.examples import Example, judged_mask, label_matrices
from photolore.knowledge import Knowledge
from photolore.methods.ridge.tables import (
    CONCEPT_PIXEL,
    CONCEPT_TAG,
    EVERY,
    PHOTO,
    TERM_SCALE,
    table_name,
    term_rows,
)

# Each bounds the cells of a photos-by-concepts array, and so the memory of a fit.
_SAMPLE_CELLS = 2_000_000
_MOST_SAMPLED, _LEAST_SAMPLED = 16_000, 1_000
_MOST_REVIEWED = 100_000
_TERM_CELLS, _MOST_TERMS, _LEAST_TERMS = 8_000_000, 100_000, 3_000


@dataclass
class Labeled:
    """Some examples, with their labels as photos by concepts."""

    examples: list[Example]
    shown: NDArray[np.bool_]
    judged: NDArray[np.bool_]

    def only(self, rows: Sequence[int]) -> "Labeled":
        return Labeled([self.examples[row] for row in rows], self.shown[rows], self.judged[rows])

    def seen_by(self, model: str) -> list[int]:
        sights = (example.sight for example in self.examples)
        return [row for row, sight in enumerate(sights) if sight and sight.model == model]


@dataclass
class Terms:
    """Some examples' X."""

    names: list[str]
    rows: sparse.csr_array

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Terms":
        names, rows = term_rows([example.photo for example in examples])
        rows.data = rows.data.astype(np.float32) / TERM_SCALE
        return cls(names, rows)

    def first_photos(self, limit: int) -> "Terms":
        """As many of the first photos as have at most `limit` terms between them."""
        if len(self.names) <= limit:
            return self
        columns = self.rows.tocsc()
        first_uses = columns.indices[columns.indptr[:-1]]
        photos = np.sort(first_uses)[limit]
        is_used = first_uses < photos
        return Terms(list(compress(self.names, is_used)), self.rows[:photos][:, is_used])

    def over(self, column_of: Mapping[str, int]) -> sparse.csr_array:
        """X with these columns, leaving out all other terms."""
        return self.rows @ moving(positions(self.names, column_of), len(column_of), np.float32)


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


class Evidence:
    """The tables, the verdicts that they lack, and a sample of full labels to calibrate on."""

    def __init__(self, knowledge: Knowledge, tables: Mapping[str, Iterable[Counts]]) -> None:
        self.vocabulary = vocabulary = knowledge.vocabulary
        self._tables, self._judged_sets = tables, knowledge.judged_sets
        in_use = sorted({name.split(" ", 2)[1] for name in tables})
        self._masks = {name: judged_mask(self._judged_sets[name], vocabulary) for name in in_use}

        reviewed = list(islice(knowledge.reviewed_examples(), _MOST_REVIEWED))
        self.verdicts = self._labeled(reviewed)
        self.verdicts.judged &= ~self._listed(reviewed)
        self.verdicts = self.verdicts.only(np.flatnonzero(self.verdicts.judged.any(1)).tolist())

        size = int(np.clip(_SAMPLE_CELLS // len(vocabulary), _LEAST_SAMPLED, _MOST_SAMPLED))
        # Verdicts are given where the model is unsure, so they would be an unfair sample.
        sampled = list(islice((one for one in knowledge.examples() if one.judged), size))
        self.sample_terms = Terms.of(sampled).first_photos(term_limit(len(vocabulary)))
        del sampled[self.sample_terms.rows.shape[0] :]
        self.sample = self._labeled(sampled)
        self.sample.judged = self._listed(sampled)

    def _labeled(self, examples: list[Example]) -> Labeled:
        labels = label_matrices(examples, self.vocabulary, self._judged_sets, implied=True)
        return Labeled(examples, *labels)

    def _listed(self, examples: Sequence[Example]) -> NDArray[np.bool_]:
        masks = np.array([np.zeros(len(self.vocabulary), bool), *self._masks.values()])
        row_of = {name: row for row, name in enumerate(("", *self._masks))}
        return masks[[row_of[example.judged] for example in examples]]

    def cohorts(self) -> Iterator[Cohort]:
        columns_of: dict[tuple[str, ...], list[int]] = {}
        for column in range(len(self.vocabulary)):
            judged_in = tuple(name for name, mask in self._masks.items() if mask[column])
            columns_of.setdefault(judged_in, []).append(column)
        return (Cohort(np.array(columns_of[names]), names) for names in sorted(columns_of))

    def parts(self, table: str, judged_sets: Iterable[str] | None = None, *model: str) -> Parts:
        names = self._masks if judged_sets is None else judged_sets
        tables = [self._tables.get(table_name(table, name, *model), ()) for name in names]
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


def term_limit(concepts: int) -> int:
    """How many terms an array of terms by concepts may have."""
    return int(np.clip(_TERM_CELLS // concepts, _LEAST_TERMS, _MOST_TERMS))
