"""Finds a photo for the page, among the recent ones and in the state, and looks at its image."""

from collections.abc import Sequence
from functools import partial
from time import time
from typing import NamedTuple

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.web.annotating import Threads
from photolore.web.held import HeldPhoto, look_up
from photolore.web.recent_photos import Entry, RecentPhotos

Look = ImageFeatures | ImageFailure | None
_SECONDS_TO_REACH_THE_SAMPLE = 5


class FoundPhoto(NamedTuple):
    id: str
    held: HeldPhoto
    entry: Entry | None
    is_withdrawn: bool
    """It was withdrawn or erased, and has not come back as an upload or a reference."""

    @property
    def photo(self) -> Photo | None:
        if self.is_withdrawn:
            return None
        examples = self.held.examples
        return self.entry.photo if self.entry else examples[0].photo if examples else None

    @property
    def is_upload(self) -> bool:
        return bool(self.held.sampled or (self.entry and self.entry.is_upload))


class PhotoFinder:
    def __init__(self, service: Service, threads: Threads, recent: RecentPhotos) -> None:
        self._service, self._threads, self.recent = service, threads, recent

    def find(self, ids: Sequence[str]) -> list[FoundPhoto]:
        found = []
        for photo_id, held in zip(ids, look_up(self._service.state, ids), strict=True):
            entry = self.recent.find(photo_id)
            # Another worker may have handled the withdrawal.
            if entry and (held.withdrawn_at or 0) >= entry.sent_at:
                self.recent.withdrawn([photo_id])
                entry = None
            # A withdrawal that this worker saw takes a moment to reach its sample through Kafka.
            seen_at = self.recent.withdrawn_at(photo_id) or 0
            if not entry and held.sampled_at <= seen_at > time() - _SECONDS_TO_REACH_THE_SAMPLE:
                held = held._replace(sampled=None)
            was_withdrawn = held.withdrawn_at or seen_at
            is_withdrawn = bool(was_withdrawn and not (entry or held.sampled or held.reference))
            found.append(FoundPhoto(photo_id, held, entry, is_withdrawn))
        return found

    async def looks(
        self, photos: Sequence[Photo], found: Sequence[FoundPhoto], pipeline: Pipeline
    ) -> list[Look]:
        """A failure is not remembered, as the store or the file may come back."""
        encoder = pipeline.image_encoder
        if encoder is None:
            return [None] * len(photos)
        entries = [
            one.entry if one.entry and one.entry.photo.image == photo.image else None
            for photo, one in zip(photos, found, strict=True)
        ]
        looks: list[Look] = [
            (entry and entry.seen) or one.held.features(photo, encoder.model)
            for photo, one, entry in zip(photos, found, entries, strict=True)
        ]
        if unseen := [at for at, photo in enumerate(photos) if photo.image and not looks[at]]:
            look = partial(encoder.encode, [photos[at] for at in unseen], lambda: encoder.is_slow)
            for at, seen in zip(
                unseen, await self._threads.run(look, reads_images=True), strict=True
            ):
                looks[at] = seen
                if (entry := entries[at]) and isinstance(seen, ImageFeatures):
                    entry.seen = seen
        return looks
