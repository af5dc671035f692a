"""Sends whole batches to Kafka, in order within each partition."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import repeat
from time import time
from typing import Any
from zlib import crc32

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

from photolore.streams.aiokafka_internals import before_each_request
from photolore.streams.brokers import started
from photolore.streams.cluster import Cluster
from photolore.streams.lease import Lease
from photolore.streams.records import Header, Output

_Packed = tuple[bytes | None, bytes | None, list[Header]]
_RecordBatch = Any
_BATCH_BYTES = 1_000_000
# What a record batch of one adds to its record, with room for a codec that makes it larger.
_FRAMING_BYTES = 1024


class Sender:
    def __init__(self, cluster: Cluster, producer: AIOKafkaProducer) -> None:
        self._cluster, self._producer = cluster, producer
        self.partitions: dict[str, int] = {}
        """How many partitions of a topic are written to, if not all."""

    def max_bytes(self, topic: str) -> int:
        """The most bytes that a record's key, value and headers may have."""
        return self._cluster.topics[topic].max_bytes - _FRAMING_BYTES

    def fence(self, lease: Lease) -> None:
        """Ask the lease just before each request: a pause may fall while a batch is queued."""

        def check() -> None:
            if lease.is_over:
                raise KafkaError("the session is over")

        before_each_request(self._producer, check)

    async def send(self, outputs: Iterable[Output]) -> None:
        """Return once every record is acknowledged. After an error, any of them may be there."""
        queues: dict[tuple[str, int], list[_RecordBatch]] = defaultdict(list)
        for output in outputs:
            self._pack(output, queues)
        # One batch a partition at a time, so that none is written behind one that failed.
        while queues:
            acknowledgements: list[asyncio.Future[Any]] = []
            try:
                for (topic, partition), queue in queues.items():
                    acknowledgements.append(
                        await self._producer.send_batch(queue.pop(0), topic, partition=partition)
                    )
            finally:
                outcomes = asyncio.gather(*acknowledgements, return_exceptions=True)
            for outcome in await outcomes:
                if isinstance(outcome, BaseException):
                    raise outcome
            queues = {place: queue for place, queue in queues.items() if queue}

    def _pack(self, output: Output, queues: dict[tuple[str, int], list[_RecordBatch]]) -> None:
        count = self.partitions.get(output.topic) or self._cluster.topics[output.topic].partitions
        now = int(time() * 1000)
        shares: list[list[_Packed]] = [[] for _ in range(count)]
        values = self._cluster.formats.written(output)
        records = zip(output.keys, values, output.headers or repeat([]), strict=False)
        for route, record in zip(output.routes or output.keys, records, strict=True):
            shares[crc32(route or b"") % count].append(record)  # `partition_of`, less a call
        for partition, share in enumerate(shares):
            while share:
                queue = queues[output.topic, partition]
                share = share[_fill(queue[-1], share, now) :] if queue else share
                if share:
                    queue.append(self._producer.create_batch())


def _fill(batch: _RecordBatch, records: list[_Packed], timestamp: int) -> int:
    """Append as many records as fit, and say how many."""
    append = batch.append
    for count, (key, value, headers) in enumerate(records):
        if append(timestamp=timestamp, key=key, value=value, headers=headers) is None:
            return count
    return len(records)


@asynccontextmanager
async def open_sender(cluster: Cluster) -> AsyncIterator[Sender]:
    limits = [topic.max_bytes - _FRAMING_BYTES for topic in cluster.topics.values()]
    producer = cluster.brokers.client(
        AIOKafkaProducer,
        acks="all",
        compression_type=cluster.connection.compression,
        max_batch_size=min([_BATCH_BYTES, *limits]),
    )
    async with started(producer):
        yield Sender(cluster, producer)
