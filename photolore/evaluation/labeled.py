"""Labeled files as examples, exactly as a state would come to hold them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from photolore.events import Rejection
from photolore.events.image_features import ImageEncoder
from photolore.events.mapping import EventMap
from photolore.files import read_events
from photolore.learning.examples import Example
from photolore.learning.facts import LOCAL, PhotoFact, Version, living, settle
from photolore.learning.intake import Intake
from photolore.vocabulary.model import Vocabulary


@dataclass
class LabeledFiles:
    examples: list[Example] = field(default_factory=list)
    """One for each id, in the order in which the ids first came."""
    rejections: list[Rejection] = field(default_factory=list)
    unseen: dict[str, str] = field(default_factory=dict)
    """By photo id: why its image could not be used."""

    def problems(self) -> list[str]:
        """A line for each thing that the user should hear of."""
        unseen = (f"{name!r} is used without its image: {why}" for name, why in self.unseen.items())
        return [*map(str, self.rejections), *unseen]


def read_examples(
    paths: Sequence[str],
    vocabulary: Vocabulary,
    image_encoder: ImageEncoder | None = None,
    images_root: str | None = None,
    *,
    reference: bool = False,
    progress: bool = False,
    encoding: str | None = None,
    event_map: EventMap | None = None,
) -> LabeledFiles:
    """Read labeled (or reference) photos. A later list replaces an earlier one; verdicts add up."""
    intake, labeled = Intake(vocabulary, image_encoder), LabeledFiles()
    facts: dict[str, list[PhotoFact]] = {}
    first = 0
    for chunk in read_events(paths, images_root, progress, encoding=encoding, event_map=event_map):
        admitted = intake.admit(chunk.events, partial(_version, first), reference=reference)
        first += len(chunk.events)
        labeled.rejections += chunk.rejected(admitted.errors)
        labeled.unseen |= admitted.unseen
        for fact in admitted.facts:
            facts[fact.photo.id] = living([*facts.get(fact.photo.id, ()), fact], {})
    settled = (settle(some, vocabulary) for some in facts.values())
    labeled.examples = [one for held in settled for one in (held.labeled, held.reference) if one]
    return labeled


def _version(first: int, at: int) -> Version:
    return Version(LOCAL, first + at, 0)
