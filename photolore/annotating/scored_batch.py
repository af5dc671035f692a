"""A batch of JSON events to its answers, in a form that is cheap to keep and to pass on."""

from collections.abc import Mapping, Sequence
from time import perf_counter

from msgspec import Struct

from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations, ScoredPhotos
from photolore.decoding import photo_decoder
from photolore.errors import EventError
from photolore.events.image_features import ImageFailure, ImageFeatures

ImagesByPath = Mapping[str | None, ImageFeatures | ImageFailure | None]
"""What was seen of some images, by a photo's `image`."""


class ScoredBatch(Struct):
    scored_steps: list[ScoredPhotos]
    """Of the good events. Whoever asked renders them, which evens out the work of two processes."""
    errors: dict[int, EventError]
    """Of the others, by position."""
    seconds: float

    def rendered(self, pipeline: Pipeline) -> Annotations:
        return Annotations.joined(map(pipeline.render, self.scored_steps))


def score_batch(
    pipeline: Pipeline, events: Sequence[bytes], images: ImagesByPath | None = None
) -> ScoredBatch:
    """Pass `images` if the images were already looked at."""
    started = perf_counter()
    photos, errors = photo_decoder.decode_batch(events)
    seen = [images.get(photo.image) for photo in photos] if images else None
    return ScoredBatch(
        list(pipeline.scored_steps(photos, seen=seen)), errors, perf_counter() - started
    )
