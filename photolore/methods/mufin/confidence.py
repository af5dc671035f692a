"""From scores to confidences, and the check against the vocabulary's structure."""

from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from photolore.methods.logistic import fit_logistic
from photolore.vocabulary.model import Vocabulary

Matrix = NDArray[np.float32]
Flags = NDArray[np.bool_]
# How firmly slope and offset are held at where they start, in photos' worth of evidence.
_FIRMNESS = np.array([[8.0, 4.0]])
_LEAST_SLOPE = 0.1
_EDGE = 1e-4


class Confidence:
    """A rising curve from score to confidence: one for all concepts, or one for each.

    With no labels it changes nothing, and a concept with few stays near the common curve.
    """

    def __init__(self, scores: Matrix, shown: Flags, judged: Flags, specific: bool) -> None:
        counts = (judged & (scores > 0)).T
        odds, targets = _log_odds(scores).T, shown.T.astype(np.float32)
        inputs = np.stack([odds * counts, counts], axis=1)
        self._curve = np.tile([1.0, 0.0], (len(counts), 1))
        if counts.any():
            pooled = inputs.swapaxes(0, 1)[None, :, counts], targets[None, counts]
            self._curve[:] = fit_logistic(
                *pooled, np.ones_like(pooled[1]), self._curve[:1], _FIRMNESS
            )
            if specific:
                self._curve = fit_logistic(inputs, targets, counts, self._curve, _FIRMNESS)
        self._curve[:, 0] = np.maximum(self._curve[:, 0], _LEAST_SLOPE)

    def __call__(self, scores: Matrix) -> Matrix:
        confidence, cells = np.zeros_like(scores), np.flatnonzero(scores > 0)
        slope, offset = self._curve.take(cells % scores.shape[1], axis=0).T
        confidence.put(cells, expit(slope * _log_odds(scores.take(cells)) + offset))
        return confidence


def _log_odds(scores: Matrix) -> Matrix:
    return logit(_EDGE + (1 - 2 * _EDGE) * scores)


class Ontology:
    """The vocabulary's broader concepts and exclusive groups."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        narrower: dict[int, list[int]] = {}
        for column, ancestors in enumerate(vocabulary.ancestors):
            for above in ancestors:
                narrower.setdefault(above, [above]).append(column)
        self._broader = np.array(list(narrower), np.intp)
        self._families = np.fromiter(chain.from_iterable(narrower.values()), np.intp)
        self._starts = np.cumsum([0, *map(len, narrower.values())])[:-1]
        # A concept claims each group that it, or a concept above it, is a member of.
        self._claims: dict[int, list[tuple[int, int]]] = {}
        for group, members in enumerate(vocabulary.exclusive_columns):
            for member in members:
                for column in narrower.get(member, (member,)):
                    self._claims.setdefault(column, []).append((group, member))
        self._claimants = np.array(sorted(self._claims), np.intp)

    def with_broader(self, scores: Matrix) -> Matrix:
        raised = scores.copy()
        families = scores.take(self._families, axis=1)
        raised[:, self._broader] = np.maximum.reduceat(families, self._starts, axis=1)
        return raised

    def conflicts(self, scores: Matrix) -> list[tuple[int, int, int]]:
        """(photo, discarded concept, the one it lost to), visiting concepts by falling score."""
        discarded = []
        contested = scores.take(self._claimants, axis=1)
        rows, places = np.divmod(np.flatnonzero(contested > 0), max(1, len(self._claimants)))
        ranked = self._claimants[places[np.lexsort((-contested[rows, places], rows))]].tolist()
        bounds = rows.searchsorted(np.arange(len(scores) + 1)).tolist()
        for row, (first, end) in enumerate(pairwise(bounds)):
            taken: dict[int, int] = {}
            for column in ranked[first:end]:
                for group, member in self._claims[column]:
                    if taken.get(group, member) != member:
                        discarded.append((row, column, taken[group]))
                        break
                else:
                    taken.update(self._claims[column])
        return discarded
