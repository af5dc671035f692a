"""Mends what a late send may have undone.

Kafka does not fence a worker that has lost its partitions. A send that it had begun can arrive
after the new owner has answered later events about the same photos, such as their withdrawals. So
after any send that may have been late, the worker looks for such events and answers them once more.
"""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from aiokafka import TopicPartition
from msgspec import DecodeError, Struct, msgpack

from photolore.streams.cluster import Cluster
from photolore.streams.group_consumer import GroupConsumer, Offsets
from photolore.streams.records import Output, Put, Record
from photolore.streams.topic_reader import open_reader
from photolore.system.atomic_files import replacing

# By then the send has arrived or never will, and what was answered before it is committed.
_SECONDS_TO_SETTLE = 4
log = logging.getLogger(__name__)


class _LateSend(Struct):
    keys: set[bytes | None] = set()
    starts: Offsets = {}
    """Where the events after the late ones begin."""


class LateSends:
    """They are kept in a file until they are repaired, as a crash may follow a pause."""

    def __init__(self, file: Path) -> None:
        self._file, self._is_noted = file, asyncio.Event()
        self._late_sends: list[_LateSend] = []
        try:
            for half_written in file.parent.glob(f"*{file.name}.*"):  # it holds photos' ids
                half_written.unlink()
            if file.exists():
                self._late_sends = msgpack.decode(file.read_bytes(), type=list[_LateSend])
        except (OSError, DecodeError) as error:
            log.warning("cannot read %s, so a late send may not be mended: %s", file, error)

    def _save(self) -> None:
        try:
            if self._late_sends:
                with replacing(self._file) as pending:
                    pending.write(msgpack.encode(self._late_sends))
            else:
                self._file.unlink(missing_ok=True)
        except OSError as error:
            log.warning("cannot write %s: %s", self._file, error)

    def note(self, ends: Mapping[TopicPartition, int], outputs: Sequence[Output]) -> None:
        if not self._is_noted.is_set():
            self._late_sends.append(_LateSend())
            self._is_noted.set()
        late_send = self._late_sends[-1]
        late_send.keys.update(key for output in outputs for key in output.keys if key)
        for place, end in ends.items():
            late_send.starts[place] = min(end, late_send.starts.get(place, end))
        self._save()

    async def run(self, cluster: Cluster, uploads: GroupConsumer, put: Put) -> None:
        while True:
            if not self._late_sends:
                await self._is_noted.wait()
            self._is_noted.clear()
            await asyncio.sleep(_SECONDS_TO_SETTLE)
            await _repair(self._late_sends[0], cluster, uploads, put)
            del self._late_sends[0]
            self._save()


async def _repair(late_send: _LateSend, cluster: Cluster, uploads: GroupConsumer, put: Put) -> None:
    """A repair that waits for an image can be late itself, so look again after each."""
    repaired: set[tuple[int, int]] = set()
    while True:
        # While uploads wait for images, those that have passed them are not yet committed.
        await uploads.caught_up(stable=True)
        records = await _answered_since(late_send, cluster, uploads)
        if (places := {(record.partition, record.offset) for record in records}) <= repaired:
            return
        await uploads.repeat(put, records)
        repaired = places


async def _answered_since(
    late_send: _LateSend, cluster: Cluster, uploads: GroupConsumer
) -> list[Record]:
    """The later events about the same photos, but for those that the group has yet to answer."""
    [topic], committed = uploads.topics, await uploads.starts()
    beginnings, ends = await cluster.beginnings(topic), await cluster.ends(topic, stable=True)
    found: list[Record] = []
    async with open_reader(cluster, topic) as reader:
        for place, start in late_send.starts.items():
            if start >= min(committed.get(place, 0), ends.get(place, 0)):
                continue
            reader.seek({place: max(start, beginnings[place])})
            later: list[Record] = []
            for end in (min(committed[place], ends[place]), ends[place]):
                async for records in reader.until({place: end}):
                    later += [record for record in records if record.key in late_send.keys]
                if not later:
                    break
            waiting = {record.key for record in later if record.offset >= committed[place]}
            found += [record for record in later if record.key not in waiting]
    return found
