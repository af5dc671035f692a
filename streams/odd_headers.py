"""Reads past a header whose name is not UTF-8.

Brokers accept one. aiokafka fails on it, and with it on the rest of its record batch, each time
that it is fetched: one such event would stop its partition for good.
"""

from typing import Any

import aiokafka.consumer.fetcher
from aiokafka.record.default_records import _DefaultRecordBatchPy
from aiokafka.record.memory_records import MemoryRecords, _MemoryRecordsPy


class _Bytes(bytearray):
    def __getitem__(self, at: Any) -> Any:
        part = super().__getitem__(at)
        return _Bytes(part) if isinstance(at, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


class _Batch(_DefaultRecordBatchPy):
    def _maybe_uncompress(self) -> None:
        super()._maybe_uncompress()
        self._buffer: bytearray = _Bytes(self._buffer)


class _Records(_MemoryRecordsPy):
    def next_batch(self) -> Any:
        batch = bytes(self._next_slice)
        self._cache_next()
        try:
            list(MemoryRecords(batch).next_batch())
        except UnicodeDecodeError:
            return _Batch(batch)
        return MemoryRecords(batch).next_batch()


def forgive_odd_headers() -> None:
    """From now on, in this process. It parses each batch twice, so it waits until it is needed."""
    aiokafka.consumer.fetcher.MemoryRecords = _Records
