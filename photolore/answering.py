"""A batch of JSON events to its answers, in a form that is cheap to keep and to pass on."""

from collections.abc import Mapping, Sequence
from time import perf_counter

from msgspec import Struct

from photolore.decoding import photo_decoder
from photolore.errors import EventError
from photolore.pipeline import Pipeline
from photolore.rendering import Annotations, Listing
from photolore.sight import Sight, Unseen

Looks = Mapping[str | None, Sight | Unseen | None]
"""What was seen of some images, by a photo's `image`."""


class Answers(Struct):
    listings: list[Listing]
    """Of the good events. Whoever asked renders them, which evens out the work of two processes."""
    errors: dict[int, EventError]
    """Of the others, by position."""
    seconds: float

    def rendered(self, pipeline: Pipeline) -> Annotations:
        return Annotations.joined(map(pipeline.render, self.listings))


def answer(pipeline: Pipeline, events: Sequence[bytes], looks: Looks | None = None) -> Answers:
    """Pass `looks` if the images were already looked at."""
    started = perf_counter()
    photos, errors = photo_decoder.decode_batch(events)
    seen = [looks.get(photo.image) for photo in photos] if looks else None
    return Answers(list(pipeline.listings(photos, seen=seen)), errors, perf_counter() - started)
