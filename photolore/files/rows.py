"""A table's lines as rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from photolore.errors import EventError
from photolore.events import MAX_EVENT_BYTES
from photolore.files.blocks import in_lines
from photolore.files.chunk import NOT_UTF8

_MAX_ROW_LINES = 2000
_UNDECODED = re.compile("[\\ud800-\\udfff]")


def line_text(line: bytes) -> str:
    return line.decode("utf-8-sig", "surrogateescape")


def first_rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The first rows, as far as they can be read."""
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            yield [cell.strip() for cell in row]


class TableRows:
    """The rows below a header. A quote that is never closed costs its own line and no other."""

    def __init__(
        self, blocks: Iterable[bytes], delimiter: str, header_line: int, width: int
    ) -> None:
        self._batches = in_lines(blocks, MAX_EVENT_BYTES)
        self._delimiter, self._width = delimiter, width
        self._waiting: deque[bytes] = deque()
        self._taken: list[bytes] = []
        self._size = 0
        self.line = 1
        self._reader = csv.reader(self, delimiter=delimiter, skipinitialspace=True, strict=True)
        deque(islice(iter(self._take, None), header_line), 0)

    @property
    def original(self) -> bytes:
        return b"\n".join(self._taken)

    @property
    def is_drained(self) -> bool:
        return not self._waiting

    def advance(self) -> bool:
        """Go past the last row. Returns whether there is another."""
        self.line += len(self._taken)
        self._taken, self._size = [], 0
        return self._fill()

    def read(self) -> list[str]:
        if len(self._waiting[0]) > MAX_EVENT_BYTES:
            self._take()
            raise EventError("limit", "the row is past the limit of 1 MiB")
        try:
            row = next(self._reader)
        except csv.Error:
            row = self._first_line_alone()
        if _UNDECODED.search("".join(row)):
            raise EventError("encoding", f"the row {NOT_UTF8}")
        return [cell.strip() for cell in row]

    def _first_line_alone(self) -> list[str]:
        self._waiting.extendleft(reversed(self._taken[1:]))
        del self._taken[1:]
        line, delimiter = line_text(self._taken[0]), self._delimiter
        # Many programs write tab-separated text with no quoting at all.
        if delimiter == "\t" and line.count("\t") == self._width - 1:
            return line.split("\t")
        if line.count('"') % 2 == 0:
            return next(first_rows([line], delimiter), [])
        raise EventError("table", 'a quote is not closed; inside a quoted cell, write " as ""')

    def _fill(self) -> bool:
        if not self._waiting:
            self._waiting.extend(next(self._batches, ()))
        return bool(self._waiting)

    def _take(self) -> bytes | None:
        if not self._fill():
            return None
        self._taken.append(line := self._waiting.popleft())
        self._size += len(line)
        return line

    def __iter__(self) -> "TableRows":
        return self

    def __next__(self) -> str:
        is_endless = self._size > MAX_EVENT_BYTES or len(self._taken) > _MAX_ROW_LINES
        if is_endless or (line := self._take()) is None:
            raise StopIteration
        return line_text(line) + "\n"
