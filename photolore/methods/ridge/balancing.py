"""Weighs labels so that they stand for the stream, however people chose them.

Where a concept's labels lean to the photos that show it, unlabeled photos make up the difference,
at the scores that they had before. docs/ridge.md gives the rules, and the reasons for them.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from photolore.learning.examples import Example
from photolore.methods.ridge.background import has_words
from photolore.methods.ridge.labels import LabeledRows
from photolore.methods.ridge.log_odds import Floats

_STAND_IN_WORTH = 0.1
_LEAST_NAMED_SHARE = 0.005
_CAUTION_OF_A_GUESS = 2.5
_GUESS_WORTH = 4
"""How often tags name a concept is guessed as well as if it had been seen on this many photos."""
_DOUBTED_FROM, _UNFAIR_FROM = 2.0, 3.5
"""In standard errors."""
_NEGATIVES_TO_OUTWEIGH_A_GUESS = 2_500
_RATE_WITHOUT_NEGATIVES, _NEGATIVES_TO_TRUST = 0.05, 100
_MOST_ALBUMS, _ALBUM_FROM = 8, 2
_REPEATED = 0.95
_NEGATIVES_BESIDE_AN_ALBUM = 50
_MORE_TAGS_BY_HABIT = 1.5
_MOST_PRECISION, _MOST_WEIGHT_OF_A_PASS = 0.85, 8


@dataclass
class PriorScores:
    """Some photos under the model that their labels are to improve. Arrays are by concept too."""

    examples: list[Example]
    scores: Floats
    given: NDArray[np.bool_]
    sums: Floats
    """The words' regression, before calibration."""
    named: Floats
    """From 0 to 1: how plainly that model gives the concept, and so draws people to label it."""

    def only(self, rows: NDArray[np.bool_]) -> "PriorScores":
        examples = list(compress(self.examples, rows))
        arrays = self.scores[rows], self.given[rows], self.sums[rows], self.named[rows]
        return PriorScores(examples, *arrays)


class Background:
    """What unlabeled photos say of the stream."""

    def __init__(self, photos: PriorScores, real: int) -> None:
        """All but the first `real` photos are stand-ins."""
        self.photos, is_real = photos, np.arange(len(photos.examples)) < real
        self.worth = np.where(is_real, 1, _STAND_IN_WORTH).astype(np.float32)
        informed = self.worth * _is_informed(photos)
        self.named_share = informed @ photos.named / max(informed.sum(), 1)
        self.named_seen = (informed * is_real) @ photos.named
        self.guessed = 1 - (informed * is_real).sum() / max(informed.sum(), 1)
        """The share of this that rests on stand-ins."""
        self.named_share += _LEAST_NAMED_SHARE * self.guessed + 0.5 / max(informed.sum(), 1) * (
            1 - self.guessed
        )


@dataclass
class Weighed:
    """Labeled photos by concepts, and what they lack of a fair sample."""

    targets: Floats
    weights: Floats
    novelty: Floats
    """The share of the weight that speaks of more than the terms that gave the concept."""
    thinning: Floats
    """The share of the weight with which it stands for the stream."""
    missing: Floats
    """By concept: how many unlabeled photos it takes to make them one."""


def weigh(labeled: LabeledRows, before: PriorScores, stream: Background) -> Weighed:
    confirmed = labeled.judged & labeled.shown
    targets, weights, silence = _with_silence(labeled, before)
    thinning, albums = np.ones_like(targets), list[int]()
    while True:
        counted = np.minimum(weights, 1) * thinning
        plain = counted * (1 - before.named)
        negatives = (plain * (1 - targets) * ~(before.given & labeled.judged)).sum(axis=0)
        excess = _excess(counted, before, stream, negatives)
        missing = (excess - 1) * counted.sum(axis=0)
        missing = np.minimum(
            missing, _most_missing(plain * confirmed, plain * ~confirmed, before, stream)
        )
        # An album of rivers is full of trees too. For all other concepts, only as many of its
        # photos count as the rest of the labels would have among them.
        excess = 1 + missing / np.maximum(counted.sum(axis=0), 1)
        excess[albums], excess[negatives < _NEGATIVES_BESIDE_AN_ALBUM] = 0, 0
        if excess[album := int(excess.argmax())] < _ALBUM_FROM or len(albums) == _MOST_ALBUMS:
            break
        albums.append(album)
        photos = confirmed[:, album] & (thinning.min(axis=1) == 1)
        thinning[photos] = negatives[album] / (negatives[album] + missing[album])
        thinning[photos, album] = 1

    # Photos that show a concept say nothing of how common it is, until some do not show it.
    rate = 1 - (1 - _RATE_WITHOUT_NEGATIVES) / (1 + negatives / _NEGATIVES_TO_TRUST)
    missing = np.maximum(missing, (plain * confirmed).sum(axis=0) / rate - plain.sum(axis=0))

    # Photos chosen for their answers test the terms behind those, and say little of their others.
    answers = (before.given & (labeled.judged | labeled.is_open)).sum(axis=0)
    given_share = answers / np.maximum(answers + (confirmed & ~before.given).sum(axis=0), 1)
    is_chosen = np.maximum(silence * labeled.is_open.any(), missing / (missing + negatives + 1))
    repeated = _REPEATED * is_chosen * np.clip((given_share - 0.6) / 0.3, 0, 1)
    novelty = (1 - before.given * repeated.astype(np.float32)) / np.maximum(weights, 1)
    return Weighed(targets, weights, novelty, thinning, missing.astype(np.float32))


