"""Turns the record batches of a fetch into records, in bounded memory, whatever they hold."""

import gzip
import io
import struct
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import lz4.frame
import zstandard
from aiokafka import TopicPartition

from photolore.streams.aiokafka_internals import parse_batch, snappy_decode
from photolore.streams.records import Header, Record

MOST_BYTES = 8 << 20
"""Of a batch that is expanded whole, of one key or value, and about of one `take`."""
_MOST_HEADER_BYTES = 1 << 20
_FRAME = struct.Struct(">qiib")  # first offset, length of the rest, leader epoch, format
_HEAD = struct.Struct(">qiibIhiqqqhii")
_BEFORE_LENGTH = 12
_CODEC, _APPEND_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_ABORT = bytes(4)
_EXPANDERS: list[Callable[[bytes], Any]] = [  # by Kafka's numbers for the codecs
    io.BytesIO,
    lambda data: gzip.open(io.BytesIO(data)),  # noqa: SIM115
    lambda data: io.BytesIO(snappy_decode(data)),  # it cannot expand more than 22 times
    lambda data: lz4.frame.open(io.BytesIO(data)),
    lambda data: zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True),
]
_Part = tuple[list[Record], int, int]
"""Some records, the offset that follows them, and their bytes."""


class _Head(NamedTuple):
    offset: int
    length: int
    epoch: int
    format: int
    checksum: int
    attributes: int
    last_delta: int
    first_time: int
    last_time: int
    producer: int
    producer_epoch: int
    sequence: int
    records: int


class Unpacker:
    """One partition's share of a fetch. It notes in `epochs` the leader epoch that it is in."""

    def __init__(
        self,
        epochs: dict[TopicPartition, int],
        place: TopicPartition,
        data: bytes,
        aborted: Sequence[tuple[int, int]] | None,
        offset: int,
    ) -> None:
        """`aborted` has the producer and the first offset of each aborted transaction."""
        self._epochs, self._place = epochs, place
        self._parts = self._read(data, sorted(aborted or (), key=lambda one: -one[1]))
        self._left: list[Record] = []
        self.next_fetch_offset = self._end = offset
        self.is_spent = False

    def take(self, most: int | None) -> list[Record]:
        taken, most, total = self._left, most or sys.maxsize, 0
        for records, end, size in self._parts if len(taken) < most else ():
            if records and records[0].offset < self._end:
                records = [record for record in records if record.offset >= self._end]
            taken += records
            self._end, total = max(self._end, end), total + size * bool(records)
            if len(taken) >= most or total >= MOST_BYTES:
                break
        else:
            self.is_spent = len(taken) < most
        self._left = taken[most:]
        self.next_fetch_offset = self._left[0].offset if self._left else self._end
        return taken[:most]

    def _read(self, data: bytes, aborted: list[tuple[int, int]]) -> Iterator[_Part]:
        at, aborting = 0, set()
        while at + _FRAME.size <= len(data):
            offset, length, _, version = _FRAME.unpack_from(data, at)
            batch = data[at : (at := at + _BEFORE_LENGTH + length)]
            if at > len(data):
                return  # a broker may cut the last one short
            parsed = parse_batch(batch)
            if version < 2:
                yield self._records(parsed), offset + 1, len(batch)
                continue
            head = _Head._make(_HEAD.unpack_from(batch))
            self._epochs[self._place] = head.epoch
            while aborted and aborted[-1][1] <= offset + head.last_delta:
                aborting.add(aborted.pop()[0])
            if head.attributes & _CONTROL:
                # Compaction leaves control batches with no record in them.
                if any(marker.key == _ABORT for marker in parsed):
                    aborting.discard(head.producer)
            elif head.records and not (
                head.attributes & _TRANSACTIONAL and head.producer in aborting
            ):
                yield from self._unpack(head, batch, parsed)
            yield [], offset + head.last_delta + 1, 0

    def _unpack(self, head: _Head, batch: bytes, parsed: Any) -> Iterator[_Part]:
        expand, size = _EXPANDERS[head.attributes & _CODEC], len(batch)
        if head.attributes & _CODEC:
            body = expand(batch[_HEAD.size :]).read(MOST_BYTES + 1)
            size = _HEAD.size + len(body)
            plain = head._replace(
                length=size - _BEFORE_LENGTH, attributes=head.attributes & ~_CODEC
            )
            parsed = len(body) <= MOST_BYTES and parse_batch(_HEAD.pack(*plain) + body, check=False)
        try:
            records = parsed and self._records(parsed)
        except UnicodeDecodeError:  # brokers accept a header whose name is not UTF-8
            records = None
        if records:
            yield records, head.offset + head.last_delta + 1, size
        else:
            yield from self._one_by_one(head, expand(batch[_HEAD.size :]))

    def _records(self, parsed: Any) -> list[Record]:
        topic, number = self._place
        return [
            Record(topic, number, one.offset, one.timestamp, one.key, one.value, one.headers or ())
            for one in parsed
        ]

    def _one_by_one(self, head: _Head, stream: Any) -> Iterator[_Part]:
        """An oversized value is cut, and is then still large enough to be rejected."""
        topic, number = self._place
        for _ in range(head.records):
            length = _varint(stream)
            end = stream.tell() + length
            stream.read(1)  # attributes, of which there are none
            sent_at, offset = head.first_time + _varint(stream), head.offset + _varint(stream)
            key, value = _field(stream), _field(stream)
            headers: list[Header] = []
            for _ in range(_varint(stream) if end - stream.tell() <= _MOST_HEADER_BYTES else 0):
                name = (_field(stream) or b"").decode(errors="replace")
                headers.append((name, _field(stream) or b""))
            stream.seek(end)
            time = head.last_time if head.attributes & _APPEND_TIME else sent_at
            yield [Record(topic, number, offset, time, key, value, headers)], offset + 1, length


def _varint(stream: Any) -> int:
    number = shift = 0
    while True:
        [byte] = stream.read(1)
        number, shift = number | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            return (number >> 1) ^ -(number & 1)


def _field(stream: Any) -> bytes | None:
    if (length := _varint(stream)) < 0:
        return None
    end, kept = stream.tell() + length, stream.read(min(length, MOST_BYTES))
    stream.seek(end)
    return kept
