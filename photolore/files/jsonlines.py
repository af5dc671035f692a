"""JSON Lines, a block at a time: no Python code runs for a single line."""

from collections.abc import Iterable, Iterator, Sequence

from photolore.events import MAX_EVENT_BYTES
from photolore.files.blocks import in_lines
from photolore.files.chunk import EVENTS_PER_CHUNK, Chunk, too_long


def read_json_lines(file: str, blocks: Iterable[bytes]) -> Iterator[Chunk]:
    first = 1
    for lines in in_lines(blocks, MAX_EVENT_BYTES):
        # Only a block's last line can have been cut; the decoder refuses other long ones.
        cut = lines.pop() if len(lines[-1]) > MAX_EVENT_BYTES else None
        yield from _chunks(file, lines, first)
        first += len(lines)
        if cut:
            yield Chunk([], file, [], [too_long(file, first, cut)])
            first += 1


def _chunks(file: str, lines: list[bytes], first: int) -> Iterator[Chunk]:
    numbers: Sequence[int] = range(first, first + len(lines))
    if not all(lines) or any(map(bytes.isspace, lines)):
        numbers = [number for number in numbers if lines[number - first].strip()]
        lines = [lines[number - first] for number in numbers]
    return Chunk(lines, file, numbers).in_steps(EVENTS_PER_CHUNK) if lines else iter(())
