"""A worker: the agents, the state and the model. Subclasses bring the transport."""

import asyncio
import logging
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from photolore.agents.annotator import AnnotatorAgent
from photolore.agents.app import Agents, App
from photolore.agents.compacting import Compactor
from photolore.agents.context import Context, tell
from photolore.agents.drift_monitor import DriftMonitor
from photolore.agents.image_queue import ImageQueue
from photolore.agents.intake import IntakeAgent
from photolore.agents.late_images import fetch_late_images
from photolore.agents.learner import LearnerAgent
from photolore.agents.refitting import Refitter
from photolore.agents.sampler import PICKS_PER_SECOND, Sampler
from photolore.agents.service import Observer, Service
from photolore.annotating.drift import Drift
from photolore.annotating.group_settings import GroupSettings
from photolore.annotating.pipeline import Pipeline
from photolore.decoding import encode
from photolore.errors import BrokerError, PhotoloreError
from photolore.events import Photo, Rejection
from photolore.events.image_features import ImageEncoder
from photolore.learning.facts import LOCAL, ImageFact, Version
from photolore.learning.intake import Intake
from photolore.settings import Settings
from photolore.state.status import Status
from photolore.state.store import State
from photolore.streams.forgetting import nulls
from photolore.streams.publishing import Sorted, sort_events
from photolore.streams.records import Output
from photolore.streams.topics import Kind, Topics

# Docker and Kubernetes wait 10 and 30 seconds. What is left undone is handled again.
_SECONDS_TO_DRAIN = 7
log = logging.getLogger(__name__)


