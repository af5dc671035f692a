"""Keeps a method's tables as segments: a batch's changes are packed into one value a table."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from photolore.learning.counts import Counts, total
from photolore.learning.dataset import Tally
from photolore.learning.examples import Example
from photolore.state.database import Changes, Database, Snapshot
from photolore.state.layout import Segment, Summary, pack_counts, unpack_counts

# A name costs as much to merge as this many cells.
_CELLS_PER_NAME = 10
# Segments this large are left alone, which bounds the time and memory of one write.
_SEALED_SIZE = 150_000
# A merge has a fixed cost, which a few writes share.
_SEGMENTS_PER_MERGE = 4
LARGEST_SUM, ADDED_AT_ONCE = 12_000_000, 8_000_000
# Just under the half that a table of pairs can fill.
_DENSE_FROM = 0.45
_SEGMENTS_WORTH_REPLACING = 8


def tally_name(tally: Tally | None) -> str:
    return f"{tally.name}/{tally.version}" if tally else "none"


class PackedPart(NamedTuple):
    """A part of a table, ready to be stored as a segment."""

    table: str
    size: int
    is_dense: bool
    content: bytes

    @classmethod
    def of(cls, table: str, part: Counts) -> "PackedPart":
        is_dense = part.values.nnz > _DENSE_FROM * len(part.rows) * len(part.columns)
        return cls(table, size_of(part), is_dense, pack_counts(part))


def counts_of(
    tally: Tally, added: Sequence[Example], removed: Sequence[Example]
) -> dict[str, list[Counts]]:
    """By table, what some examples change."""
    parts: dict[str, list[Counts]] = {}
    for examples, subtract in ((added, False), (removed, True)):
        for table, part in (tally.count(examples) if examples else {}).items():
            parts.setdefault(table, []).append(-part if subtract else part)
    return parts


def count_changes(
    database: Database,
    summary: Summary,
    tally: Tally,
    added: Sequence[Example],
    removed: Sequence[Example],
) -> Changes:
    """The writes that bring the tables up to date. `summary` is changed to match."""
    changes: Changes = {}
    for table, new in counts_of(tally, added, removed).items():
        segments = summary.tables.pop(table, [])
        absorbed = _take_small(segments, sum(map(size_of, new)))
        keys = [segment.key for segment in absorbed]
        changes.update(dict.fromkeys(keys))
        new += [unpack_counts(stored) for stored in database.get(keys) if stored]
        merged = total(new) if len(new) > 1 else new[0]
        if segments:
            summary.tables[table] = segments
        if merged.values.nnz:
            changes |= append_segments(summary, [PackedPart.of(table, merged)])
    return changes


def append_segments(summary: Summary, parts: Iterable[PackedPart]) -> Changes:
    changes: Changes = {}
    for table, size, is_dense, content in parts:
        summary.segments_made += 1
        segment = Segment(summary.segments_made, size, is_dense)
        summary.tables.setdefault(table, []).append(segment)
        changes[segment.key] = content
    return changes


def size_of(part: Counts) -> int:
    return part.values.nnz + _CELLS_PER_NAME * len(part.rows)


def _is_sealed(segment: Segment) -> bool:
    return segment.size >= _SEALED_SIZE and not segment.is_dense


def _take_small(segments: list[Segment], size: int) -> list[Segment]:
    """Pop the segments to merge with a new one, so that sizes keep halving towards the end."""
    kept = len(segments)
    while kept and (last := segments[kept - 1]).size < 2 * size + 1000 and not _is_sealed(last):
        kept, size = kept - 1, size + last.size
    taken = segments[kept:] if len(segments) - kept >= _SEGMENTS_PER_MERGE else []
    del segments[len(segments) - len(taken) :]
    return taken


class SealedSum:
    """The sum of a table's many sealed segments, as far as it fits in memory. It spares later
    fits from adding them up again, and is held only until a writer has stored it."""

    def __init__(self) -> None:
        self._sum: tuple[list[Segment], list[Counts]] = [], []

    def parts(self, snapshot: Snapshot, segments: list[Segment]) -> Iterator[Counts]:
        def read(some: list[Segment]) -> Iterator[Counts]:
            return (unpack_counts(snapshot.get(segment.key)) for segment in some)

        covered, summed = self._sum
        if segments[: len(covered)] != covered:
            covered, summed = [], []
        sealed = max((at + 1 for at, one in enumerate(segments) if _is_sealed(one)), default=0)
        if sealed < _SEGMENTS_WORTH_REPLACING or segments[0].size >= LARGEST_SUM:
            sealed = 0
        while len(covered) < sealed and sum(map(size_of, summed)) < LARGEST_SUM:
            waiting = segments[len(covered) : sealed]
            fitting = bisect(list(accumulate(one.size for one in waiting)), ADDED_AT_ONCE)
            more = waiting[: max(fitting, 1)]
            covered, parts = covered + more, chain(summed, read(more))
            summed = [total(parts)] if len(covered) > 1 else list(parts)
        self._sum = covered, summed
        yield from summed
        yield from read(segments[len(covered) :])

    @property
    def is_worth_storing(self) -> bool:
        return len(self._sum[0]) >= _SEGMENTS_WORTH_REPLACING

    def replace_segments(self, summary: Summary, table: str) -> Changes:
        """The writes that store the sum in place of its many segments, which spares the next
        process too. `summary` is changed to match."""
        covered, summed = self._sum
        segments = summary.tables.get(table, [])
        if not self.is_worth_storing or segments[: len(covered)] != covered:
            return {}
        [whole] = summed
        summary.tables[table] = []
        changes = append_segments(summary, [PackedPart.of(table, whole)])
        summary.tables[table] += segments[len(covered) :]
        self._sum = [], []
        return dict.fromkeys(one.key for one in covered) | changes
