"""Holds the pipeline that answers: the last fit's, adjusted for the labels that came since."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from itertools import chain, islice
from time import thread_time

from msgspec.structs import replace

from photolore.agents.context import Thread
from photolore.agents.writes import Writes
from photolore.annotating.pipeline import Pipeline
from photolore.learning.bounds import Bound
from photolore.learning.facts import Label, digest_of, settle
from photolore.methods.base import NewestLabels
from photolore.state.store import State

_PHOTOS = Bound(100_000, 20, 500)
# In this time labels gather, and a small state is fitted exactly.
_SECONDS_TO_GATHER = 0.15
_SHARE_OF_TIME = 0.05
log = logging.getLogger(__name__)


class Adjuster:
    def __init__(self, state: State) -> None:
        self._state, self._thread = state, Thread("adjust")
        self._writes = Writes[list[bytes]](_PHOTOS.most)
        self._latest: Pipeline | None = None
        self._is_stale, self._turn = asyncio.Event(), asyncio.Lock()
        self._seconds_spent = 0.0

    @property
    def pipeline(self) -> Pipeline | None:
        latest = self._latest
        if latest and latest.fingerprint == self._state.summary.fingerprint:
            return latest.fitted
        return latest

    def learned(self, labels: Sequence[Label], fingerprint: str) -> None:
        """Call it after each write that changes the examples, from any thread."""
        self._writes.add(fingerprint, list(map(digest_of, labels)))

    def changed(self) -> None:
        self._is_stale.set()

    def reset(self) -> None:
        self._latest, self._writes = None, Writes(_PHOTOS.most)

    async def use(self, fitted: Pipeline | None) -> None:
        """Swap a new fit in. Labels that it lacks never stop counting."""
        async with self._turn:
            if fitted is None:
                self.reset()
            else:
                self._writes.take_up_to(fitted.fingerprint)
                await self._adjust(fitted)

    async def run(self) -> None:
        while await self._is_stale.wait():
            await asyncio.sleep(max(_SECONDS_TO_GATHER, self._seconds_spent / _SHARE_OF_TIME))
            self._is_stale.clear()
            async with self._turn:
                if self._latest:
                    await self._adjust(self._latest.fitted)

    async def _adjust(self, fitted: Pipeline) -> None:
        writes = self._writes
        newest_first = dict.fromkeys(chain(*reversed(writes.notes())))
        digests = list(islice(newest_first, _PHOTOS(len(fitted.vocabulary))))
        adjusted = fitted
        try:
            if digests:
                adjusted = await self._thread.run(partial(self._adjusted, fitted, digests))
        except Exception:
            log.exception("the newest labels will count only from the next fit on")
        if writes is self._writes:  # or the state was reset meanwhile
            self._latest = adjusted

    def _adjusted(self, fitted: Pipeline, digests: list[bytes]) -> Pipeline:
        """The photos are read anew each time, so one that was forgotten stops counting."""
        started, state = thread_time(), self._state
        held = (settle(facts, state.vocabulary).labeled for facts in state.facts_of(digests))
        examples = [replace(one, features=None) for one in held if one]
        adjusted = fitted.adjusted(NewestLabels(examples, state.labels.judged_sets))
        self._seconds_spent = thread_time() - started
        return adjusted
