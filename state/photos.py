"""The state's side of labels and references: the writes that add facts to their photos."""

from collections.abc import Iterable

from photolore.learning.dataset import (
    EXAMPLES_PER_COUNT,
    Tally,
    batched,
    example_hash,
    fingerprint_text,
)
from photolore.learning.examples import Example
from photolore.learning.facts import (
    Forget,
    ForgetBatch,
    Held,
    NewVocabulary,
    PhotoFact,
    Version,
    awaited,
    fact_key,
    living,
    newest,
    settle,
)
from photolore.state import layout
from photolore.state.counting_process import CountingProcess
from photolore.state.database import Changes, Database
from photolore.state.tables import append_segments, count_changes
from photolore.vocabulary.model import Vocabulary


class StoredPhotos:
    """It writes nothing itself. A method that is given a `summary` changes it to match."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.tally: Tally | None = None
        """Whose tables are kept."""
        self.counting: CountingProcess | None = None
        """While there is one, the tables lag behind the photos."""
        self.clear()
        self.note(self.read_rules())

    def clear(self) -> None:
        self._forgotten_batches: dict[str, set[Version]] = {}
        self._vocabularies: dict[Version, NewVocabulary] = {}

    def read_rules(self) -> list[layout.Rule]:
        stored = self._database.snapshot(below=layout.SEGMENT).scan(layout.RULE)
        return [layout.decode_rule(rule) for _, rule in stored]

    def note(self, rules: Iterable[layout.Rule]) -> None:
        """Call it once they are written."""
        for rule in rules:
            if isinstance(rule, ForgetBatch):
                self._forgotten_batches.setdefault(rule.hashed().batch, set()).add(rule.version)
            else:
                self._vocabularies = self._vocabularies | {rule.version: rule}

    @property
    def vocabulary(self) -> Vocabulary | None:
        return newest(self._vocabularies.values()).vocabulary if self._vocabularies else None

    @property
    def vocabularies(self) -> list[Vocabulary]:
        return [rule.vocabulary for rule in self._vocabularies.values()]

    def facts_of(self, digests: Iterable[bytes]) -> list[list[PhotoFact]]:
        """The living facts of each photo."""
        stored = self._database.get([layout.PHOTO + digest for digest in digests])
        with self._database.explained("read"):
            return [layout.decode_facts(one) if one else [] for one in stored]

    def changes(
        self, summary: layout.Summary, arrived: dict[bytes, list[PhotoFact]], tombstoned: set[bytes]
    ) -> Changes:
        """The writes that add facts to their photos."""
        changes: Changes = {}
        labeled, references = _Difference(), _Difference()
        is_local, nothing, vocabulary = not summary.stream, Held(), self.vocabulary
        for (digest, new), old in zip(arrived.items(), self.facts_of(arrived), strict=True):
            if not (known := old + new):
                continue
            kept = living(known, self._forgotten_batches)
            if tombstoned:
                kept = [fact for fact in kept if fact_key(digest, fact.version) not in tombstoned]
            if is_local:
                # Local events come in order, so nothing late can be left for a forget to erase.
                if Forget in map(type, kept):
                    kept = [fact for fact in kept if not isinstance(fact, Forget)]
            elif len(kept) < len(known):
                for version in {one.version for one in known} - {one.version for one in kept}:
                    changes[fact_key(layout.DEAD + digest, version)] = b""
            changes[layout.PHOTO + digest] = layout.encode(kept) if kept else None
            before, after = settle(old, vocabulary) if old else nothing, settle(kept, vocabulary)
            labeled.note(before.labeled, after.labeled)
            references.note(before.reference, after.reference)
            changes |= _index_changes(digest, before, after)
            if (waits := bool(awaited(kept))) != bool(old and awaited(old)):
                changes[layout.AWAITING + digest] = b"" if waits else None
                summary.awaited_images += 1 if waits else -1
        changes.update(dict.fromkeys(layout.DEAD + key for key in tombstoned))

        summary.references += references.growth
        summary.references_fingerprint = references.applied_to(summary.references_fingerprint)
        return changes | self._counted(summary, labeled)

    def rule_changes(self, summary: layout.Summary, rules: list[layout.Rule]) -> Changes:
        """The writes that add rules. Under a new vocabulary, other verdicts may conflict."""
        labeled, earlier = _Difference(), self.vocabulary
        if new := [rule for rule in rules if isinstance(rule, NewVocabulary)]:
            vocabulary = newest([*self._vocabularies.values(), *new]).vocabulary
            reviewed = (digest for digest, _ in self._database.snapshot().scan(layout.REVIEWED))
            for digests in batched(reviewed, EXAMPLES_PER_COUNT):
                for facts in self.facts_of(digests):
                    labeled.note(settle(facts, earlier).labeled, settle(facts, vocabulary).labeled)
        return hashed_rules(rules) | self._counted(summary, labeled)

    def _counted(self, summary: layout.Summary, labeled: "_Difference") -> Changes:
        """The writes that bring the tables up to date."""
        summary.photos += labeled.growth
        summary.fingerprint = labeled.applied_to(summary.fingerprint)
        if self.tally is None:
            return {}
        summary.subtracted += len(labeled.removed)
        if self.counting:
            return append_segments(summary, self.counting.count(labeled.added, labeled.removed))
        return count_changes(self._database, summary, self.tally, labeled.added, labeled.removed)

    def recounted(self, summary: layout.Summary) -> Changes:
        """Count every photo anew. Returns the writes that index them."""
        vocabulary, fingerprint = self.vocabulary, summary.fingerprint
        summary.photos = summary.references = labeled = unlabeled = 0
        indexes: Changes = {}
        with self._database.explained("read"):
            for digest, stored in self._database.snapshot().scan(layout.PHOTO):
                held = settle(layout.decode_facts(stored), vocabulary)
                indexes |= _index_changes(digest, Held(), held)
                if held.labeled:
                    summary.photos += 1
                    labeled += example_hash(held.labeled)
                if held.reference:
                    summary.references += 1
                    unlabeled += example_hash(held.reference)
        summary.fingerprint = fingerprint_text(labeled)
        summary.references_fingerprint = fingerprint_text(
            unlabeled + int(summary.sample_fingerprint, 16)
        )
        if summary.fingerprint != fingerprint:
            summary.tally = ""
        return indexes


def hashed_rules(rules: Iterable[layout.Rule]) -> Changes:
    """The writes that store rules, with no name of a batch in them."""
    hashed = (rule.hashed() if isinstance(rule, ForgetBatch) else rule for rule in rules)
    return {fact_key(layout.RULE, rule.version): layout.encode(rule) for rule in hashed}


def _index_changes(digest: bytes, before: Held, after: Held) -> Changes:
    changes: Changes = {}
    for held, value in ((before, None), (after, b"")):
        if held.labeled and held.labeled.verdicts:
            changes[layout.REVIEWED + digest] = value
        if held.reference:
            changes[layout.REFERENCE + digest] = value
    return changes


class _Difference:
    """The examples that a write adds and removes."""

    def __init__(self) -> None:
        self.added: list[Example] = []
        self.removed: list[Example] = []
        self._hashes = 0

    def note(self, before: Example | None, after: Example | None) -> None:
        if before == after:
            return
        if before:
            self.removed.append(before)
            self._hashes -= example_hash(before)
        if after:
            self.added.append(after)
            self._hashes += example_hash(after)

    @property
    def growth(self) -> int:
        return len(self.added) - len(self.removed)

    def applied_to(self, fingerprint: str) -> str:
        return fingerprint_text(int(fingerprint, 16) + self._hashes)
