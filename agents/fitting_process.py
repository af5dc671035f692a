"""Fits models in a process of its own, which reads the state as any other reader does."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from photolore.annotating.pipeline import Pipeline
from photolore.errors import PhotoloreError
from photolore.events.image_features import ImageEncoder
from photolore.settings import Settings
from photolore.state.store import State
from photolore.state.tables import SealedSum
from photolore.system.child_process import ChildProcess, ProcessDied
from photolore.system.memory import free_large_arrays_at_once, give_back_memory
from photolore.system.sharing import SharedFile

_ATTEMPTS = 3
# Where cores are short, annotating goes first, and a fit gets about a tenth of one.
_NICENESS = 10
# From here on, a fit's memory matters more than a part of its speed.
_PHOTOS_OF_A_LARGE_FIT = 250_000
log = logging.getLogger(__name__)


class _NeedsText(PhotoloreError):
    """Its arguments are phrases, which only the parent's image model can embed."""


@dataclass
class _TextEmbeddings:
    """Is an `EmbeddingSpace`, in a process that has no image model."""

    model: str
    phrases: Sequence[str] = ()
    vectors: NDArray[np.float32] | None = None

    def embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        if tuple(phrases) != self.phrases:
            raise _NeedsText(*phrases)
        return self.vectors


class FittingProcess:
    """`fit` blocks. The state must not be compacted meanwhile."""

    def __init__(self, state: State, image_encoder: ImageEncoder | None) -> None:
        self._state, self._image_encoder = state, image_encoder
        self._text: _TextEmbeddings | None = None
        self._child: ChildProcess | None = None
        self._is_closed = False

    def start(self) -> ChildProcess:
        if self._is_closed:
            raise ProcessDied("closed")
        if self._child is None or not self._child.is_alive:
            if self._child:
                self._child.close()
            self._child = ChildProcess("fitting")
            self._child.submit(_start)
        return self._child

    def fit(self, settings: Settings) -> Pipeline | None:
        """None if the state has been cleared."""
        for _ in range(_ATTEMPTS):
            try:
                return self._fit(settings)
            except ProcessDied as death:
                if self._is_closed:
                    return None
                log.warning("the fitting process died (%s), and is replaced", death)
        raise PhotoloreError(
            f"the process that fits the model died {_ATTEMPTS} times in a row. The usual cause is"
            " too little memory: a worker with a million labels needs 2 GiB"
        )

    def _fit(self, settings: Settings) -> Pipeline | None:
        child, state, encoder = self.start(), self._state, self._image_encoder
        if encoder:
            self._text = self._text or _TextEmbeddings(encoder.model)
        give_back_memory()  # for the child to take
        try:
            file = child.submit(_fit, state.folder, settings, self._text).result()
        except _NeedsText as needed:
            assert encoder is not None
            self._text = _TextEmbeddings(
                encoder.model, needed.args, encoder.embed_text(list(needed.args))
            )
            return self._fit(settings)
        if file is None:
            return None
        if sums := child.submit(_take_sums).result():
            state.store_sums(sums.load())
        del sums
        give_back_memory()
        return Pipeline.load(file, encoder, state.labels)

    def close(self) -> None:
        self._is_closed = True
        if self._child:
            self._child.close()


# The child's side.
_last: Pipeline | None = None
_sums: dict[str, SealedSum] = {}


def _start() -> None:
    """Asking for it has the child import this module, while the parent is still busy."""


def _fit(
    folder: Path, settings: Settings, text: _TextEmbeddings | None
) -> SharedFile[Pipeline] | None:
    global _last, _sums
    if _last:
        os.nice(max(0, _NICENESS - os.nice(0)))
    with closing(State(folder, read_only=True)) as state:
        if state.vocabulary is None:
            return None
        if state.summary.photos > _PHOTOS_OF_A_LARGE_FIT:
            free_large_arrays_at_once()
        view, _sums = state.view(), state.sums
        # The parent does not compact meanwhile, so what is saved cannot outlive an erasure.
        view.read_only = False
        _last = Pipeline(view, settings, previous=_last, folder=folder, space=text)
    return SharedFile.of(_last)


def _take_sums() -> SharedFile[dict[str, SealedSum]] | None:
    """The last fit's sums that are worth storing, which only the writer can do."""
    worthy = {table: one for table, one in _sums.items() if one.is_worth_storing}
    file = SharedFile.of(worthy) if worthy else None
    _sums.clear()
    worthy.clear()
    give_back_memory()
    return file
