"""Gathers what a fit needs from the tables and the examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy import sparse

from photolore.counts import Counts, Parts, gather
from photolore.examples import Example, judged_mask, label_matrices
from photolore.knowledge import Knowledge
from photolore.methods.ridge.tables import learned_terms, table_name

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
class Cohort:
    """Concepts that were judged on the same photos, and so share one XᵀX."""

    columns: NDArray[np.intp]
    judged_sets: tuple[str, ...]


class Evidence:
    """The tables, the verdicts that they lack, and a sample of full labels to calibrate on."""

    def __init__(self, knowledge: Knowledge, tables: Mapping[str, Iterable[Counts]]) -> None:
        self.vocabulary = vocabulary = knowledge.vocabulary
        self._tables, self._judged_sets = tables, knowledge.judged_sets
        in_use = sorted({name.split(" ", 2)[1] for name in tables})
        self.image_models = {model for name in tables for model in name.split(" ", 2)[2:]}
        self._masks = {name: judged_mask(self._judged_sets[name], vocabulary) for name in in_use}

        reviewed = list(islice(knowledge.reviewed_examples(), _MOST_REVIEWED))
        self.verdicts = self._labeled(reviewed)
        self.verdicts.judged &= ~self._listed(reviewed)
        self.verdicts = self.verdicts.only(np.flatnonzero(self.verdicts.judged.any(1)).tolist())

        size = int(np.clip(_SAMPLE_CELLS // len(vocabulary), _LEAST_SAMPLED, _MOST_SAMPLED))
        # Verdicts are given where the model is unsure, so they would be an unfair sample.
        listed = islice((one for one in knowledge.examples() if one.judged), size)
        sampled = list(_with_few_terms(listed, term_limit(len(vocabulary))))
        self.sample = self._labeled(sampled)
        self.sample.judged = self._listed(sampled)

    def _labeled(self, examples: list[Example]) -> Labeled:
        whole = [replace(one, concepts=one.concepts + one.implied) for one in examples]
        return Labeled(examples, *label_matrices(whole, self.vocabulary, self._judged_sets))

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

    def symmetric(
        self, parts: Iterable[Counts], row_of: Mapping[str, int], scale: int, kind: type
    ) -> sparse.csr_array:
        """A table of pairs in full, from the half that is stored, and no longer scaled."""
        half = gather(parts, row_of, row_of)
        half.data = half.data.astype(kind) / scale**2
        rows = np.repeat(np.arange(len(row_of), dtype=np.int32), np.diff(half.indptr))
        half.data[half.indices == rows] /= 2
        # Transposing sorts, so the order of the sums does not depend on how the parts were cut.
        other_half = half.T.tocsr()
        return other_half.T.tocsr() + other_half

    def by_concept(
        self, parts: Iterable[Counts], row_of: Mapping[str, int], cohort: Cohort
    ) -> NDArray[np.float64]:
        keys = self.vocabulary.keys
        column_of = {keys[column]: at for at, column in enumerate(cohort.columns.tolist())}
        return gather(parts, row_of, column_of).astype(np.float64).toarray()


def term_limit(concepts: int) -> int:
    """How many terms an array of terms by concepts may have."""
    return int(np.clip(_TERM_CELLS // concepts, _LEAST_TERMS, _MOST_TERMS))


def _with_few_terms(examples: Iterable[Example], limit: int) -> Iterator[Example]:
    terms: set[str] = set()
    for example in examples:
        terms.update(learned_terms(example.photo))
        if len(terms) > limit:
            break
        yield example
