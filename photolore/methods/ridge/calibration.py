"""Fits the slopes of the probabilities, and the thresholds, to left-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from photolore.methods.ridge.judging import Floats

DEFAULT_THRESHOLD = 0.5
_NEWTON_STEPS = 30
# Each step squares the error, so after one this small there is next to none.
_LAST_CHANGE = 0.003
_CELLS_PER_STEP = 50_000
_CANDIDATES = np.arange(0.15, 0.6, 0.025, dtype=np.float32)
_F1_THAT_MATTERS = 0.002
_POSITIVES_TO_TRUST = 5
_WORD_FLOOR = 0.75
_LEAST_FOR_PRECISION = 20
_NEVER = 2.0


@dataclass(frozen=True)
class Belief:
    """Each input's slope before a concept's labels are weighed, and how far it may be off."""

    untaught: tuple[float, ...]
    """For a concept that no labeled photo shows, where only the vocabulary speaks."""
    taught: tuple[float, ...]
    spreads: tuple[float, ...]


WORD_BELIEF = Belief(
    (-4.5, 1.5, 2.0, 0.0, 1.5), (-4.3, -3.6, 4.5, 2.2, 1.5), (1.5, 1.5, 1.5, 1.5, 1)
)
PIXEL_BELIEF = Belief((0, 1, 6, 2, 1), (-1, 0.7, 7, 3, 1), (1, 0.2, 1.5, 1, 1))
# An image-text model has a say on untaught concepts, so the words' silence counts for less.
IMAGINED_BELIEF = replace(PIXEL_BELIEF, untaught=(-1.3, 0.3, 10, 3, 1))


def fit_slopes(
    inputs: Sequence[Floats | None],
    shown: NDArray[np.bool_],
    judged: NDArray[np.bool_],
    belief: Belief,
) -> Floats:
    """A logistic regression for each concept, which starts from `belief`."""
    photos, concepts = shown.shape
    trust = _trust(shown, judged)
    slopes = np.outer(belief.taught, trust) + np.outer(belief.untaught, 1 - trust)
    given = [at for at, one in enumerate(inputs) if one is not None]
    step = max(1, _CELLS_PER_STEP // max(photos, 1))
    for start in range(0, concepts if photos else 0, step):
        some = slice(start, start + step)
        stacked = np.empty((len(range(concepts)[some]), len(given), photos), np.float32)
        np.stack([one[:, some].T for one in inputs if one is not None], axis=1, out=stacked)
        spreads = np.array(belief.spreads, float)[given]
        slopes[given, some] = _newton(
            stacked, shown[:, some].T, judged[:, some].T, slopes[given, some].T, spreads**-2
        ).T
    return slopes.astype(np.float32)


def word_floors(shown: NDArray[np.bool_], judged: NDArray[np.bool_]) -> Floats:
    """For each concept, the share of its words' score that an image cannot take away. Until
    images of a concept have been labeled, one cannot overrule a tag that names it."""
    return (_WORD_FLOOR * (1 - _trust(shown, judged))).astype(np.float32)


def _trust(shown: NDArray[np.bool_], judged: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each concept, from 0 to 1: how much its labels have to say."""
    positives = (shown & judged).sum(axis=0)
    return positives / (positives + _POSITIVES_TO_TRUST)


def _newton(
    inputs: Floats,
    shown: NDArray[np.bool_],
    judged: NDArray[np.bool_],
    start: NDArray[np.float64],
    firmness: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Concepts are the first axis of all but `firmness`, and photos the last."""
    slopes, across = start.copy(), inputs.transpose(0, 2, 1)
    # As tanh(logit / 2), a probability runs from -1 to 1.
    signs = np.ascontiguousarray(shown, np.float32) * 2 - 1
    asked = np.ascontiguousarray(judged, np.float32)
    mean_squares = inputs @ across / inputs.shape[2]
    for _ in range(_NEWTON_STEPS):
        likely = np.tanh((slopes[:, None] / 2).astype(np.float32) @ inputs)[:, 0]
        gradient = (inputs @ ((signs - likely) * asked)[..., None])[..., 0] / 2
        weighted = inputs * ((1 - likely * likely) * asked)[:, None]
        curvature = weighted @ across / 4 + np.diag(firmness)
        change = np.linalg.solve(curvature, (gradient - firmness * (slopes - start))[..., None])
        # Far from the optimum a full step overshoots, so bound how far it moves the typical logit.
        moved_squared = (change * (mean_squares @ change)).sum(axis=1)
        slopes += change[..., 0] / np.sqrt(np.maximum(moved_squared, 1))
        if np.abs(change).max() < _LAST_CHANGE:
            break
    return slopes


def fit_thresholds(
    scores: Floats, shown: NDArray[np.bool_], judged: NDArray[np.bool_], precision: float | None
) -> Floats:
    """For each concept, the score from which it is given."""
    if precision is not None:
        columns = zip(scores.T, shown.T, judged.T, strict=True)
        found = [
            _for_precision(score[asked], truth[asked], precision) for score, truth, asked in columns
        ]
        return np.array(found, np.float32)
    trust = _trust(shown, judged)
    best = _for_best_f1(scores * judged, shown & judged) if trust.any() else DEFAULT_THRESHOLD
    return (trust * best + (1 - trust) * DEFAULT_THRESHOLD).astype(np.float32)


def _for_best_f1(scores: Floats, shown: NDArray[np.bool_]) -> float:
    """The one threshold with the best F1 by photo; near-ties are averaged, so that it is steady."""
    truths, f1s = shown.sum(axis=1), []
    for candidate in _CANDIDATES:
        given = scores >= candidate
        sizes = given.sum(axis=1) + truths
        f1s.append(
            np.where(sizes, 2 * (given & shown).sum(axis=1) / np.maximum(sizes, 1), 1).mean()
        )
    noise = max(_F1_THAT_MATTERS, 1 / len(scores))
    return float(np.average(_CANDIDATES, weights=np.exp((np.array(f1s) - max(f1s)) / noise)))


def _for_precision(scores: Floats, shown: NDArray[np.bool_], precision: float) -> float:
    """The lowest score down to which both the labels and the scores promise the precision.

    With too few labels it is the precision itself, which a calibrated score of that size has.
    """
    order = np.argsort(-scores, kind="stable")
    ranked, given = scores[order], np.arange(1, len(scores) + 1)
    right = np.minimum(np.cumsum(shown[order]), np.cumsum(ranked, dtype=float))
    ends_a_tie = np.diff(ranked, append=-1) < -1e-4
    reached = ends_a_tie & (right >= precision * given) & (given >= _LEAST_FOR_PRECISION)
    if reached.any():
        lowest = float(ranked[reached][-1])
        return (
            lowest if (ranked >= precision).sum() > given[reached][-1] else min(lowest, precision)
        )
    # Enough labels show that even the highest scores fall short.
    return _NEVER if (ranked >= precision).sum() >= _LEAST_FOR_PRECISION else precision
