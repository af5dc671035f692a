"""The metrics over time, for the page's charts."""

import asyncio
from collections import deque
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

from msgspec import Struct

from photolore.agents.service import Service
from photolore.web.metrics import Meter

_POINTS = 120
SECONDS_PER_POINT = {"minutes": 1, "hour": 30, "day": 720}


class _Counters(NamedTuple):
    at: float
    photos: int
    seconds: float
    labels: int
    rejections: int
    lag: int
    without_concepts: float | None
    accuracy: float | None


class HistoryPoint(Struct):
    """One stretch of time. Rates are a second, and None is unknown."""

    seconds_ago: float
    """When it ended."""
    seconds: float
    photos: float
    labels: float
    rejections: float
    lag: int
    latency: float | None
    without_concepts: float | None
    accuracy: float | None


class History:
    def __init__(self, service: Service, meter: Meter) -> None:
        self._service, self._meter = service, meter
        self._readings = {span: deque[_Counters](maxlen=_POINTS + 1) for span in SECONDS_PER_POINT}

    async def run(self) -> None:
        while True:
            reading = self._read()
            for span, readings in self._readings.items():
                if not readings or reading.at - readings[-1].at >= SECONDS_PER_POINT[span]:
                    readings.append(reading)
            await asyncio.sleep(min(SECONDS_PER_POINT.values()))

    def _read(self) -> _Counters:
        meter = self._meter
        return _Counters(
            monotonic(),
            sum(flow.photos for flow in meter.flows.values()),
            sum(flow.seconds for flow in meter.flows.values()),
            meter.labels,
            meter.rejections.total(),
            sum(self._service.lag().values()),
            meter.share_without_concepts,
            meter.accuracy.recent.f1,
        )

    def points(self, span: str) -> list[HistoryPoint]:
        """Oldest first, as finely as the time since the start allows. A long span ends with the
        stretch that is still running."""
        complete = (name for name, kept in self._readings.items() if len(kept) <= _POINTS)
        finest = min(span, next(complete, span), key=SECONDS_PER_POINT.__getitem__)
        readings = list(self._readings[finest])
        if readings and readings[-1] is not (latest := self._readings["minutes"][-1]):
            readings.append(latest)
        now = monotonic()
        return [_between(earlier, later, now) for earlier, later in pairwise(readings)]


def _between(earlier: _Counters, later: _Counters, now: float) -> HistoryPoint:
    seconds, photos = later.at - earlier.at, later.photos - earlier.photos
    return HistoryPoint(
        round(now - later.at, 1),
        round(seconds, 1),
        photos / seconds,
        (later.labels - earlier.labels) / seconds,
        (later.rejections - earlier.rejections) / seconds,
        later.lag,
        (later.seconds - earlier.seconds) / photos if photos else None,
        later.without_concepts,
        later.accuracy,
    )
