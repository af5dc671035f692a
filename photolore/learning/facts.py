"""Facts: accepted events with their versions, and the rules that settle what they add up to.

A fact never changes, and what is held is a function of the set of facts. So facts may arrive
twice, late or in any order across sources, and every worker still comes to the same examples.
Two copies of a fact can differ only in what was seen of the image, and the last to arrive counts.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from operator import ge
from typing import TypeGuard, TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import replace

from photolore.events import Photo
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.learning.dataset import photo_digest
from photolore.learning.examples import Example
from photolore.vocabulary.consistency import broader_keys, consistent
from photolore.vocabulary.model import Vocabulary

LOCAL = ""
"""The source of facts that did not come through Kafka."""
DIGEST_BYTES = 16
SAMPLE_DAYS = 30
_NO_VOCABULARY = Vocabulary("", ())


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


class Missed(IntEnum):
    """Whether a photo's image could not be used. It then keeps the pixels that it had."""

    NO = 0
    FOR_NOW = 1
    """The store or the model failed. The fact is written again once they are back."""
    FOR_GOOD = 2

    @classmethod
    def of(cls, seen: ImageFeatures | ImageFailure | None) -> "Missed":
        if isinstance(seen, ImageFailure):
            return cls.FOR_NOW if seen.passing else cls.FOR_GOOD
        return cls.NO


class _Fact(Struct, frozen=True, array_like=True, gc=False):
    version: Version


class Label(_Fact, frozen=True, tag=1):
    """A full list of concepts, verdicts on single ones, or both. Concepts are given by key."""

    photo: Photo
    concepts: tuple[str, ...] | None
    judged: str = ""
    verdicts: tuple[tuple[str, bool], ...] = ()
    batch: str = ""
    features: ImageFeatures | None = None
    implied: tuple[str, ...] = ()
    """The broader concepts that its list leaves out."""
    cleared: tuple[str, ...] = ()
    """The concepts whose earlier verdicts it takes back."""
    covers: tuple[str, ...] = ()
    """The concepts that its list judged, if they are no vocabulary's. `judged` is then empty."""
    missed: Missed = Missed.NO
    is_late: bool = False
    """It was learned before, and is written again as the wait for its image is over."""


class Reference(_Fact, frozen=True, tag=2):
    photo: Photo
    features: ImageFeatures | None = None
    missed: Missed = Missed.NO
    is_late: bool = False


class Forget(_Fact, frozen=True, tag=3):
    """Erases all earlier facts of a photo. It holds the id's digest alone, as it is kept."""

    digest: bytes
    reference_only: bool = False
    ends: dict[str, list[int]] = {}
    """By topic id: where each partition ended when it was sent."""
    is_erasure: bool = False
    """It also reaches the sample, the page and the states that were set aside."""

    def follows(self, version: Version) -> bool:
        topic, _, partition = version.source.rpartition("/")
        if topic not in self.ends or version.source == self.version.source:
            return version.precedes(self.version)
        ends = self.ends[topic]
        return int(partition) < len(ends) and version.offset < ends[int(partition)]


class ForgetBatch(_Fact, frozen=True, tag=4):
    """Erases all earlier labels of a batch."""

    batch: str
    is_hashed: bool = False

    def hashed(self) -> "ForgetBatch":
        """As a state keeps it: a batch may be named after a person."""
        return self if self.is_hashed else ForgetBatch(self.version, _hashed(self.batch), True)


def _hashed(batch: str) -> str:
    return photo_digest(batch).hex()


class NewVocabulary(_Fact, frozen=True, tag=5):
    """The vocabulary from now on. Earlier ones are kept, as labels name their judged sets."""

    vocabulary: Vocabulary


class Sampled(_Fact, frozen=True, tag=6):
    """An upload for the sample. It replaces earlier ones of its id."""

    since: int
    """When its `SAMPLE_DAYS` began, in milliseconds since 1970."""
    photo: Photo
    features: ImageFeatures | None = None
    missed: Missed = Missed.NO
    is_late: bool = False

    @property
    def example(self) -> Example:
        return Example(self.photo, features=self.features)


