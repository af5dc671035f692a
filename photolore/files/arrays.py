"""JSON arrays and pretty-printed objects, cut into events without being parsed.

A parser would hold the whole array, lose the line numbers, and stop at the first broken photo.
"""

import re
from collections.abc import Iterable, Iterator

from photolore.events import MAX_EVENT_BYTES, MAX_ORIGINAL_BYTES
from photolore.files.chunk import Chunk, Record, in_chunks, refusal, too_long

# A string that lacks its closing quote ends with its line.
_STRING_BODY = rb'"(?:[^"\\\n]++|\\[^\n]|\\(?=\n))*+'
_UP_TO_BRACKET = re.compile(rb'(?:[^"{}\[\]]++|' + _STRING_BODY + rb'["\n])*+')
_OPEN_STRING = re.compile(_STRING_BODY)
_STRAY = re.compile(rb"[^\s,][^\n]*")
_MAX_DEPTH = 10_000


def read_documents(file: str, blocks: Iterable[bytes]) -> Iterator[Chunk]:
    return in_chunks(file, _Cutter(file).records(blocks))


class _Cutter:
    def __init__(self, file: str) -> None:
        self._file = file
        self._line = self._first_line = 1
        self._arrays = 0
        self._open = bytearray()
        """The brackets still open in the event being read."""
        self._event = bytearray()
        self._is_refused = self._after_colon = False

    def records(self, blocks: Iterable[bytes]) -> Iterator[Record]:
        data = b""
        for block in blocks:
            data += block
            at = 0
            while True:
                end = _end_of(_UP_TO_BRACKET, data, at)
                if end > at:
                    yield from self._text(data[at:end])
                at, mark = end + 1, data[end : end + 1]
                if mark in (b"", b'"'):
                    break
                yield from self._bracket(mark)
            data = data[end:]
            if len(data) > MAX_EVENT_BYTES:
                end = _end_of(_OPEN_STRING, data, 0)
                yield from self._text(data[:end])
                data = b'"' + data[end:]
            yield None
        yield from self._text(data)
        if self._open:
            yield from self._finish()
        elif self._arrays:
            reason = "the file ends before its array's closing ], so it may be cut short"
            yield refusal("json", reason, self._file, self._line, b"")

    def _text(self, text: bytes) -> Iterator[Record]:
        if self._open:
            self._after_colon = text.rstrip().endswith(b":") or (
                self._after_colon and text.isspace()
            )
            yield from self._keep(text)
        else:
            line, counted = self._line, 0
            for stray in _STRAY.finditer(text):
                line, counted = line + text.count(b"\n", counted, stray.start()), stray.start()
                yield line, stray.group().rstrip(b", ")
        self._line += text.count(b"\n")

    def _bracket(self, mark: bytes) -> Iterator[Record]:
        if mark == b"{" and self._open.endswith(b"{") and not self._after_colon:
            # No object can start here, so the last event lacks its end.
            yield from self._finish()
        self._after_colon = False
        if not self._open:
            if mark != b"{":
                self._arrays = max(0, self._arrays + (mark == b"[") - (mark == b"]"))
                return
            self._first_line = self._line
        yield from self._keep(mark)
        if mark in b"{[":
            self._open += mark
            del self._open[_MAX_DEPTH:]
        elif mark == b"}":
            del self._open[self._open.rfind(b"{") :]
        elif self._open.endswith(b"["):
            self._open.pop()
        if not self._open:
            yield from self._finish()

    def _keep(self, text: bytes) -> Iterator[Record]:
        if not self._is_refused:
            self._event += text
            if len(self._event) > MAX_EVENT_BYTES:
                self._is_refused = True
                start = bytes(self._event[: MAX_ORIGINAL_BYTES + 1])
                yield too_long(self._file, self._first_line, start)

    def _finish(self) -> Iterator[Record]:
        if not self._is_refused:
            yield self._first_line, bytes(self._event)
        self._open.clear()
        self._event.clear()
        self._is_refused = False


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    found = pattern.match(data, start)
    return found.end() if found else start
