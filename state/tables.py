"""Keeps a method's tables as segments: a batch's changes are packed into one value a table."""

from collections.abc import Sequence

from photolore.counts import Counts, total
from photolore.examples import Example
from photolore.knowledge import Tally
from photolore.state.database import Database
from photolore.state.layout import Segment, Summary, pack_counts, unpack_counts

# Segments this large are left alone, which bounds the time and memory of one write.
_SEALED_ENTRIES = 200_000


def tally_name(tally: Tally | None) -> str:
    return f"{tally.name}/{tally.version}" if tally else "none"


def count_changes(
    database: Database,
    summary: Summary,
    tally: Tally,
    added: Sequence[Example],
    removed: Sequence[Example],
) -> dict[bytes, bytes | None]:
    """The writes that bring the tables up to date. `summary` is changed to match."""
    parts: dict[str, list[Counts]] = {}
    for examples, subtract in ((added, False), (removed, True)):
        for table, part in (tally.count(examples) if examples else {}).items():
            parts.setdefault(table, []).append(-part if subtract else part)
    summary.subtracted += len(removed)

    changes: dict[bytes, bytes | None] = {}
    for table, new in parts.items():
        segments = summary.tables.pop(table, [])
        absorbed = _take_small(segments, sum(part.values.nnz for part in new))
        keys = [segment.key for segment in absorbed]
        changes.update(dict.fromkeys(keys))
        new += [unpack_counts(stored) for stored in database.get(keys) if stored]
        merged = total(new) if len(new) > 1 else new[0]
        if merged.values.nnz:
            summary.segments_made += 1
            is_dense = 3 * merged.values.nnz > len(merged.rows) * len(merged.columns)
            segments.append(Segment(summary.segments_made, merged.values.nnz, is_dense))
            changes[segments[-1].key] = pack_counts(merged)
        if segments:
            summary.tables[table] = segments
    return changes


def _take_small(segments: list[Segment], entries: int) -> list[Segment]:
    """Pop the segments to merge with a new one, so that sizes keep halving towards the end."""
    taken = []
    while segments and segments[-1].entries < 2 * entries + 1000:
        if segments[-1].entries >= _SEALED_ENTRIES and not segments[-1].is_dense:
            break
        taken.append(segments.pop())
        entries += taken[-1].entries
    return taken
