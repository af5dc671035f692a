import struct
import tracemalloc

import pytest
import zstandard
from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from aiokafka.record.memory_records import MemoryRecords
from aiokafka.record.util import calc_crc32c
from hypothesis import given
from hypothesis import strategies as st

from photolore.events import MAX_EVENT_BYTES
from photolore.streams import record_batches
from photolore.streams.record_batches import Unpacker

PLACE = TopicPartition("topic", 0)
HEAD_BYTES, ZSTD, TRANSACTIONAL, CONTROL = 61, 4, 0x10, 0x20
ABORT, COMMIT = b"\0\0\0\0", b"\0\0\0\1"


def batch(offset, records, codec=0, flags=0, producer=-1):
    """As a broker holds it. `records` are (key, value, headers)."""
    builder = _DefaultRecordBatchBuilderPy(2, codec, 0, producer, 0, 0, 2**31)
    for at, record in enumerate(records):
        builder.append(at, 1000 - at, *record)
    return sealed(builder.build(), offset, flags)


def sealed(data, offset, flags):
    data[22] |= flags
    struct.pack_into(">qii", data, 0, offset, len(data) - 12, 7)
    struct.pack_into(">I", data, 17, calc_crc32c(bytes(data[21:])))
    return bytes(data)


def takes(data, offset=0, most=None, aborted=None):
    """Each `take`, and the offset to fetch after it."""
    unpacker = Unpacker({}, PLACE, data, aborted, offset)
    while not unpacker.is_spent:
        yield unpacker.take(most), unpacker.next_fetch_offset


def plain(record):
    headers = [tuple(header) for header in record.headers]
    return record.offset, record.timestamp, record.key, record.value, headers


fields = st.none() | st.binary(max_size=5) | st.just(b"a" * 200)
headers = st.lists(st.tuples(st.text(max_size=3), st.binary(max_size=3)), max_size=2)
records = st.lists(st.tuples(fields, fields, headers), min_size=1, max_size=4)
batches = st.tuples(records, st.integers(0, 4), st.sampled_from([None, ABORT, COMMIT]))


@given(
    st.lists(batches, max_size=5), st.integers(0, 3), st.none() | st.integers(1, 5), st.booleans()
)
def test_records_are_those_that_aiokafka_reads(log, start, most, one_by_one):
    data, end, aborted = b"", 0, []
    for some, codec, marker in log:
        data += batch(end, some, codec, TRANSACTIONAL * bool(marker), 1 if marker else -1)
        aborted += [(1, end)] * (marker == ABORT)
        end += len(some)
        if marker:
            data += batch(end, [(marker, b"", [])], 0, TRANSACTIONAL | CONTROL, 1)
            end += 1
    start = min(start, len(log[0][0]) - 1) if log else 0
    data += batch(end, [(b"cut", b"short", [])])[:-3]
    theirs = PartitionRecords(PLACE, MemoryRecords(data), aborted, start, None, None, True, 1)
    expected = list(map(plain, theirs))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(record_batches, "MOST_BYTES", 200 if one_by_one else 1 << 20)
        for taken, offset in takes(data, start, most, aborted):
            assert len(taken) <= (most or len(taken))
            assert list(map(plain, taken)) == expected[: len(taken)]
            del expected[: len(taken)]
            assert all(one.offset < offset for one in taken)
            assert all(offset <= one[0] for one in expected)
    assert (expected, offset) == ([], end)


def test_an_empty_control_batch_is_passed():
    empty = batch(0, [], flags=TRANSACTIONAL | CONTROL, producer=1)
    [(taken, offset)] = takes(empty + batch(1, [(b"key", b"value", [])]))
    assert ([one.value for one in taken], offset) == ([b"value"], 2)


@pytest.mark.parametrize(("count", "size"), [(1, 200 << 20), (200, 1 << 20)])
def test_a_batch_that_expands_enormously_is_read_in_little_memory(count, size):
    whole = batch(0, [(b"big", bytes(size), [])] * count + [(b"last", b"{}", [])])
    squeezed = bytearray(whole[:HEAD_BYTES] + zstandard.compress(whole[HEAD_BYTES:]))
    data, sizes = sealed(squeezed, 0, ZSTD), []
    tracemalloc.start()
    for taken, _ in takes(data, most=2000):
        sizes += [len(one.value) for one in taken]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 << 20
    assert (len(sizes), sizes.pop()) == (count + 1, 2)
    assert all(one == size or one > MAX_EVENT_BYTES for one in sizes)
