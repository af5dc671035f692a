"""What a worker has done, counted a batch at a time, and the same as Prometheus metrics."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from time import time
from typing import Any

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    InfoMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from photolore.agents.service import Observer, Service
from photolore.annotating.drift import Drift
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.events import Photo, Rejection
from photolore.learning.facts import Label
from photolore.web.accuracy import RECENT_LABELS, Accuracy
from photolore.web.exchange import PRIVATE_HEADERS

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
_REJECTION_CODES = ("json", "type", "no_id", "limit", "no_labels", "unknown_concept", "conflict")
_RECENT_PHOTOS = 1000
# Each is a time series, so a large vocabulary shows only its commonest concepts.
_MOST_RATES, _MOST_BATCHES = 300, 20


class Flow:
    """The photos annotated for one kind of caller."""

    def __init__(self) -> None:
        self.photos = self.without_concepts = self.image_errors = 0
        self.seconds = 0.0
        self.by_latency = [0] * (len(_BOUNDS) + 1)


class Meter(Observer, Collector):
    """An observer that keeps plain counts. Prometheus's own would take a lock for each."""

    def __init__(self, service: Service, accuracy: Accuracy) -> None:
        self.accuracy = accuracy
        self.flows = {"stream": Flow(), "http": Flow()}
        self.labels = self.withdrawals = 0
        self.rejections = Counter(dict.fromkeys(_REJECTION_CODES, 0))
        self._recent_photos = self._recent_empty = 0.0
        self._service = service
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def annotated(self, photos: Sequence[Photo], annotations: Annotations, seconds: float) -> None:
        pipeline = self._service.pipeline
        self.count("stream", annotations, seconds, bool(pipeline and pipeline.settings.all_scores))

    def count(self, via: str, annotations: Annotations, seconds: float, all_scores: bool) -> None:
        flow, photos = self.flows[via], len(annotations)
        seconds = max(seconds, 0.0)  # a producer's clock may run ahead of ours
        flow.photos += photos
        flow.seconds += seconds * photos
        flow.by_latency[bisect_left(_BOUNDS, seconds)] += photos
        flow.image_errors += annotations.image_errors
        if not all_scores:
            empty = annotations.without_concepts
            flow.without_concepts += empty
            fading = (1 - 1 / _RECENT_PHOTOS) ** photos
            self._recent_photos = self._recent_photos * fading + photos
            self._recent_empty = self._recent_empty * fading + empty

    def withdrawn(self, ids: Sequence[str]) -> None:
        self.withdrawals += len(ids)

    def rejected(self, rejections: Sequence[Rejection]) -> None:
        self.rejections.update(rejection.code for rejection in rejections)

    def learned(self, labels: Sequence[Label], new: Sequence[Label], pipeline: Pipeline) -> None:
        self.labels += len(labels)
        self.accuracy.offer(new, pipeline)

    @property
    def share_without_concepts(self) -> float | None:
        return self._recent_empty / self._recent_photos if self._recent_photos else None

    async def respond(self, request: web.BaseRequest) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE, **PRIVATE_HEADERS}
        return web.Response(body=generate_latest(self._registry), headers=headers)

    def collect(self) -> Iterator[Metric]:
        yield from self._traffic()
        yield from self._model()
        yield from self._quality()
        yield from _drift(self._service.drift)

    def _traffic(self) -> Iterator[Metric]:
        for name, field, meaning in (
            ("annotated", "photos", "Photos annotated."),
            ("without_concepts", "without_concepts", "Photos that got no concept."),
            ("image_errors", "image_errors", "Photos whose image could not be used."),
        ):
            counts = {via: getattr(flow, field) for via, flow in self.flows.items()}
            yield _counters(name, meaning, "via", counts)
        latency = HistogramMetricFamily(
            "photolore_latency_seconds",
            "From a photo's sending to its annotation. Each counts as the oldest of its batch.",
            labels=["via"],
        )
        bounds = [*map(str, map(float, _BOUNDS)), "+Inf"]
        for via, flow in self.flows.items():
            buckets = list(zip(bounds, accumulate(flow.by_latency), strict=True))
            latency.add_metric([via], buckets, flow.seconds)
        yield latency
        yield CounterMetricFamily("photolore_labels", "Labels learned.", self.labels)
        yield CounterMetricFamily("photolore_withdrawals", "Uploads withdrawn.", self.withdrawals)
        yield _counters("rejections", "Events rejected.", "reason", self.rejections)
        yield _gauges("lag_events", "Events waiting.", "topic", self._service.lag())

    def _model(self) -> Iterator[Metric]:
        pipeline, status = self._service.pipeline, self._service.status()
        yield _gauge("ready", "1 once the worker annotates.", pipeline is not None)
        is_held_up = bool(status.get("problem"))
        yield _gauge("problem", "1 while it waits out a fault, which /status names.", is_held_up)
        waiting = status.get("awaited_images")
        yield _gauge("awaited_images", "Photos held that wait for their images.", waiting)
        yield _gauge("learned_photos", "Labeled photos held.", status.get("photos"))
        if pipeline is not None:
            age, is_behind = (
                time() - pipeline.fitted_at,
                status["fingerprint"] != pipeline.fingerprint,
            )
            yield _gauge("model_age_seconds", "Since the answering model was made.", age)
            yield _gauge("model_behind", "1 while labels are held that it lacks.", is_behind)
            described = {"method": pipeline.settings.method, "vocabulary": pipeline.vocabulary.name}
            yield InfoMetricFamily("photolore_model", "What answers.", described)

    def _quality(self) -> Iterator[Metric]:
        accuracy = self.accuracy
        yield _gauge(
            "without_concepts_ratio",
            f"Share of about the last {_RECENT_PHOTOS} photos that got no concept.",
            self.share_without_concepts,
        )
        yield CounterMetricFamily(
            "photolore_checked_labels", "New labels that were predicted first.", accuracy.checked
        )
        outcomes = accuracy.ever._asdict()
        yield _counters("checked_concepts", "Concepts of those labels.", "outcome", outcomes)
        meaning = f"Micro F1 on up to {RECENT_LABELS} of the latest that say both yes and no."
        yield _gauge("accuracy_f1", meaning, accuracy.recent.f1)
        yield _gauge("accuracy_labels", "How many labels that rests on.", accuracy.recent.labels)

    def status(self) -> dict[str, Any]:
        """The worker's status, with how well its model does."""
        service = self._service
        return service.status() | {"accuracy": self.accuracy.recent, "drift": service.drift}


