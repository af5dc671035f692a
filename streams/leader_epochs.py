"""Notices that Kafka has lost examples which a state holds, even once new ones fill their offsets.

Kafka numbers the leaderships of a partition, and can say at which offset the records of each such
epoch end. If that is before the state's offset, the log was cut.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from aiokafka import TopicPartition
from msgspec import DecodeError, json

from photolore.errors import StateError
from photolore.streams.cluster import Cluster
from photolore.system.atomic_files import replacing


class LeaderEpochs:
    """The epoch of the last record read from each partition, kept in a file beside the state."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._by_source: dict[str, int] = {}
        with suppress(OSError, DecodeError):
            self._by_source = json.decode(file.read_bytes(), type=dict[str, int])

    async def cuts(self, cluster: Cluster, offsets: Mapping[int, int]) -> dict[int, int]:
        """For each partition that has lost records before its offset, where the loss begins."""
        topic = cluster.topics[cluster.names.examples]
        return {
            number: end
            for number, offset in offsets.items()
            if (epoch := self._by_source.get(topic.source(number), -1)) >= 0
            and (end := await cluster.epoch_end(TopicPartition(topic.name, number), epoch)) >= 0
            and end < offset
        }

    async def advance(
        self, cluster: Cluster, offsets: Mapping[int, int], epochs: Mapping[TopicPartition, int]
    ) -> bool:
        """Note the epochs of what was read after `offsets`. False if it does not follow on."""
        topic = cluster.topics[cluster.names.examples]
        new = {
            place.partition: epoch
            for place, epoch in epochs.items()
            if self._by_source.get(topic.source(place.partition)) != epoch
        }
        if await self.cuts(cluster, {number: offsets[number] for number in new}):
            return False
        if new:
            self._by_source |= {topic.source(number): epoch for number, epoch in new.items()}
            try:
                with replacing(self._file) as pending:
                    pending.write(json.encode(self._by_source))
            except OSError as error:
                raise StateError(f"cannot write {self._file}: {error.strerror}") from None
        return True
