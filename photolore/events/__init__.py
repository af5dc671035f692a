"""The events that users send and receive."""

import base64
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import Meta, Struct

from photolore.errors import EventError

MAX_EVENT_BYTES = 1 << 20
MAX_TAGS = 1000
MAX_TAG_CHARACTERS = 500
MAX_ID_CHARACTERS = 1024
# JSON escaping can turn one byte into six, and a rejection must fit a topic's default 1 MiB.
MAX_ORIGINAL_BYTES = 150_000
MAX_REASON_CHARACTERS = 1000

PhotoId = Annotated[str, Meta(min_length=1, max_length=MAX_ID_CHARACTERS)]
Tag = Annotated[str, Meta(max_length=MAX_TAG_CHARACTERS)]


class _Keeping(Struct, kw_only=True, gc=False):
    """Its field comes after those of any subclass, which may be given by position."""

    kept: dict[str, Any] | None = None


class Photo(_Keeping, omit_defaults=True, gc=False):
    """A photo to annotate, or a reference photo."""

    id: PhotoId
    tags: Annotated[tuple[Tag, ...], Meta(max_length=MAX_TAGS)] = ()
    title: str = ""
    description: str = ""
    exif: dict[str, Any] | None = None
    image: str | None = None


class LabeledPhoto(Photo, omit_defaults=True, gc=False):
    """A photo with the full list of its concepts, or with verdicts on single concepts."""

    concepts: tuple[str, ...] | None = None
    confirmed: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    batch: Annotated[str, Meta(max_length=MAX_ID_CHARACTERS)] = ""
    judged_concepts: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()

    @property
    def has_labels(self) -> bool:
        return self.concepts is not None or bool(self.confirmed or self.rejected or self.cleared)


class ScoredConcept(Struct, frozen=True, omit_defaults=True, gc=False):
    """A concept found on a photo. `source` names the step that found it, and `name` is what it is
    called in the language asked for."""

    id: str
    score: float
    source: str
    name: str | None = None


class Stage(Struct):
    """What one stage of a method did to a photo, a line for each thing."""

    name: str
    notes: list[str]


class Evidence(Struct):
    """What spoke for and against one concept, strongest first: (tag or other cue, weight)."""

    concept: str
    speaks_for: list[tuple[str, float]] = []
    speaks_against: list[tuple[str, float]] = []


class Explanation(Struct):
    """Why a photo got its concepts."""

    stages: list[Stage]
    evidence: list[Evidence]


class Keyword(Struct, gc=False):
    """A free-text keyword, outside the vocabulary."""

    word: str
    confidence: float


class Annotation(Struct, omit_defaults=True, gc=False):
    """The answer for one photo, concepts in falling order of score."""

    id: str
    concepts: list[ScoredConcept]
    model: str
    image_error: str | None = None
    keywords: list[Keyword] | None = None
    explanation: Explanation | None = None
    kept: dict[str, Any] | None = None


class Place(Struct, omit_defaults=True, frozen=True):
    """Where an event came from: a topic, or a file."""

    topic: str | None = None
    partition: int | None = None
    offset: int | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.topic is not None:
            return f"{self.topic}, partition {self.partition}, offset {self.offset}"
        return f"{self.file}, line {self.line}" if self.line else str(self.file)


class Rejection(Struct, omit_defaults=True):
    """A bad event, with what is needed to mend it and send it again."""

    reason: str
    code: str
    source: Place
    original: str
    truncated: bool
    base64: bool = False

    @classmethod
    def of_input(
        cls, errors: Mapping[int, EventError], events: Sequence[bytes], first: int = 1
    ) -> list["Rejection"]:
        """For a list that a program passed: each line is a position, counted from `first`."""
        return [
            cls.of(error.code, str(error), Place(file="input", line=first + at), bytes(events[at]))
            for at, error in sorted(errors.items())
        ]

    @classmethod
    def of(cls, code: str, reason: str, source: Place, original: bytes) -> "Rejection":
        """Build a rejection that always fits its topic."""
        kept = original[:MAX_ORIGINAL_BYTES]
        truncated = len(kept) < len(original)
        reason = reason[:MAX_REASON_CHARACTERS]
        try:
            text = kept.decode(errors="ignore" if truncated else "strict")
        except UnicodeDecodeError:
            return cls(reason, code, source, base64.b64encode(kept).decode(), truncated, True)
        return cls(reason, code, source, text, truncated)

    def original_bytes(self) -> bytes:
        return base64.b64decode(self.original) if self.base64 else self.original.encode()

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"
