"""The worker on Kafka: one of any number in a group, each holding the whole model."""

import asyncio
import logging
import random
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from time import monotonic

from msgspec.structs import replace

from photolore.agents.app import Agents, App
from photolore.agents.context import facts_output
from photolore.agents.rebuilding import rebuild_needed, refuse_local_photos
from photolore.agents.worker import Worker
from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.annotating.hands import Hand, Hands
from photolore.annotating.pipeline import check_settings
from photolore.annotating.scoring_process import ScoringProcess
from photolore.errors import BrokerError
from photolore.events.image_features import ImageEncoder
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import DIGEST_BYTES, ImageFact, Missed, Sampled
from photolore.settings import DEFAULT_ERASE_WITHIN, Settings
from photolore.state.store import State
from photolore.state.teaching import resolve_vocabulary
from photolore.streams import shared_settings
from photolore.streams.connection import BrokerUnavailable, Connection
from photolore.streams.examples_reader import internal_ends
from photolore.streams.forgetting import forgetting
from photolore.streams.group import MethodChoice
from photolore.streams.group_consumer import GroupConsumer
from photolore.streams.late_sends import LateSends
from photolore.streams.leader_epochs import LeaderEpochs
from photolore.streams.reannotating import has_copies, reannotate
from photolore.streams.records import Batch, Output, Put
from photolore.streams.session import Session, open_session
from photolore.streams.tasks import run_together
from photolore.streams.topics import routes_to_all
from photolore.vocabulary.model import Vocabulary

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 3
_SECONDS_BETWEEN_WARNINGS = 30
# Every worker would send the same tombstones. At random moments, one is first, as the rest see.
_SECONDS_BETWEEN_TOMBSTONES = (1, 10)
_TOMBSTONES_AT_ONCE = 10_000
log = logging.getLogger(__name__)


