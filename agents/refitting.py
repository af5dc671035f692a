"""Keeps the pipeline in step with the state: fitted in another process, and swapped whole."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from time import monotonic, process_time

from photolore.agents.adjusting import Adjuster
from photolore.agents.context import Thread
from photolore.agents.fitting_process import FittingProcess
from photolore.annotating.pipeline import Pipeline
from photolore.errors import StateError
from photolore.events.image_features import ImageEncoder
from photolore.learning.dataset import Dataset, fingerprint_text
from photolore.settings import Settings
from photolore.state.layout import Summary
from photolore.state.store import State

# While labels keep coming, fitting takes this share of the time: less if the worker itself uses
# more than a part of a core. A few fits in a row need no rest.
_SHARE_IF_IDLE, _SHARE_IF_BUSY, _BUSY_FROM = 0.7, 0.15, 0.2
_FITS_WITHOUT_REST = 2
_SMALL_SHARE, _SMALLEST_SAMPLE = 0.1, 1000
# A small change of the sample alone waits for a lull, or until the model has lagged for this long.
_SECONDS_OF_LULL, _SECONDS_OF_LAG = 60, 600
# Any change of the sample, and a small one of the labels, waits so long for a backlog to clear.
_SECONDS_FOR_A_BACKLOG = 20


class Refitter:
    def __init__(
        self,
        state: State,
        settings: Settings,
        image_encoder: ImageEncoder | None,
        before_swap: Callable[[Pipeline], Awaitable[None]],
        has_backlog: Callable[[], bool],
    ) -> None:
        self._has_backlog = has_backlog
        self._state, self._settings, self._before_swap = state, settings, before_swap
        self.process = FittingProcess(state, image_encoder)
        self.thread = Thread("refit")
        self._is_stale, self._is_awaited = asyncio.Event(), asyncio.Event()
        self._waiters: list[asyncio.Future[None]] = []
        self._resets, self._paid_at = 0, 0.0
        self._fitted = self._seen = state.summary
        self._agreed_at = self._sample_changed_at = monotonic()
        self.adjuster = Adjuster(state)

    @property
    def pipeline(self) -> Pipeline | None:
        """The last fit's. None until someone has waited for one."""
        return (latest := self.adjuster.pipeline) and latest.fitted

    def changed(self) -> None:
        self._is_stale.set()

    def use(self, settings: Settings) -> None:
        """Fit with other settings from now on, and with no rest first."""
        self._settings = settings
        self._is_stale.set()
        self._is_awaited.set()

    async def refreshed(self) -> None:
        """Return once `pipeline` reflects all that the state holds now."""
        self._waiters.append(waiter := asyncio.get_running_loop().create_future())
        self._is_stale.set()
        self._is_awaited.set()
        await waiter

    def reset(self) -> None:
        """Stop answering, as the state is about to be rebuilt."""
        self.adjuster.reset()
        self._resets += 1
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_exception(StateError("the state is being rebuilt; try again"))

    async def run(self) -> None:
        while True:
            await self._is_stale.wait()
            self._is_stale.clear()
            self._is_awaited.clear()
            self._waiters = [waiter for waiter in self._waiters if not waiter.done()]
            if not self._waiters and (self.pipeline is None or self._can_wait(self.pipeline)):
                continue
            held, self._agreed_at = self._state.summary, monotonic()
            started, resets, waiters = monotonic(), self._resets, self._waiters.copy()
            cpu_started = process_time()
            pipeline = await self.thread.run(partial(self._fit, self.pipeline))
            if not waiters and self._is_undone(pipeline):
                continue
            self._fitted = held
            if resets == self._resets and pipeline and pipeline is not self.pipeline:
                await self._before_swap(pipeline)
            if resets == self._resets:
                await self.adjuster.use(pipeline)
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(None)
            if not waiters:
                await self._rest(started, process_time() - cpu_started)

    def _is_undone(self, new: Pipeline | None) -> bool:
        """Whether the labels went back, during its fit, to those of the model that answers."""
        old, held = self.pipeline, self._state.summary
        return bool(old and new and old.fingerprint == held.fingerprint != new.fingerprint)

    def _can_wait(self, pipeline: Pipeline) -> bool:
        """Whether little has changed, and not long ago."""
        held, fitted, now = self._state.summary, self._fitted, monotonic()
        if held.sample_changes != self._seen.sample_changes:
            self._seen, self._sample_changed_at = held, now
        if (self._state.vocabulary, self._settings) != (pipeline.vocabulary, pipeline.settings):
            return False
        has_same_labels = held.fingerprint == pipeline.fingerprint
        if has_same_labels and held.references_fingerprint == pipeline.references_fingerprint:
            self._agreed_at = now
            return True
        if _of_references(held) != _of_references(fitted):
            return False
        if self._has_backlog() and now - self._agreed_at < _SECONDS_FOR_A_BACKLOG:
            changed = abs(held.photos - fitted.photos) + abs(held.subtracted - fitted.subtracted)
            return has_same_labels or changed < _SMALL_SHARE * fitted.photos
        size = max(fitted.sampled, min(self._settings.sample, _SMALLEST_SAMPLE))
        return (
            has_same_labels
            and held.sample_changes - fitted.sample_changes < _SMALL_SHARE * size
            and now - self._sample_changed_at < _SECONDS_OF_LULL
            and now - self._agreed_at < _SECONDS_OF_LAG
        )

    async def _rest(self, fit_started: float, own_cpu_seconds: float) -> None:
        """Pay for a fit that no one waited for, until someone does."""
        seconds = monotonic() - fit_started
        is_busy = own_cpu_seconds > _BUSY_FROM * seconds
        cost = seconds / (_SHARE_IF_BUSY if is_busy else _SHARE_IF_IDLE)
        self._paid_at = max(self._paid_at, fit_started) + cost
        with suppress(TimeoutError):
            async with asyncio.timeout(self._paid_at - _FITS_WITHOUT_REST * cost - monotonic()):
                await self._is_awaited.wait()

    def _fit(self, previous: Pipeline | None) -> Pipeline | None:
        if previous and previous.settings == self._settings:
            # A state that was cleared since the fit was asked for has no view.
            with suppress(StateError):
                if _made_from(self._state.view()) == _made_from(previous):
                    return previous
        return self.process.fit(self._settings)


def _made_from(one: Dataset | Pipeline) -> object:
    return one.fingerprint, one.references_fingerprint, one.vocabulary


def _of_references(held: Summary) -> str:
    """The fingerprint of the references without the sample."""
    return fingerprint_text(int(held.references_fingerprint, 16) - int(held.sample_fingerprint, 16))
