"""Starts and stops consumers, and reads one topic from given offsets outside any group."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import chain
from time import monotonic
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, TopicPartition, errors

from photolore.decoding import Decoder
from photolore.errors import BrokerError
from photolore.events import Photo
from photolore.streams.aiokafka_internals import unpack_with
from photolore.streams.brokers import started
from photolore.streams.cluster import Cluster
from photolore.streams.connection import BrokerUnavailable
from photolore.streams.record_batches import Unpacker
from photolore.streams.records import Record
from photolore.streams.site_formats import SiteFormats

Offsets = Mapping[TopicPartition, int]
P = TypeVar("P", bound=Photo)

_POLL_MS = 100
_FETCH_BYTES = 8 << 20
_SECONDS_OF_SILENCE = 30


class PositionLost(BrokerError):
    """Kafka no longer holds what followed a position, so events would be missed."""


class TopicReader:
    """Made by `open_reader`. It gives each partition's records in order."""

    def __init__(
        self, topic: str, consumer: AIOKafkaConsumer, epochs: Offsets, formats: SiteFormats | None
    ) -> None:
        self._topic, self._consumer, self._formats = topic, consumer, formats
        self.epochs = epochs
        """For each partition, the leader epoch of the last record."""
        self.offsets: dict[TopicPartition, int] = {}
        """For each partition, the offset of the next record."""

    def seek(self, offsets: Offsets) -> None:
        self.offsets = dict(offsets)
        self._consumer.assign(list(offsets))
        for partition, offset in offsets.items():
            self._consumer.seek(partition, offset)

    def highwater(self, partition: TopicPartition) -> int:
        """Its end, as of the last fetch."""
        return self._consumer.highwater(partition) or 0

    async def forever(self) -> AsyncIterator[list[Record]]:
        """Records as they arrive. It waits out a broker that is away."""
        while True:
            self._take_in_new_partitions()
            if records := await self.poll():
                yield records

    async def until(self, ends: Offsets | None = None) -> AsyncIterator[list[Record]]:
        """The records before `ends`, or before the present end. A few later ones may come too."""
        ends = ends or await self._consumer.end_offsets(list(self.offsets))
        advanced_at = monotonic()
        while behind := [place for place, end in ends.items() if self.offsets[place] < end]:
            before = dict(self.offsets)
            if records := await self.poll(behind):
                yield records
            if self.offsets != before:
                advanced_at = monotonic()
            elif monotonic() - advanced_at > _SECONDS_OF_SILENCE:
                raise BrokerUnavailable(f"Kafka has stopped sending {self._topic}")

    async def poll(
        self, partitions: Sequence[TopicPartition] = (), most: int | None = None
    ) -> list[Record]:
        """What arrives within a moment, from these partitions or from all."""
        try:
            fetched = await self._consumer.getmany(
                *partitions, timeout_ms=_POLL_MS, max_records=most
            )
        except errors.OffsetOutOfRangeError:
            raise lost(self._topic) from None
        for partition in partitions or self.offsets:
            self.offsets[partition] = await self._consumer.position(partition)
        records = list(chain(*fetched.values()))
        return await self._formats.read(records) if self._formats else records

    def _take_in_new_partitions(self) -> None:
        numbers = self._consumer.partitions_for_topic(self._topic) or ()
        if len(numbers) > len(self.offsets):
            self.seek({TopicPartition(self._topic, number): 0 for number in numbers} | self.offsets)


def lost(topic: str) -> PositionLost:
    return PositionLost(
        f"{topic} no longer holds the events after this reader's position: they have expired,"
        " or the topic was made again. Read it again from the beginning"
    )


@asynccontextmanager
async def open_consumer(
    cluster: Cluster, epochs: dict[TopicPartition, int], **options: Any
) -> AsyncIterator[AIOKafkaConsumer]:
    """Its `getmany` gives `Record`s, and notes their leader epochs in `epochs`."""
    consumer = cluster.brokers.client(
        AIOKafkaConsumer, fetch_max_bytes=_FETCH_BYTES, fetch_max_wait_ms=_POLL_MS, **options
    )
    async with started(consumer):
        unpack_with(consumer, partial(Unpacker, epochs))
        yield consumer


@asynccontextmanager
async def open_reader(
    cluster: Cluster,
    topic: str,
    offsets: Offsets | None = None,
    *,
    uncommitted: bool = False,
    as_sent: bool = False,
) -> AsyncIterator[TopicReader]:
    """Start at `offsets`, which may name more topics, or at the oldest record that Kafka holds.

    Records come in our own shape and as JSON, unless they are wanted `as_sent`.
    """
    epochs: dict[TopicPartition, int] = {}
    opening = open_consumer(
        cluster,
        epochs,
        auto_offset_reset="none",
        isolation_level="read_uncommitted" if uncommitted else "read_committed",
        metadata_max_age_ms=30_000,
    )
    async with cluster.connection.explained(), opening as consumer:
        reader = TopicReader(topic, consumer, epochs, None if as_sent else cluster.formats)
        reader.seek(offsets or await cluster.beginnings(topic))
        yield reader


def identified(
    records: Sequence[Record], decoder: Decoder[P]
) -> list[tuple[str, Record, P | None]]:
    """Each photo or keyed null with its id, in order. What a worker cannot read is left out."""
    photos, refused = decoder.decode_batch([record.value or b"" for record in records])
    following = iter(photos)
    found: list[tuple[str, Record, P | None]] = []
    for at, record in enumerate(records):
        if at not in refused:
            photo = next(following)
            found.append((photo.id, record, photo))
        elif record.value is None and record.key:
            found.append((record.key.decode(errors="replace"), record, None))
    return found
