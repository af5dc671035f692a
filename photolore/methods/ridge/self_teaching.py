"""Learns with no label: unlabeled photos' tags teach the other tags, and the pixels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from photolore.events.image_features import ImageFeatures, embeddings
from photolore.learning.examples import Example
from photolore.methods.ridge import bounds, calibration, log_odds
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.parameters import Pixels
from photolore.methods.ridge.solver import inverse_root, left_out, odds_of
from photolore.methods.ridge.tables import COLUMNS_BEFORE_EMBEDDING, Terms
from photolore.methods.ridge.words import Hints

_HINT_WEIGHT, _PHOTOS_AT_THE_USUAL_RATE = 0.1, 4
_LEAST_PHOTOS_A_HINT = 2

LEAST_NAMED, LEAST_IMAGES = 12, 200
"""A concept's look is learned once tags name it on so many photos, of so many with tags."""
_PENALTY, _LEAST_Z_SCORE = 15, 4
_PROMPTED_PENALTY, _PROMPTS_SHARE = 2, 0.25
_PROMPTS_MIDPOINT, _PROMPTS_SLOPE = 0.2, 30
_SLOPE, _WORD_SLOPE = 2.2, 0.3
"""Log-odds for one standard deviation of an image's score, and for one of the words' log-odds."""
_MIDPOINTS = np.arange(-0.5, 9, 0.1, dtype=np.float32)
_TAGS_PRECISION, _LEAST_NAMED_SHARE = 0.85, 0.14
_GIVEN_FROM, _NAMED_TO_GIVE, _NAMED_TO_BE_SURE = 0.2, 0.03, 5
_MOST_NEEDED, _WORD_FLOOR = 0.97, 0.58
_WORTH_OF_SILENCE = 0.25
_MARGIN, _FEW_CONCEPTS = 0.7, 25


def hints_from(examples: Sequence[Example], strongest: Floats) -> Hints:
    """For each term: how much more often than usual its photos' tags point to each concept."""
    terms = Terms.of(examples)
    has_term = terms.rows.sign()
    uses, sizes = has_term.sum(axis=0), has_term.sum(axis=1) - 1
    # The first term is the one that every photo has.
    commonest = np.argsort(-uses[1:], kind="stable")[: bounds.SOLVED_TERMS(strongest.shape[1])] + 1
    kept = commonest[uses[commonest] >= _LEAST_PHOTOS_A_HINT]
    # One tag among thirty says less of what the others mean than one of two does.
    pointing = strongest**2 / np.sqrt(np.maximum(sizes, 1))[:, None]
    usual = pointing.sum(axis=0) / max(np.count_nonzero(sizes), 1) + np.float32(1e-3)
    seen = has_term[:, kept].T @ pointing + _PHOTOS_AT_THE_USUAL_RATE * usual
    lifts = seen / (uses[kept, None] + _PHOTOS_AT_THE_USUAL_RATE) / usual
    weights = (_HINT_WEIGHT * np.log(lifts)).astype(np.float32)
    return Hints([terms.names[at] for at in kept], weights, uses[kept])


