"""The annotator: uploads in; annotations, withdrawals and rejections out."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from time import monotonic, time

from photolore.agents.context import BatchSizer, Context, Thread, tell
from photolore.agents.rejecting import Refused, id_of_null, isolating, rejections_of
from photolore.agents.sampler import Sampler
from photolore.agents.service import Observer
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.annotating.scored_batch import ImagesByPath, ScoredBatch, score_batch
from photolore.annotating.scoring_process import ScoringProcess
from photolore.decoding import EncodedPhotos, encode
from photolore.errors import EventError
from photolore.events import Annotation, Photo, Rejection
from photolore.streams.records import Batch, Header, Output, Record
from photolore.system.child_process import ProcessDied

_TRACING_HEADERS = (
    *("traceparent", "tracestate", "baggage", "b3", "x-b3-", "uber-trace-id", "x-datadog-"),
    *("x-amzn-trace-id", "x-cloud-trace-context", "sentry-trace"),
    *("x-request-id", "x-correlation-id", "correlation-id"),
)
_MOST_HEADER_BYTES = 8192
_BYTES_BESIDE_A_VALUE = 4096 + _MOST_HEADER_BYTES
_SECONDS_PER_BATCH, _MOST_RECORDS = 0.05, 2_000
_SECONDS_TO_WARM_UP = 2
_SECONDS_OF_CALM = 0.5
log = logging.getLogger(__name__)


@dataclass
class _Begun:
    """A batch that is being annotated."""

    batch: Batch
    pipeline: Pipeline
    events: list[bytes]
    images: ImagesByPath
    answers: asyncio.Future[ScoredBatch]


@dataclass
class _Annotated:
    """What became of some records."""

    output: Output
    photos: Sequence[Photo]
    annotations: Annotations
    refused: Refused
    withdrawn: list[str] = field(default_factory=list)
    answered: Sequence[Record] = ()
    """The record behind each of `output`'s."""


class AnnotatorAgent:
    """`handle` begins each batch and `run` ends it, so that the next is under way meanwhile."""

    def __init__(self, context: Context, sampler: Sampler) -> None:
        self._context, self._sampler, self._thread = context, sampler, Thread("annotator")
        self._begun = asyncio.Queue[_Begun](1)
        self.scoring_process: ScoringProcess | None = None
        self._full_at = -inf
        """When a batch was last as large as it could be."""
        self.pace = (
            BatchSizer.for_images()
            if context.image_encoder
            else BatchSizer(_SECONDS_PER_BATCH, _MOST_RECORDS)
        )

    @property
    def has_backlog(self) -> bool:
        return monotonic() - self._full_at < _SECONDS_OF_CALM

    async def handle(self, batch: Batch, images: ImagesByPath | None = None) -> None:
        if len(batch.records) >= self.pace.most_records():
            self._full_at = monotonic()
        pipeline, events = self._context.pipeline, _events_of(batch.records)
        assert pipeline is not None, "uploads are fed only once the worker is ready"
        if self.scoring_process:
            answers = asyncio.wrap_future(self.scoring_process.score(pipeline, events, images))
        else:
            answers = self._thread.run(partial(score_batch, pipeline, events, images))
        # A stop may leave it unawaited, and asyncio would then log its failure.
        answers.add_done_callback(lambda _: answers.cancelled() or answers.exception())
        await self._begun.put(_Begun(batch, pipeline, events, images or {}, answers))

    async def warm_up(self, pipeline: Pipeline) -> None:
        """Prepare a new pipeline, so that its first batches are as quick as any."""
        is_first = self._context.pipeline is None
        if scoring := self.scoring_process:
            # Behind a backlog each step waits long, and no one minds a slow batch.
            with suppress(ProcessDied, TimeoutError):
                async with asyncio.timeout(None if is_first else _SECONDS_TO_WARM_UP):
                    while await asyncio.shield(asyncio.wrap_future(scoring.warm_up(pipeline))):
                        pass
        elif is_first:
            await self._thread.run(partial(all, pipeline.model.warm_up()))

    async def run(self) -> None:
        while True:
            await self._finish(await self._begun.get())

    async def _finish(self, begun: _Begun) -> None:
        records, refused = begun.batch.records, Refused()
        try:
            answers = await begun.answers
            parts = [self._annotated(begun.pipeline, records, begun.events, answers)]
            self.pace.note(len(records), answers.seconds)
        except Exception as error:
            log.warning("a batch failed (%r), and is annotated again in parts", error)
            in_parts = isolating(partial(self._annotate, begun), records, refused)
            parts = await self._thread.run(partial(list, in_parts))
        outputs = [part.output for part in parts]
        for part in parts:
            facts = self._sampler.take(part.answered, part.output.keys, begun.images)
            outputs += [facts] if facts.keys else []
        refused += [one for part in parts for one in part.refused]
        rejections: list[Rejection] = []
        if refused:
            rejections, output = rejections_of(self._context, refused)
            outputs.append(output)
        sent_at = min([record.timestamp for record in records], default=0) / 1000
        news = partial(_report, parts, rejections, sent_at)
        await begun.batch.finish(outputs, partial(tell, self._context, news))

    def _annotate(self, begun: _Begun, records: Sequence[Record]) -> _Annotated:
        pipeline, events = begun.pipeline, _events_of(records)
        return self._annotated(
            pipeline, records, events, score_batch(pipeline, events, begun.images)
        )

    def _annotated(
        self,
        pipeline: Pipeline,
        records: Sequence[Record],
        events: list[bytes],
        answers: ScoredBatch,
    ) -> _Annotated:
        topic, annotations = self._context.names.annotations, answers.rendered(pipeline)
        values = annotations.encoded
        max_bytes = self._context.max_bytes(topic) - _BYTES_BESIDE_A_VALUE
        if len(annotations.lines) > max_bytes and max(map(len, values)) > max_bytes:
            values = [_within(max_bytes, annotation) for annotation in annotations]
        keys = [photo_id.encode() for scored in answers.scored_steps for photo_id in scored.ids]
        output = Output(topic, keys, values)
        if answers.errors:
            events = [event for at, event in enumerate(events) if at not in answers.errors]
        annotated = _Annotated(output, EncodedPhotos(events), annotations, [])
        if len(events) < len(records):
            records = _merge_nulls_and_errors(annotated, records, answers.errors)
        if any([record.headers for record in records]):  # noqa: C419 (a list is faster)
            output.headers = [_tracing(record.headers) for record in records]
        annotated.answered = records
        return annotated


def _events_of(records: Sequence[Record]) -> list[bytes]:
    return [value for record in records if (value := record.value) is not None]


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
    kept, max_bytes = [], _MOST_HEADER_BYTES
    for name, value in headers:
        size = len(name.encode()) + len(value or b"") + 8
        if size <= max_bytes and name.lower().startswith(_TRACING_HEADERS):
            kept.append((name, value))
            max_bytes -= size
    return kept


def _within(max_bytes: int, annotation: Annotation) -> bytes:
    """Encode an annotation that may not fit: the explanation goes, then what is kept, then
    the weakest concepts."""
    while len(value := encode(annotation)) > max_bytes:
        if annotation.explanation or annotation.keywords:
            annotation.explanation = annotation.keywords = None
        elif annotation.kept:
            annotation.kept = None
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
