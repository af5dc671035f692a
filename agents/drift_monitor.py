"""Compares each new model with the last, on the sampled uploads and the references."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from time import monotonic, thread_time, time
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from photolore.agents.context import Thread
from photolore.agents.writes import Writes
from photolore.annotating.drift import Drift, RateHistory, Rates, by_concept
from photolore.annotating.pipeline import Pipeline
from photolore.learning.bounds import Bound
from photolore.learning.dataset import batched
from photolore.learning.examples import Example
from photolore.learning.facts import Label
from photolore.state.store import State

T = TypeVar("T")
# Large vocabularies are compared on fewer photos.
_PHOTOS = Bound(4_000_000, 200, 2000)
_PHOTOS_PER_STEP = 250
# Comparing takes this share of a core. Models made while it rests are compared as one change.
_SHARE_OF_TIME, _SECONDS_OF_CREDIT = 0.03, 120
_MOST_WRITES = 10_000
log = logging.getLogger(__name__)


class DriftMonitor:
    def __init__(self, state: State) -> None:
        self._state, self._thread = state, Thread("drift")
        self._history, self._latest = RateHistory(), Drift()
        self._writes = Writes[Counter[str]](_MOST_WRITES)
        """How many labels of each batch they brought."""
        self._newest: Pipeline | None = None
        self._has_work = asyncio.Event()
        self._seconds_spent = 0.0

    @property
    def drift(self) -> Drift:
        return replace(self._latest, moves=self._history.moves(time()))

    def learned(self, labels: Sequence[Label], fingerprint: str) -> None:
        """It may be called from any thread."""
        self._writes.add(fingerprint, Counter([label.batch for label in labels]))

    def offer(self, pipeline: Pipeline) -> None:
        self._newest = pipeline
        self._has_work.set()

    async def run(self, fits: Thread) -> None:
        """Photos are read on the fits' thread, as an open view would keep erased ones on disk."""
        last, paid_at = None, 0.0
        while await self._has_work.wait():
            self._has_work.clear()
            new, started, self._seconds_spent = self._newest, monotonic(), 0.0
            assert new is not None
            try:
                examples = await self._timed(fits, partial(self._unlabeled, len(new.vocabulary)))
                await self._compare(last or new, new, examples)
            except Exception:
                log.exception("the new model could not be compared with the last")
            last = new
            paid_at = max(paid_at, started) + self._seconds_spent / _SHARE_OF_TIME
            await asyncio.sleep(paid_at - _SECONDS_OF_CREDIT - monotonic())

    async def _compare(self, old: Pipeline, new: Pipeline, examples: list[Example]) -> None:
        before = after = await self._rates(new, examples)
        if old is not new:
            rates = await self._rates(old, examples)
            before = by_concept(rates, old.vocabulary, new.vocabulary, added=after)
        # Labels that came after the model's fit began are left for the next comparison.
        batches = Counter[str]()
        for written in self._writes.take_up_to(new.fingerprint):
            batches.update(written)
        moves = self._history.add(new.vocabulary, before, after, len(examples), batches, time())
        highest = np.argsort(-after, kind="stable").tolist() if examples else []
        ids, rounded = new.vocabulary.ids, after.round(4).tolist()
        self._latest = Drift(new.name, len(examples), {ids[at]: rounded[at] for at in highest})
        if moves:
            told = (f"{one.concept!r} {one.before:.1%} to {one.after:.1%}" for one in moves[:5])
            log.warning("concept rates moved sharply (%s); see /status", ", ".join(told))

    def _unlabeled(self, concepts: int) -> list[Example]:
        if self._state.vocabulary is None:  # cleared, to be rebuilt
            return []
        most, view = _PHOTOS(concepts), self._state.view()
        return list(islice(chain(view.sampled_examples(), view.reference_examples()), most))

    async def _rates(self, pipeline: Pipeline, examples: list[Example]) -> Rates:
        """In steps, so that a stop never waits long for a slow method."""
        given = np.zeros(len(pipeline.vocabulary))
        for some in batched(examples, _PHOTOS_PER_STEP):
            photos, image_features = [one.photo for one in some], [one.features for one in some]
            chosen = await self._timed(
                self._thread, partial(pipeline.predict, photos, image_features)
            )
            given += chosen.sum(axis=0)
        return given / max(1, len(examples))

    async def _timed(self, thread: Thread, work: Callable[[], T]) -> T:
        def timed() -> T:
            started = thread_time()
            result = work()
            self._seconds_spent += thread_time() - started
            return result

        return await thread.run(timed)
