"""Annotating for requests: light work in shared batches on the event loop, the rest in threads."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from typing import TypeVar

from photolore.events import Annotation, Photo
from photolore.pipeline import Pipeline
from photolore.service import Service
from photolore.web.exchange import Refusal

T = TypeVar("T")
Report = Callable[[Sequence[Photo], Sequence[Annotation], float, bool], None]
"""Takes photos, their annotations, the seconds they took, and whether all scores are listed."""

# Up to this many bytes, annotating takes less time than handing it to a thread and back.
LIGHT_BYTES = 4096
_QUICK_METHODS = ("ridge",)
_THREADS = 4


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

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self, work)


class _Turn:
    """The photos of the requests that one turn of the event loop handles."""

    def __init__(self) -> None:
        self.began = monotonic()
        self.photos: list[Photo] = []
        self.annotations: list[Annotation] | None = None


class Annotating:
    def __init__(self, threads: Threads, report: Report) -> None:
        self._threads, self._report = threads, report
        self._turn: _Turn | None = None

    @staticmethod
    def is_light(pipeline: Pipeline, photos: Sequence[Photo]) -> bool:
        """Whether these few photos need neither pixels, explanations nor a slow method."""
        settings = pipeline.settings
        if pipeline.eyes and any(photo.image for photo in photos):
            return False
        return settings.method in _QUICK_METHODS and not settings.explain

    async def together(self, pipeline: Pipeline, photos: Sequence[Photo]) -> list[Annotation]:
        """Annotate in one batch with other requests: a call costs as much as dozens of photos."""
        turn = self._turn = self._turn or _Turn()
        start = len(turn.photos)
        turn.photos += photos
        await asyncio.sleep(0)
        # The first request to wake does the work of all.
        if turn.annotations is None:
            self._turn = None
            turn.annotations = pipeline.annotate(turn.photos)
            seconds = monotonic() - turn.began
            self._report(turn.photos, turn.annotations, seconds, pipeline.settings.all_scores)
        return turn.annotations[start : start + len(photos)]

    async def in_pieces(
        self, pipeline: Pipeline, photos: Sequence[Photo], switches: dict[str, bool]
    ) -> AsyncIterator[list[Annotation]]:
        """A piece at a time, so that a long list's answer is never in memory whole."""
        began, done = monotonic(), 0
        all_scores = switches.get("all_scores", pipeline.settings.all_scores)
        steps = pipeline.annotate_in_steps(
            photos, explain=switches.get("explain"), all_scores=all_scores
        )
        while done < len(photos):
            annotations = await self._threads.run(partial(next, steps))
            some = photos[done : done + len(annotations)]
            done += len(some)
            self._report(some, annotations, monotonic() - began, all_scores)
            yield annotations