def _drift(drift: Drift) -> Iterator[Metric]:
    latest = {move.concept: move for move in reversed(drift.moves)}
    rates = dict(islice(drift.rates.items(), _MOST_RATES))
    rates |= {name: drift.rates[name] for name in latest if name in drift.rates}
    yield _gauge("compared_photos", "Unlabeled photos that models are compared on.", drift.photos)
    yield _gauges("concept_rate", "The share of them that get a concept.", "concept", rates)
    sizes = {name: round(move.after - move.before, 4) for name, move in latest.items()}
    yield _gauges("concept_move", "Its latest sharp change in a day.", "concept", sizes)
    times = {name: move.at for name, move in latest.items()}
    yield _gauges("concept_move_timestamp_seconds", "When that was.", "concept", times)
    batches: dict[str, int] = {}
    for move in drift.moves:
        batches |= {name: count for name, count in move.batches.items() if name not in batches}
    newest = dict(islice(batches.items(), _MOST_BATCHES))
    yield _gauges("move_batch_labels", "Labels learned during a move.", "batch", newest)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"photolore_{name}", meaning, labels=[label])
    for named, value in values.items():
        family.add_metric([named], value)
    return family


def _gauge(name: str, meaning: str, value: float | None) -> Metric:
    """With no value yet, it has no sample: a zero would set off alerts."""
    return GaugeMetricFamily(f"photolore_{name}", meaning, value)


def _counters(name: str, meaning: str, label: str, counts: dict[str, int]) -> Metric:
    family = CounterMetricFamily(f"photolore_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family
