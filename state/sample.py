"""The state's side of the sample: of the recent uploads, those with the lowest digests.

Which uploads were evicted can depend on the order of arrival. But a fact that one worker drops gets
a tombstone, and all others then drop it too. So at rest each holds what the topic holds.
"""

import time
from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Mapping
from itertools import islice, takewhile

from photolore.learning.dataset import EXAMPLES_PER_COUNT, fingerprint_text, sampled_hash
from photolore.learning.facts import (
    DIGEST_BYTES,
    Forget,
    Sampled,
    SampleFact,
    Unsampled,
    awaited,
    digest_of,
    fact_key,
    sample_cutoff,
)
from photolore.state import layout
from photolore.state.database import Changes, Database


class Sample:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.size: int | None = None
        """The most uploads to hold. Only a worker knows it."""
        self.digests: list[bytes] = []
        """Sorted: those of the uploads held. A write replaces the list, so any thread may read."""

    def load(self) -> None:
        self.digests = [digest for digest, _ in self._database.snapshot().scan(layout.SAMPLED)]

    def expired(self) -> list[bytes]:
        """The digests of some photos that have a fact whose time is over."""
        cutoff = sample_cutoff().to_bytes(8)
        keys = (key for key, _ in self._database.snapshot().scan(layout.EXPIRY))
        return [key[8:] for key in islice(takewhile(cutoff.__gt__, keys), EXAMPLES_PER_COUNT)]

    def changes(
        self,
        summary: layout.Summary,
        facts: Iterable[SampleFact],
        tombstoned: Collection[bytes],
        expired: Iterable[bytes] = (),
        erasures: Mapping[bytes, list[Forget]] = {},
    ) -> tuple[Changes, list[bytes]]:
        """The writes that take in facts, and `digests` after them. `summary` is changed too."""
        arrived: dict[bytes, list[SampleFact]] = {
            key[:DIGEST_BYTES]: [] for key in (*tombstoned, *expired, *erasures)
        }
        for fact in facts:
            arrived.setdefault(digest_of(fact), []).append(fact)
        stored, digests, cutoff = self.read(arrived), self.digests.copy(), sample_cutoff()
        kept = {}
        for digest, new in arrived.items():
            known = stored[digest] + new
            for erasure in erasures.get(digest, ()):
                known = [one for one in known if summary.stream and not _erased(one, erasure)]
            # Local events come in order, so nothing late can be left for a withdrawal to stop.
            alive = _living(known) if summary.stream else [*filter(_is_upload, known[-1:])]
            kept[digest] = [
                fact
                for fact in alive
                if fact.since >= cutoff and fact_key(digest, fact.version) not in tombstoned
            ]
            if _upload(stored[digest]):
                del digests[bisect_left(digests, digest)]
            if _upload(kept[digest]):
                insort(digests, digest)
        if self.size is not None:
            digests, evicted = digests[: self.size], digests[self.size :]
            stored |= self.read([digest for digest in evicted if digest not in stored])
            for digest in evicted:
                kept[digest] = [f for f in kept.get(digest, stored[digest]) if not _is_upload(f)]

        changes: Changes = {}
        for digest, old in stored.items():
            if summary.stream:
                dead = {fact.version for fact in (*old, *arrived.get(digest, ()))}
                dead -= {fact.version for fact in kept[digest]}
                changes |= {fact_key(layout.DEAD + digest, version): b"" for version in dead}
            if old != kept[digest]:
                changes |= dict.fromkeys(_entries(digest, old)) | _entries(digest, kept[digest])
                summary.awaited_images += len(awaited(kept[digest])) - len(awaited(old))
        changes.update(dict.fromkeys(layout.DEAD + key for key in tombstoned))
        _count(summary, [(_hash(old), _hash(kept[digest])) for digest, old in stored.items()])
        summary.sampled = len(digests)
        return changes, digests

    def read(self, digests: Collection[bytes]) -> dict[bytes, list[SampleFact]]:
        found: dict[bytes, list[SampleFact]] = {digest: [] for digest in digests}
        for prefix in (layout.UNSAMPLED, layout.SAMPLED):
            values = self._database.get([prefix + digest for digest in digests])
            with self._database.explained("read"):
                for digest, value in zip(digests, values, strict=True):
                    found[digest] += layout.decode_sample_facts(value) if value else ()
        return found


def _living(facts: list[SampleFact]) -> list[SampleFact]:
    """Each source's last withdrawal, and the upload that nothing follows."""
    by_offset = sorted(facts, key=lambda fact: fact.version.offset)
    withdrawals = {fact.version.source: fact for fact in by_offset if not _is_upload(fact)}
    uploads = [
        fact
        for fact in filter(_is_upload, facts)
        if not any(fact.version.precedes(other.version) for other in facts)
    ]
    return [*withdrawals.values(), *uploads[-1:]]


def _erased(fact: SampleFact, erasure: Forget) -> bool:
    return _is_upload(fact) and erasure.follows(fact.version)


def _is_upload(fact: SampleFact) -> bool:
    return isinstance(fact, Sampled)


def _upload(facts: list[SampleFact]) -> Sampled | None:
    return facts[-1] if facts and isinstance(facts[-1], Sampled) else None


def _hash(facts: list[SampleFact]) -> int:
    return sampled_hash(upload.example) if (upload := _upload(facts)) else 0


def _entries(digest: bytes, facts: list[SampleFact]) -> Changes:
    entries: Changes = {layout.EXPIRY + fact.since.to_bytes(8) + digest: b"" for fact in facts}
    for prefix, kind in ((layout.SAMPLED, Sampled), (layout.UNSAMPLED, Unsampled)):
        if some := [fact for fact in facts if isinstance(fact, kind)]:
            entries[prefix + digest] = layout.encode(some)
    if awaited(facts):
        entries[layout.AWAITING + digest + layout.SAMPLED] = b""
    return entries


def _count(summary: layout.Summary, hashes: list[tuple[int, int]]) -> None:
    """`hashes` are each photo's before and after; 0 where it is not held."""
    moved = [(before, after) for before, after in hashes if before != after]
    gone, come = (sum(bool(pair[side]) for pair in moved) for side in (0, 1))
    summary.sample_changes += max(gone, come)
    if gone and not summary.sample_dropped_at:
        summary.sample_dropped_at = time.time()
    change = sum(after - before for before, after in moved)
    summary.sample_fingerprint = fingerprint_text(int(summary.sample_fingerprint, 16) + change)
    summary.references_fingerprint = fingerprint_text(
        int(summary.references_fingerprint, 16) + change
    )
