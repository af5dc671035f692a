"""Read-only tables with text keys. They are mapped into memory, so they open at once."""

import mmap
from array import array
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any, Generic, TypeVar

from marisa_trie import Trie  # type: ignore[import-not-found]
from msgspec import msgpack

Record = TypeVar("Record")


class Table(Generic[Record]):
    def __init__(self, path: Path, record: Any) -> None:
        self.keys = Trie().mmap(f"{path}.keys")
        self._starts = _mapped(path.with_suffix(".starts")).cast("I")
        self._records = _mapped(path.with_suffix(".records"))
        self._decode = msgpack.Decoder(record).decode

    def get(self, key: str) -> Record | None:
        number = self.keys.get(key)
        if number is None:
            return None
        return self._decode(self._records[self._starts[number] : self._starts[number + 1]])


class Frequencies:
    """A table of numbers below 128, which MessagePack writes as they are, in one byte."""

    def __init__(self, path: Path) -> None:
        self.keys = Trie().mmap(f"{path}.keys")
        self.by_number = _mapped(path.with_suffix(".records"))

    def of(self, key: str) -> int:
        number = self.keys.get(key)
        return 0 if number is None else self.by_number[number]


def write_table(path: Path, records: Mapping[str, object]) -> list[str]:
    """Returns the keys, in the order of their numbers."""
    keys = Trie(records, num_tries=1)  # the quickest to search, and a little larger
    encode = msgpack.Encoder().encode
    ordered = [""] * len(keys)
    for key, number in keys.iteritems():
        ordered[number] = key
    encoded = [encode(records[key]) for key in ordered]
    keys.save(f"{path}.keys")
    starts = array("I", accumulate(map(len, encoded), initial=0))
    path.with_suffix(".starts").write_bytes(starts)
    path.with_suffix(".records").write_bytes(b"".join(encoded))
    return ordered


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
