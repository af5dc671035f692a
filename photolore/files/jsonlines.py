"""JSON Lines, a block at a time: no Python code runs for a single line."""

from collections.abc import Iterable, Iterator, Sequence

from photolore.events import MAX_EVENT_BYTES, Place, Rejection
from photolore.files.chunk import EVENTS_PER_CHUNK, Chunk


def read_json_lines(file: str, blocks: Iterable[bytes]) -> Iterator[Chunk]:
    first = 1
    unfinished = b""
    skipping = False
    for block in _with_plain_line_ends(blocks):
        lines = block.split(b"\n")
        if skipping:
            if len(lines) == 1:
                continue
            lines[0], skipping = b"", False
        lines[0] = unfinished + lines[0]
        unfinished = lines.pop()
        yield from _chunks(file, lines, first)
        first += len(lines)
        if len(unfinished) > MAX_EVENT_BYTES:
            yield Chunk([], file, [], [too_long(Place(file=file, line=first), unfinished)])
            unfinished, skipping = b"", True
    yield from _chunks(file, [unfinished], first)


def too_long(place: Place, start: bytes) -> Rejection:
    return Rejection.of("limit", "the event is past the limit of 1 MiB", place, start)


def _chunks(file: str, lines: list[bytes], first: int) -> Iterator[Chunk]:
    numbers: Sequence[int] = range(first, first + len(lines))
    if not all(lines) or any(map(bytes.isspace, lines)):
        numbers = [number for number in numbers if lines[number - first].strip()]
        lines = [lines[number - first] for number in numbers]
    for start in range(0, len(lines), EVENTS_PER_CHUNK):
        some = slice(start, start + EVENTS_PER_CHUNK)
        yield Chunk(lines[some], file, numbers[some])


def _with_plain_line_ends(blocks: Iterable[bytes]) -> Iterator[bytes]:
    after_return = False
    for block in blocks:
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
