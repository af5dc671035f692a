"""CSV and TSV exports: finding the header, and reading the rows below it."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from photolore.decoding import encode
from photolore.errors import EventError
from photolore.events import MAX_EVENT_BYTES, MAX_TAGS
from photolore.files.blocks import in_lines
from photolore.files.chunk import NOT_UTF8, Chunk, Record, in_chunks, refusal
from photolore.files.columns import Columns

DELIMITERS = ",;\t|"
LINES_ABOVE_HEADER = 50
_SAMPLE_LINES = 500
_MAX_ROW_LINES = 2000
_UNDECODED = re.compile("[\ud800-\udfff]")
log = logging.getLogger(__name__)


class Header(NamedTuple):
    columns: Columns
    delimiter: str
    line: int


def find_header(head: bytes) -> Header | None:
    """The line near the top that names an id column and the most others."""
    lines = map(_text, head.split(b"\n", LINES_ABOVE_HEADER + 1)[: LINES_ABOVE_HEADER + 1])
    best = None
    for number, line in enumerate(lines, 1):
        for delimiter in DELIMITERS:
            columns = Columns(next(_rows([line[:100_000]], delimiter), []))
            if "id" in columns.texts and (not best or len(columns.known) > len(best.columns.known)):
                best = Header(columns, delimiter, number)
        if best and len(best.columns.known) > 1:
            break
    return best


def read_table(file: str, head: bytes, blocks: Iterable[bytes]) -> Iterator[Chunk]:
    """`head` is the start of `blocks`."""
    return in_chunks(file, _records(file, head, blocks))


def _records(file: str, head: bytes, blocks: Iterable[bytes]) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_EVENT_BYTES))
    header = find_header(head)
    if header is None:
        reason = (
            f"the table has no header with an id column in its first {LINES_ABOVE_HEADER} lines;"
            " name its columns id, tags and concepts"
        )
        yield refusal("table", reason, file, None, head.lstrip().partition(b"\n")[0])
        return
    columns = header.columns
    if columns.unknown and not columns.describe_photos:
        reason = f'no column holds tags; rename one of {_named(columns.unknown)} to "tags"'
        yield refusal("table", reason, file, header.line, b"")
        return
    sample = head.split(b"\n", _SAMPLE_LINES)[header.line : _SAMPLE_LINES]
    columns.note_spacing(list(_rows((_text(line) + "\n" for line in sample), header.delimiter)))
    _warn(file, columns)
    rows = _Rows(blocks, header)
    held: tuple[int, dict[str, Any]] | None = None
    while rows.advance():
        try:
            row = rows.read()
            event = columns.event(row) if columns.is_photo(row) else None
        except EventError as error:
            yield refusal(error.code, str(error), file, rows.line, rows.original)
            event = None
        if event is not None and held and _continues(held[1], event):
            for name in columns.lists.keys() & event:
                known = held[1].setdefault(name, [])
                known.extend([item for item in event[name] if item not in known])
        elif event is not None:
            if held:
                yield held[0], encode(held[1])
            held = rows.line, event
        if held and not columns.has_item_a_row:
            yield held[0], encode(held[1])
            held = None
        if rows.is_drained:
            yield None
    if held:
        yield held[0], encode(held[1])


def _continues(earlier: dict[str, Any], event: dict[str, Any]) -> bool:
    """Whether a row is one more item of the photo above. Past any limit, merging stops."""
    room = all(len(items) <= MAX_TAGS for items in earlier.values() if isinstance(items, list))
    return room and "id" in event and event["id"] == earlier.get("id")


def _warn(file: str, columns: Columns) -> None:
    if "tags" not in columns.lists and columns.unknown:
        log.warning("%s has no tags column; these are ignored: %s", file, _named(columns.unknown))
    for at in columns.by_spaces:
        log.warning("%s: reading the column %r as separated by spaces", file, columns.header[at])


def _named(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:10])


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "surrogateescape")


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The first rows, as far as they can be read."""
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            yield [cell.strip() for cell in row]


class _Rows:
    """The rows below a header. A quote that is never closed costs its own line and no other."""

    def __init__(self, blocks: Iterable[bytes], header: Header) -> None:
        self._batches = in_lines(blocks, MAX_EVENT_BYTES)
        self._header = header
        self._waiting: deque[bytes] = deque()
        self._taken: list[bytes] = []
        self._size = 0
        self.line = 1
        self._reader = csv.reader(
            self, delimiter=header.delimiter, skipinitialspace=True, strict=True
        )
        deque(islice(iter(self._take, None), header.line), 0)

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
        line, (columns, delimiter, _) = _text(self._taken[0]), self._header
        # Many programs write tab-separated text with no quoting at all.
        if delimiter == "\t" and line.count("\t") == len(columns.header) - 1:
            return line.split("\t")
        if line.count('"') % 2 == 0:
            return next(_rows([line], delimiter), [])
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

    def __iter__(self) -> "_Rows":
        return self

    def __next__(self) -> str:
        is_endless = self._size > MAX_EVENT_BYTES or len(self._taken) > _MAX_ROW_LINES
        if is_endless or (line := self._take()) is None:
            raise StopIteration
        return _text(line) + "\n"
