"""What the state holds about single photos at this moment, whatever the model has seen."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct

from photolore.decoding import encode
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import photo_digest
from photolore.learning.examples import Example
from photolore.learning.facts import Label, Sampled, Unsampled, is_erasure, oldest_first, settle
from photolore.state.store import State
from photolore.vocabulary.model import Vocabulary


class Statement(Struct):
    """One thing that was said of a photo."""

    concept: str
    shown: bool | None
    """None takes the concept's verdict back."""
    event: str
    """The photo that it was said of, as JSON. A browser would turn an exposure of 2.0 into 2."""
    is_overruled: bool = False
    """A later verdict contradicts it. It holds again if that one is taken back."""


class HeldPhoto(NamedTuple):
    labels: list[Label]
    labeled: Example | None
    reference: Example | None
    sampled: Example | None
    sampled_at: float
    withdrawn_at: float | None
    """When it was last withdrawn or erased, unless it has been sampled since. Only on Kafka."""

    @property
    def examples(self) -> list[Example]:
        return [one for one in (self.sampled, self.reference, self.labeled) if one]

    @property
    def unlabeled(self) -> Example | None:
        return self.sampled or self.reference

    def features(self, photo: Photo, model: str) -> ImageFeatures | None:
        seen = (one.features for one in self.examples if one.photo.image == photo.image)
        return next((one for one in seen if one and one.model == model), None)

    def verdicts(self, vocabulary: Vocabulary) -> dict[str, bool]:
        """By concept id."""
        ids, column_of = vocabulary.ids, vocabulary.column_of_key
        said = self.labeled.verdicts if self.labeled else ()
        return {ids[column_of[key]]: is_shown for key, is_shown in said if key in column_of}

    def statements(self, vocabulary: Vocabulary) -> list[Statement]:
        """Oldest first. Said again in this order, they have the same effect."""
        ids, column_of, held = vocabulary.ids, vocabulary.column_of_key, self.verdicts(vocabulary)
        statements = []
        for label in oldest_first(self.labels):
            said = sorted(label.verdicts, key=itemgetter(1))
            for key, shown in (*dict.fromkeys(label.cleared).items(), *said):
                if key in column_of:
                    concept, event = ids[column_of[key]], encode(label.photo).decode()
                    statements.append(Statement(concept, shown, event, held.get(concept) != shown))
        return statements


def look_up(state: State, ids: Sequence[str]) -> list[HeldPhoto]:
    digests = list(map(photo_digest, ids))
    in_sample, found = state.sample.read(set(digests)), []
    for digest, facts in zip(digests, state.facts_of(digests), strict=True):
        held, uploads = settle(facts, state.vocabulary), in_sample[digest]
        upload = next((one for one in uploads if isinstance(one, Sampled)), None)
        sampled, sampled_at = (upload.example, upload.since / 1000) if upload else (None, 0)
        removals = [
            one.version.timestamp / 1000
            for one in (*uploads, *facts)
            if isinstance(one, Unsampled) or is_erasure(one)
        ]
        withdrawn_at = None if sampled else max(removals, default=None)
        labels = [one for one in facts if isinstance(one, Label)]
        found.append(
            HeldPhoto(labels, held.labeled, held.reference, sampled, sampled_at, withdrawn_at)
        )
    return found
