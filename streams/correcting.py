"""Has a few uploads annotated again within moments, as `reannotating` does for all in its own time.

It reads only as much of the topic as it must. The sample says where a sampled upload's event lies,
and that no handled event has followed it. Other uploads are looked for from the end backwards.
"""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from math import inf
from secrets import token_hex
from time import time
from typing import Any, TypeVar

from aiokafka import AIOKafkaProducer
from msgspec.structs import astuple, replace

from photolore.decoding import encode
from photolore.errors import BrokerError
from photolore.learning.facts import Sampled
from photolore.streams.cluster import Cluster
from photolore.streams.reannotating import (
    COPY_HEADER,
    ById,
    Copier,
    Ledger,
    horizon,
    open_producer,
    sent_at,
)
from photolore.streams.records import Record
from photolore.streams.topic_reader import Offsets, TopicReader, open_reader

T = TypeVar("T")
_FIRST_MS, _GROWTH = 4000, 4
_SECONDS_TO_START = 20


@dataclass
class _SharingCopier(Copier):
    """Takes turns with others at one producer, and tells when all its copies are committed."""

    turn: asyncio.Lock
    left: set[str]
    sent: Callable[[], None]

    async def commit(self, events: ById) -> tuple[Offsets, set[str]]:
        async with self.turn:
            ends, overtaken = await super().commit(events)
        self.left -= overtaken or events.keys()
        if not self.left:
            self.sent()
        return ends, overtaken


class Corrector:
    """One session's. It has a transactional id of its own, so that workers do not fence others."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._topic = cluster, cluster.names.unlabeled
        self._topics = cluster.names.of_kind("unlabeled")
        self._stack, self._turn = AsyncExitStack(), asyncio.Lock()
        self._producer: asyncio.Task[AIOKafkaProducer] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    def prepare(self) -> asyncio.Task[AIOKafkaProducer]:
        """Start the producer. A cluster's very first transaction takes seconds."""
        self._producer = self._producer or self._spawn(self._start())
        return self._producer

    async def _start(self) -> AIOKafkaProducer:
        await self._stack.aclose()
        name = f"{self._cluster.connection.prefix}.reannotate.{token_hex(4)}"
        try:
            async with asyncio.timeout(_SECONDS_TO_START):
                return await self._stack.enter_async_context(open_producer(self._cluster, name))
        except TimeoutError:
            raise BrokerError("Kafka does not begin a transaction, which this needs") from None

    async def correct(
        self, ids: Collection[str], sampled: Mapping[str, Sampled], handled: Offsets
    ) -> int:
        """Return how many are current, once their copies are durable.

        `sampled` must reflect all events before `handled`.
        """
        is_sent: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        task = self._spawn(self._correct(set(ids), sampled, handled, is_sent))
        await asyncio.wait([task, is_sent], return_when=asyncio.FIRST_COMPLETED)
        return (is_sent if is_sent.done() else task).result()

    async def _correct(
        self,
        ids: set[str],
        sampled: Mapping[str, Sampled],
        handled: Offsets,
        is_sent: asyncio.Future[int],
    ) -> int:
        cluster, starting = self._cluster, self.prepare()
        try:
            producer = await asyncio.shield(starting)
            async with (
                open_reader(cluster, self._topic, handled) as reader,
                open_reader(cluster, self._topic, handled, uncommitted=True) as tail,
            ):
                ledger, uploads = await self._current(reader, ids, sampled, handled)

                def sent() -> None:
                    if not is_sent.done():
                        is_sent.set_result(len(uploads))

                size, left = len(uploads), set(uploads)
                copier = _SharingCopier(
                    cluster, producer, ledger, tail, size, self._turn, left, sent
                )
                return await copier.copy(uploads)
        except Exception:
            if self._producer is starting:
                self._producer = None
            raise

    async def _current(
        self, reader: TopicReader, ids: set[str], sampled: Mapping[str, Sampled], handled: Offsets
    ) -> tuple[Ledger, ById]:
        """The current event of each upload that is not withdrawn, and a ledger that agrees."""
        beginnings = await self._cluster.beginnings(*self._topics)
        known = {
            photo_id: record
            for photo_id, upload in sampled.items()
            if (record := await self._event_of(upload, reader, beginnings))
        }
        starts, since, window = handled, inf, _FIRST_MS
        while True:
            ledger = Ledger(reader, only=ids)
            last = ledger.note(list(known.values()), ids)
            reader.seek(starts)
            last |= await ledger.catch_up(ids)
            # An event of a later time could lie in the unread part of another partition.
            unsure = [
                one for one in ids - known.keys() if one not in last or sent_at(last[one]) < since
            ]
            if not unsure or starts == beginnings:
                break
            since, window = time() * 1000 - window, window * _GROWTH
            earlier = (
                await self._cluster.offsets_at(int(since), *self._topics)
                if since > 0
                else beginnings
            )
            starts = {place: min(at, earlier.get(place, at)) for place, at in starts.items()}
        oldest = horizon(self._cluster, beginnings) if unsure else -inf
        return ledger, {
            photo_id: record
            for photo_id, record in last.items()
            if record.value is not None and (photo_id not in unsure or sent_at(record) >= oldest)
        }

    async def _event_of(
        self, upload: Sampled, reader: TopicReader, beginnings: Offsets
    ) -> Record | None:
        source, offset, timestamp = astuple(upload.version)
        topics = self._cluster.topics
        places = [one for one in beginnings if topics[one.topic].source(one.partition) == source]
        for place in places:
            if offset >= beginnings[place]:
                reader.seek({place: offset})
                found = [one async for some in reader.until({place: offset + 1}) for one in some]
                if found and found[0].offset == offset:
                    # It may be a copy, which then stands for its original.
                    headers = [one for one in found[0].headers if one[0] != COPY_HEADER]
                    return replace(found[0], timestamp=timestamp, headers=headers)
            # The sample outlasts most topics. It lacks the fields that a map keeps.
            if not self._cluster.connection.map:
                key, value = upload.photo.id.encode(), encode(upload.photo)
                return Record(place.topic, place.partition, offset, timestamp, key, value)
        return None

    def _spawn(self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """It outlives a caller who gives up, as a transaction must not be left open."""
        self._tasks.add(task := asyncio.create_task(coroutine))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())
        return task

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._stack.aclose()
