"""Gives the learner every partition of the examples, and the group's rules ahead of them."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from msgspec import msgpack

from photolore.learning.facts import fact_key
from photolore.streams.cluster import Cluster
from photolore.streams.group import Group
from photolore.streams.leader_epochs import LeaderEpochs
from photolore.streams.lease import Lease
from photolore.streams.records import Batch, Output, Put, Record, Then
from photolore.streams.topic_reader import TopicReader, lost, open_reader

CONTROL = -1
"""Among a state's offsets, the place of the control topic's."""
_MOST_RECORDS = 10_000


class _Facts(Batch):
    def __init__(
        self, owner: "ExamplesReader", records: list[Record], offsets: dict[int, int]
    ) -> None:
        self._owner, self.records, self.offsets = owner, records, offsets

    @property
    def is_void(self) -> bool:
        return self._owner.lease.is_over

    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        if not self.is_void:
            self._owner.applied.update(self.offsets or {})
            async with self._owner.progress:
                self._owner.progress.notify_all()


class ExamplesReader:
    """It belongs to no consumer group: its offsets are kept in the state, with what they led to."""

    def __init__(self, cluster: Cluster, group: Group, lease: Lease) -> None:
        self.lease, self.progress = lease, asyncio.Condition()
        self._cluster, self._group = cluster, group
        self._topic = cluster.names.examples
        self._partitions = cluster.partitions(self._topic)
        self._highwaters: dict[int, int] = {}
        self.applied = dict.fromkeys(range(CONTROL, len(self._partitions)), 0)
        """How far the state has read. Update it before `run`."""

    async def run(self, put: Put, epochs: LeaderEpochs) -> None:
        beginnings = await self._cluster.beginnings(self._topic)
        starts = {one: max(at, self.applied[one.partition]) for one, at in beginnings.items()}
        async with open_reader(self._cluster, self._topic, starts) as reader:
            await self._read(reader, put, epochs)

    async def _read(self, reader: TopicReader, put: Put, epochs: LeaderEpochs) -> None:
        sent, sent_at = dict(self.applied), monotonic()
        # An idle state is written now and then, to show that it has missed no tombstone.
        idle_seconds = min(max(self._cluster.topics[self._topic].tombstone_seconds / 4, 1), 60)
        while True:
            records = await reader.poll(most=_MOST_RECORDS)
            if not await epochs.advance(self._cluster, sent, reader.epochs):
                raise lost(self._topic)
            offsets = {one.partition: offset for one, offset in reader.offsets.items()}
            self._highwaters = {one.partition: reader.highwater(one) for one in self._partitions}
            # Read after the facts, so that it has every vocabulary that they were judged under.
            await self._group.sync()
            offsets[CONTROL] = self._group.position
            if offsets != sent or monotonic() - sent_at > idle_seconds:
                rules = [
                    Record("", CONTROL, 0, 0, fact_key(b"", rule.version), msgpack.encode(rule))
                    for rule in self._group.rules_from(sent[CONTROL])
                ]
                await put(_Facts(self, rules + records, offsets))
                sent, sent_at = offsets, monotonic()

    async def caught_up(self) -> None:
        """Return once the state holds all that is on the internal topics now."""
        ends = await internal_ends(self._cluster)
        async with self.progress:
            await self.progress.wait_for(
                lambda: all(self.applied[place] >= end for place, end in ends.items())
            )

    def lag(self) -> dict[str, int]:
        behind = (end - self.applied[place] for place, end in self._highwaters.items())
        return {self._topic: sum(max(0, events) for events in behind)}


async def internal_ends(cluster: Cluster) -> dict[int, int]:
    """The offsets of a state that has read everything."""
    ends = await cluster.ends(*cluster.names.internal)
    return {
        place.partition if place.topic == cluster.names.examples else CONTROL: end
        for place, end in ends.items()
        if place.topic == cluster.names.examples or place.partition == 0
    }
