"""What every file format is read into: JSON events that know their lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from photolore.errors import EventError
from photolore.events import Place, Rejection

EVENTS_PER_CHUNK = 10_000
BYTES_PER_CHUNK = 1 << 22
NOT_UTF8 = (
    'is not UTF-8 text; save the file as UTF-8 (in Excel, as "CSV UTF-8"), or name its encoding'
    " with --encoding, such as cp1252 or utf-16"
)


@dataclass
class Chunk:
    """Some events of one input, still undecoded, so that all formats get the same checks."""

    events: list[bytes]
    file: str
    origins: Sequence[int | Place]
    """For each event its line in `file`, or a whole place if it came from a file of its own."""
    rejections: list[Rejection] = field(default_factory=list)
    """What could not even become an event."""

    def place(self, at: int) -> Place:
        origin = self.origins[at]
        return origin if isinstance(origin, Place) else Place(file=self.file, line=origin)

    def in_steps(self, size: int) -> Iterator["Chunk"]:
        """Parts of at most so many events. The first has the chunk's own rejections."""
        for start in range(0, len(self.events) or 1, size):
            some, rejections = slice(start, start + size), [] if start else self.rejections
            yield Chunk(self.events[some], self.file, self.origins[some], rejections)

    def rejected(self, errors: Mapping[int, EventError]) -> list[Rejection]:
        """This chunk's own rejections and those for `errors`, by position, in line order."""
        refused = [
            Rejection.of(error.code, str(error), self.place(at), self.events[at])
            for at, error in sorted(errors.items())
        ]
        return sorted([*self.rejections, *refused], key=lambda one: one.source.line or 0)


Record = tuple[int | Place, bytes] | Rejection | None
"""An event with its origin, a rejection, or None: hand on what was read, as input may pause."""


def in_chunks(
    file: str, records: Iterable[Record], limit: int = EVENTS_PER_CHUNK
) -> Iterator[Chunk]:
    events: list[bytes] = []
    origins: list[int | Place] = []
    rejections: list[Rejection] = []
    size = 0
    for record in records:
        if isinstance(record, Rejection):
            rejections.append(record)
            size += len(record.original)
        elif record:
            origins.append(record[0])
            events.append(record[1])
            size += len(record[1])
        count = len(events) + len(rejections)
        if count and (record is None or count >= limit or size >= BYTES_PER_CHUNK):
            yield Chunk(events, file, origins, rejections)
            events, origins, rejections, size = [], [], [], 0
    if events or rejections:
        yield Chunk(events, file, origins, rejections)


def refusal(code: str, reason: str, file: str, line: int | None, original: bytes) -> Rejection:
    return Rejection.of(code, reason, Place(file=file, line=line), original)


def too_long(file: str, line: int, start: bytes) -> Rejection:
    return refusal("limit", "the event is past the limit of 1 MiB", file, line, start)