class KafkaWorker(Worker):
    def __init__(
        self,
        state: State,
        settings: Settings,
        connection: Connection,
        vocabulary: Vocabulary | None = None,
        image_encoder: ImageEncoder | None = None,
        *,
        change_group: bool = False,
        erase_within: float = DEFAULT_ERASE_WITHIN,
    ) -> None:
        """With `change_group`, its vocabulary, method and other settings become the group's."""
        refuse_local_photos(state)
        if vocabulary:
            check_settings(settings, vocabulary)
        super().__init__(state, settings, image_encoder, connection.topics, erase_within)
        self._seconds_between_rolls = erase_within / 4
        self._connection, self._asked = connection, vocabulary
        self._own, self._should_change_group = settings, change_group
        self._default = resolve_vocabulary(state.vocabulary, vocabulary)
        self._session: Session | None = None
        """The latest to join the group. It stays after its end, for batches still in hand."""
        self._late_sends = LateSends(state.folder / "doubtful-sends")
        self._late_site_sends = LateSends(state.folder / "doubtful-site-sends")
        self._epochs = LeaderEpochs(state.folder / "leader-epochs")
        self._outage: str | None = "connecting to Kafka"

    async def run(self) -> None:
        # Kafka alone keeps this process's core nearly as busy as annotating would.
        with closing(ScoringProcess()) as self._annotator.scoring_process:
            await super().run()

    def _build_app(self) -> App:
        app = super()._build_app()
        app.timer(self._seconds_between_rolls)(self._roll_segments)
        return app

    async def _transport(self, agents: Agents) -> None:
        pause, warned_at = _SHORTEST_PAUSE, None
        while True:
            started = monotonic()
            try:
                async with open_session(self._connection) as session:
                    await self._join(session)
                    await self._work(session, agents)
            except BrokerUnavailable as error:
                self._outage = str(error)
            if monotonic() - started > 2 * _LONGEST_PAUSE:
                pause, warned_at = _SHORTEST_PAUSE, None
            if warned_at is None or monotonic() - warned_at > _SECONDS_BETWEEN_WARNINGS:
                log.warning("%s. Trying again; nothing is lost", self._outage)
                warned_at = monotonic()
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _join(self, session: Session) -> None:
        group = session.group
        encoder = self.image_encoder
        shared = MethodChoice(self.settings.method, encoder.model if encoder else None)
        if self._session is None:
            now = group.vocabulary or self._default
            # Options that the group has had may name a concept that has since been renamed.
            if shared_settings.new_flags(group, self._own):
                check_settings(self._own, self._asked or now)
            if self._should_change_group and group.revisions:
                await group.revise(self._asked, shared)
        # A running worker outlives a change of its group's settings, until it is replaced.
        await group.join(self._asked, self._default, shared, strict=self._session is None)
        await shared_settings.offer_settings(group, self.settings)
        if self._session is None:
            await shared_settings.check_agreement(
                group, self._own, change_group=self._should_change_group
            )
        group.on_revision = lambda: self._use(shared_settings.followed(group, self.settings))
        group.on_revision()
        tombstone_seconds = session.cluster.topics[self.names.examples].tombstone_seconds
        ends = await internal_ends(session.cluster)
        ends |= await self._epochs.cuts(session.cluster, self.state.summary.offsets)
        check = partial(rebuild_needed, self.state, session.stream, ends, tombstone_seconds)
        if rebuild := await self._learner.thread.run(check):
            self._model.reset()
            self.is_ready.clear()
            await self._learner.thread.run(partial(rebuild.begin, self.state, session.stream))

    async def _work(self, session: Session, agents: Agents) -> None:
        session.examples.applied |= self.state.summary.offsets
        self._session, self._outage = session, None
        log.info("connected to Kafka at %s", self._connection.broker)

        async def take_in(batch: Batch) -> None:
            await session.group.sync()
            await agents.intake(batch)

        async def annotate() -> None:
            if self.pipeline is None:
                await self._catch_up(session, stable=True)
            self._announce_ready()
            feeds = [feed(session.uploads, self._late_sends, annotate_in_turn)]
            if site := session.site_uploads:
                feeds.append(feed(site, self._late_site_sends, agents.annotator))
            await run_together(*feeds)

        async def annotate_in_turn(batch: Batch) -> None:
            # A withdrawal of ours must not overtake the upload that waits on the site's topic.
            if session.site_uploads and any(one.value is None for one in batch.records):
                await session.site_uploads.caught_up(stable=True)
            # A copy is sent to show labels, which another worker may have been quicker to learn.
            if has_copies(batch.records):
                await session.examples.caught_up()
            await agents.annotator(batch)

        async def feed(uploads: GroupConsumer, late_sends: LateSends, put: Put) -> None:
            uploads.on_late_send = late_sends.note
            await run_together(
                uploads.run(put, self._annotator.pace.most_records),
                late_sends.run(session.cluster, uploads, put),
            )

        try:
            await run_together(
                session.lease.run(),
                session.cluster.watch(),
                session.labels.outbox.run(),
                session.uploads.outbox.run(),
                session.labels.run(take_in, self._intake.pace.most_records),
                session.examples.run(agents.learner, self._epochs),
                annotate(),
                self._send_tombstones(session),
            )
        finally:
            self._outage = "the connection to Kafka was lost"

    async def _catch_up(self, session: Session, stable: bool = False) -> None:
        await session.labels.caught_up(stable=stable)
        await session.examples.caught_up()
        await self._model.refreshed()

    async def _send_tombstones(self, session: Session) -> None:
        """Send tombstones for the facts that no longer count, so that compaction removes them."""
        keys: list[bytes] = []
        while True:
            if len(keys) < _TOMBSTONES_AT_ONCE:
                await asyncio.sleep(random.uniform(*_SECONDS_BETWEEN_TOMBSTONES))
            await session.examples.caught_up()
            if keys := await self._learner.thread.run(
                partial(self.state.without_tombstones, _TOMBSTONES_AT_ONCE)
            ):
                digests = [key[:DIGEST_BYTES] for key in keys]
                tombstones = Output(self.names.examples, keys, [None] * len(keys), routes=digests)
                try:
                    await self._submit(tombstones)
                except BrokerError as error:
                    log.warning("could not send tombstones, and will try again: %s", error)
                    keys = []

    async def _roll_segments(self) -> None:
        """Write to each partition. Kafka never compacts the segment that it writes to, and begins
        a new one only at a write."""
        with suppress(BrokerError):
            routes = routes_to_all(self._connected().sender.partitions[self.names.examples])
            keys = [b"roll"] * len(routes)
            await self._submit(Output(self.names.examples, keys, [None] * len(keys), routes=routes))

    async def _drain(self) -> None:
        if self._outage is None:
            session = self._connected()
            await session.call(run_together(*(one.drain() for one in session.consumers)))

    def _connected(self) -> Session:
        if self._session is None or self._outage:
            raise BrokerUnavailable(f"Kafka is not available: {self._outage}")
        return self._session

    async def _submit(self, events: Output) -> None:
        session = self._connected()
        await session.call(session.sender.send([events]))

    async def _add_late_images(self, facts: list[ImageFact]) -> None:
        session = self._connected()
        # So that the words of a photo that was forgotten meanwhile are not sent again.
        await session.call(session.examples.caught_up())
        if facts := await self._learner.thread.run(partial(self.state.still_waiting, facts)):
            without_pixels = partial(replace, features=None, missed=Missed.FOR_GOOD)
            await self._submit(facts_output(self, facts, without_pixels))

    async def _sync_vocabulary(self) -> None:
        session = self._connected()
        await session.call(session.group.sync())

    async def _forget(self, ids: Sequence[str], *, erase: bool) -> None:
        async def send() -> None:
            await session.sender.send(await forgetting(session.cluster, ids, erase=erase))

        session = self._connected()
        await session.call(send())

    async def forget_batch(self, batch: str) -> None:
        session = self._connected()
        await session.call(session.group.forget_batch(batch))

    async def change_settings(self, change: SettingsChange) -> GroupSettings:
        session = self._connected()
        return await session.call(shared_settings.change(session.group, change))

    async def reannotate(self, ids: Sequence[str] | None) -> int:
        async def correct(ids: Sequence[str]) -> int:
            handled = await session.uploads.starts()
            handled |= await session.site_uploads.starts() if session.site_uploads else {}
            await self.synced()
            held = await asyncio.to_thread(self.state.sample.read, {*map(photo_digest, ids)})
            facts = chain(*held.values())
            sampled = {one.photo.id: one for one in facts if isinstance(one, Sampled)}
            return await session.corrector.correct(ids, sampled, handled)

        session = self._connected()
        if ids is None:
            await self.synced()
            return await session.call(reannotate(session.cluster, lambda done, total: None))
        return await session.call(correct(ids)) if ids else 0

    def prepare_reannotating(self) -> None:
        with suppress(BrokerUnavailable):
            self._connected().corrector.prepare()

    @property
    def hands(self) -> Hands:
        return self._connected().group.hands

    async def hold(self, hand: Hand) -> None:
        session = self._connected()
        await session.call(session.group.hold(hand))

    async def synced(self) -> None:
        session = self._connected()
        await session.call(session.labels.caught_up(stable=True))
        await session.call(session.examples.caught_up())

    async def refreshed(self) -> None:
        session = self._connected()
        await session.call(self._catch_up(session))

    def lag(self) -> dict[str, int]:
        session = self._session
        lags = (
            [*(one.lag() for one in session.consumers), session.examples.lag()] if session else []
        )
        return {topic: count for lag in lags for topic, count in lag.items()}

    @property
    def problem(self) -> str | None:
        if self._outage or self._session is None:
            return self._outage
        session = self._session
        return (
            session.uploads.outbox.problem
            or session.labels.outbox.problem
            or session.cluster.formats.problem
        )

    @property
    def vocabulary(self) -> Vocabulary:
        return self._session.group.revisions[-1].vocabulary if self._session else self._default

    def vocabulary_at(self, source: str, offset: int) -> Vocabulary:
        assert self._session is not None
        return self._session.group.vocabulary_at(source, offset)

    def source(self, topic: str, partition: int) -> str:
        assert self._session is not None
        return self._session.cluster.topics[topic].source(partition)

    def max_bytes(self, topic: str) -> int:
        return (self._session or self._connected()).sender.max_bytes(topic)
