"""A second process that scores batches. It holds nothing but a pipeline, so it can be replaced."""

import logging
from collections.abc import Sequence
from concurrent.futures import Future

from photolore.annotating.pipeline import Pipeline
from photolore.annotating.scored_batch import ImagesByPath, ScoredBatch, score_batch
from photolore.system.child_process import ChildProcess
from photolore.system.sharing import SharedFile

log = logging.getLogger(__name__)
_pipeline: Pipeline | None = None
"""The child's."""


class ScoringProcess:
    """Ask it from one thread. It answers in the order that it was asked."""

    def __init__(self) -> None:
        self._child = ChildProcess("scoring")
        self._child.submit(_start)
        self._held: Pipeline | None = None

    def score(
        self, pipeline: Pipeline, events: Sequence[bytes], images: ImagesByPath | None = None
    ) -> Future[ScoredBatch]:
        """The future fails if the process dies. The next batch then gets a new one."""
        if not self._child.is_alive:
            log.warning("the scoring process died, and is replaced")
            self._child.close()
            self._child, self._held = ChildProcess("scoring"), None
        new = None if pipeline is self._held else pipeline.file
        self._held = pipeline
        return self._child.submit(_score, new, events, images)

    def close(self) -> None:
        self._child.close()


def _start() -> None:
    """Asking for it has the child import this module, while the parent is still busy."""


def _score(
    new: SharedFile[Pipeline] | None, events: Sequence[bytes], images: ImagesByPath | None
) -> ScoredBatch:
    global _pipeline
    if new:
        # The last one stays alive meanwhile, as the two share what they know of words.
        _last, _pipeline = _pipeline, None
        _pipeline = Pipeline.load(new)
    assert _pipeline is not None
    return score_batch(_pipeline, events, images)
