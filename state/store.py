"""The state: takes facts, and keeps examples, tables and offsets in step in one atomic write."""

import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from threading import RLock

from msgspec.structs import replace

from photolore.errors import StateError
from photolore.learning.dataset import EXAMPLES_PER_COUNT, MODELS_FOLDER, batched
from photolore.learning.facts import (
    DIGEST_BYTES,
    LOCAL,
    Fact,
    Forget,
    ForgetBatch,
    ImageFact,
    Label,
    PhotoFact,
    SampleFact,
    Version,
    awaited,
    digest_of,
    fact_key,
    is_erasure,
    living,
)
from photolore.methods import find_method
from photolore.settings import DEFAULT_METHOD
from photolore.state import layout
from photolore.state.counting_process import CountingProcess
from photolore.state.database import Changes, Database, holds_state
from photolore.state.labels import LabelIndex
from photolore.state.photos import StoredPhotos, hashed_rules
from photolore.state.sample import Sample
from photolore.state.tables import SealedSum, append_segments, count_changes, tally_name
from photolore.state.view import View
from photolore.system.child_process import ProcessDied
from photolore.vocabulary.model import Vocabulary

SET_ASIDE = "set-aside-"
"""Starts the names of the copies of a state in its own folder."""
# Sealed segments keep both a photo's counts and their subtraction. Rebuilding once as many were
# subtracted as are held keeps the disk linear in what is held, at a constant cost for each change.
_LEAST_SUBTRACTED_FOR_REBUILD = 50_000
# Uploads leave the sample all the time, so compacting for their sake is done once a day.
_SECONDS_OF_DROPPED_UPLOADS = 86_400


