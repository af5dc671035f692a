"""A second process that scores batches. It holds nothing but pipelines, so it can be replaced."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future

from photolore.annotating.pipeline import Pipeline
from photolore.annotating.scored_batch import ImagesByPath, ScoredBatch, score_batch
from photolore.methods.base import NewestLabels
from photolore.system.child_process import ChildProcess
from photolore.system.memory import free_large_arrays_at_once
from photolore.system.sharing import SharedFile

log = logging.getLogger(__name__)
_loaded: dict[int, tuple[Pipeline, Iterator[bool]]] = {}
"""The child's pipelines, by their `id` in the parent, each with the rest of its warm-up."""
_scoring: Pipeline | None = None


class ScoringProcess:
    """Ask it from one thread. It answers in the order that it was asked.

    If the process dies, the futures in hand fail, and the next call starts a new one.
    """

    def __init__(self) -> None:
        self._child = ChildProcess("scoring")
        self._child.submit(_start)
        self._held: list[Pipeline] = []
        """The one that scores, and then any that warms up to follow it."""
        self._scoring: Pipeline | None = None
        """The first of those, or an adjusted copy of it."""

    def score(
        self, pipeline: Pipeline, events: Sequence[bytes], images: ImagesByPath | None = None
    ) -> Future[ScoredBatch]:
        fitted = pipeline.fitted
        self._hold([fitted] if fitted not in self._held[:1] else self._held)
        if pipeline is not self._scoring:
            self._scoring = pipeline
            self._child.submit(_use, id(fitted), pipeline.newest_labels)
        return self._child.submit(_score, events, images)

    def warm_up(self, pipeline: Pipeline) -> Future[bool]:
        """Take one short step, between the batches of the last pipeline. False once it is warm."""
        self._hold(self._held if pipeline in self._held else [*self._held[-1:], pipeline])
        return self._child.submit(_warm_up, id(pipeline))

    def _hold(self, pipelines: list[Pipeline]) -> None:
        if not self._child.is_alive:
            log.warning("the scoring process died, and is replaced")
            self._child.close()
            self._child, self._held, self._scoring = ChildProcess("scoring"), [], None
        for new in pipelines:
            if new not in self._held:
                self._child.submit(_load, id(new), new.file)
        # Only now, as a new model takes over what an old one knows of words.
        for old in self._held:
            if old not in pipelines:
                self._child.submit(_drop, id(old))
        self._held = pipelines

    def close(self) -> None:
        self._child.close()


def _start() -> None:
    """Asking for it has the child import this module, while the parent is still busy."""
    free_large_arrays_at_once()


def _load(key: int, file: SharedFile[Pipeline]) -> None:
    pipeline = Pipeline.load(file)
    _loaded[key] = pipeline, pipeline.model.warm_up()


def _drop(key: int) -> None:
    del _loaded[key]


def _warm_up(key: int) -> bool:
    return next(_loaded[key][1], False)


def _use(key: int, newest: NewestLabels | None) -> None:
    global _scoring
    _scoring = None  # so that after a failure no other model answers in its name
    fitted = _loaded[key][0]
    _scoring = fitted.adjusted(newest) if newest else fitted


def _score(events: Sequence[bytes], images: ImagesByPath | None) -> ScoredBatch:
    assert _scoring is not None, "the model could not be loaded"
    return score_batch(_scoring, events, images)
