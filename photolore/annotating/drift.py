"""How often models give each concept to the same unlabeled photos, and where that moved sharply."""

from collections import Counter, deque
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.vocabulary.model import Vocabulary

Rates = NDArray[np.float64]

# A move is sharp if it doubles or halves a rate, or is this large, and enough photos show it.
_SHARP_CHANGE, _FEWEST_PHOTOS = 0.15, 10
# Labels that trickle in move a rate in many small steps, so earlier rates are kept for an hour.
_SECONDS_BETWEEN_BASELINES, _SECONDS_A_BASELINE = 600, 3600
_SECONDS_A_MOVE_STAYS = 24 * 3600
_MOST_MOVES, _MOST_MOVES_AT_ONCE = 200, 50
_BATCHES_COUNTED, _BATCHES_NAMED = 100, 10


class Move(Struct, frozen=True):
    """A sharp change in the share of the same photos that get a concept."""

    concept: str
    before: float
    after: float
    at: float
    """In seconds since 1970."""
    labels: int
    """How many labels were learned meanwhile."""
    batches: dict[str, int]
    """The largest named batches among them, with their numbers of labels."""


class Drift(Struct, frozen=True):
    """What the latest model that was compared gives to sampled uploads and references."""

    model: str | None = None
    photos: int = 0
    rates: dict[str, float] = {}
    """By concept, highest first: the share of those photos that get it."""
    moves: list[Move] = []
    """Those of the last day, newest first."""


@dataclass
class _Baseline:
    """The rates of an earlier model, and the labels learned since, by batch."""

    at: float
    rates: Rates
    labels: int = 0
    batches: Counter[str] = field(default_factory=Counter)

    def add(self, batches: Counter[str]) -> None:
        self.labels += batches.total()
        named = (self.batches + batches).most_common(_BATCHES_COUNTED)
        self.batches = Counter({name: labels for name, labels in named if name})


class RateHistory:
    """Takes the rates of one model after another, and finds the sharp moves."""

    def __init__(self) -> None:
        self._vocabulary: Vocabulary | None = None
        self._rates: Rates = np.zeros(0)
        self._baselines: list[_Baseline] = []
        self._moves: deque[Move] = deque(maxlen=_MOST_MOVES)

    def add(
        self,
        vocabulary: Vocabulary,
        before: Rates,
        after: Rates,
        photos: int,
        batches: Counter[str],
        now: float,
    ) -> list[Move]:
        """`before` and `after` are the last model's rates and the new one's, on the same photos."""
        kept = [one for one in self._baselines if now - one.at <= _SECONDS_A_BASELINE]
        last = self._vocabulary or vocabulary
        for baseline in kept:
            # Only what the models changed is carried over, as the photos may be others by now.
            change = by_concept(
                self._rates - baseline.rates, last, vocabulary, np.zeros_like(after)
            )
            baseline.rates = (before - change).clip(0, 1)
        baselines = [*kept, _Baseline(now, before.copy())]
        found: dict[int, _Baseline] = {}
        for baseline in baselines:
            baseline.add(batches)
            found |= dict.fromkeys(_sharp(baseline.rates, after, photos), baseline)
        moves = [
            Move(
                vocabulary.ids[column],
                round(float(since.rates[column]), 4),
                round(float(after[column]), 4),
                now,
                since.labels,
                dict(since.batches.most_common(_BATCHES_NAMED)),
            )
            for column, since in found.items()
        ]
        moves.sort(key=lambda move: -abs(move.after - move.before))
        self._moves.extendleft(reversed(moves[:_MOST_MOVES_AT_ONCE]))
        for baseline in baselines:  # so that a move is reported once
            baseline.rates[list(found)] = after[list(found)]
        is_due = not kept or now - kept[-1].at >= _SECONDS_BETWEEN_BASELINES
        self._baselines = baselines if is_due else kept
        self._vocabulary, self._rates = vocabulary, after
        return moves

    def moves(self, now: float) -> list[Move]:
        return [move for move in self._moves if now - move.at < _SECONDS_A_MOVE_STAYS]


def _sharp(before: Rates, after: Rates, photos: int) -> list[int]:
    change = np.abs(after - before)
    is_large = change + 1e-9 >= np.minimum(np.minimum(before, after), _SHARP_CHANGE)
    return np.flatnonzero(is_large & (np.rint(change * photos) >= _FEWEST_PHOTOS)).tolist()


def by_concept(values: Rates, old: Vocabulary, new: Vocabulary, added: Rates) -> Rates:
    """Values under one vocabulary, in the next one's columns. New concepts take `added`."""
    columns = np.array([old.column_of_key.get(key, -1) for key in new.keys])
    return np.where(columns >= 0, values[columns], added)