def pixels_from(
    image_features: Sequence[ImageFeatures],
    strongest: Floats,
    is_named: NDArray[np.bool_],
    start: Pixels | None,
) -> Pixels | None:
    """What each concept looks like, by the tags that came with the images. A concept that too few
    name stays as it is in `start`, the model from an image-text model's prompts, or silent."""
    named = is_named.sum(axis=0)
    columns = np.flatnonzero(named >= LEAST_NAMED)
    if len(image_features) < LEAST_IMAGES or not len(columns):
        return start
    images, targets, named = embeddings(image_features), strongest[:, columns] ** 3, named[columns]
    if start:  # the prompts find many of the photos whose tags say nothing
        prompts = start.weights[COLUMNS_BEFORE_EMBEDDING:, columns]
        above = images @ prompts + start.weights[0, columns] - _PROMPTS_MIDPOINT
        targets += log_odds.probabilities(_PROMPTS_SLOPE * above)
    # Tags that name nothing at all say little of what a photo lacks.
    worths = _WORTH_OF_SILENCE + strongest.max(axis=1) ** 2
    images -= (centre := images.mean(axis=0))
    weights, scores = _regression(images, targets, worths, _PROMPTED_PENALTY if start else _PENALTY)
    # Tags may name a concept that has no look, and chance alone would then give it.
    is_visible = np.vecdot(scores.T, is_named[:, columns].T) >= _LEAST_Z_SCORE * np.sqrt(named)
    if not is_visible.any():
        return start
    columns, named = columns[is_visible], named[is_visible]
    weights, scores = weights[:, is_visible], scores[:, is_visible]
    if start:
        prompts = start.weights[COLUMNS_BEFORE_EMBEDDING:, columns]
        prompts, prompted = _standardised(prompts, images @ prompts)
        weights, scores = _standardised(
            weights + _PROMPTS_SHARE * (prompts - weights),
            scores + _PROMPTS_SHARE * (prompted - scores),
        )

    midpoints, named_shares = _rise_of_naming(scores, is_named[:, columns])
    # A concept is given where enough photos of that look are named, and the fewer the surer.
    needed = np.maximum((_NAMED_TO_GIVE + _NAMED_TO_BE_SURE / named) / named_shares, _GIVEN_FROM)
    needed = np.minimum(needed, _MOST_NEEDED)
    # Among many fine concepts, several share each look, and one must stand out further.
    margin = _MARGIN * np.log(np.clip(is_named.shape[1] / _FEW_CONCEPTS, 1, 10))
    given_from = midpoints + (np.log(needed / (1 - needed)) + margin) / _SLOPE
    # In the units of a regression on labels, so that those can go on from here.
    likely = log_odds.probabilities(_SLOPE * (scores - midpoints))
    scale = np.maximum((likely * scores).mean(axis=0), 1e-3)

    pixels = start or calibration.silent_pixels(
        len(centre) + COLUMNS_BEFORE_EMBEDDING, is_named.shape[1]
    )
    pixels.weights[COLUMNS_BEFORE_EMBEDDING:, columns] = weights * scale
    pixels.weights[0, columns] = -centre @ weights * scale
    intercepts = -_SLOPE * given_from - _WORD_SLOPE * calibration.WORD_PRIOR.untaught[0]
    slopes = np.broadcast_arrays(intercepts, _WORD_SLOPE, _SLOPE / scale, 0)
    pixels.calibration.slopes[: len(slopes), columns] = slopes
    pixels.word_floors[columns] = _WORD_FLOOR
    pixels.rates = np.zeros_like(pixels.word_floors)
    pixels.rates[columns] = likely.mean(axis=0)
    return pixels


def _regression(
    images: Floats, targets: Floats, worths: Floats, penalty: float
) -> tuple[Floats, Floats]:
    """Standardised weights, and each photo's score as if it had been left out."""
    worths = (worths / worths.mean())[:, None]
    rows, targets = (one - (one * worths).mean(axis=0) for one in (images, targets))
    gram = (rows * worths).T @ rows + penalty * np.eye(rows.shape[1])
    whitened = rows @ (root := inverse_root(gram).astype(np.float32)).T
    odds = odds_of(np.vecdot(whitened, whitened)[:, None], worths) * worths
    weights = root.T @ (whitened.T @ (targets * worths))
    scores = left_out(rows @ weights, targets, odds)
    return _standardised(weights, scores - scores.mean(axis=0))


def _standardised(weights: Floats, scores: Floats) -> tuple[Floats, Floats]:
    spread = np.maximum(scores.std(axis=0), np.float32(1e-9))
    return weights / spread, scores / spread


def _rise_of_naming(scores: Floats, is_named: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """By concept: the score at which half the photos show it, and the share of those that show it
    whose tags say so. Naming rises with the score, and levels off where all photos show it."""
    usual, likelihoods, shares = is_named.mean(axis=0, dtype=np.float32), [], []
    for midpoint in _MIDPOINTS:
        shown = log_odds.probabilities(_SLOPE * (scores - midpoint))
        share = _TAGS_PRECISION * usual / np.maximum(shown.mean(axis=0), np.float32(1e-9))
        shares.append(share.clip(_LEAST_NAMED_SHARE, 0.95))
        chance = np.minimum(shares[-1] * shown + (1 - _TAGS_PRECISION) * usual, np.float32(0.999))
        likelihoods.append(np.log(np.where(is_named, chance, 1 - chance)).sum(axis=0))
    best = np.argmax(likelihoods, axis=0)
    return _MIDPOINTS[best], np.array(shares)[best, np.arange(len(best))]
