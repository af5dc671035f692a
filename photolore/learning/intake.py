"""Checks labeled and reference photos, looks at their images, and turns them into facts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec.structs import replace

from photolore.decoding import NO_LABELS, labeled_decoder, photo_decoder
from photolore.errors import EventError
from photolore.events import LabeledPhoto, Photo
from photolore.events.image_features import ImageEncoder, ImageFailure, ImageFeatures, kept_exif
from photolore.learning.facts import Label, Missed, Reference, Version
from photolore.vocabulary.consistency import broader_keys
from photolore.vocabulary.model import Vocabulary
from photolore.vocabulary.source import nearest, spelling_of

# An image store gets this long to come back, before photos are learned without waiting.
_SECONDS_OF_RETRIES = 10
_SECONDS_BEFORE_RETRIES = (0.5, 1, 2)
_REMEMBERED, _LONGEST_REMEMBERED = 10_000, 200
Names = tuple[str, ...]


@dataclass
class Admitted:
    """What became of a batch of events."""

    facts: list[Label | Reference] = field(default_factory=list)
    errors: dict[int, EventError] = field(default_factory=dict)
    """By position in the batch."""
    unseen: dict[str, str] = field(default_factory=dict)
    """By photo id: why its image could not be used."""


class Intake:
    """The one door through which photos are learned."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        image_encoder: ImageEncoder | None = None,
        *,
        waits: bool = True,
    ) -> None:
        """Unless it `waits`, it leaves the images of a slow or failing store for later."""
        self.vocabulary = vocabulary
        self._image_encoder, self._waits = image_encoder, waits
        self._key_of: dict[str, str] = {}
        self._key_of_spelling: dict[str, str] = {}
        self._lists: dict[Names, tuple[Names, Names]] = {}
        self._sorted_ids = sorted(vocabulary.ids)
        self._refusal = lru_cache(_REMEMBERED)(self._word_refusal)
        pairs = list(zip(vocabulary.concepts, vocabulary.keys, strict=True))
        for concept, key in pairs:
            self._key_of_spelling.update(dict.fromkeys(map(spelling_of, concept.formerly), key))
        for concept, key in pairs:
            self._key_of[concept.id] = self._key_of_spelling[spelling_of(concept.id)] = key
            if concept.uri:
                self._key_of.setdefault(concept.uri, key)

    def admit(
        self,
        events: Sequence[bytes],
        version_at: Callable[[int], Version],
        *,
        reference: bool = False,
        batch: str = "",
    ) -> Admitted:
        """Turn events into facts. `batch` is for labels that name none themselves."""
        decoded, errors = (photo_decoder if reference else labeled_decoder).decode_batch(events)
        admitted = Admitted(errors=errors)
        places = [place for place in range(len(events)) if place not in errors]
        for place, event, seen in zip(places, decoded, self._encode_images(decoded), strict=True):
            try:
                features = seen if isinstance(seen, ImageFeatures) else None
                exif = kept_exif(event.exif) if event.exif else None
                photo = Photo(
                    event.id, event.tags, event.title, event.description, exif, event.image
                )
                fact = (
                    self._label(version_at(place), photo, event, batch, features)
                    if isinstance(event, LabeledPhoto)
                    else Reference(version_at(place), photo, features)
                )
                if isinstance(seen, ImageFailure):
                    admitted.unseen[photo.id] = seen.reason
                    fact = replace(fact, missed=Missed.of(seen))
                admitted.facts.append(fact)
            except EventError as error:
                errors[place] = error
        return admitted

    def _label(
        self,
        version: Version,
        photo: Photo,
        event: LabeledPhoto,
        batch: str,
        features: ImageFeatures | None,
    ) -> Label:
        batch = event.batch or batch
        verdicts = self._verdicts(event) if event.confirmed or event.rejected else ()
        cleared = self._cleared(event, verdicts) if event.cleared else ()
        if event.concepts is not None:
            concepts, implied = self._lists.get(event.concepts) or self._read_list(event.concepts)
            judged = self.vocabulary.judged
        elif verdicts:
            concepts, implied, judged = None, (), ""
        elif cleared:
            return Label(version, Photo(photo.id), None, batch=batch, cleared=cleared)
        else:
            raise EventError("no_labels", NO_LABELS)
        label = Label(version, photo, concepts, judged, verdicts, batch, features, implied, cleared)
        if event.judged_concepts and concepts is not None:
            covers = self._keys(event.judged_concepts).union(concepts)
            if len(covers) < len(self.vocabulary):
                return replace(label, judged="", covers=tuple(sorted(covers)))
        return label

    def _read_list(self, names: Names) -> tuple[Names, Names]:
        """The keys of a list of concepts, and of the broader ones that it leaves out."""
        keys = self._keys(names)
        implied = broader_keys(keys, self.vocabulary) - keys
        read = tuple(sorted(keys)), tuple(sorted(implied))
        if sum(map(len, names)) + len(names) < _LONGEST_REMEMBERED:
            if len(self._lists) >= _REMEMBERED:
                self._lists.clear()
            self._lists[names] = read
        return read

    def _verdicts(self, event: LabeledPhoto) -> tuple[tuple[str, bool], ...]:
        confirmed, rejected = self._keys(event.confirmed), self._keys(event.rejected)
        if both := confirmed & rejected:
            name = self.vocabulary.ids[self.vocabulary.column_of_key[min(both)]]
            raise EventError("conflict", f"{name!r} is both confirmed and rejected")
        return tuple((key, key in confirmed) for key in sorted(confirmed | rejected))

    def _cleared(self, event: LabeledPhoto, verdicts: Sequence[tuple[str, bool]]) -> Names:
        cleared = self._keys(event.cleared)
        if both := cleared.intersection(key for key, _ in verdicts):
            name = self.vocabulary.ids[self.vocabulary.column_of_key[min(both)]]
            raise EventError("conflict", f"{name!r} has a verdict and is cleared")
        return tuple(sorted(cleared))

    def _keys(self, names: Sequence[str]) -> set[str]:
        return {self._key_of.get(name) or self._key_by_spelling(name) for name in names}

    def _key_by_spelling(self, name: str) -> str:
        spelling = spelling_of(name)
        if spelling in self._key_of_spelling:
            return self._key_of_spelling[spelling]
        raise EventError("unknown_concept", self._refusal(name[:100]))

    def _word_refusal(self, name: str) -> str:
        reason = f"{name!r} is not a concept of the vocabulary {self.vocabulary.name!r}"
        return reason + nearest(name, self._sorted_ids)

    def _encode_images(self, photos: Sequence[Photo]) -> list[ImageFeatures | ImageFailure | None]:
        if (image_encoder := self._image_encoder) is None:
            return [None] * len(photos)
        if not self._waits:
            return image_encoder.encode(photos, lambda: image_encoder.is_slow)
        retries = () if image_encoder.problem else _SECONDS_BEFORE_RETRIES
        seen = image_encoder.encode(photos)
        give_up_at = time.monotonic() + _SECONDS_OF_RETRIES
        for seconds in retries:
            again = [
                at for at, one in enumerate(seen) if isinstance(one, ImageFailure) and one.passing
            ]
            if not again or time.monotonic() > give_up_at:
                break
            time.sleep(seconds)
            retried = image_encoder.encode([photos[at] for at in again])
            for at, one in zip(again, retried, strict=True):
                seen[at] = one
        return seen
