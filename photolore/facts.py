"""Facts: accepted events with their versions, and the rules that settle what they add up to.

A fact never changes, and what is held is a function of the set of facts. So facts may arrive
twice, late or in any order across sources, and every worker still comes to the same examples.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct, msgpack

from photolore.events import Photo
from photolore.examples import Example
from photolore.knowledge import photo_digest
from photolore.sight import Sight
from photolore.vocabulary.model import Vocabulary

LOCAL = ""
"""The source of facts that did not come through Kafka."""


class Version(Struct, frozen=True, array_like=True, gc=False):
    """When an event happened: by offset within one source, by timestamp across sources."""

    source: str
    """One ordered log, such as one partition of one incarnation of a topic."""
    offset: int
    timestamp: int

    def precedes(self, other: "Version") -> bool:
        if self.source == other.source:
            return self.offset < other.offset
        return (self.timestamp, self.source) < (other.timestamp, other.source)


class _Fact(Struct, frozen=True, array_like=True, gc=False):
    version: Version


class Label(_Fact, frozen=True, tag=1):
    """A full list of concepts, verdicts on single ones, or both. Concepts are given by key."""

    photo: Photo
    concepts: tuple[str, ...] | None
    judged: str = ""
    verdicts: tuple[tuple[str, bool], ...] = ()
    batch: str = ""
    sight: Sight | None = None
    implied: tuple[str, ...] = ()
    """The broader concepts that its list leaves out."""


class Reference(_Fact, frozen=True, tag=2):
    photo: Photo
    sight: Sight | None = None


class Forget(_Fact, frozen=True, tag=3):
    """Erases all earlier facts of a photo. It holds the id's digest alone, as it is kept."""

    digest: bytes
    reference_only: bool = False


class Withdrawal(_Fact, frozen=True, tag=4):
    """Erases all earlier labels of a batch."""

    batch: str


class NewVocabulary(_Fact, frozen=True, tag=5):
    """The vocabulary from now on. Earlier ones are kept, as labels name their judged sets."""

    vocabulary: Vocabulary


PhotoFact = Label | Reference | Forget
Fact = PhotoFact | Withdrawal | NewVocabulary
F = TypeVar("F", bound=_Fact)


class Held(NamedTuple):
    """What one photo's facts add up to."""

    labeled: Example | None
    reference: Example | None


def living(facts: Sequence[PhotoFact], withdrawals: Mapping[str, set[Version]]) -> list[PhotoFact]:
    """Those of one photo's facts that matter now, or that a withdrawal could bring back."""
    spent = _spent(facts) if len(facts) > 1 else ()
    return [
        fact for fact in facts if fact.version not in spent and not _withdrawn(fact, withdrawals)
    ]


def _withdrawn(fact: PhotoFact, withdrawals: Mapping[str, set[Version]]) -> bool:
    return (
        isinstance(fact, Label)
        and fact.batch in withdrawals
        and any(map(fact.version.precedes, withdrawals[fact.batch]))
    )


def _spent(facts: Sequence[PhotoFact]) -> set[Version]:
    """The facts that later ones have erased or replaced."""
    forgets = [fact for fact in facts if isinstance(fact, Forget)]
    spent = {fact.version for fact in facts if any(_erases(forget, fact) for forget in forgets)}
    # Across sources a fact is only outranked, never replaced: clocks and offsets can disagree,
    # and a cycle of replacements would make the result depend on the order of arrival.
    answered: dict[tuple[str, str], set[object]] = defaultdict(set)
    for fact in sorted(facts, key=lambda fact: -fact.version.offset):
        if not isinstance(fact, Forget):
            source = fact.version.source
            subjects = _subjects(fact) if isinstance(fact, Label) else {"reference"}
            # Another batch may yet be withdrawn, so it replaces nothing.
            in_batch = answered[source, getattr(fact, "batch", "")]
            if not subjects - in_batch - answered[source, ""]:
                spent.add(fact.version)
            in_batch |= subjects
    return spent


def _erases(forget: Forget, fact: PhotoFact) -> bool:
    if not fact.version.precedes(forget.version):
        return False
    if isinstance(fact, Forget):
        return (
            fact.version.source == forget.version.source
            and fact.version.timestamp <= forget.version.timestamp
            and forget.reference_only <= fact.reference_only
        )
    return isinstance(fact, Reference) or not forget.reference_only


def _subjects(label: Label) -> set[object]:
    """The questions that a label answers."""
    subjects: set[object] = {("verdict", key) for key, _ in label.verdicts}
    if label.concepts is not None:
        subjects.add("list")
    if _describes(label):
        subjects.add("content")
    return subjects


def _describes(label: Label) -> bool:
    return label.concepts is not None or label.photo != Photo(label.photo.id)


def settle(facts: Sequence[PhotoFact]) -> Held:
    """Add up one photo's living facts."""
    labels = [fact for fact in facts if isinstance(fact, Label)]
    reference = None
    if len(labels) < len(facts):
        latest = _latest([fact for fact in facts if isinstance(fact, Reference)])
        reference = Example(latest.photo, sight=latest.sight) if latest else None
    return Held(_settle_labels(labels) if labels else None, reference)


def _settle_labels(labels: list[Label]) -> Example:
    listed = _latest([label for label in labels if label.concepts is not None])
    described = listed or _latest(list(filter(_describes, labels))) or labels[0]
    concepts = (listed.concepts or ()) if listed else ()
    verdicts = _settle_verdicts([label for label in labels if label.verdicts])
    implied = listed.implied if listed else ()
    if verdicts:
        implied = tuple(key for key in implied if key not in dict(verdicts))
        shown = dict.fromkeys(concepts, True) | dict(verdicts)
        concepts = tuple(sorted(key for key in shown if shown[key]))
    judged = listed.judged if listed else ""
    return Example(described.photo, concepts, judged, verdicts, described.sight, implied)


def _settle_verdicts(labels: list[Label]) -> tuple[tuple[str, bool], ...]:
    if not labels:
        return ()
    by_concept: dict[str, list[Label]] = {}
    for label in labels:
        for key, _ in label.verdicts:
            by_concept.setdefault(key, []).append(label)
    deciding = {key: newest(about) for key, about in by_concept.items()}
    return tuple((key, (key, True) in deciding[key].verdicts) for key in sorted(deciding))


def _latest(facts: list[F]) -> F | None:
    return (facts[0] if len(facts) == 1 else newest(facts)) if facts else None


def newest(facts: Iterable[F]) -> F:
    """The last of each source, and of those the one with the latest timestamp."""
    last = {fact.version.source: fact for fact in sorted(facts, key=lambda f: f.version.offset)}
    return max(last.values(), key=lambda fact: (fact.version.timestamp, fact.version.source))


def oldest_first(facts: Iterable[F]) -> list[F]:
    """An order in which one source would have to send the facts to the same effect."""
    left, ordered = list(facts), []
    while left:
        ordered.append(newest(left))
        left.remove(ordered[-1])
    return ordered[::-1]


def digest_of(fact: PhotoFact) -> bytes:
    return fact.digest if isinstance(fact, Forget) else photo_digest(fact.photo.id)


def fact_key(digest: bytes, version: Version) -> bytes:
    """A name that no other fact has, and that a replay of the same event has again."""
    return digest + msgpack.encode(version)
