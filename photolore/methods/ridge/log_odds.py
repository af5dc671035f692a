"""Turns regression scores into probabilities, with the slopes that calibration has fitted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TELLS_FROM, _TELLS_FULLY = 0.4, 0.8


def word_inputs(
    sums: Floats, strongest: Floats, is_named: NDArray[np.uint8], cues: Floats | None
) -> list[Floats | None]:
    # A photo with a telling term has an intercept of its own, so that any number of other photos
    # without the concept cannot silence it. So has one whose term the vocabulary knows.
    told = np.clip((strongest - _TELLS_FROM) * (1 / (_TELLS_FULLY - _TELLS_FROM)), 0, 1)
    return [1 - told, told, told * is_named, sums, np.sqrt(np.maximum(sums, 0)), cues]


def pixel_inputs(word_logits: Floats, scores: Floats, cues: Floats | None) -> list[Floats | None]:
    bent = np.copysign(np.sqrt(np.abs(scores) + np.float32(0.01)) - np.float32(0.1), scores)
    return [np.ones_like(scores), word_logits, scores, bent, cues]


def logits(inputs: Sequence[Floats | None], slopes: Floats) -> Floats:
    """Inputs are photos by concepts, or None for all zeros. Slopes are inputs by concepts."""
    first, *others = [
        one * slope for one, slope in zip(inputs, slopes, strict=True) if one is not None
    ]
    for other in others:
        first += other
    return first


def probabilities(logits: Floats) -> Floats:
    return np.tanh(logits * np.float32(0.5)) * np.float32(0.5) + np.float32(0.5)


def logits_of(scores: Floats) -> Floats:
    """The inverse of `probabilities`, kept finite."""
    scores = scores.clip(1e-6, 1 - 1e-6)
    return np.log(scores / (1 - scores))
