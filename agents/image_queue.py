"""Lets uploads without images pass those that wait for theirs.

Events about one photo keep their order, and so do the ends of batches, which commit the offsets.
"""

import asyncio
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import monotonic

from photolore.agents.context import Thread
from photolore.annotating.scored_batch import ImagesByPath
from photolore.decoding import photo_decoder
from photolore.events import Photo
from photolore.events.image_features import ImageEncoder
from photolore.streams.records import Batch, Output, Record, Then

_MOST_RECORDS, _MOST_BYTES = 10_000, 32 << 20
_IMAGES_PER_LOOK = 64
_SECONDS_TO_WAIT = 60


class _Ahead(Batch):
    """The records of a batch that do not wait."""

    def __init__(self, whole: Batch, records: list[Record]) -> None:
        self._whole, self.records = whole, records

    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        await self._whole.send_ahead(outputs, then)


@dataclass
class _Waiting:
    batch: Batch
    keys: list[bytes | None]
    with_images: list[Photo]
    size: int
    since: float


class ImageQueue:
    """Stands before the annotator, which it gives each batch together with its images."""

    def __init__(
        self,
        image_encoder: ImageEncoder,
        annotate: Callable[[Batch, ImagesByPath], Awaitable[None]],
    ) -> None:
        self._image_encoder, self._annotate = image_encoder, annotate
        self._thread = Thread("image-queue")
        self._waiting = deque[_Waiting]()
        self._keys = Counter[bytes | None]()
        self._records = self._bytes = 0
        self._filled, self._emptied = asyncio.Event(), asyncio.Event()

    @property
    def has_backlog(self) -> bool:
        return self._records > _IMAGES_PER_LOOK

    @property
    def _is_full(self) -> bool:
        return self._records >= _MOST_RECORDS or self._bytes >= _MOST_BYTES

    async def handle(self, batch: Batch) -> None:
        keys, with_images = _read(batch.records)
        held = {photo.id.encode() for photo in with_images} | (self._keys.keys() & keys)
        if not held and not (self._waiting and batch.ends_in_order):
            return await self._annotate(batch, {})
        pairs = list(zip(keys, batch.records, strict=True))
        if ahead := [record for key, record in pairs if key not in held]:
            await self._annotate(_Ahead(batch, ahead), {})
        batch.records = [record for key, record in pairs if key in held]
        keys = [key for key in keys if key in held]
        size = sum(len(record.value or b"") for record in batch.records)
        self._waiting.append(_Waiting(batch, keys, with_images, size, monotonic()))
        self._keys.update(keys)
        self._records, self._bytes = self._records + len(keys), self._bytes + size
        self._filled.set()
        while self._is_full:
            self._emptied.clear()
            await self._emptied.wait()

    async def run(self) -> None:
        while True:
            while not self._waiting:
                self._filled.clear()
                await self._filled.wait()
            batches, photos = 0, list[Photo]()
            while batches < len(self._waiting) and len(photos) < _IMAGES_PER_LOOK:
                if not self._waiting[batches].batch.is_void:
                    photos += self._waiting[batches].with_images
                batches += 1
            give_up = partial(self._should_give_up, self._waiting[0].since)
            seen = await self._thread.run(partial(self._image_encoder.encode, photos, give_up))
            images = {photo.image: one for photo, one in zip(photos, seen, strict=True)}
            for _ in range(batches):
                await self._pass_on(images)

    def _should_give_up(self, since: float) -> bool:
        """A queue that is long only because the model is busy is worth its wait."""
        return (
            self._is_full or monotonic() - since > _SECONDS_TO_WAIT
        ) and self._image_encoder.is_slow

    async def _pass_on(self, images: ImagesByPath) -> None:
        first = self._waiting[0]
        await (first.batch.finish() if first.batch.is_void else self._annotate(first.batch, images))
        self._waiting.popleft()
        for key in first.keys:
            self._keys[key] -= 1
            if not self._keys[key]:
                del self._keys[key]
        self._records, self._bytes = self._records - len(first.keys), self._bytes - first.size
        self._emptied.set()


def _read(records: Sequence[Record]) -> tuple[list[bytes | None], list[Photo]]:
    """The key that each record's answer will have, and the photos that name an image."""
    keys = [record.key for record in records]
    events = {at: record.value for at, record in enumerate(records) if record.value is not None}
    photos, errors = photo_decoder.decode_batch(list(events.values()))
    good = (at for number, at in enumerate(events) if number not in errors)
    for at, photo in zip(good, photos, strict=True):
        keys[at] = photo.id.encode()
    return keys, [photo for photo in photos if photo.image]
