"""Labeled files as examples, exactly as a state would come to hold them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count

from photolore.events import Rejection
from photolore.events.image_features import ImageEncoder
from photolore.files import Chunk, read_events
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
    read: Callable[[Sequence[str]], Iterable[Chunk]] = read_events,
) -> LabeledFiles:
    """Read labeled photos. A later list replaces an earlier one; verdicts add up."""
    intake, labeled = Intake(vocabulary, image_encoder), LabeledFiles()
    facts: dict[str, list[PhotoFact]] = {}
    versions = (Version(LOCAL, offset, 0) for offset in count())
    for chunk in read(paths):
        admitted = intake.admit(chunk.events, lambda _: next(versions))
        labeled.rejections += chunk.rejected(admitted.errors)
        labeled.unseen |= admitted.unseen
        for fact in admitted.facts:
            facts[fact.photo.id] = living([*facts.get(fact.photo.id, ()), fact], {})
    settled = (settle(some, vocabulary) for some in facts.values())
    labeled.examples = [held.labeled for held in settled if held.labeled]
    return labeled
