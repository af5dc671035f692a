"""Gives an agent this worker's share of some topics, and commits what has been acknowledged."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from time import monotonic

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError

from photolore.streams.cluster import Cluster
from photolore.streams.connection import BrokerUnavailable
from photolore.streams.lease import HEARTBEAT_SECONDS, SESSION_SECONDS, Lease
from photolore.streams.outbox import Outbox
from photolore.streams.records import Batch, Output, Put, Record, Then
from photolore.streams.tasks import run_together
from photolore.streams.topic_reader import open_consumer

Offsets = dict[TopicPartition, int]
_POLL_SECONDS = 0.25
_SECONDS_TO_HAND_OVER = 5


class _Assignment:
    """The time for which this worker has one set of partitions."""

    def __init__(self, partitions: Iterable[TopicPartition] = ()) -> None:
        self.partitions = list(partitions)
        self.is_checked = self.is_over = False
        self.read: Offsets = {}
        self.handled: Offsets = {}
        self.unhandled = 0
        self.idle = asyncio.Event()
        self.idle.set()

    def count(self, batches: int) -> None:
        self.unhandled += batches
        (self.idle.clear if self.unhandled else self.idle.set)()


class _FetchedBatch(Batch):
    def __init__(
        self, owner: "GroupConsumer", assignment: _Assignment, records: list[Record], ends: Offsets
    ) -> None:
        self._owner, self._assignment, self.records, self._ends = owner, assignment, records, ends
        self.ends_in_order = bool(ends)

    @property
    def is_void(self) -> bool:
        return self._assignment.is_over or self._owner.lease.is_over

    def late_send(self, outputs: Sequence[Output]) -> None:
        if self._owner.on_late_send and outputs and self._ends:
            self._owner.on_late_send(self._ends, outputs)

    async def send_ahead(self, outputs: Sequence[Output], then: Then | None) -> None:
        await self._owner.outbox.put(
            self, outputs, lambda: then() if then and not self.is_void else None
        )

    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        def acknowledged() -> None:
            self._assignment.count(-1)
            if not self.is_void:
                self._assignment.handled |= self._ends
                self._owner.progress.set()
                if then:
                    then()

        self.records = ()
        await self._owner.outbox.put(self, outputs, acknowledged)


class GroupConsumer(ConsumerRebalanceListener):
    """One consumer group's member.

    Each commit names the incarnation of its topic, and of the topic `into` if one is given. An
    offset that names another is void, and its partition is read from the beginning.
    """

    def __init__(
        self,
        cluster: Cluster,
        group: str,
        topics: Sequence[str],
        outbox: Outbox,
        lease: Lease,
        *,
        seconds_between_commits: float,
        into: str | None = None,
    ) -> None:
        self.outbox, self.lease, self.progress = outbox, lease, asyncio.Event()
        self._cluster, self._group, self.topics = cluster, group, topics
        self._seconds_between_commits = seconds_between_commits
        suffix = f">{cluster.topics[into].id}" if into else ""
        self._marks = {name: cluster.topics[name].id + suffix for name in topics}
        self.on_late_send: Callable[[Offsets, Sequence[Output]], None] | None = None
        self._assignment = _Assignment()
        self._consumer: AIOKafkaConsumer = None
        self._reading: asyncio.Task[None] | None = None
        self._is_draining = False

    async def run(self, put: Put, most_records: Callable[[], int]) -> None:
        opening = open_consumer(
            self._cluster,
            {},
            group_id=self._group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=HEARTBEAT_SECONDS * 1000,
            rebalance_timeout_ms=30_000,
        )
        async with opening as self._consumer:
            try:
                self._consumer.subscribe(self.topics, listener=self)
                await run_together(self._read(put, most_records), self._keep_committing())
            finally:
                self._assignment.is_over = True

    async def _read(self, put: Put, most_records: Callable[[], int]) -> None:
        self._reading = asyncio.current_task()
        looked = monotonic()
        while not self._is_draining:
            if not self._assignment.is_checked:
                await self._check_offsets(self._assignment)
            if monotonic() - looked > _POLL_SECONDS:
                await self._pass_gaps(put, self._assignment)
                looked = monotonic()
            fetched = await self._consumer.getmany(
                timeout_ms=_POLL_SECONDS * 1000, max_records=most_records()
            )
            if fetched:
                ends = {place: records[-1].offset + 1 for place, records in fetched.items()}
                assignment, records = self._assignment, list(chain(*fetched.values()))
                await self._dispatch(
                    put, assignment, await self._cluster.formats.read(records), ends
                )

    async def _dispatch(
        self, put: Put, assignment: _Assignment, records: list[Record], ends: Offsets
    ) -> None:
        assignment.read |= ends
        assignment.count(+1)
        try:
            await put(_FetchedBatch(self, assignment, records, ends))
        except asyncio.CancelledError:
            assignment.count(-1)
            raise

    async def repeat(self, put: Put, records: list[Record]) -> None:
        """Have records of any partition handled again, with no commit. Returns once they are."""
        await self._dispatch(put, assignment := _Assignment(), records, {})
        await assignment.idle.wait()
        if self.lease.is_over:
            raise BrokerUnavailable("this worker was paused, and may have lost its partitions")

    async def _pass_gaps(self, put: Put, assignment: _Assignment) -> None:
        """Count as handled the offsets that hold no event, such as a transaction's marker."""
        with suppress(IllegalStateError):
            ends = {
                place: position
                for place in assignment.partitions
                if self._highwater(place)
                and (position := await self._consumer.position(place)) != assignment.read.get(place)
            }
            if ends:
                await self._dispatch(put, assignment, [], ends)

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self._assignment = _Assignment(assigned)
        self._consumer.pause(*assigned)

    async def _check_offsets(self, assignment: _Assignment) -> None:
        if assignment.partitions:
            starts = await self.starts()
            if assignment.is_over:
                return
            for place in assignment.partitions:
                self._consumer.seek(place, starts.get(place, 0))
            self._consumer.resume(*assignment.partitions)
        assignment.is_checked = True

    async def starts(self) -> Offsets:
        """Where the group goes on. An offset that an operator has set has no mark, and counts."""
        starts = await self._cluster.beginnings(*self.topics)
        committed = await self._cluster.committed(self._group, *self.topics)
        for place, (offset, mark) in committed.items():
            if not mark or mark == self._marks[place.topic]:
                starts[place] = max(starts[place], offset)
        return starts

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        assignment = self._assignment
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_HAND_OVER):
                    await assignment.idle.wait()
            async with asyncio.timeout(_SECONDS_TO_HAND_OVER):
                await self._commit(assignment)
        finally:
            assignment.is_over = True

    async def drain(self) -> None:
        """Read no more, and commit all that was read once it has been handled."""
        self._is_draining = True
        if self._reading:
            self._reading.cancel()
            await self._assignment.idle.wait()
            await self._commit(self._assignment)

    async def _keep_committing(self) -> None:
        while True:
            await self.progress.wait()
            self.progress.clear()
            await self._commit(self._assignment)
            await asyncio.sleep(self._seconds_between_commits)

    async def _commit(self, assignment: _Assignment) -> None:
        if assignment.handled and not assignment.is_over:
            offsets = {
                place: OffsetAndMetadata(offset, self._marks[place.topic])
                for place, offset in assignment.handled.items()
            }
            # The partitions have moved on, and their new owner repeats a few events.
            with suppress(CommitFailedError, IllegalStateError):
                await self._consumer.commit(offsets)

    async def caught_up(self, *, stable: bool = False) -> None:
        """Return once the group, on whichever workers, has handled all that waits now.

        If `stable`, but for what waits behind an open transaction.
        """
        ends, pause = await self._cluster.ends(*self.topics, stable=stable), 0.01
        while True:
            starts = await self.starts()
            if all(starts[place] >= end for place, end in ends.items()):
                return
            await asyncio.sleep(pause := min(pause * 1.5, _POLL_SECONDS))

    def lag(self) -> dict[str, int]:
        assignment, lag = self._assignment, dict.fromkeys(self.topics, 0)
        for place, read in () if assignment.is_over else assignment.read.items():
            lag[place.topic] += max(0, self._highwater(place) - assignment.handled.get(place, read))
        return lag

    def _highwater(self, place: TopicPartition) -> int:
        assigned = place in self._consumer.assignment()
        return (assigned and self._consumer.highwater(place)) or 0
