"""CSV and TSV exports: finding the header, and reading the rows below it."""

import csv
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from photolore.decoding import encode
from photolore.errors import EventError
from photolore.events import MAX_EVENT_BYTES, MAX_TAGS, Rejection
from photolore.events.map_files import MapFile
from photolore.files.chunk import Record, refusal
from photolore.files.columns import Columns
from photolore.files.rows import TableRows, first_rows, line_text

DELIMITERS = ",;\t|"
LINES_ABOVE_HEADER = 50
_SAMPLE_LINES = 500
log = logging.getLogger(__name__)


class Header(NamedTuple):
    columns: Columns
    delimiter: str
    line: int


class _Row(NamedTuple):
    line: int
    event: dict[str, Any]


def find_header(head: bytes, map_file: MapFile | None = None) -> Header | None:
    """The line near the top that names an id column and the most others."""
    lines = map(line_text, head.split(b"\n", LINES_ABOVE_HEADER + 1)[: LINES_ABOVE_HEADER + 1])
    best = None
    for number, line in enumerate(lines, 1):
        for delimiter in DELIMITERS:
            columns = Columns(next(first_rows([line[:100_000]], delimiter), []), map_file)
            if "id" in columns.texts and (not best or len(columns.known) > len(best.columns.known)):
                best = Header(columns, delimiter, number)
        if best and len(best.columns.known) > 1:
            break
    return best


def read_table(
    file: str, head: bytes, blocks: Iterable[bytes], map_file: MapFile | None = None
) -> Iterator[Record]:
    """`head` is the start of `blocks`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_EVENT_BYTES))
    header = find_header(head, map_file)
    if header is None:
        reason = (
            f"the table has no header with an id column in its first {LINES_ABOVE_HEADER} lines;"
            " name its columns id, tags and concepts, or say which they are with --map"
        )
        yield refusal("table", reason, file, None, head.lstrip().partition(b"\n")[0])
        return
    columns = header.columns
    if columns.unknown and not columns.describe_photos:
        reason = (
            f'no column holds tags; rename one of {_named(columns.unknown)} to "tags", or name it'
            " with --map"
        )
        yield refusal("table", reason, file, header.line, b"")
        return
    sample = head.split(b"\n", _SAMPLE_LINES)[header.line : _SAMPLE_LINES]
    columns.note_spacing(
        list(first_rows((line_text(line) + "\n" for line in sample), header.delimiter))
    )
    _warn(file, columns)
    rows = _events(
        file, TableRows(blocks, header.delimiter, header.line, len(columns.header)), columns
    )
    for row in _added_up(file, rows) if columns.has_item_a_row else rows:
        yield (row.line, encode(row.event)) if isinstance(row, _Row) else row


def _events(file: str, rows: TableRows, columns: Columns) -> Iterator[_Row | Rejection | None]:
    while rows.advance():
        try:
            if columns.is_photo(cells := rows.read()):
                yield _Row(rows.line, columns.event(cells))
        except EventError as error:
            yield refusal(error.code, str(error), file, rows.line, rows.original)
        if rows.is_drained:
            yield None


def _added_up(
    file: str, rows: Iterable[_Row | Rejection | None]
) -> Iterator[_Row | Rejection | None]:
    """One event for each run of rows with one id, in a table with a row for each tag or label."""
    held: _Row | None = None
    first_lines: dict[str, int] = {}
    for row in rows:
        if not isinstance(row, _Row) or "id" not in row.event:
            yield row
        elif held and held.event["id"] == row.event["id"]:
            for name, value in row.event.items():
                known = held.event.setdefault(name, value)
                if isinstance(known, list) and len(known) <= MAX_TAGS:
                    known += [item for item in value if item not in known]
        elif (first := first_lines.setdefault(row.event["id"], row.line)) < row.line:
            reason = (
                f"this id is also on line {first}; sort the table by id if the rows should add up,"
                " or put its headers in the plural if the later row should replace the earlier"
            )
            yield refusal("table", reason, file, row.line, encode(row.event))
        else:
            if held:
                yield held
            held = row
    if held:
        yield held


def _warn(file: str, columns: Columns) -> None:
    if "tags" not in columns.lists and columns.unknown:
        log.warning("%s has no tags column; these are ignored: %s", file, _named(columns.unknown))
    for at in columns.by_spaces:
        log.warning("%s: reading the column %r as separated by spaces", file, columns.header[at])


def _named(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:10])
