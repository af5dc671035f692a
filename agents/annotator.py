"""The annotator: uploads in; annotations, withdrawals and rejections out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from time import time

from photolore.agents.context import Context, Pace, Thread, tell
from photolore.agents.rejecting import Refused, id_of_null, isolating, rejections_of
from photolore.decoding import encode, photo_decoder
from photolore.errors import EventError
from photolore.events import Annotation, Photo, Rejection
from photolore.pipeline import Pipeline
from photolore.rendering import Annotations
from photolore.service import Observer
from photolore.streams.records import Batch, Header, Output, Record

_TRACING_HEADERS = (
    *("traceparent", "tracestate", "baggage", "b3", "x-b3-", "uber-trace-id", "x-datadog-"),
    *("x-amzn-trace-id", "x-cloud-trace-context", "sentry-trace"),
    *("x-request-id", "x-correlation-id", "correlation-id"),
)
_MOST_HEADER_BYTES = 8192
_BYTES_BESIDE_A_VALUE = 4096 + _MOST_HEADER_BYTES
# Short batches run on the event loop: passing the GIL to and fro costs a sixth of the rate.
_SECONDS_PER_BATCH, _MOST_RECORDS = 0.05, 4_000
_QUICK_SECONDS, _QUICK_BYTES = 0.1, 700_000


@dataclass
class _Annotated:
    """What became of some records."""

    output: Output
    photos: list[Photo]
    annotations: Annotations
    refused: Refused
    withdrawn: list[str] = field(default_factory=list)


class AnnotatorAgent:
    def __init__(self, context: Context) -> None:
        self._context, self._thread = context, Thread("annotator")
        self.pace = Pace.for_images() if context.eyes else Pace(_SECONDS_PER_BATCH, _MOST_RECORDS)

    async def handle(self, batch: Batch) -> None:
        records, pipeline = batch.records, self._context.pipeline
        if not records:
            return await batch.finish()
        assert pipeline is not None, "uploads are fed only once the worker is ready"
        work = partial(self.pace.timed, len(records), partial(self._annotate, pipeline, records))
        parts, refused = work() if self._is_quick(records) else await self._thread.run(work)
        outputs = [part.output for part in parts]
        rejections: list[Rejection] = []
        if refused:
            rejections, output = rejections_of(self._context, refused)
            outputs.append(output)
        sent_at = min([record.timestamp for record in records]) / 1000
        news = partial(_report, parts, rejections, sent_at)
        await batch.finish(outputs, partial(tell, self._context, news))

    def _is_quick(self, records: Sequence[Record]) -> bool:
        return (
            self._context.eyes is None
            and self.pace.last_seconds < _QUICK_SECONDS
            and sum([len(record.value or b"") for record in records]) < _QUICK_BYTES
        )

    def _annotate(
        self, pipeline: Pipeline, records: Sequence[Record]
    ) -> tuple[list[_Annotated], Refused]:
        refused: Refused = []
        parts = list(isolating(partial(self._annotate_part, pipeline), records, refused))
        return parts, refused + [one for part in parts for one in part.refused]

    def _annotate_part(self, pipeline: Pipeline, records: Sequence[Record]) -> _Annotated:
        topic = self._context.names.annotations
        events = [value for record in records if (value := record.value) is not None]
        photos, errors = photo_decoder.decode_batch(events)
        annotations = pipeline.annotate(photos)
        values = annotations.encoded
        room = self._context.room(topic) - _BYTES_BESIDE_A_VALUE
        if len(annotations.lines) > room and max(map(len, values)) > room:
            values = [_within(room, annotation) for annotation in annotations]
        output = Output(topic, [photo.id.encode() for photo in photos], values)
        annotated = _Annotated(output, photos, annotations, [])
        if len(photos) < len(records):
            records = _merge_nulls_and_errors(annotated, records, errors)
        if any([record.headers for record in records]):  # noqa: C419 (a list is faster)
            output.headers = [_tracing(record.headers) for record in records]
        return annotated


def _merge_nulls_and_errors(
    annotated: _Annotated, records: Sequence[Record], errors: dict[int, EventError]
) -> list[Record]:
    """Put each withdrawal in its place among the annotations. Returns the records answered."""
    output = annotated.output
    answers = zip(output.keys, output.values, strict=True)
    answered, keys, values, events = [], [], [], 0
    for record in records:
        try:
            if record.value is None:
                key, value = id_of_null(record).encode(), None
            elif (events := events + 1) - 1 in errors:
                raise errors[events - 1]
            else:
                key, value = next(answers)  # type: ignore[assignment]
        except EventError as error:
            annotated.refused.append((record, error))
        else:
            answered.append(record)
            keys.append(key)
            values.append(value)
    output.keys, output.values = keys, values
    last = dict(zip(keys, values, strict=True))
    annotated.withdrawn = [key.decode() for key, value in last.items() if value is None]
    return answered


def _tracing(headers: Sequence[Header]) -> list[Header]:
    """Other headers stay behind: they may hold credentials, or describe the photo's encoding."""
    kept, room = [], _MOST_HEADER_BYTES
    for name, value in headers:
        size = len(name.encode()) + len(value or b"") + 8
        if size <= room and name.lower().startswith(_TRACING_HEADERS):
            kept.append((name, value))
            room -= size
    return kept


def _within(room: int, annotation: Annotation) -> bytes:
    """Encode an annotation that may not fit: the explanation goes, then the weakest concepts."""
    while len(value := encode(annotation)) > room:
        if annotation.explanation or annotation.keywords:
            annotation.explanation = annotation.keywords = None
        elif annotation.concepts:
            del annotation.concepts[len(annotation.concepts) // 2 :]
        else:
            break
    return value


def _report(
    parts: list[_Annotated], rejections: list[Rejection], sent_at: float, observer: Observer
) -> None:
    for part in parts:
        if part.photos:
            observer.annotated(part.photos, part.annotations, max(0.0, time() - sent_at))
        if part.withdrawn:
            observer.withdrawn(part.withdrawn)
    if rejections:
        observer.rejected(rejections)
