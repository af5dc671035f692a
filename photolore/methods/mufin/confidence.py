"""From scores to confidences, and the check against the vocabulary's structure."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from photolore.vocabulary.model import Vocabulary

Matrix = NDArray[np.float32]
# How firmly slope and offset are held at where they start, in photos' worth of evidence.
_FIRMNESS = np.array([8.0, 4.0])
_NEWTON_STEPS = 12
_EDGE = 1e-4


class Confidence:
    """A rising curve from score to confidence: one for all concepts, or one for each.

    With no labels it changes nothing, and a concept with few stays near the common curve.
    """

    def __init__(
        self, scores: Matrix, shown: NDArray[np.uint8], judged: NDArray[np.uint8], specific: bool
    ) -> None:
        odds, counted = _log_odds(scores), judged * (scores > 0)
        cells = np.flatnonzero(counted)[:, None]
        self._curve = _logistic(
            odds.take(cells), shown.take(cells), counted.take(cells), start=np.array([1.0, 0.0])
        )
        if specific:
            self._curve = _logistic(odds, shown, counted, start=self._curve[0])

    def __call__(self, scores: Matrix) -> Matrix:
        slope, offset = self._curve.T
        return (expit(slope * _log_odds(scores) + offset) * (scores > 0)).astype(np.float32)


def _log_odds(scores: Matrix) -> Matrix:
    return logit(_EDGE + (1 - 2 * _EDGE) * scores)


def _logistic(
    x: Matrix, y: NDArray[np.uint8], counted: NDArray[np.uint8], *, start: NDArray[np.float64]
) -> NDArray[np.float64]:
    """A slope and an offset for each column: thousands of tiny regressions, solved together."""
    curve = np.tile(start, (x.shape[1], 1))
    for _ in range(_NEWTON_STEPS):
        chance = expit(curve[:, 0] * x + curve[:, 1])
        error, spread = (chance - y) * counted, chance * (1 - chance) * counted
        gradient = np.stack([(error * x).sum(0), error.sum(0)], 1) + _FIRMNESS * (curve - start)
        mixed = (spread * x).sum(0)
        hessian = np.array([[(spread * x * x).sum(0), mixed], [mixed, spread.sum(0)]]).T
        step = np.linalg.solve(hessian + np.diag(_FIRMNESS), gradient[..., None])[..., 0]
        curve -= step / np.maximum(1, np.abs(step).max(1, keepdims=True))
        curve[:, 0] = np.maximum(curve[:, 0], 0.1)
    return curve


class Ontology:
    """The vocabulary's broader concepts and exclusive groups."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._narrower: dict[int, list[int]] = {}
        for column, ancestors in enumerate(vocabulary.ancestors):
            for above in ancestors:
                self._narrower.setdefault(above, []).append(column)
        # A concept claims each group that it, or a concept above it, is a member of.
        self._claims: dict[int, list[tuple[int, int]]] = {}
        for group, members in enumerate(vocabulary.exclusive_columns):
            for member in members:
                for column in (member, *self._narrower.get(member, ())):
                    self._claims.setdefault(column, []).append((group, member))
        self._claimants = np.array(sorted(self._claims), np.intp)

    def with_broader(self, scores: Matrix) -> Matrix:
        raised = scores.copy()
        for above, narrower in self._narrower.items():
            raised[:, above] = np.maximum(scores[:, above], scores[:, narrower].max(1))
        return raised

    def conflicts(self, scores: Matrix) -> list[tuple[int, int, int]]:
        """(photo, discarded concept, the one it lost to), visiting concepts by falling score."""
        discarded = []
        contested = scores[:, self._claimants]
        ranked = self._claimants[np.argsort(-contested, kind="stable")].tolist()
        for row, found in enumerate(np.count_nonzero(contested, axis=1).tolist()):
            taken: dict[int, int] = {}
            for column in ranked[row][:found]:
                for group, member in self._claims[column]:
                    if taken.get(group, member) != member:
                        discarded.append((row, column, taken[group]))
                        break
                else:
                    taken.update(self._claims[column])
        return discarded