class Unsampled(_Fact, frozen=True, tag=7):
    """Keeps a photo's earlier uploads out of the sample. It expires once they all have."""

    since: int
    digest: bytes


PhotoFact = Label | Reference | Forget
SampleFact = Sampled | Unsampled
ImageFact = Label | Reference | Sampled
Fact = PhotoFact | SampleFact | ForgetBatch | NewVocabulary
F = TypeVar("F", bound=_Fact)


class Held(Struct, frozen=True, gc=False):
    """What one photo's facts add up to."""

    labeled: Example | None = None
    reference: Example | None = None


def living(
    facts: list[PhotoFact], forgotten_batches: Mapping[str, set[Version]]
) -> list[PhotoFact]:
    """Those of one photo's facts that matter now, or that forgetting a batch could bring back.

    `forgotten_batches` are by the hashes of their batches.
    """
    if len(facts) > 1:
        distinct = {fact.version: fact for fact in facts}
        spent = _spent(list(distinct.values()))
        facts = [fact for version, fact in distinct.items() if version not in spent]
    if forgotten_batches:
        facts = [fact for fact in facts if not _is_forgotten(fact, forgotten_batches)]
    return facts


def _is_forgotten(fact: PhotoFact, forgotten_batches: Mapping[str, set[Version]]) -> bool:
    return (
        isinstance(fact, Label)
        and bool(fact.batch)
        and any(map(fact.version.precedes, forgotten_batches.get(_hashed(fact.batch), ())))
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
            # Another batch may yet be forgotten, so it replaces nothing.
            in_batch = answered[source, getattr(fact, "batch", "")]
            # A fact that missed its image does not replace the pixels of an earlier one.
            pixels: set[object] = {("pixels", subject) for subject in subjects}
            if not (pixels if fact.features else subjects) - in_batch - answered[source, ""]:
                spent.add(fact.version)
            in_batch |= subjects if fact.missed else subjects | pixels
    return spent


def _erases(forget: Forget, fact: PhotoFact) -> bool:
    if not forget.follows(fact.version):
        return False
    if isinstance(fact, Forget):
        return (
            fact.version.source == forget.version.source
            and fact.version.timestamp <= forget.version.timestamp
            and forget.reference_only <= fact.reference_only
            and forget.is_erasure >= fact.is_erasure
            # Offsets and clocks reach different facts, so neither kind stands for the other.
            and bool(forget.ends) == bool(fact.ends)
            and all(_reaches(forget.ends.get(topic, ()), ends) for topic, ends in fact.ends.items())
        )
    return isinstance(fact, Reference) or not forget.reference_only


def _reaches(ends: Sequence[int], earlier: Sequence[int]) -> bool:
    return len(ends) >= len(earlier) and all(map(ge, ends, earlier))


def is_erasure(fact: object) -> TypeGuard[Forget]:
    return isinstance(fact, Forget) and fact.is_erasure


def _subjects(label: Label) -> set[object]:
    """The questions that a label answers."""
    keys = [key for key, _ in label.verdicts]
    subjects: set[object] = {("verdict", key) for key in (*keys, *label.cleared)}
    # The words that came with a verdict stay and go with it, as it may be cleared.
    subjects |= {("content", key) for key in (*(keys if _describes(label) else ()), *label.cleared)}
    if label.concepts is not None:
        subjects |= {"list", "content"} if _describes(label) else {"list"}
    return subjects


def _describes(label: Label) -> bool:
    photo = label.photo
    return bool(photo.tags or photo.title or photo.description or photo.image or label.features)


def settle(facts: Sequence[PhotoFact], vocabulary: Vocabulary | None = None) -> Held:
    """Add up one photo's living facts. Its verdicts are made to agree with `vocabulary`."""
    labels, references, clearings = [], [], []
    for fact in facts:
        if isinstance(fact, Label):
            labels.append(fact)
            if fact.cleared:
                clearings.append(fact)
        elif isinstance(fact, Reference):
            references.append(fact)
    if clearings:
        labels = [_without_cleared(label, clearings) for label in labels]
    lists = [label for label in labels if label.concepts is not None]
    reviews = [label for label in labels if label.verdicts]

    labeled = reference = None
    if lists or reviews:
        last = told = newest(lists or reviews)
        if not _describes(last):
            told = newest([*filter(_describes, lists)] or [*filter(_describes, reviews)] or [last])
        concepts = last.concepts or ()
        features = _earlier_features(told, labels) if told.missed else told.features
        labeled = Example(told.photo, concepts, last.judged, (), features, last.implied)
        if reviews or last.covers:
            labeled = _with_verdicts(labeled, reviews, last.covers, vocabulary or _NO_VOCABULARY)
    if references:
        latest = newest(references)
        features = _earlier_features(latest, references) if latest.missed else latest.features
        reference = Example(latest.photo, features=features)
    return Held(labeled, reference)


def _earlier_features(
    fact: Label | Reference, facts: Sequence[Label | Reference]
) -> ImageFeatures | None:
    seen = [one for one in facts if one.features and one.photo.image == fact.photo.image]
    return newest(seen).features if seen else None


def awaited(facts: Iterable[PhotoFact | SampleFact]) -> list[ImageFact]:
    """Those that wait for their images."""
    return [one for one in facts if isinstance(one, ImageFact) and one.missed is Missed.FOR_NOW]


def _without_cleared(label: Label, clearings: list[Label]) -> Label:
    gone = {key for one in clearings if label.version.precedes(one.version) for key in one.cleared}
    return replace(label, verdicts=tuple(one for one in label.verdicts if one[0] not in gone))


def _with_verdicts(
    listed: Example, reviews: list[Label], covers: Sequence[str], vocabulary: Vocabulary
) -> Example:
    """A later verdict beats an earlier one, and any verdict the list. Within one event, a
    confirmation beats a rejection. A list that `covers` some concepts is the weakest verdicts."""
    last_said: dict[str, bool] = {}
    for label in reversed(oldest_first(reviews)):
        for key, is_shown in sorted(label.verdicts, key=lambda verdict: not verdict[1]):
            last_said.setdefault(key, is_shown)
    listed_keys = {*listed.concepts, *listed.implied}
    for key in sorted(covers, key=lambda key: key not in listed_keys):
        last_said.setdefault(key, key in listed_keys)
    verdicts = consistent(last_said.items(), vocabulary)
    shown = {key for key in verdicts if verdicts[key]}
    shown |= {
        key
        for key in listed.concepts
        if consistent([*verdicts.items(), (key, True)], vocabulary).get(key)
    }
    implied = broader_keys(shown, vocabulary) - shown if listed.judged else set()
    return replace(
        listed,
        concepts=tuple(sorted(shown)),
        verdicts=tuple(sorted(verdicts.items())),
        implied=tuple(sorted(implied)),
    )


def newest(facts: Collection[F]) -> F:
    """The last of each source, and of those the one with the latest timestamp."""
    if len(facts) == 1:
        [only] = facts
        return only
    last = {fact.version.source: fact for fact in sorted(facts, key=lambda f: f.version.offset)}
    return max(last.values(), key=lambda fact: (fact.version.timestamp, fact.version.source))


def oldest_first(facts: Iterable[F]) -> list[F]:
    """An order in which one source would have to send the facts to the same effect."""
    left, ordered = list(facts), []
    while left:
        ordered.append(newest(left))
        left.remove(ordered[-1])
    return ordered[::-1]


def sample_cutoff() -> int:
    """A sample fact whose `since` is below this has expired."""
    return int((time.time() - SAMPLE_DAYS * 86_400) * 1000)


def digest_of(fact: PhotoFact | SampleFact) -> bytes:
    return fact.digest if isinstance(fact, Forget | Unsampled) else photo_digest(fact.photo.id)


def fact_key(digest: bytes, version: Version) -> bytes:
    """A name that no other fact has, and that a replay of the same event has again."""
    return digest + msgpack.encode(version)
