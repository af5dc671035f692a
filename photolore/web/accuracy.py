"""Predict-then-learn: how well the model would have done on labels that it had not yet seen."""

import asyncio
import logging
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from photolore.annotating.pipeline import Pipeline
from photolore.learning.facts import Label
from photolore.web.annotating import Threads
from photolore.web.sampling import RateLimit

log = logging.getLogger(__name__)
RECENT_LABELS = 200
_LABELS_PER_SECOND = 100


class RecentAccuracy(Struct):
    """Micro F1 of the predictions for the latest new labels, and how many labels it rests on."""

    f1: float | None
    labels: int


class Outcome(NamedTuple):
    """Counts of concepts."""

    found: int = 0
    wrong: int = 0
    missed: int = 0

    @classmethod
    def total(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        return cls(*map(sum, zip(*outcomes, strict=True)))

    @property
    def f1(self) -> float | None:
        return 2 * self.found / (self.found + sum(self)) if any(self) else None


class Accuracy:
    """Checks a sample of the arriving labels, off the event loop."""

    def __init__(self, threads: Threads) -> None:
        self.checked = 0
        self.ever = Outcome()
        self._threads = threads
        self._recent: deque[Outcome] = deque(maxlen=RECENT_LABELS)
        self._allowance = RateLimit(_LABELS_PER_SECOND, RECENT_LABELS)
        self._waiting: deque[Label] = deque(maxlen=RECENT_LABELS)
        self._pipeline: Pipeline | None = None
        self._has_work = asyncio.Event()

    @property
    def recent(self) -> RecentAccuracy:
        return RecentAccuracy(Outcome.total(self._recent).f1, len(self._recent))

    def offer(self, labels: Sequence[Label], pipeline: Pipeline) -> None:
        labels = list(filter(_is_predictable, labels))
        self._waiting.extend(labels[at] for at in self._allowance.take(len(labels)))
        # Only the oldest pipeline is kept: models are large, and it has seen none of these.
        self._pipeline = self._pipeline or pipeline
        self._has_work.set()

    async def run(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            await self._check_waiting()

    async def _check_waiting(self) -> None:
        labels, pipeline, self._pipeline = list(self._waiting), self._pipeline, None
        self._waiting.clear()
        if pipeline is None or not labels:
            return
        try:
            outcomes = await self._threads.run(partial(check, labels, pipeline))
        except Exception:
            log.exception("the accuracy on %d new labels could not be measured", len(labels))
            return
        self.checked += len(outcomes)
        self.ever = Outcome.total([self.ever, *outcomes])
        self._recent.extend(compress(outcomes, map(_is_two_sided, labels)))


def _is_two_sided(label: Label) -> bool:
    """Confirmations alone can show no wrong answer, and rejections alone no right one."""
    return label.concepts is not None or len({shown for _, shown in label.verdicts}) == 2


def _is_predictable(label: Label) -> bool:
    """A bare verdict names its photo and says nothing to predict from."""
    photo = label.photo
    described = any((photo.tags, photo.title, photo.description, label.features))
    return label.concepts is not None or (described and bool(label.verdicts))


def check(labels: Sequence[Label], pipeline: Pipeline) -> list[Outcome]:
    """Compare answers with labels, on the concepts that each label judged."""
    vocabulary = pipeline.vocabulary
    column_of = vocabulary.column_of_key
    chosen = pipeline.predict([one.photo for one in labels], [one.features for one in labels])
    shown, judged = np.zeros_like(chosen), np.zeros_like(chosen)
    for row, label in enumerate(labels):
        judged[row] = label.concepts is not None and not label.covers
        said = dict.fromkeys(label.covers, False) | dict.fromkeys(label.concepts or (), True)
        said |= dict(label.verdicts)
        columns = {column_of[key]: said[key] for key in said if key in column_of}
        for column in [column for column in columns if columns[column]]:
            shown[row, [column, *vocabulary.ancestors[column]]] = True
        judged[row, list(columns)] = True
    judged[:, np.isin(vocabulary.ids, pipeline.settings.deny)] = False
    kinds = (chosen & shown, chosen & ~shown, ~chosen & shown)
    return list(map(Outcome, *((kind & judged).sum(axis=1).tolist() for kind in kinds)))
