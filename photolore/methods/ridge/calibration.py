"""Fits the slopes of the probabilities, and the thresholds, to left-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from photolore.methods.logistic import fit_logistic
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.parameters import Calibration, Pixels
from photolore.methods.ridge.rows import TrainingRows

DEFAULT_THRESHOLD = 0.5
_CELLS_PER_STEP = 50_000
_CANDIDATES = np.arange(0.15, 0.6, 0.025, dtype=np.float32)
_F1_THAT_MATTERS = 0.002
_POSITIVES_TO_TRUST = 5
_WORD_FLOOR = 0.75
_LEAST_FOR_PRECISION = 20
_DENIALS_TO_TRUST, _LOST_BY_SILENCE = 5, 0.38
_NEVER = 2.0
_LEAST_SPREAD = 0.25
_PHOTOS_AN_ANCHOR = 2


@dataclass(frozen=True)
class Prior:
    """Each input's slope before a concept's labels are weighed, and how far it may be off."""

    untaught: tuple[float, ...]
    """For a concept that no labeled photo shows, where only the vocabulary speaks."""
    taught: tuple[float, ...]
    spreads: tuple[float, ...]
    anchors: tuple[tuple[float, ...], ...] = ()
    """Inputs at which the untaught log-odds are held, as if by a few photos each."""


WORD_PRIOR = Prior(
    (-4.5, 1.5, 0.0, 2.0, 0.0, 1.5),
    (-4.3, -3.6, 0.5, 4.5, 2.2, 1.5),
    (1.5, 1.5, 1.5, 1.5, 1.5, 1),
    # A tag that names the concept, among many tags and among few.
    tuple((0, 1, 1, sums, sums**0.5, 0) for sums in (0.15, 0.5)),
)
PIXEL_PRIOR = Prior((0, 1, 6, 2, 1), (-1, 0.7, 7, 3, 1), (1, 0.2, 1.5, 1, 1))
# An image-text model has a say on untaught concepts, so the words' silence counts for less.
_PROMPTED_SLOPES = (-1.3, 0.3, 10, 3, 0.5)


def untaught(prior: Prior, concepts: int, precision: float | None) -> Calibration:
    slopes = np.outer(prior.untaught, np.ones(concepts)).astype(np.float32)
    return Calibration(slopes, np.full(concepts, precision or DEFAULT_THRESHOLD, np.float32))


def silent_pixels(width: int, concepts: int) -> Pixels:
    """A model of images that leaves the words' answers as they are."""
    weights, floors = (
        np.zeros((width, concepts), np.float32),
        np.full(concepts, _WORD_FLOOR, np.float32),
    )
    return Pixels(weights, floors, untaught(PIXEL_PRIOR, concepts, None))


def prompted_pixels(weights: Floats) -> Pixels:
    pixels = silent_pixels(*weights.shape)
    pixels.weights[:], pixels.calibration.slopes.T[:] = weights, _PROMPTED_SLOPES
    return pixels


def fit_slopes(
    inputs: Sequence[Floats | None], rows: TrainingRows, prior: Prior, start: Floats
) -> Floats:
    """A logistic regression for each concept. With no labels, it gives the slopes `start`."""
    trust, used = _trust(rows) * rows.fairness, rows.weights.any(axis=1)
    slopes = (np.outer(prior.taught, trust) + start * (1 - trust)).astype(np.float64)
    given = [at for at, one in enumerate(inputs) if one is not None]
    anchors = np.reshape(prior.anchors, (-1, len(inputs)))
    held = 1 / (1 + np.exp(-anchors @ prior.untaught))
    # Rejections alone cannot tell which photos are likelier, so they move the slopes less.
    firmness = np.outer(_LEAST_SPREAD + (1 - _LEAST_SPREAD) * _trust(rows), prior.spreads) ** -2

    def with_anchors(cells: Floats, last: NDArray[np.float64]) -> Floats:
        """Concepts by photos."""
        ending = np.broadcast_to(last, (cells.shape[1], len(last)))
        return np.concatenate([cells[used].T, ending], axis=1, dtype=np.float32)

    step = 1 + _CELLS_PER_STEP // max(used.sum(), 1)
    for first in range(0, len(trust) if used.any() else 0, step):
        some = slice(first, first + step)
        stacked = [
            with_anchors(one[:, some], anchors[:, at])
            for at, one in enumerate(inputs)
            if one is not None
        ]
        slopes[given, some] = fit_logistic(
            np.stack(stacked, axis=1),
            with_anchors(rows.targets[:, some], held),
            with_anchors(rows.weights[:, some], np.full_like(held, _PHOTOS_AN_ANCHOR)),
            slopes[given, some].T,
            firmness[some, given],
        ).T
    return slopes.astype(np.float32)


