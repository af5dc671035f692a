"""What the page asks about photos. These paths change with the page, and are no part of the API."""

import asyncio
from collections.abc import Sequence
from functools import partial
from threading import Semaphore

from aiohttp import web
from msgspec import Struct

from photolore.agents.service import Service
from photolore.events import Photo
from photolore.vision.daemons import in_daemon
from photolore.web.annotating import Threads, ready_pipeline
from photolore.web.exchange import PRIVATE_HEADERS, Refusal, Routes, answer, read_as
from photolore.web.images import THUMBNAIL_SIDES, thumbnail
from photolore.web.inspection import Inspection, card, inspect
from photolore.web.photos import FoundPhoto, PhotoFinder
from photolore.web.pulse import version_of
from photolore.web.review import MOST_QUESTIONS, Asking, Dealer, concept_named

_thumbnail_turns = Semaphore(4)


class Opening(Struct):
    """With `photo`, it is that version which is on the screen."""

    id: str
    photo: Photo | None = None
    also: list[str] = []


class PageApi:
    def __init__(
        self, service: Service, threads: Threads, finder: PhotoFinder, dealer: Dealer
    ) -> None:
        self._service, self._threads, self._finder, self._dealer = service, threads, finder, dealer

    def routes(self) -> Routes:
        return {
            "/page/cards": ("POST", self._cards),
            "/page/questions": ("POST", self._questions),
            "/page/inspect": ("POST", self._inspect),
            "/page/concept": ("GET", self._concept),
            "/page/thumbnail": ("GET", self._thumbnail),
        }

    async def _cards(self, request: web.BaseRequest) -> web.Response:
        """The cards of those photos that are still held, with today's answers."""
        ids, pipeline = await read_as(request, list[str]), ready_pipeline(self._service)
        version = version_of(self._service, pipeline)
        held = [(one, one.entry) for one in self._finder.find(ids[:MOST_QUESTIONS]) if one.entry]
        stale = [
            (found, entry)
            for found, entry in held
            if entry.version != version or not entry.annotation or entry.annotation.image_error
        ]
        photos = [entry.photo for _, entry in stale]
        seen = await self._finder.looks(photos, [found for found, _ in stale], pipeline)
        annotations = await self._threads.run(
            partial(pipeline.annotate, photos, explain=False, all_scores=False, seen=seen)
        )
        for (_, entry), annotation in zip(stale, annotations, strict=True):
            entry.annotation, entry.version = annotation, version
        return answer([card(entry.photo, entry.annotation, pipeline) for _, entry in held])

    async def _questions(self, request: web.BaseRequest) -> web.Response:
        asking = await read_as(request, Asking)
        questions, lost = await self._dealer.deal(asking)
        photos = [question.photo for question in questions]
        inspections = await self._inspections(
            photos,
            self._finder.find([photo.id for photo in photos]),
            [[question.concept] for question in questions],
            explain=asking.concept is None,
        )
        dealt = [
            {"concept": question.concept, "inspection": inspection}
            for question, inspection in zip(questions, inspections, strict=True)
        ]
        return answer({"questions": dealt, "lost": lost})

    async def _inspect(self, request: web.BaseRequest) -> web.Response:
        opening = await read_as(request, Opening)
        [found] = self._finder.find([opening.id])
        photo = opening.photo or found.photo
        if photo is None or found.is_withdrawn:
            raise Refusal(404, "gone", "the photo was withdrawn, or is no longer held")
        [inspection] = await self._inspections([photo], [found], [opening.also], explain=True)
        return answer(inspection)

    async def _inspections(
        self,
        photos: Sequence[Photo],
        found: Sequence[FoundPhoto],
        concepts: Sequence[Sequence[str]],
        explain: bool,
    ) -> list[Inspection]:
        pipeline = ready_pipeline(self._service)
        looks = await self._finder.looks(photos, found, pipeline)
        return await self._threads.run(
            lambda: [
                inspect(photo, seen, pipeline, one, also, explain)
                for photo, seen, one, also in zip(photos, looks, found, concepts, strict=True)
            ]
        )

    async def _concept(self, request: web.BaseRequest) -> web.Response:
        return answer(concept_named(request.query.get("name", ""), ready_pipeline(self._service)))

    async def _thumbnail(self, request: web.BaseRequest) -> web.Response:
        """Only of a photo that is held, so a withdrawn one has none."""
        [found] = self._finder.find([request.query.get("id", "")])
        if found.photo is None:
            raise Refusal(404, "gone", "the photo was withdrawn, or is no longer held")
        versions = [found.photo, *(example.photo for example in found.held.examples)]
        image = request.query.get("image", found.photo.image)
        root = ready_pipeline(self._service).settings.images
        side = THUMBNAIL_SIDES.get(request.query.get("size", ""), THUMBNAIL_SIDES["small"])
        jpeg = None
        if root and image and image in (photo.image for photo in versions):
            reading = in_daemon(_thumbnail_turns, partial(thumbnail, root, image, side))
            jpeg = await asyncio.wrap_future(reading)
        if jpeg is None:
            return web.Response(status=204)
        return web.Response(body=jpeg, content_type="image/jpeg", headers=PRIVATE_HEADERS)