class Worker(Service, Context):
    def __init__(
        self,
        state: State,
        settings: Settings,
        image_encoder: ImageEncoder | None,
        names: Topics,
        erase_within: float,
    ) -> None:
        self.state, self.settings, self.names = state, settings, names
        self.image_encoder = image_encoder
        self.observers: list[Observer] = []
        self._drift = DriftMonitor(state)
        self._model = Refitter(state, settings, image_encoder, self._before_swap, self._has_backlog)
        self._compactor = Compactor(state, self._model.thread, erase_within)
        self._intake = IntakeAgent(self)
        self._learner = LearnerAgent(self, state, self._model, self._drift)
        self._sampler = Sampler(self, state.sample)
        self._annotator = AnnotatorAgent(self, self._sampler)
        self._images = image_encoder and ImageQueue(image_encoder, self._annotator.handle)
        self._checker: Intake | None = None
        self._should_stop = asyncio.Event()
        self.is_ready = asyncio.Event()

    async def run(self) -> None:
        """Work until `stop`. If any part fails, all stop, and its error is raised."""
        app = self._build_app()
        try:
            self._model.process.start()
            await app.start()
            await app.wait_for_stopped(self._should_stop.wait())
            if not app.crashed:
                with suppress(TimeoutError, PhotoloreError):
                    await asyncio.wait_for(self._wind_down(), _SECONDS_TO_DRAIN)
        finally:
            await app.stop()
            self._model.process.close()
            if self.image_encoder:
                self.image_encoder.close()
        if isinstance(failure := app.crash_reason, PhotoloreError):
            raise failure
        if failure:
            raise PhotoloreError(f"the worker stopped, as an agent failed: {failure!r}")

    def _build_app(self) -> App:
        app, encoder, images = App(), self.image_encoder, self._images
        app.task(self._model.run)
        app.task(self._model.adjuster.run)
        app.task(partial(self._drift.run, self._model.thread))
        app.task(self._annotator.run)
        app.timer(0.5)(self._compactor.compact_if_due)
        app.timer(1)(self._keep_sample)
        if encoder and images:
            app.task(images.run)
            app.task(partial(fetch_late_images, self.state, encoder, self._add_late_images))
        agents = Agents(
            app.add_agent("intake", self._intake.handle),
            app.add_agent("learner", self._learner.handle),
            app.add_agent("annotator", (images or self._annotator).handle),
        )
        app.add_source(partial(self._transport, agents))
        return app

    async def _before_swap(self, pipeline: Pipeline) -> None:
        await self._annotator.warm_up(pipeline)
        self._drift.offer(pipeline)

    def _has_backlog(self) -> bool:
        return self._annotator.has_backlog or bool(self._images and self._images.has_backlog)

    async def _keep_sample(self) -> None:
        if self.is_ready.is_set() and not self._should_stop.is_set():
            await self._send_picks(PICKS_PER_SECOND)
            await self._trim_sample()
            self._model.changed()

    async def _send_picks(self, most: int) -> None:
        """Those that cannot be sent are given up: later uploads serve the sample as well."""
        if (picks := self._sampler.renew(most)).keys:
            with suppress(BrokerError):
                await self._submit(picks)

    async def _trim_sample(self) -> None:
        await self._learner.thread.run(partial(self.state.trim_sample, self.settings.sample))

    async def _wind_down(self) -> None:
        await self._send_picks(self.settings.sample)
        await self._drain()

    def stop(self) -> None:
        self._should_stop.set()

    def _announce_ready(self) -> None:
        if not self.is_ready.is_set():
            self._sampler.renew()
            self.is_ready.set()
            log.info("ready, with %s photos learned", f"{self.state.summary.photos:,}")

    def _use(self, settings: Settings) -> None:
        if GroupSettings.of(settings) != GroupSettings.of(self.settings):
            log.info("the settings are now %s", GroupSettings.of(settings).in_words())
            self.settings = settings
            self._model.use(settings)

    @property
    def drift(self) -> Drift:
        return self._drift.drift

    @property
    def pipeline(self) -> Pipeline | None:
        return self._model.adjuster.pipeline

    @property
    def problem(self) -> str | None:
        """What keeps the worker from its job, and that it is waiting out."""
        return None

    def status(self) -> dict[str, Any]:
        # From the summary, as a view would wait for a write in progress.
        status = Status.of(self.state.summary, self.state.vocabulary or self.vocabulary)
        pipeline = self.pipeline
        return msgspec.to_builtins(status) | {
            "model_fingerprint": pipeline and pipeline.fingerprint,
            "model": pipeline and pipeline.name,
            "ready": pipeline is not None,
            "images_unused": pipeline and pipeline.images_unused,
            "settings": msgspec.to_builtins(GroupSettings.of((pipeline or self).settings)),
            "problem": self.problem
            or self._compactor.problem
            or (self.image_encoder and self.image_encoder.problem),
        }

    async def learn(self, events: Sequence[bytes], *, reference: bool = False) -> list[Rejection]:
        return await self.publish(events, "reference" if reference else "labeled")

    async def upload(self, photos: Sequence[Photo]) -> list[Rejection]:
        return await self.publish(list(map(encode, photos)), "unlabeled")

    async def publish(self, events: Sequence[bytes], kind: Kind) -> list[Rejection]:
        if kind == "labeled":
            await self._sync_vocabulary()
        outputs, errors = await asyncio.to_thread(self._sort, events, kind)
        for output in outputs.values():
            await self._submit(output)
        if rejections := Rejection.of_input(errors, events):
            tell(self, lambda observer: observer.rejected(rejections))
        return rejections

    def _sort(self, events: Sequence[bytes], kind: Kind) -> Sorted:
        """Also refuse now the labels that the intake would. It is left to look at the images."""
        refused = None
        if kind == "labeled":
            checker = self._checker
            if checker is None or checker.vocabulary is not self.vocabulary:
                checker = self._checker = Intake(self.vocabulary)
            refused = checker.admit(events, partial(Version, LOCAL, timestamp=0)).errors
        return sort_events(events, self.names, self.max_bytes, kind, refused=refused)

    async def forget(self, ids: Sequence[str]) -> None:
        await self._forget(ids, erase=False)

    async def erase(self, ids: Sequence[str]) -> None:
        await self._forget(ids, erase=True)

    async def compact(self) -> None:
        await self.refreshed()
        await self._compactor.compact()

    async def withdraw(self, ids: Sequence[str]) -> None:
        await self._submit(nulls(self.names.unlabeled, ids))

    @abstractmethod
    async def _forget(self, ids: Sequence[str], *, erase: bool) -> None: ...

    @abstractmethod
    async def _transport(self, agents: Agents) -> None:
        """Feed the agents and carry their outputs, until cancelled."""

    @abstractmethod
    async def _drain(self) -> None:
        """Take in no more, and finish what was taken in."""

    @abstractmethod
    async def _submit(self, events: Output) -> None:
        """Put events on a topic. Labels are durable when it returns."""

    @abstractmethod
    async def _add_late_images(self, facts: list[ImageFact]) -> None:
        """Write facts again, with the images that they were waiting for."""

    @abstractmethod
    async def _sync_vocabulary(self) -> None:
        """Bring `vocabulary` up to date."""
