"""From scores to confidences, and the check against the vocabulary's structure."""

from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from photolore.vocabulary.model import Vocabulary

Matrix = NDArray[np.float32]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# How firmly slope and offset are held at where they start, in photos' worth of evidence.
_FIRMNESS = np.array([8.0, 4.0])
_NEWTON_STEPS = 12
_EDGE = 1e-4


class Confidence:
    """A rising curve from score to confidence: one for all concepts, or one for each.

    With no labels it changes nothing, and a concept with few stays near the common curve.
    """

    def __init__(self, scores: Matrix, shown: Flags, judged: Flags, specific: bool) -> None:
        cells = np.flatnonzero(judged & (scores > 0))
        odds, is_shown = _log_odds(scores.take(cells)).astype(float), shown.take(cells)
        concepts = scores.shape[1]
        common = _logistic(odds, is_shown, np.zeros_like(cells), np.array([[1.0, 0.0]]))
        self._curve = common.repeat(concepts, axis=0)
        if specific:
            self._curve = _logistic(odds, is_shown, cells % concepts, self._curve)

    def __call__(self, scores: Matrix) -> Matrix:
        confidence, cells = np.zeros_like(scores), np.flatnonzero(scores > 0)
        slope, offset = self._curve.take(cells % scores.shape[1], axis=0).T
        confidence.put(cells, expit(slope * _log_odds(scores.take(cells)) + offset))
        return confidence


def _log_odds(scores: Matrix) -> Matrix:
    return logit(_EDGE + (1 - 2 * _EDGE) * scores)


def _logistic(x: Floats, y: Flags, concept: NDArray[np.intp], start: Floats) -> Floats:
    """A slope and an offset for each concept: thousands of tiny regressions, solved together."""

    def summed(terms: Floats) -> NDArray[Any]:
        return np.bincount(concept, terms, len(start))

    curve = start.copy()
    for _ in range(_NEWTON_STEPS):
        chance = expit(curve[:, 0].take(concept) * x + curve[:, 1].take(concept))
        error, spread = chance - y, chance * (1 - chance)
        gradient = np.stack([summed(error * x), summed(error)], 1) + _FIRMNESS * (curve - start)
        mixed = summed(spread * x)
        hessian = np.array([[summed(spread * x * x), mixed], [mixed, summed(spread)]]).T
        step = np.linalg.solve(hessian + np.diag(_FIRMNESS), gradient[..., None])[..., 0]
        curve -= step / np.maximum(1, np.abs(step).max(1, keepdims=True))
        curve[:, 0] = np.maximum(curve[:, 0], 0.1)
    return curve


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
