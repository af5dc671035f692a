"""Annotating for requests: light work in shared batches on the event loop, the rest in threads."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from typing import TypeVar

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.events import Photo
from photolore.web.exchange import Refusal

T = TypeVar("T")
Report = Callable[[Sequence[Photo], Annotations, float, bool], None]
"""Takes photos, their annotations, the seconds they took, and whether all scores are listed."""

# Up to this many bytes, annotating takes less time than handing it to a thread and back.
LIGHT_BYTES = 4096
_QUICK_METHODS = ("ridge",)
_THREADS = 4
# A request takes three turns of the loop from its socket to its handler. While more keep coming,
# waiting for them saves calls; a lone request waits for nothing.
_GATHERING_TURNS = 4


def ready_pipeline(service: Service) -> Pipeline:
    pipeline = service.pipeline
    if pipeline is None:
        raise Refusal(
            503, "not_ready", "the model is still catching up", headers={"Retry-After": "1"}
        )
    return pipeline


class Threads(ThreadPoolExecutor):
    """Threads of the web's own, so that slow requests never hold up the worker's."""

    def __init__(self) -> None:
        super().__init__(_THREADS, "photolore-web")
        self._for_images = ThreadPoolExecutor(_THREADS, "photolore-web-images")

    async def run(self, work: Callable[[], T], *, reads_images: bool = False) -> T:
        """Work that reads images has threads apart, as a store that hangs would take them all."""
        threads = self._for_images if reads_images else self
        return await asyncio.get_running_loop().run_in_executor(threads, work)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._for_images.shutdown(wait, cancel_futures=cancel_futures)
        super().shutdown(wait, cancel_futures=cancel_futures)


def _reads_images(pipeline: Pipeline, photos: Sequence[Photo]) -> bool:
    return pipeline.image_encoder is not None and any(photo.image for photo in photos)


class _Gathering:
    """The photos of requests that arrive together."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.began = monotonic()
        self.pipeline = pipeline
        self.photos: list[Photo] = []
        self.encoded: list[bytes] = []
        self.error: Exception | None = None
        self.is_done = asyncio.Event()


class Annotating:
    def __init__(self, threads: Threads, report: Report) -> None:
        self._threads, self._report = threads, report
        self._gathering: _Gathering | None = None

    @staticmethod
    def is_light(pipeline: Pipeline, photos: Sequence[Photo]) -> bool:
        """Whether these few photos need neither pixels, explanations nor a slow method."""
        settings = pipeline.settings
        if _reads_images(pipeline, photos):
            return False
        return settings.method in _QUICK_METHODS and not settings.explain

    async def together(self, pipeline: Pipeline, photos: Sequence[Photo]) -> list[bytes]:
        """Their JSON, from a batch shared with other requests: a call costs dozens of photos."""
        gathering = self._gathering
        if gathering is None or gathering.pipeline is not pipeline:
            gathering = self._gathering = _Gathering(pipeline)
            asyncio.get_running_loop().call_soon(self._gather, gathering, len(photos), 1)
        start = len(gathering.photos)
        gathering.photos += photos
        await gathering.is_done.wait()
        if gathering.error:
            raise gathering.error
        return gathering.encoded[start : start + len(photos)]

    def _gather(self, gathering: _Gathering, earlier_size: int, turns: int) -> None:
        photos, pipeline = gathering.photos, gathering.pipeline
        if len(photos) > earlier_size and turns < _GATHERING_TURNS:
            asyncio.get_running_loop().call_soon(self._gather, gathering, len(photos), turns + 1)
            return
        if self._gathering is gathering:
            self._gathering = None
        try:
            annotations = pipeline.annotate(photos)
            gathering.encoded, seconds = annotations.encoded, monotonic() - gathering.began
            self._report(photos, annotations, seconds, pipeline.settings.all_scores)
        except Exception as error:
            gathering.error = error
        gathering.is_done.set()

    async def in_pieces(
        self, pipeline: Pipeline, photos: Sequence[Photo], switches: dict[str, bool]
    ) -> AsyncIterator[Annotations]:
        """A piece at a time, so that a long list's answer is never in memory whole."""
        began, done = monotonic(), 0
        all_scores = switches.get("all_scores", pipeline.settings.all_scores)
        scored_steps = pipeline.scored_steps(
            photos, explain=switches.get("explain"), all_scores=all_scores
        )
        steps, reads_images = map(pipeline.render, scored_steps), _reads_images(pipeline, photos)
        while done < len(photos):
            annotations = await self._threads.run(partial(next, steps), reads_images=reads_images)
            some = photos[done : done + len(annotations)]
            done += len(some)
            self._report(some, annotations, monotonic() - began, all_scores)
            yield annotations
