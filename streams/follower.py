"""Feeds the learner every partition of the examples, and the group's rules ahead of them."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import chain
from time import monotonic

from aiokafka import AIOKafkaConsumer
from msgspec import msgpack

from photolore.facts import fact_key
from photolore.streams.cluster import Cluster
from photolore.streams.connection import close_client
from photolore.streams.feed import FETCHING
from photolore.streams.group import Group
from photolore.streams.lease import Lease
from photolore.streams.records import Batch, Output, Put, Record, Then

CONTROL = -1
"""Among a state's offsets, the place of the control topic's."""
_MOST_RECORDS = 10_000
_POLL_MS = 250


class _Followed(Batch):
    def __init__(
        self, follower: "Follower", records: list[Record], offsets: dict[int, int]
    ) -> None:
        self._follower, self.records, self.offsets = follower, records, offsets

    @property
    def is_void(self) -> bool:
        return self._follower.lease.is_over

    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        if not self.is_void:
            self._follower.applied.update(self.offsets or {})
            async with self._follower.progress:
                self._follower.progress.notify_all()


class Follower:
    """It belongs to no consumer group: its offsets are kept in the state, with what they led to."""

    def __init__(
        self, cluster: Cluster, group: Group, lease: Lease, offsets: Mapping[int, int]
    ) -> None:
        self.lease, self.progress = lease, asyncio.Condition()
        self._cluster, self._group = cluster, group
        self._topic = cluster.names.examples
        self._partitions = cluster.partitions(self._topic)
        self._highwaters: dict[int, int] = {}
        self.applied = dict.fromkeys(range(CONTROL, len(self._partitions)), 0) | dict(offsets)

    async def run(self, put: Put) -> None:
        consumer = AIOKafkaConsumer(
            **self._cluster.connection.arguments(), **FETCHING, auto_offset_reset="earliest"
        )
        try:
            await consumer.start()
            consumer.assign(self._partitions)
            for place in self._partitions:
                consumer.seek(place, self.applied[place.partition])
            await self._read(consumer, put)
        finally:
            await close_client(consumer.stop)

    async def _read(self, consumer: AIOKafkaConsumer, put: Put) -> None:
        handed, handed_at = dict(self.applied), monotonic()
        # An idle state is written now and then, to show that it has missed no tombstone.
        idle_seconds = min(max(self._cluster.topics[self._topic].tombstone_seconds / 4, 1), 60)
        while True:
            fetched = await consumer.getmany(timeout_ms=_POLL_MS, max_records=_MOST_RECORDS)
            offsets = {one.partition: await consumer.position(one) for one in self._partitions}
            self._highwaters = {
                one.partition: consumer.highwater(one) or 0 for one in self._partitions
            }
            # Read after the facts, so that it has every vocabulary that they were judged under.
            await self._group.sync()
            offsets[CONTROL] = self._group.position
            if offsets != handed or monotonic() - handed_at > idle_seconds:
                rules = [
                    Record("", CONTROL, 0, 0, fact_key(b"", rule.version), msgpack.encode(rule))
                    for rule in self._group.rules_from(handed[CONTROL])
                ]
                await put(_Followed(self, list(chain(rules, *fetched.values())), offsets))
                handed, handed_at = offsets, monotonic()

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
