"""What the page asks for. These paths change with the page, and are no part of the API."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial
from itertools import islice
from secrets import token_hex
from threading import Semaphore
from typing import Annotated, Any, Literal

from aiohttp import web
from msgspec import Meta, Struct, structs

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.decoding import encode, photo_decoder
from photolore.errors import EventError
from photolore.events import Photo
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.vision.daemons import in_daemon
from photolore.vision.limits import MAX_IMAGE_BYTES
from photolore.web.annotating import Threads, ready_pipeline
from photolore.web.exchange import PRIVATE_HEADERS, Refusal, Routes, answer, read_as, read_body
from photolore.web.history import History
from photolore.web.images import THUMBNAIL_SIDES, Dropped, read_dropped, thumbnail
from photolore.web.inspection import card, inspect
from photolore.web.metrics import Meter
from photolore.web.recent_photos import Entry, RecentPhotos

_thumbnail_turns = Semaphore(4)
_DROPPED_IMAGES_KEPT = 32
_RATES_SHOWN = 300


class Pulse(Struct):
    """What the page has: the feed up to `after` of the process `run`, and these photos."""

    run: str
    after: int
    showing: Annotated[list[str], Meta(max_length=200)]
    span: Literal["minutes", "hour", "day"]


class Chosen(Struct):
    id: str


class Verdict(Chosen):
    confirmed: list[str] = []
    rejected: list[str] = []


class Trial(Struct):
    """`image` is the name that a dropped image was given."""

    tags: list[str]
    title: str = ""
    description: str = ""
    image: str = ""


class PageApi:
    def __init__(
        self,
        service: Service,
        threads: Threads,
        meter: Meter,
        board: RecentPhotos,
        history: History,
    ) -> None:
        self._service, self._threads = service, threads
        self._meter, self._board, self._history = meter, board, history
        self._run = token_hex(8)
        self._dropped: OrderedDict[str, Dropped] = OrderedDict()

    def routes(self) -> Routes:
        return {
            "/page/pulse": ("POST", self._pulse),
            "/page/queue": ("GET", self._queue),
            "/page/inspect": ("POST", self._inspect),
            "/page/verdict": ("POST", self._verdict),
            "/page/reviewed": ("POST", self._reviewed),
            "/page/thumbnail": ("GET", self._thumbnail),
            "/page/try": ("POST", self._try),
            "/page/drop": ("POST", self._drop),
        }

    async def _pulse(self, request: web.BaseRequest) -> web.Response:
        pulse = await read_as(request, Pulse)
        board, pipeline, drift = self._board, self._service.pipeline, self._service.drift
        arrived = board.feed(pulse.after if pulse.run == self._run else 0)
        news: dict[str, Any] = {
            "run": self._run,
            "status": self._service.status(),
            "accuracy": self._meter.accuracy.recent,
            "drift": structs.replace(drift, rates=dict(islice(drift.rates.items(), _RATES_SHOWN))),
            "arrived": [card(entry, pipeline) for entry in arrived] if pipeline else [],
            "gone": board.gone(pulse.showing),
            "queued": len(board.queue()),
            "points": self._history.points(pulse.span),
            "lag": self._service.lag(),
            "annotated": sum(flow.photos for flow in self._meter.flows.values()),
            "rejected": self._meter.rejections.total(),
            "rejections": list(reversed(board.rejections)),
        }
        return answer(news)

    async def _queue(self, request: web.BaseRequest) -> web.Response:
        """Photos that the model has become sure about since they came sink to the end."""
        pipeline = ready_pipeline(self._service)
        stale = [entry for entry in self._board.queue() if entry.model != pipeline.name]
        photos, seen = [entry.photo for entry in stale], await self._encode_images(stale, pipeline)
        annotations = await self._threads.run(
            partial(pipeline.annotate, photos, explain=False, all_scores=False, seen=seen)
        )
        for entry, annotation in zip(stale, annotations, strict=True):
            entry.answer_again(annotation)
        self._board.rank()
        return answer([card(entry, pipeline) for entry in self._board.queue()])

    async def _inspect(self, request: web.BaseRequest) -> web.Response:
        return await self._inspection(self._entry((await read_as(request, Chosen)).id))

    async def _verdict(self, request: web.BaseRequest) -> web.Response:
        verdict = await read_as(request, Verdict)
        entry = self._entry(verdict.id)
        event = structs.asdict(entry.photo) | structs.asdict(verdict)
        for rejection in await self._service.learn([encode(event)]):
            raise Refusal(400, rejection.code, rejection.reason)
        await self._service.refreshed()
        return await self._inspection(entry)

    async def _reviewed(self, request: web.BaseRequest) -> web.Response:
        self._board.reviewed(self._entry((await read_as(request, Chosen)).id).photo.id)
        return web.Response(status=204)

    async def _inspection(self, entry: Entry) -> web.Response:
        pipeline = ready_pipeline(self._service)
        [seen] = await self._encode_images([entry], pipeline)
        inspection = await self._threads.run(partial(inspect, entry.photo, seen, pipeline))
        entry.answer_again(inspection.annotation())
        self._board.rank()
        return answer(inspection)

    async def _encode_images(
        self, entries: Sequence[Entry], pipeline: Pipeline
    ) -> list[ImageFeatures | ImageFailure | None]:
        unseen = [entry for entry in entries if entry.photo.image and entry.seen is None]
        if pipeline.image_encoder and unseen:
            look = partial(pipeline.image_encoder.encode, [entry.photo for entry in unseen])
            looks = await self._threads.run(look, reads_images=True)
            for entry, seen in zip(unseen, looks, strict=True):
                entry.seen = seen
        return [entry.seen for entry in entries]

    async def _thumbnail(self, request: web.BaseRequest) -> web.Response:
        """Only of a photo on the page, so a withdrawn one has none."""
        image = self._entry(request.query.get("id", "")).photo.image
        root = ready_pipeline(self._service).settings.images
        side = THUMBNAIL_SIDES.get(request.query.get("size", ""), THUMBNAIL_SIDES["small"])
        jpeg = None
        if root and image:
            reading = in_daemon(_thumbnail_turns, partial(thumbnail, root, image, side))
            jpeg = await asyncio.wrap_future(reading)
        if jpeg is None:
            return web.Response(status=204)
        return web.Response(body=jpeg, content_type="image/jpeg", headers=PRIVATE_HEADERS)

    async def _drop(self, request: web.BaseRequest) -> web.Response:
        """Read an image for trials. Its pixels are not kept, and nothing is learned."""
        image_encoder = ready_pipeline(self._service).image_encoder
        content = await read_body(request, MAX_IMAGE_BYTES)
        dropped, preview = await self._threads.run(partial(read_dropped, content, image_encoder))
        name = token_hex(8)
        self._dropped[name] = dropped
        if len(self._dropped) > _DROPPED_IMAGES_KEPT:
            self._dropped.popitem(last=False)
        photo, features = dropped
        trial = Trial(list(photo.tags), photo.title, photo.description, name)
        return answer({"trial": trial, "has_pixels": features is not None, "preview": preview})

    async def _try(self, request: web.BaseRequest) -> web.Response:
        trial, pipeline = await read_as(request, Trial), ready_pipeline(self._service)
        if trial.image and trial.image not in self._dropped:
            raise Refusal(404, "image", "the image is no longer held; drop it in again")
        dropped, features = self._dropped.get(trial.image, (Photo("none"), None))
        # An id of its own, so that no other photo's verdicts hold for it.
        fields = {"id": token_hex(8), "exif": dropped.exif, "image": None}
        try:
            photo = photo_decoder.decode(encode(structs.asdict(trial) | fields))
        except EventError as error:
            raise Refusal(400, error.code, str(error)) from None
        return answer(await self._threads.run(partial(inspect, photo, features, pipeline)))

    def _entry(self, photo_id: str) -> Entry:
        entry = self._board.find(photo_id)
        if entry is None:
            raise Refusal(404, "gone", "the photo was withdrawn, or has left the page")
        return entry
