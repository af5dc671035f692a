"""An input as blocks of UTF-8: unzipped, with plain line ends, and prompt on a pipe."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase, BufferedReader
from select import select
from time import monotonic

READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)
_BLOCK_BYTES = 1 << 20
# A pipe holds little at a time. Waiting this long lets a fast writer fill a whole block.
_SECONDS_TO_FILL = 0.01
_GZIP_START = b"\x1f"


def read_blocks(source: BufferedReader, encoding: str | None = None) -> Iterator[bytes]:
    """What was read before an error comes out before the error does."""
    stream = gzip.GzipFile(fileobj=source) if source.peek(1).startswith(_GZIP_START) else source
    blocks = _filled(stream, source)
    if encoding:
        # A byte that the encoding lacks stays as it is, and so costs only its own line.
        texts = codecs.iterdecode(blocks, encoding, "surrogateescape")
        blocks = (text.encode(errors="surrogateescape") for text in texts)
    return _with_plain_line_ends(blocks)


def _filled(stream: BufferedIOBase, source: BufferedReader) -> Iterator[bytes]:
    while block := stream.read1(_BLOCK_BYTES):
        pieces, room = [block], _BLOCK_BYTES - len(block)
        deadline = monotonic() + _SECONDS_TO_FILL
        try:
            while room and _has_more(source, deadline) and (piece := stream.read1(room)):
                pieces.append(piece)
                room -= len(piece)
        except READ_ERRORS:
            yield b"".join(pieces)
            raise
        yield b"".join(pieces)


def _has_more(source: BufferedReader, deadline: float) -> bool:
    if source.seekable():
        return True
    if source.isatty():
        return False
    return bool(select([source], [], [], max(0, deadline - monotonic()))[0])


def _with_plain_line_ends(blocks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for block in blocks:
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def in_lines(blocks: Iterable[bytes], limit: int) -> Iterator[list[bytes]]:
    """The lines that each block completes. One that never ends is cut somewhere past `limit`."""
    unfinished = b""
    skipping = False
    for block in blocks:
        lines = block.split(b"\n")
        if skipping:
            del lines[0]
            if not lines:
                continue
        lines[0] = unfinished + lines[0]
        skipping = len(lines[-1]) > limit
        unfinished = b"" if skipping else lines.pop()
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]
