"""The HTTP API. `photolore.web.openapi` describes it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated

from aiohttp import web
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from photolore.agents.service import Service
from photolore.annotating.group_settings import SettingsChange
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.decoding import encode, photo_decoder
from photolore.errors import UsageError
from photolore.events import MAX_ID_CHARACTERS, Photo, PhotoId, Place, Rejection
from photolore.events.envelopes import header_attributes
from photolore.events.mapping import EventMap
from photolore.files.csv_output import AnnotationTable
from photolore.streams.publishing import accepted_ids
from photolore.web.annotating import LIGHT_BYTES, Annotating, Threads, ready_pipeline
from photolore.web.exchange import (
    CSV_HEADERS,
    JSON_HEADERS,
    MAX_LISTED,
    Refusal,
    Routes,
    answer,
    read_as,
    read_events,
    read_switches,
    write_part,
)
from photolore.web.metrics import Meter
from photolore.web.recent_photos import RecentPhotos

# Well-formed events that are at odds with the vocabulary, the map or themselves.
_CONFLICTS = ("unknown_concept", "conflict", "shape")
Ids = Annotated[list[PhotoId | int], Meta(max_length=MAX_LISTED)]


class Receipt(Struct):
    """How many photos were accepted, and why each of the others was not."""

    accepted: int
    rejections: list[Rejection]


class Forgetting(Struct, forbid_unknown_fields=True):
    """Photos to unlearn, a batch of labels to forget, or both."""

    ids: Ids | UnsetType = UNSET
    batch: Annotated[str, Meta(min_length=1, max_length=MAX_ID_CHARACTERS)] | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.ids is UNSET and self.batch is UNSET:
            raise ValueError('name photos, as {"ids": ["p1"]}, or a batch, as {"batch": "b"}')


class Withdrawing(Struct, forbid_unknown_fields=True):
    """Uploads to withdraw."""

    ids: Ids


class Erasing(Withdrawing, forbid_unknown_fields=True):
    """Photos to erase."""


class Reannotating(Struct, forbid_unknown_fields=True):
    """Uploads to annotate again. Without `ids`, all that Kafka holds."""

    ids: Ids | UnsetType = UNSET


class Reannotated(Struct):
    """How many of the uploads are held and not withdrawn, and so are annotated again."""

    reannotated: int


class Readiness(Struct):
    ready: bool


class Concepts(Struct, omit_defaults=True):
    """The vocabulary now in use."""

    name: str
    concepts: list[str]
    names: dict[str, str] = {}
    """By id, if a language is set or asked for."""
    uris: dict[str, str] = {}
    """By id, for the concepts that have one."""


class Api:
    def __init__(
        self,
        service: Service,
        threads: Threads,
        meter: Meter,
        recent: RecentPhotos,
        event_map: EventMap | None = None,
    ) -> None:
        self._map = event_map
        self._service, self._threads, self._meter, self._recent = service, threads, meter, recent
        self._annotating = Annotating(threads, self._tell_annotated)

    def routes(self) -> Routes:
        return {
            "/ready": ("GET", self._ready),
            "/status": ("GET", self._status),
            "/metrics": ("GET", self._meter.respond),
            "/vocabulary": ("GET", self._vocabulary),
            "/annotate": ("POST", self._annotate),
            "/explain": ("POST", partial(self._annotate, explain=True)),
            "/learn": ("POST", self._learn),
            "/reference": ("POST", partial(self._learn, reference=True)),
            "/forget": ("POST", self._forget),
            "/erase": ("POST", self._erase),
            "/compact": ("POST", self._compact),
            "/upload": ("POST", self._upload),
            "/withdraw": ("POST", self._withdraw),
            "/reannotate": ("POST", self._reannotate),
            "/settings": ("POST", self._settings),
        }

    async def _ready(self, request: web.BaseRequest) -> web.Response:
        ready_pipeline(self._service)
        return answer(Readiness(True))

    async def _status(self, request: web.BaseRequest) -> web.Response:
        return answer(self._meter.status())

    async def _vocabulary(self, request: web.BaseRequest) -> web.Response:
        pipeline = self._pipeline_for(request)
        vocabulary = pipeline.vocabulary
        names = dict(zip(vocabulary.ids, pipeline.concept_names, strict=False))
        uris = {concept.id: concept.uri for concept in vocabulary.concepts if concept.uri}
        return answer(Concepts(vocabulary.name, list(vocabulary.ids), names, uris))

    def _pipeline_for(self, request: web.BaseRequest) -> Pipeline:
        language = request.query.get("language") if "?" in request.raw_path else None
        try:
            return ready_pipeline(self._service).in_language(language)
        except UsageError as error:
            raise Refusal(409, "language", str(error)) from None

    async def _annotate(
        self, request: web.BaseRequest, explain: bool = False
    ) -> web.StreamResponse:
        if explain:
            switches = read_switches(request, ("all_scores",), ("language",)) | {"explain": True}
        else:
            switches = read_switches(request, ("explain", "all_scores"), ("language",))
        events, is_list = await self._events(request)
        pipeline = self._pipeline_for(request)
        is_short = sum(map(len, events)) <= LIGHT_BYTES
        photos, rejections = _decode(events) if is_short else await self._decode_aside(events)
        if rejections:
            self._tell_rejected(rejections)
            _refuse_if_all_bad(rejections, len(events))
        if not explain and request.headers.get("Accept", "").startswith("text/csv"):
            return await self._answer_table(request, pipeline, photos, rejections, switches)
        if is_short and not (switches or rejections) and Annotating.is_light(pipeline, photos):
            encoded = await self._annotating.together(pipeline, photos)
            return answer(Raw(b"[%s]" % b",".join(encoded) if is_list else encoded[0]))
        if is_list:
            return await self._answer_list(request, pipeline, photos, rejections, switches)
        [piece] = [one async for one in self._annotating.in_pieces(pipeline, photos, switches)]
        return answer(Raw(piece.encoded[0]))

    async def _answer_list(
        self,
        request: web.BaseRequest,
        pipeline: Pipeline,
        photos: list[Photo],
        rejections: list[Rejection],
        switches: dict[str, bool],
    ) -> web.StreamResponse:
        """Write annotations as they are made, with each rejection in its event's place."""
        response = web.StreamResponse(status=207 if rejections else 200, headers=JSON_HEADERS)
        waiting = {rejection.source.line: rejection for rejection in rejections}
        written = 0
        with suppress(ConnectionError):
            async for annotations in self._annotating.in_pieces(pipeline, photos, switches):
                piece: list[bytes] = []
                for annotation in annotations.encoded:
                    while (line := written + len(piece) + 1) in waiting:
                        piece.append(encode(waiting.pop(line)))
                    piece.append(annotation)
                await write_part(request, response, (b"," if written else b"[") + b",".join(piece))
                written += len(piece)
            rest = b"".join(b"," + encode(rejection) for rejection in waiting.values())
            await write_part(request, response, rest + b"]" if written else b"[]")
        return response

    async def _answer_table(
        self,
        request: web.BaseRequest,
        pipeline: Pipeline,
        photos: list[Photo],
        rejections: list[Rejection],
        switches: dict[str, bool],
    ) -> web.StreamResponse:
        """A table has no place for a rejection, so one bad photo refuses the request."""
        for first in rejections:
            raise Refusal(400, first.code, f"photo {first.source.line}: {first.reason}", rejections)
        response = web.StreamResponse(headers=CSV_HEADERS)
        table = AnnotationTable.fitting(pipeline.settings, self._map)
        with suppress(ConnectionError):
            await write_part(request, response, table.header())
            async for annotations in self._annotating.in_pieces(pipeline, photos, switches):
                await write_part(request, response, table.rows(annotations))
        return response

    async def _learn(self, request: web.BaseRequest, reference: bool = False) -> web.Response:
        switches = read_switches(request, ("wait",) if reference else ("wait", "reannotate"))
        events, _ = await self._events(request)
        rejections = await self._service.learn(events, reference=reference)
        _refuse_if_all_bad(rejections, len(events))
        if switches.get("wait"):
            await self._service.refreshed()
        if switches.get("reannotate"):
            refused = {(one.source.line or 0) - 1 for one in rejections}
            ids = await self._threads.run(partial(accepted_ids, events, refused))
            await self._service.reannotate(ids)
        return _receipt(len(events), rejections)

    async def _forget(self, request: web.BaseRequest) -> web.Response:
        switches = read_switches(request, ("wait",))
        forgetting = await read_as(request, Forgetting)
        if forgetting.ids is not UNSET:
            await self._service.forget(list(map(str, forgetting.ids)))
        if forgetting.batch is not UNSET:
            await self._service.forget_batch(forgetting.batch)
        if switches.get("wait"):
            await self._service.refreshed()
        return web.Response(status=204)

    async def _erase(self, request: web.BaseRequest) -> web.Response:
        switches = read_switches(request, ("wait",))
        ids = list(map(str, (await read_as(request, Erasing)).ids))
        await self._service.erase(ids)
        self._recent.withdrawn(ids)
        if switches.get("wait"):
            await self._service.compact()
        return web.Response(status=204)

    async def _compact(self, request: web.BaseRequest) -> web.Response:
        read_switches(request, ())
        await self._service.compact()
        return web.Response(status=204)

    async def _upload(self, request: web.BaseRequest) -> web.Response:
        read_switches(request, ())
        events, _ = await self._events(request)
        rejections = await self._service.publish(events, "unlabeled")
        _refuse_if_all_bad(rejections, len(events))
        return _receipt(len(events), rejections)

    async def _withdraw(self, request: web.BaseRequest) -> web.Response:
        read_switches(request, ())
        ids = list(map(str, (await read_as(request, Withdrawing)).ids))
        await self._service.withdraw(ids)
        # On Kafka the withdrawal may go to another worker, while it is this page that shows them.
        self._recent.withdrawn(ids)
        return web.Response(status=204)

    async def _reannotate(self, request: web.BaseRequest) -> web.Response:
        read_switches(request, ())
        ids = (await read_as(request, Reannotating)).ids
        chosen = None if ids is UNSET else list(map(str, ids))
        return answer(Reannotated(await self._service.reannotate(chosen)))

    async def _settings(self, request: web.BaseRequest) -> web.Response:
        switches = read_switches(request, ("wait",))
        change = await read_as(request, SettingsChange)
        try:
            settings = await self._service.change_settings(change)
        except UsageError as error:
            raise Refusal(409, "setting", str(error)) from None
        if switches.get("wait"):
            await self._service.refreshed()
        return answer(settings)

    async def _events(self, request: web.BaseRequest) -> tuple[list[bytes], bool]:
        """The events of a body in our own shape, and whether they came as a list."""
        try:
            events, is_list = await read_events(request)
        except Refusal as refusal:
            if refusal.status in (400, 413):  # refused whole, it counts as one rejection
                code, place = refusal.problem.code, Place(file=f"POST {request.path}")
                self._tell_rejected([Rejection.of(code, str(refusal), place, b"")])
            raise
        if self._map is None:
            return events, is_list
        headers = [
            (name, value.encode(errors="replace")) for name, value in request.headers.items()
        ]
        apply = partial(self._map.apply, events, [header_attributes(headers)] * len(events))
        is_short = sum(map(len, events)) <= LIGHT_BYTES
        return (apply() if is_short else await self._threads.run(apply)).events, is_list

    async def _decode_aside(self, events: list[bytes]) -> tuple[list[Photo], list[Rejection]]:
        return await self._threads.run(partial(_decode, events))

    def _tell_annotated(
        self,
        photos: Sequence[Photo],
        annotations: Annotations,
        seconds: float,
        all_scores: bool,
    ) -> None:
        self._meter.count("http", annotations, seconds, all_scores)
        self._recent.answered(photos, annotations, seconds, all_scores)

    def _tell_rejected(self, rejections: list[Rejection]) -> None:
        self._meter.rejected(rejections)
        self._recent.rejected(rejections)


def _decode(events: list[bytes]) -> tuple[list[Photo], list[Rejection]]:
    photos, errors = photo_decoder.decode_batch(events)
    return photos, Rejection.of_input(errors, events)


def _refuse_if_all_bad(rejections: list[Rejection], events: int) -> None:
    if rejections and len(rejections) == events:
        first = next((one for one in rejections if one.code in _CONFLICTS), rejections[0])
        status = 409 if first.code in _CONFLICTS else 400
        where = f"photo {first.source.line}: " if events > 1 else ""
        raise Refusal(status, first.code, where + first.reason, rejections)


def _receipt(events: int, rejections: list[Rejection]) -> web.Response:
    return answer(Receipt(events - len(rejections), rejections), 207 if rejections else 200)
