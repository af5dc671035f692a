"""A batch of JSON events to its answers, in a form that is cheap to keep and to pass on."""

from collections.abc import Sequence
from time import perf_counter

from msgspec import Struct

from photolore.decoding import photo_decoder
from photolore.errors import EventError
from photolore.pipeline import Pipeline
from photolore.rendering import Annotations


class Answers(Struct):
    ids: list[str]
    """Of the good events, in order, like `annotations`."""
    annotations: Annotations
    errors: dict[int, EventError]
    """Of the others, by position."""
    seconds: float


def answer(pipeline: Pipeline, events: Sequence[bytes]) -> Answers:
    started = perf_counter()
    photos, errors = photo_decoder.decode_batch(events)
    annotations = pipeline.annotate(photos)
    return Answers([photo.id for photo in photos], annotations, errors, perf_counter() - started)
