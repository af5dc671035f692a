"""Tells the format of a file or a pipe from its first lines."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath

from photolore.events.mapping import EventMap
from photolore.files.arrays import read_documents
from photolore.files.chunk import NOT_UTF8, Chunk, in_chunks, refusal
from photolore.files.json_shapes import mapped, unmapped
from photolore.files.jsonlines import read_json_lines
from photolore.files.tables import DELIMITERS, find_header, read_table

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_MAX_HEAD_BYTES = 1 << 16
_JSON_LINE = re.compile(rb'^[ \t]*\{\s*"', re.MULTILINE)
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive; save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a workbook; save it as CSV",
    b"PAR1": "Parquet; export it as CSV or JSON Lines",
}


def read_stream(
    file: str, blocks: Iterator[bytes], event_map: EventMap | None = None
) -> Iterator[Chunk]:
    head = b""
    for block in blocks:
        head = (head + block).removeprefix(codecs.BOM_UTF8)
        if len(head) >= _MAX_HEAD_BYTES or _is_telling(head):
            break
    blocks = chain([head], blocks)
    if reason := _unreadable(head):
        return in_chunks(file, [refusal("format", reason, file, None, head[:100])])
    if _is_table(file, head):
        return in_chunks(
            file, read_table(file, head, blocks, event_map.file if event_map else None)
        )
    chunks = (read_documents if _spans_lines(head) else read_json_lines)(file, blocks)
    return mapped(chunks, event_map) if event_map else unmapped(chunks)


def _is_telling(head: bytes) -> bool:
    """Whether to stop waiting for a pipe."""
    whole = head[: head.rfind(b"\n") + 1].lstrip()
    first, _, rest = whole.partition(b"\n")
    if whole.startswith((b"{", b"[")):
        return first.rstrip().endswith(b"}") or bool(rest.strip())
    return bool(_JSON_LINE.search(whole) or (rest.strip() and find_header(whole)))


def _unreadable(head: bytes) -> str | None:
    for start, what in _OTHER_FORMATS.items():
        if head.startswith(start):
            return f"the file is {what}"
    if b"\0" in head[:100] and not _JSON_LINE.search(head):
        return f"the file {NOT_UTF8}"
    return None


def _is_table(file: str, head: bytes) -> bool:
    suffix = PurePath(file.lower().removesuffix(".gz")).suffix
    start = head.lstrip()
    if not start or _JSON_LINE.match(start):
        return False
    if suffix in _TABLE_SUFFIXES:
        return True
    if suffix in _JSON_SUFFIXES or start.startswith((b"{", b"[")):
        return False
    if find_header(head):
        return True
    first = start.partition(b"\n")[0]
    return not _JSON_LINE.search(head) and any(mark in first for mark in DELIMITERS.encode())


def _spans_lines(head: bytes) -> bool:
    """Whether this is an array or pretty-printed, as against JSON Lines with a bad first line."""
    first, _, rest = head.lstrip().partition(b"\n")
    first, another_follows = first.rstrip(), bool(_JSON_LINE.match(rest.lstrip()))
    if first.startswith(b"["):
        return not (first.endswith(b"]") and another_follows)
    if not first.startswith(b"{") or first.endswith(b"}"):
        return False
    return first.endswith(b"},") or (bool(rest.strip()) and not another_follows)
