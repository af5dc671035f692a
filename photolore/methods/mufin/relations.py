"""From keywords to concepts, and which relations to trust for each concept."""

from functools import lru_cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from photolore.methods.mufin.terms import CACHED_TERMS, TermRows
from photolore.vocabulary.model import Vocabulary
from photolore.words.concepts import Relation
from photolore.words.reading import TagReader

RELATIONS = get_args(Relation)

# Before any label, a relation is taken to succeed this often, on this much evidence.
_PRESUMED_SUCCESS, _PRESUMED_EVIDENCE = 0.5, 2.0
_LEAST_SUCCESS = 0.08
# Many faint links must not add up to a sure one, nor one photo's synonyms to a majority.
_DOUBT = 1.5
_MOST_FROM_ONE_PHOTO = 2


class Linker:
    """Relates terms to one vocabulary's concepts. It holds nothing that was learned."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        reader = TagReader(vocabulary)

        @lru_cache(CACHED_TERMS)
        def links(term: str) -> tuple[tuple[int, int, float], ...]:
            matches = reader.read([term])[0].matches
            return tuple(
                (match.column, RELATIONS.index(match.relation), match.strength**_DOUBT)
                for match in matches
            )

        self.links = links
        """A term's concepts, each with the relation's position in `RELATIONS` and a strength."""

    def __reduce__(self) -> tuple[object, ...]:
        return linker_of, (self.vocabulary,)

    def contributions(self, photos: TermRows) -> csr_array:
        """Photos by concepts, with a column for each relation of each concept."""
        cells = [
            (row, column * len(RELATIONS) + relation, strength)
            for term, row in photos.column_of.items()
            for column, relation, strength in self.links(term)
        ]
        rows, columns, strengths = np.array(cells).reshape(-1, 3).T
        shape = (len(photos.column_of), len(self.vocabulary) * len(RELATIONS))
        places = (rows.astype(np.int32), columns.astype(np.int32))
        return photos.matrix() @ csr_array((strengths.astype(np.float32), places), shape)


@lru_cache(1)
def linker_of(vocabulary: Vocabulary) -> Linker:
    return Linker(vocabulary)


def select_relations(
    contributions: csr_array, shown: NDArray[np.bool_], judged: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Concepts by relations: a weight from how much more often than chance each was right.

    One that nothing is known of weighs 1, and one that fails is ruled out.
    """
    usual = (shown.sum(0) + 1) / (judged.sum(0) + 2)
    logged = contributions.tocoo()
    cells = (logged.row, logged.col // len(RELATIONS))
    evidence = logged.data * judged[cells]
    beyond_chance = (shown[cells] - usual[cells[1]]) / (1 - usual[cells[1]])
    tried, succeeded = (
        np.bincount(logged.col, amounts, contributions.shape[1])
        for amounts in (evidence, evidence * beyond_chance)
    )
    success = (succeeded + _PRESUMED_SUCCESS * _PRESUMED_EVIDENCE) / (tried + _PRESUMED_EVIDENCE)
    weights = np.where(success < _LEAST_SUCCESS, 0, success / _PRESUMED_SUCCESS)
    return weights.reshape(-1, len(RELATIONS)).astype(np.float32)


class Weighing:
    """From contributions to photos by concepts: the relations' added up."""

    def __init__(self, weights: NDArray[np.float32]) -> None:
        places = np.arange(weights.size, dtype=np.int32)
        shape = (weights.size, len(weights))
        self._summing = csr_array((weights.ravel(), (places, places // len(RELATIONS))), shape)

    def __call__(self, contributions: csr_array) -> csr_array:
        summed = contributions @ self._summing
        np.minimum(summed.data, _MOST_FROM_ONE_PHOTO, out=summed.data)
        return summed
