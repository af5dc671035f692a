"""Correlation rules, such as "babies are cute", for emotional and abstract concepts."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from photolore.methods.mufin.collection import Collection
from photolore.vocabulary.model import Vocabulary

_LEAST_SUPPORT = 5
_RULES_PER_CONCEPT = 10
_BATCH = 2000


class Rules:
    """For each abstract concept, the concrete ones that make it clearly likelier than usual."""

    def __init__(self, collection: Collection, vocabulary: Vocabulary) -> None:
        is_abstract = np.array([concept.abstract for concept in vocabulary.concepts])
        abstract = np.flatnonzero(is_abstract)
        self._abstract = abstract
        self._causes = np.zeros((_RULES_PER_CONCEPT, len(abstract)), np.intp)
        self._confidence = np.zeros(self._causes.shape, np.float32)
        """Of the rule from each cause to its column's concept; 0 where there is none."""
        if not len(abstract) or not collection.labeled:
            return
        # Both hold shown and judged: for each concrete concept, and for all photos.
        given = np.zeros((2, len(vocabulary), len(abstract)), np.float32)
        overall = np.zeros((2, len(abstract)))
        for start in range(0, collection.labeled, _BATCH):
            labels = np.array(collection.labels.of(slice(start, start + _BATCH)))
            causes = csr_array(labels[0] * ~is_abstract, dtype=np.float32).T
            for side in range(2):
                given[side] += causes @ labels[side][:, abstract]
            overall += labels[:, :, abstract].sum(1)
        for at in range(len(abstract)):
            both, judged = given[:, :, at]
            usual = overall[0, at] / max(overall[1, at], 1)
            confidence = (both + 2 * usual) / (judged + 2)
            noise = np.sqrt(usual * (1 - usual) / (judged + 1))
            found = np.flatnonzero((both >= _LEAST_SUPPORT) & (confidence > usual + 2 * noise))
            best = found[np.argsort(-confidence[found], kind="stable")[:_RULES_PER_CONCEPT]]
            self._causes[: len(best), at] = best
            self._confidence[: len(best), at] = confidence[best]

    def infer(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        """Photos by concepts: what the strongest rule gives."""
        inferred = np.zeros_like(scores)
        inferred[:, self._abstract] = (scores.take(self._causes, axis=1) * self._confidence).max(1)
        return inferred
