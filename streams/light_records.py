"""Has aiokafka's consumers make our records. Its own take as long as a third of annotating."""

from collections.abc import Iterator
from typing import Any

from aiokafka import TopicPartition
from aiokafka.consumer import fetcher

from photolore.streams.records import Record


class _PartitionRecords(fetcher.PartitionRecords):
    def __iter__(self) -> Iterator[Record]:
        return self._records_iterator

    def _consumer_record(self, place: TopicPartition, one: Any) -> Record:
        return Record(
            place[0], place[1], one.offset, one.timestamp, one.key, one.value, one.headers or ()
        )


def use_light_records() -> None:
    """From now on, for every consumer in this process."""
    fetcher.PartitionRecords = _PartitionRecords