class State:
    """One folder's state. One process writes it, and any number may read it meanwhile.

    All methods may be called from any thread. They block, and what they wrote is then durable.
    """

    def __init__(self, folder: Path, *, method: str | None = None, read_only: bool = False) -> None:
        """`method` names whose tables a writer keeps; by default, the same as last time."""
        self.folder = folder
        self._database = Database(folder, read_only=read_only)
        self._lock = RLock()
        self.sums: dict[str, SealedSum] = {}
        try:
            with self._database.explained("read"):
                [stored] = self._database.get([layout.SUMMARY])
                self.summary = layout.decode_summary(stored) if stored else layout.Summary()
                self._photos = StoredPhotos(self._database)
            self.facts_of, self.sample = self._photos.facts_of, Sample(self._database)
            self.labels = LabelIndex(self._photos, self._database, lambda: self.summary.photos)
            if self.summary.settling < layout.SETTLING_VERSION:
                self._migrate()
            if not read_only:
                self.sample.load()
                self.trim_sample(None)
                self._keep_tables_of(method or self.summary.method or DEFAULT_METHOD)
                self._sweep()
        except BaseException:
            self.close()
            raise

    @property
    def vocabulary(self) -> Vocabulary | None:
        """Today's vocabulary, or None if the state has not been given one."""
        return self._photos.vocabulary

    @property
    def vocabularies(self) -> list[Vocabulary]:
        """Every vocabulary that the state has had."""
        return self._photos.vocabularies

    def _migrate(self) -> None:
        """Count again what an older release wrote. A reader does so in memory alone."""
        summary = self.summary.copy()
        indexes = self._photos.recounted(summary)
        if self._database.read_only:
            self.summary = summary
        else:
            self._commit(replace(summary, settling=layout.SETTLING_VERSION), indexes)

    def view(self, vocabulary: Vocabulary | None = None) -> View:
        """What is held now, under the state's vocabulary or a successor of it."""
        with self._lock:
            vocabulary = vocabulary or self.vocabulary
            if vocabulary is None:
                raise StateError(f"the state {self.folder} has no vocabulary yet")
            judged_sets = self.labels.judged_sets | {vocabulary.judged: vocabulary.keys}
            snapshot = self._database.snapshot()
            return View(snapshot, self.summary, vocabulary, judged_sets, self.sums, self.vocabulary)

    def local_versions(self, count: int) -> list[Version]:
        """Versions for events that do not come through Kafka, in order, after all before."""
        with self._lock:
            if self.summary.stream:
                raise StateError(
                    f"the state {self.folder} follows Kafka, and is taught through it alone."
                    " Use `photolore publish`, or `photolore forget --broker`"
                )
            first = self.summary.local_events
            self.summary.local_events += count
        return [Version(LOCAL, offset, 0) for offset in range(first, first + count)]

    def follow(self, stream: str) -> None:
        """Tie an unused state to one set of Kafka topics."""
        with self._lock:
            self._commit(replace(self.summary, stream=stream), {})

    def apply(
        self,
        facts: Iterable[Fact],
        *,
        offsets: Mapping[int, int] | None = None,
        tombstoned: Collection[bytes] = (),
    ) -> None:
        """Take in facts. `tombstoned` are the keys of facts that Kafka has removed."""
        arrived: dict[bytes, list[PhotoFact]] = {key[:DIGEST_BYTES]: [] for key in tombstoned}
        rules, sampled, forgets = [], [], []
        for fact in facts:
            if isinstance(fact, PhotoFact):
                arrived.setdefault(digest_of(fact), []).append(fact)
                if isinstance(fact, Forget):
                    forgets.append(fact)
            elif isinstance(fact, SampleFact):
                sampled.append(fact)
            else:
                rules.append(fact)
        self.labels.note(digest for digest, new in arrived.items() if Label in map(type, new))
        with self._lock:
            if rules:
                self._add_rules(rules)
            summary = self.summary.copy()
            if offsets is not None:
                summary.offsets.update(offsets)
                summary.followed_at = time.time()
            if forgets:
                summary.note_forgetting()
            erasures = self._erasures(map(digest_of, sampled), forgets)
            changes, digests = self.sample.changes(summary, sampled, set(tombstoned), (), erasures)
            self._commit(summary, self._photos.changes(summary, arrived, set(tombstoned)) | changes)
            self.sample.digests = digests
            if not self._photos.counting:
                self._tidy_tables()

    def _tidy_tables(self) -> None:
        if self.summary.subtracted > max(self.summary.photos, _LEAST_SUBTRACTED_FOR_REBUILD):
            self._rebuild_tables()
        self.store_sums(self.sums)

    @contextmanager
    def counting_aside(self) -> Iterator[None]:
        """For a long run of writes by this thread, which another process then counts.

        The photos are as durable as ever. But until the block ends well the tables are marked as
        unfinished, so readers count for themselves, and the next writer rebuilds them.
        """
        with self._lock, closing(CountingProcess(self.summary.method)) as process:
            tally = self.summary.tally
            self._commit(replace(self.summary, tally=""), {})
            self._photos.counting = process
            try:
                yield
            finally:
                self._photos.counting = None
            try:
                summary = replace(self.summary.copy(), tally=tally)
                self._commit(summary, append_segments(summary, process.rest()))
            except ProcessDied:
                self._rebuild_tables()
            self._tidy_tables()

    def _erasures(
        self, digests: Iterable[bytes], new: Iterable[Forget] = ()
    ) -> dict[bytes, list[Forget]]:
        """Those that are held for some photos, and the new ones, by digest."""
        found: dict[bytes, list[Forget]] = {}
        for erasure in filter(is_erasure, chain(*self.facts_of(digests), new)):
            found.setdefault(erasure.digest, []).append(erasure)
        return found

    def awaiting_images(self, start: bytes = b"") -> set[bytes]:
        """The digests that begin with `start`, of photos that wait for an image."""
        keys = self._database.snapshot().scan(layout.AWAITING + start)
        return {(start + rest)[:DIGEST_BYTES] for rest, _ in keys}

    def awaited_facts(self, digests: Collection[bytes]) -> list[ImageFact]:
        """Those facts of these photos that wait for their images."""
        return awaited(chain(*self.facts_of(digests), *self.sample.read(digests).values()))

    def still_waiting(self, facts: list[ImageFact]) -> list[ImageFact]:
        """Those of the facts whose held copies wait for their images."""
        held = {(one.version, one.photo.id) for one in self.awaited_facts({*map(digest_of, facts)})}
        return [fact for fact in facts if (fact.version, fact.photo.id) in held]

    def add_late_images(self, facts: list[ImageFact]) -> None:
        """Without Kafka a forget leaves no trace, so only what is still held may be written."""
        with self._lock:
            self.apply(self.still_waiting(facts))

    def trim_sample(self, size: int | None) -> None:
        """Drop the sampled uploads that have expired, and from now on those past `size`."""
        with self._lock:
            self.sample.size = size
            while (expired := self.sample.expired()) or (
                size is not None and len(self.sample.digests) > size
            ):
                summary = self.summary.copy()
                changes, digests = self.sample.changes(summary, (), (), expired)
                self._commit(summary, changes)
                self.sample.digests = digests
            dropped_at = self.summary.sample_dropped_at
            if dropped_at and (size == 0 or time.time() - dropped_at > _SECONDS_OF_DROPPED_UPLOADS):
                summary = replace(self.summary, sample_dropped_at=0.0)
                summary.note_forgetting()
                self._commit(summary, {})

    def store_sums(self, sums: Mapping[str, SealedSum]) -> None:
        """Keep what fits have added up. Failing to costs time, and nothing else."""
        with self._lock, suppress(StateError):
            summary = self.summary.copy()
            changes: Changes = {}
            for table, sealed in list(sums.items()):
                changes |= sealed.replace_segments(summary, table)
            if changes:
                self._commit(summary, changes)

    def _add_rules(self, rules: list[layout.Rule]) -> None:
        summary = self.summary.copy()
        if forgotten := [rule.batch for rule in rules if isinstance(rule, ForgetBatch)]:
            summary.sweeping += forgotten
            summary.note_forgetting()
        self._commit(summary, self._photos.rule_changes(summary, rules))
        self._photos.note(rules)
        self._sweep()

    def _sweep(self) -> None:
        """Take out forgotten batches, some labels at a time. A crash resumes it."""
        names = [batch.encode() for batch in self.summary.sweeping]
        if not names:
            return
        suspects = (
            digest
            for digest, stored in self._database.snapshot().scan(layout.PHOTO)
            if any(name in stored for name in names)
        )
        for digests in batched(suspects, EXAMPLES_PER_COUNT):
            summary = self.summary.copy()
            self._commit(
                summary, self._photos.changes(summary, {one: [] for one in digests}, set())
            )
        self._commit(replace(self.summary, sweeping=[]), {})

    def _commit(
        self, summary: layout.Summary, changes: Changes, erase: bytes | None = None
    ) -> None:
        changes[layout.SUMMARY] = layout.encode(summary)
        # rocksdict holds the GIL while it syncs, and what Kafka holds can be read again.
        self._database.write(changes, erase, sync=not summary.stream)
        self.summary = summary

    def without_tombstones(self, limit: int) -> list[bytes]:
        """Keys of facts that no longer count, and whose tombstones have not been seen."""
        return [key for key, _ in islice(self._database.snapshot().scan(layout.DEAD), limit)]

    def _keep_tables_of(self, method: str) -> None:
        self._photos.tally = find_method(method).tally
        self.summary.method = method
        if self.summary.tally != tally_name(self._photos.tally):
            self._rebuild_tables()

    def _rebuild_tables(self) -> None:
        self._commit(replace(self.summary, tally="", tables={}, subtracted=0), {}, layout.SEGMENT)
        summary = self.summary.copy()
        if self._photos.tally and summary.photos:
            for examples in batched(self.view().examples(), EXAMPLES_PER_COUNT):
                self._database.write(
                    count_changes(self._database, summary, self._photos.tally, examples, ())
                )
        summary.tally = tally_name(self._photos.tally)
        self._commit(summary, {})

    def compact(self) -> None:
        """Rewrite the state, so that nothing of forgotten photos stays in its folder."""
        with self._lock:
            # An older release kept the names of forgotten batches.
            self._commit(self.summary, hashed_rules(self._photos.read_rules()))
            if self.summary.subtracted:
                self._rebuild_tables()
            self._database.compact()
            shutil.rmtree(self.folder / MODELS_FOLDER, ignore_errors=True)
            for folder in filter(holds_state, self.folder.glob(f"{SET_ASIDE}*")):
                with closing(State(folder)) as aside:
                    aside._take_erasures(self)
            self._commit(replace(self.summary, forgotten_at=0.0), {})

    def _take_erasures(self, successor: "State") -> None:
        """Drop from a state that was set aside its sample, and the photos erased since."""
        self.trim_sample(0)
        photos = (digest for digest, _ in self._database.snapshot().scan(layout.PHOTO))
        for digests in batched(photos, EXAMPLES_PER_COUNT):
            erasures = successor._erasures(digests)
            # Its offsets are those of other topics. So what counts is whether it saw the erasure.
            if keys := [
                fact_key(digest, fact.version)
                for digest, facts in zip(erasures, self.facts_of(erasures), strict=True)
                if any(
                    one not in facts and one in living([*facts, one], {})
                    for one in erasures[digest]
                )
                for fact in facts
                if not isinstance(fact, Forget)
            ]:
                self.apply((), tombstoned=keys)
        self.compact()

    def copy_to(self, folder: Path) -> None:
        """Make `folder` a state of its own, holding what this one holds now."""
        with self._lock:
            self._database.copy_to(folder)

    def clear(self) -> None:
        """Erase everything, in one atomic write."""
        with self._lock:
            held = self.summary
            summary = layout.Summary(settling=held.settling, method=held.method, tally=held.tally)
            if held.offsets:
                summary.forgotten_at = held.forgotten_at or time.time()
            self._commit(summary, {}, erase=b"")
            self.sample.digests = []
            self._photos.clear()
            self.sums = {}

    def close(self) -> None:
        with self._lock:
            if not self._database.read_only:
                self.store_sums(self.sums)
            self._database.close()
