"""The page's Try view: typed words, or a dropped file. Nothing is learned, and no pixel is kept."""

from collections import OrderedDict
from functools import partial
from secrets import token_hex

from aiohttp import web
from msgspec import Struct, structs

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.decoding import encode, photo_decoder
from photolore.errors import EventError
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.vision.limits import MAX_IMAGE_BYTES, MAX_XMP_BYTES
from photolore.web.annotating import Threads, ready_pipeline
from photolore.web.exchange import Refusal, Routes, answer, read_as, read_body
from photolore.web.images import Dropped, read_dropped
from photolore.web.inspection import inspect

_DROPPED_IMAGES_KEPT = 32


class TriedPhoto(Struct):
    """`image` is the name that a dropped image was given."""

    tags: list[str]
    title: str = ""
    description: str = ""
    image: str = ""


class TrialApi:
    def __init__(self, service: Service, threads: Threads) -> None:
        self._service, self._threads = service, threads
        self._dropped: OrderedDict[str, Dropped] = OrderedDict()

    def routes(self) -> Routes:
        return {"/page/try": ("POST", self._try), "/page/drop": ("POST", self._drop)}

    async def _drop(self, request: web.BaseRequest) -> web.Response:
        """The body is a sidecar of `?sidecar=N` bytes, if there is one, and then the image."""
        image_encoder = ready_pipeline(self._service).image_encoder
        length = request.query.get("sidecar", "0")
        if not (length.isdecimal() and len(length) < 20):
            raise Refusal(400, "query", "sidecar is a number of bytes")
        content = await read_body(request, MAX_IMAGE_BYTES + min(int(length), MAX_XMP_BYTES))
        read = partial(read_dropped, content[int(length) :], content[: int(length)], image_encoder)
        dropped, preview = await self._threads.run(read)
        name = token_hex(8)
        self._dropped[name] = dropped
        if len(self._dropped) > _DROPPED_IMAGES_KEPT:
            self._dropped.popitem(last=False)
        photo, features = dropped
        trial = TriedPhoto(list(photo.tags), photo.title, photo.description, name)
        return answer({"trial": trial, "has_pixels": features is not None, "preview": preview})

    async def _try(self, request: web.BaseRequest) -> web.Response:
        trial, pipeline = await read_as(request, TriedPhoto), ready_pipeline(self._service)
        if trial.image and trial.image not in self._dropped:
            raise Refusal(404, "image", "the image is no longer held; drop it in again")
        dropped, features = self._dropped.get(trial.image, (Photo("none"), None))
        # An id of its own, so that no other photo's verdicts hold for it.
        fields = {"id": token_hex(8), "exif": dropped.exif, "image": None}
        try:
            photo = photo_decoder.decode(encode(structs.asdict(trial) | fields))
        except EventError as error:
            raise Refusal(400, error.code, str(error)) from None
        return answer(await self._threads.run(partial(_outcome, photo, features, pipeline)))


def _outcome(photo: Photo, features: ImageFeatures | None, pipeline: Pipeline) -> dict[str, object]:
    [answered] = pipeline.annotate([photo], explain=True, all_scores=False, seen=[features])
    stages = answered.explanation.stages if answered.explanation else []
    return {"rows": inspect(photo, features, pipeline).rows, "stages": stages}
