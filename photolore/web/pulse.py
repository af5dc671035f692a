"""What an open page asks each second: what is new, what is gone, and how the worker does."""

from collections.abc import Callable
from itertools import islice
from secrets import token_hex
from typing import Annotated, Any, Literal

from aiohttp import web
from msgspec import Meta, Struct, structs

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.web.exchange import MAX_LISTED, Routes, answer, read_as
from photolore.web.history import History
from photolore.web.inspection import card
from photolore.web.metrics import Meter
from photolore.web.photos import PhotoFinder

_RATES_SHOWN = 300


class Pulse(Struct):
    """What the page has: the feed up to `after` of the process `run`, and these photos."""

    run: str
    after: int
    showing: Annotated[list[str], Meta(max_length=MAX_LISTED)]
    span: Literal["minutes", "hour", "day"]


def version_of(service: Service, pipeline: Pipeline) -> str:
    """Changes when any photo's answer may have."""
    return f"{pipeline.name} {service.state.summary.fingerprint}"


class PulseApi:
    def __init__(
        self,
        service: Service,
        meter: Meter,
        history: History,
        finder: PhotoFinder,
        on_visit: Callable[[], None],
        note: str,
    ) -> None:
        self._service, self._meter, self._history, self._finder = service, meter, history, finder
        self._run, self._on_visit, self._note = token_hex(8), on_visit, note

    def routes(self) -> Routes:
        return {"/page/pulse": ("POST", self._pulse)}

    async def _pulse(self, request: web.BaseRequest) -> web.Response:
        pulse = await read_as(request, Pulse)
        recent, pipeline, drift = self._finder.recent, self._service.pipeline, self._service.drift
        self._on_visit()
        self._service.prepare_reannotating()
        after = pulse.after if pulse.run == self._run else 0
        entries = recent.feed(after) if pipeline else []
        arrived = []
        for found in self._finder.find([entry.photo.id for entry in entries]):
            if pipeline and (entry := found.entry):
                # One that is fresh from the stream needs no second answer.
                entry.version = entry.version or (
                    version_of(self._service, pipeline) if after else ""
                )
                arrived.append(card(entry.photo, entry.annotation, pipeline))
        news: dict[str, Any] = {
            "run": self._run,
            "after": entries[-1].number if entries else after,
            "note": self._note,
            "status": self._service.status(),
            "version": pipeline and version_of(self._service, pipeline),
            "accuracy": self._meter.accuracy.recent,
            "drift": structs.replace(drift, rates=dict(islice(drift.rates.items(), _RATES_SHOWN))),
            "arrived": arrived,
            "has_unanswered": any(entry.annotation is None for entry in entries),
            "withdrawn": [one.id for one in self._finder.find(pulse.showing) if one.is_withdrawn],
            "points": self._history.points(pulse.span),
            "lag": self._service.lag(),
            "annotated": sum(flow.photos for flow in self._meter.flows.values()),
            "rejected": self._meter.rejections.total(),
            "rejections": list(reversed(recent.rejections)),
        }
        return answer(news)
