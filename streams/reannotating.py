"""Has running workers annotate the held uploads again, by sending them copies.

A copy must never land behind a withdrawal or a newer version of its photo. So copies are written
in a transaction, which is aborted if such an event got in first. An event that comes later on the
same partition is handled after the copy. One on another partition could overtake the copy, so it
is sent once more when the copy has been annotated. Copies always go to the prefix's own topic, so
all events on a site's topic are on another partition.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic, time

from aiokafka import AIOKafkaProducer, TopicPartition, errors

from photolore.decoding import photo_decoder
from photolore.errors import BrokerError
from photolore.events import Photo
from photolore.streams.brokers import started
from photolore.streams.cluster import Cluster
from photolore.streams.records import Header, Record
from photolore.streams.topic_reader import Offsets, TopicReader, identified, open_reader
from photolore.streams.topics import Topic, partition_of

COPY_HEADER = "photolore-again"
"""Marks a copy, and holds the timestamp of the event that it repeats."""
_FROM_SITE = ("photolore-from", b"site")

# New uploads wait behind one round at most, and workers wait for an open transaction.
_COPIES_PER_ROUND = 10_000
_TRANSACTION_TIMEOUT_MS = 30_000
_SECONDS_BEFORE_WARNING = 10
log = logging.getLogger(__name__)

ById = dict[str, Record]


class _Overtaken(Exception):
    """Aborts a transaction."""


def _copied_from(record: Record) -> int | None:
    for name, value in record.headers:
        if name == COPY_HEADER and value and value.isdigit() and len(value) < 20:
            return int(value)
    return None


def has_copies(records: Sequence[Record]) -> bool:
    return any(_copied_from(one) is not None for one in [one for one in records if one.headers])


def sent_at(record: Record) -> int:
    original = _copied_from(record)
    return record.timestamp if original is None else original


@dataclass
class Ledger:
    """Each photo's last event: by offset within a partition, by timestamp across them."""

    reader: TopicReader
    only: Collection[str] | None = None
    """The ids to keep track of, if not all."""
    _last: dict[tuple[str, int], dict[str, tuple[int, bool, int]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    """By partition and id: timestamp, whether it is a withdrawal (which wins a tie), offset."""

    def note(self, records: Sequence[Record], watched: Collection[str] = ()) -> ById:
        """Returns the last of these records for each watched id that has one."""
        news = []
        for photo_id, record, photo in self.events(records):
            last = self._last[record.topic, record.partition]
            last[photo_id] = sent_at(record), not photo, record.offset
            if photo_id in watched:
                news.append((photo_id, record))
        return {photo_id: record for photo_id, record in news if self.is_last(photo_id, record)}

    def events(self, records: Sequence[Record]) -> list[tuple[str, Record, Photo | None]]:
        # Only the site's topic can tell whether its upload is still current, and it may be unread.
        records = [one for one in records if _FROM_SITE not in one.headers]
        found = identified(records, photo_decoder)
        return found if self.only is None else [one for one in found if one[0] in self.only]

    async def catch_up(self, watched: Collection[str] = ()) -> ById:
        news: ById = {}
        async for records in self.reader.until():
            news |= self.note(records, watched)
        return news

    def is_last(self, photo_id: str, record: Record) -> bool:
        (*_, offset), partition = max(
            (last[photo_id], partition)
            for partition, last in self._last.items()
            if photo_id in last
        )
        return (partition, offset) == ((record.topic, record.partition), record.offset)


@dataclass
class Copier:
    cluster: Cluster
    producer: AIOKafkaProducer
    ledger: Ledger
    tail: TopicReader
    """Sees past our own open transaction."""
    size: int
    """Of the next round. It shrinks at an abort, or on a busy topic none would ever commit."""

    @property
    def topic(self) -> str:
        return self.cluster.names.unlabeled

    async def copy(self, uploads: ById) -> int:
        """Return how many were still current, once they have been annotated."""
        waiting, count = list(uploads.items()), 0
        await self.ledger.catch_up()
        while waiting:
            events = {one: it for one, it in waiting[: self.size] if self.ledger.is_last(one, it)}
            del waiting[: self.size]
            ends, overtaken = await self.commit(events)
            await self._handled(ends)
            news = await self.ledger.catch_up(watched=events)
            if overtaken:
                self.size = max(len(events) // 4, 1)
                waiting[:0] = [(one, it) for one, it in events.items() if one not in overtaken]
            else:
                self.size = min(self.size * 3 // 2 + 1, _COPIES_PER_ROUND)
                count += sum(uploads[one] is it for one, it in events.items())
                waiting[:0] = [
                    (one, later)
                    for one, later in news.items()
                    if (later.topic, later.partition)
                    != (self.topic, self._partition(one, events[one]))
                    and _copied_from(later) is None
                ]
        return count

    async def commit(self, events: ById) -> tuple[Offsets, set[str]]:
        """Send all and return where the copies end, or send none and return the overtaken ids."""
        with suppress(_Overtaken):
            async with self.producer.transaction():
                ends = await self._write(events)
                if overtaken := await self._arrivals() & events.keys():
                    raise _Overtaken
        return {} if overtaken else ends, overtaken

    async def _write(self, events: ById) -> Offsets:
        acknowledgements = [
            await self.producer.send(
                self.topic,
                record.value,
                photo_id.encode(),
                self._partition(photo_id, record),
                headers=[
                    *self._headers(record),
                    (COPY_HEADER, b"%d" % max(sent_at(record), 0)),
                ],
            )
            for photo_id, record in events.items()
        ]
        written = await asyncio.gather(*acknowledgements)
        return {one.topic_partition: one.offset + 1 for one in written}

    def _headers(self, record: Record) -> list[Header]:
        """A site's headers may hold credentials, and stay on its topic."""
        if record.topic != self.topic:
            return [_FROM_SITE]
        return [header for header in record.headers if header[0] != COPY_HEADER]

    def _partition(self, photo_id: str, record: Record) -> int:
        """Where the photo's next event is likeliest to go."""
        if record.topic == self.topic and record.key == photo_id.encode():
            return record.partition
        return partition_of(photo_id.encode(), self.cluster.topics[self.topic].partitions)

    async def _arrivals(self) -> set[str]:
        """The ids of the users' events that the ledger has not seen."""
        self.tail.seek(self.ledger.reader.offsets)
        ids: set[str] = set()
        async for records in self.tail.until():
            theirs = [record for record in records if _copied_from(record) is None]
            ids.update(photo_id for photo_id, _, _ in identified(theirs, photo_decoder))
        return ids

    async def _handled(self, ends: Offsets) -> None:
        await _committed(self.cluster, self.cluster.names.annotator_group, ends)


async def reannotate(
    cluster: Cluster, progress: Callable[[int, int], object], ids: Collection[str] | None = None
) -> int:
    """Return how many photos were annotated again. `progress` gets steps done and in all."""
    topic, topics = cluster.names.unlabeled, cluster.names.of_kind("unlabeled")
    beginnings, ends = await cluster.beginnings(*topics), await cluster.ends(*topics, stable=True)
    steps = 2 * (sum(ends.values()) - sum(beginnings.values()))

    def report(passes: int, reader: TopicReader) -> None:
        read = sum(min(reader.offsets[one], ends[one]) - beginnings[one] for one in ends)
        progress(passes * steps // 2 + read, steps)

    async with AsyncExitStack() as stack:
        ahead, behind, tail = [
            await stack.enter_async_context(
                open_reader(cluster, topic, beginnings, uncommitted=uncommitted)
            )
            for uncommitted in (False, False, True)
        ]
        ledger = Ledger(ahead)
        async for records in ahead.until(ends):
            ledger.note(records)
            report(0, ahead)
        name = f"{cluster.connection.prefix}.reannotate"
        producer = await stack.enter_async_context(open_producer(cluster, name))
        copier = Copier(cluster, producer, ledger, tail, _COPIES_PER_ROUND)
        count, oldest = 0, horizon(cluster, beginnings)
        try:
            async for uploads in _current_uploads(behind, ends, ledger, oldest):
                chosen = {one: it for one, it in uploads.items() if ids is None or one in ids}
                count += await copier.copy(chosen)
                report(1, behind)
        except errors.ProducerFenced:
            raise BrokerError(
                "another `reannotate` has taken over, or this one was held up for too long"
            ) from None
        return count


@asynccontextmanager
async def open_producer(cluster: Cluster, transactional_id: str) -> AsyncIterator[AIOKafkaProducer]:
    producer = cluster.brokers.client(
        AIOKafkaProducer,
        transactional_id=transactional_id,
        transaction_timeout_ms=_TRANSACTION_TIMEOUT_MS,
        compression_type=cluster.connection.compression,
        max_batch_size=1 << 18,
        max_request_size=cluster.topics[cluster.names.unlabeled].max_bytes,
    )
    async with started(producer):
        yield producer


async def labels_taken_in(cluster: Cluster) -> None:
    """Wait for the workers to have made facts of the labels that were sent so far."""
    names = cluster.names
    await _committed(cluster, names.intake_group, await cluster.ends(names.labeled, stable=True))


async def _committed(cluster: Cluster, group: str, ends: Offsets) -> None:
    warn_at = monotonic() + _SECONDS_BEFORE_WARNING
    while ends := {place: end for place, end in ends.items() if end}:
        committed = await cluster.committed(group, *{place.topic for place in ends})
        if all(committed[partition].offset >= end for partition, end in ends.items()):
            return
        if monotonic() > warn_at:
            log.warning("Waiting for the workers. Is `photolore serve` running?")
            warn_at = float("inf")
        await asyncio.sleep(0.05)


async def _current_uploads(
    reader: TopicReader, ends: Offsets, ledger: Ledger, oldest: float
) -> AsyncIterator[ById]:
    """The current version of each upload that is not withdrawn, a fetch at a time."""
    async for records in reader.until(ends):
        held = [
            one for one in records if one.offset < ends[TopicPartition(one.topic, one.partition)]
        ]
        yield {
            photo_id: record
            for photo_id, record, photo in ledger.events(held)
            if photo and sent_at(record) >= oldest and ledger.is_last(photo_id, record)
        }


def horizon(cluster: Cluster, beginnings: Offsets) -> float:
    topics = cluster.names.of_kind("unlabeled")
    return max(_horizon_of(cluster.topics[name], beginnings) for name in topics)


def _horizon_of(topic: Topic, beginnings: Offsets) -> float:
    """Partitions expire unevenly, so an upload before this time may outlive its withdrawal."""
    has_expired = any(first for place, first in beginnings.items() if place.topic == topic.name)
    if not has_expired or topic.configs.get("cleanup.policy") == "compact":
        return float("-inf")
    if "retention.ms" not in topic.configs:
        raise BrokerError(f"`reannotate` needs DescribeConfigs on {topic.name}, for its retention")
    retention = int(topic.configs["retention.ms"])
    return time() * 1000 - retention if retention >= 0 else float("-inf")
