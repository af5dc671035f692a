"""Reads verdicts that answer questions: one to a photo, and no as well as yes.

Questions are chosen by their scores and not by their answers. So, unlike an album, the answers
tell how far the scores were off, on the photos that nobody was asked about too.
"""

from dataclasses import dataclass, replace

import numpy as np

from photolore.methods.ridge.balancing import Background, PriorScores
from photolore.methods.ridge.labels import LabeledRows
from photolore.methods.ridge.log_odds import Floats, logits_of, probabilities

_SHIFTS = np.arange(-3, 4.01, 0.125, dtype=np.float32)
_SPREAD = 1.5
_DENIALS_TO_TRUST = 1
_ALBUM_FROM, _ALBUM_AT = 3, 6
"""Confirmations for each denial, of a concept that was not given."""
_MOST_UNDERCOUNT = 2


@dataclass
class Correction:
    """By concept."""

    trust: Floats
    """From 0 to 1: how plainly its verdicts are answers to questions."""
    shifts: Floats
    """What they add to the log-odds, where it was not given."""

    def applied_to(self, photos: PriorScores) -> PriorScores:
        shifted = probabilities(logits_of(photos.scores) + self.shifts)
        moved = (self.shifts != 0) & ~photos.given
        return replace(photos, scores=np.where(moved, shifted, photos.scores))


def correction_from(labeled: LabeledRows, before: PriorScores, stream: Background) -> Correction:
    asked = labeled.is_answer & ~before.given
    additions, denials = (asked & labeled.shown).sum(axis=0), (asked & ~labeled.shown).sum(axis=0)
    lopsided = (additions / (denials + 1) - _ALBUM_FROM) / (_ALBUM_AT - _ALBUM_FROM)
    trust = (denials / (denials + _DENIALS_TO_TRUST) * (1 - lopsided.clip(0, 1))).astype(np.float32)
    # An album's photos are given a concept as often as the stream's are, which bounds its rate.
    found = (labeled.is_answer & labeled.shown & before.given).sum(axis=0)
    most = (
        _MOST_UNDERCOUNT * (stream.worth @ stream.photos.given + 1) * (additions + 1) / (found + 1)
    )
    shifts = np.zeros_like(trust)
    for column in np.flatnonzero(trust).tolist():
        rows, others = asked[:, column], ~stream.photos.given[:, column]
        likely = _shifted(before.scores[rows, column])
        chances = np.where(labeled.shown[rows, column], likely, 1 - likely)
        posterior = np.log(chances + 1e-6).sum(axis=1) - (_SHIFTS / _SPREAD) ** 2 / 2
        implied = _shifted(stream.photos.scores[others, column]) @ stream.worth[others]
        posterior[(_SHIFTS > 0) & (implied > most[column])] = -np.inf
        shifts[column] = trust[column] * _SHIFTS[posterior.argmax()]
    return Correction(trust, shifts)


def _shifted(scores: Floats) -> Floats:
    """A row for each of `_SHIFTS`."""
    return probabilities(logits_of(scores) + _SHIFTS[:, None])