def _with_silence(labeled: LabeledRows, before: PriorScores) -> tuple[Floats, Floats, Floats]:
    """Targets and weights, and by concept the weight of what nobody judged on a reviewed photo."""
    targets = np.where(labeled.judged, labeled.shown, before.scores)
    given, passed = before.given, before.given & labeled.is_open
    confirmed, rejected = labeled.judged & labeled.shown, labeled.judged & ~labeled.shown
    additions = (confirmed & ~given).sum(axis=0)
    # Whoever also rejects concepts that were not given says which are absent, and silence does not.
    silence = np.exp(-4 * (rejected & ~given).sum(axis=0) / (additions + 10), dtype=np.float32)
    silence *= labeled.judged.any(axis=0)
    weights = labeled.judged + labeled.is_open * silence

    # Whoever only rejects has passed over the right answers, and whoever only confirms the wrong
    # ones. So the answers that were passed over take up the verdicts' surprise. Most right ones
    # were on photos that got no verdict at all, and the few at hand stand for them.
    scores = np.minimum(before.scores, _MOST_PRECISION)
    surprise = float((labeled.shown - scores)[labeled.judged & given].sum())
    if surprise < 0:
        needed = -surprise / max((weights * (1 - scores))[passed].sum(), 1e-3)
        targets[passed] += (1 - targets[passed]) * min(needed, 1)
        weights[passed] *= np.clip(needed, 1, _MOST_WEIGHT_OF_A_PASS)
    else:
        needed = surprise / max((weights * scores)[passed].sum(), 1e-3)
        targets[passed] *= 1 - min(needed, 1) * (1 - targets[passed])

    return targets, weights, silence


def _excess(weights: Floats, before: PriorScores, stream: Background, negatives: Floats) -> Floats:
    """By concept: how many times more often than the stream these photos name it. It is 1 where
    chance could explain that."""
    informed = weights * _is_informed(before)[:, None]
    named = (informed * before.named).sum(axis=0)
    expected = informed.sum(axis=0) * stream.named_share
    # Photos with more tags name every concept more often. Stand-ins cannot know how many.
    habit = max(float(np.median((named + 1) / (expected + 1))), 1)
    expected *= min(habit, _MORE_TAGS_BY_HABIT) ** (1 - stream.guessed) * habit**stream.guessed
    log_ratio = np.log((named + 1e-3) / (expected + 1e-3))
    error = np.sqrt(1 / (named + 0.5) + 1 / (stream.named_seen + _GUESS_WORTH) + 0.01)
    sure = np.clip((log_ratio / error - _DOUBTED_FROM) / (_UNFAIR_FROM - _DOUBTED_FROM), 0, 1)
    sure /= 1 + (stream.guessed * negatives / _NEGATIVES_TO_OUTWEIGH_A_GUESS) ** 2
    return np.exp(sure * (log_ratio + stream.guessed * np.log(_CAUTION_OF_A_GUESS)))


def _most_missing(
    positives: Floats, others: Floats, before: PriorScores, stream: Background
) -> Floats:
    """An album may have been found by a tag. It then adds no photos that show the concept unnamed,
    and their rate must stand. The stream's hints tell how low that rate can be."""
    unnamed = stream.worth[:, None] * (1 - stream.photos.named)
    (in_stream, _), (if_shown, _), (if_not, variance) = (
        _mean_and_variance(sums, weights)
        for sums, weights in (
            (stream.photos.sums, unnamed),
            (before.sums, positives),
            (before.sums, others),
        )
    )
    shown, absent = positives.sum(axis=0), others.sum(axis=0)
    error = np.sqrt(variance * (1 / (absent + 1e-3) + 1 / (unnamed.sum(axis=0) + 1e-3)))
    gap = np.maximum(if_shown - if_not, error * _DOUBTED_FROM + 1e-6)
    least_rate = (in_stream - if_not - _DOUBTED_FROM * error) / gap * (1 - stream.guessed)
    return np.maximum((shown + 1) / np.maximum(least_rate, 1e-9) - shown - absent, 0)


def _mean_and_variance(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    total = np.maximum(weights.sum(axis=0), 1e-3)
    mean = (weights * values).sum(axis=0) / total
    return mean, (weights * (values - mean) ** 2).sum(axis=0) / total


def _is_informed(photos: PriorScores) -> NDArray[np.bool_]:
    """Photos without words name nothing, so their number must not count."""
    return np.fromiter(map(has_words, photos.examples), bool, len(photos.examples))