def word_floors(rows: TrainingRows, start: Floats) -> Floats:
    """For each concept, the share of its words' score that an image cannot take away. Until
    images of a concept have been labeled, one cannot overrule a tag that names it."""
    return (start * (1 - _trust(rows) * rows.fairness)).astype(np.float32)


def _trust(rows: TrainingRows) -> Floats:
    """For each concept, from 0 to 1: how much its labels have to say."""
    return rows.positives / (rows.positives + _POSITIVES_TO_TRUST)


def fit_thresholds(scores: Floats, rows: TrainingRows, precision: float | None) -> Floats:
    """For each concept, the score from which it is given."""
    if precision is not None:
        columns = zip(scores.T, rows.targets.T, rows.weights.T, strict=True)
        return np.array([_for_precision(*column, precision) for column in columns], np.float32)
    trust, best = _trust(rows) * rows.fairness, DEFAULT_THRESHOLD
    # A reviewer's silence is not as good as a no.
    trust *= 1 - _LOST_BY_SILENCE / (1 + rows.denials / _DENIALS_TO_TRUST)
    if trust.any():
        # Where nothing is known of a photo, its score is the best guess.
        known = np.minimum(rows.learned + rows.repeated, 1)
        truths = known * rows.targets + (1 - known) * scores
        best = _for_best_f1(
            scores[rows.is_labeled], truths[rows.is_labeled], rows.shares[rows.is_labeled]
        )
    return (trust * best + (1 - trust) * DEFAULT_THRESHOLD).astype(np.float32)


def _for_best_f1(scores: Floats, truths: Floats, shares: Floats) -> float:
    """The one threshold with the best F1 by photo; near-ties are averaged, so that it is steady."""
    shown, f1s = truths.sum(axis=1), []
    for candidate in _CANDIDATES:
        given = scores >= candidate
        sizes, right = given.sum(axis=1) + shown, np.vecdot(given, truths)
        f1s.append(np.average(np.where(sizes, 2 * right / np.maximum(sizes, 1), 1), weights=shares))
    noise = max(_F1_THAT_MATTERS, shares.max() / shares.sum())
    return float(np.average(_CANDIDATES, weights=np.exp((np.array(f1s) - max(f1s)) / noise)))


def _for_precision(scores: Floats, targets: Floats, weights: Floats, precision: float) -> float:
    """The lowest score down to which both the labels and the scores promise the precision.

    With too few labels it is the precision itself, which a calibrated score of that size has.
    """
    order = np.argsort(-scores, kind="stable")
    order = order[weights[order] > 0]
    ranked, weights = scores[order], weights[order].astype(float)
    given, passing = weights.cumsum(), weights[ranked >= precision].sum()
    right = np.minimum((weights * targets[order]).cumsum(), (weights * ranked).cumsum())
    ends_a_tie = np.diff(ranked, append=-1) < -1e-4
    reached = ends_a_tie & (right >= precision * given) & (given >= _LEAST_FOR_PRECISION)
    if reached.any():
        lowest = float(ranked[reached][-1])
        return lowest if passing > given[reached][-1] else min(lowest, precision)
    # Enough labels show that even the highest scores fall short.
    return _NEVER if passing >= _LEAST_FOR_PRECISION else precision
