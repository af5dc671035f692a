"""Learning and annotating from Python, with no broker."""

import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from time import monotonic
from typing import Any, Self

from msgspec.structs import replace

from photolore.annotating.pipeline import Pipeline, check_settings
from photolore.annotating.questions import Question, QuestionPool, offered_concept
from photolore.decoding import Event, as_events, id_texts, photo_decoder
from photolore.errors import EventError, UsageError
from photolore.events import Annotation, Rejection
from photolore.events.image_features import ImageEncoder
from photolore.events.map_files import MapSource
from photolore.events.mapping import EventMap, open_map, through
from photolore.learning.dataset import EXAMPLES_PER_COUNT, Dataset, MemoryDataset, batched
from photolore.learning.intake import Admitted, Intake
from photolore.methods import find_method
from photolore.settings import DEFAULT_METHOD, Settings
from photolore.state import teaching
from photolore.state.awaited import late_images
from photolore.state.database import holds_state
from photolore.state.status import Status
from photolore.state.store import State
from photolore.vision import open_image_encoder
from photolore.vision.limits import CORES
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Vocabulary

_PHOTOS_FOR_TWO_CORES = 80_000
log = logging.getLogger(__name__)


@dataclass
class Learned:
    """The outcome of `Annotator.learn`. A rejection's line is its event's position, from 1."""

    accepted: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    unseen: dict[str, str] = field(default_factory=dict)
    """By photo id: why its image could not be used. See also `Annotator.fetch_images`."""


class Annotator:
    """Learns labeled photos into a state, and annotates others from it.

    With no `state`, what is learned lasts until `close`. `settings` are the fields of
    `photolore.settings.Settings`, such as `thresholds` and `images`. With a `map`, photos may
    come in a site's own shape.
    """

    def __init__(
        self,
        state: str | PathLike[str] | None = None,
        vocabulary: str | PathLike[str] | Vocabulary | None = None,
        *,
        method: str | None = None,
        read_only: bool = False,
        map: MapSource | EventMap | None = None,
        **settings: Any,
    ) -> None:
        self._map = open_map(map)
        self.settings = Settings(method=method or DEFAULT_METHOD, **settings)
        if self.settings.images is not None:
            self.settings = replace(self.settings, images=str(self.settings.images))
        if vocabulary is not None and not isinstance(vocabulary, Vocabulary):
            vocabulary = load_vocabulary(vocabulary)
        self._scratch = TemporaryDirectory(prefix="photolore-") if state is None else None
        self._folder = Path(self._scratch.name if self._scratch else state or "")
        self._read_only = read_only
        self._state: State | None = None
        self._pipeline: Pipeline | None = None
        self._is_stale, self._is_closed = True, False
        self._fitting, self._next_fetch = Lock(), 0.0
        try:
            self.vocabulary = self._open(vocabulary, method)
        except BaseException:
            self.close()
            raise

    def _open(self, asked: Vocabulary | None, method: str | None) -> Vocabulary:
        if not self._read_only or holds_state(self._folder):
            self._state = State(self._folder, method=method, read_only=self._read_only)
        else:
            log.warning("there is no state in %s, so nothing has been learned", self._folder)
        vocabulary = teaching.resolve_vocabulary(
            self._state.vocabulary if self._state else None, asked
        )
        check_settings(self.settings, vocabulary)
        if self._state and not self._read_only:
            teaching.adopt_vocabulary(self._state, vocabulary)
        elif self._state:
            teaching.check_related(self._state, vocabulary)
        return vocabulary

    @cached_property
    def image_encoder(self) -> ImageEncoder | None:
        return open_image_encoder(self.settings) if self.settings.images else None

    def learn(
        self, photos: Iterable[Event], *, reference: bool = False, batch: str = ""
    ) -> Learned:
        """Learn labeled photos, or with `reference` keyworded ones. Bad ones are reported."""
        learned = Learned()
        for events in batched(as_events(photos), EXAMPLES_PER_COUNT):
            admitted = self.learn_events(
                through(self._map, events), reference=reference, batch=batch
            )
            first = learned.accepted + len(learned.rejections) + 1
            learned.accepted += len(admitted.facts)
            learned.unseen |= admitted.unseen
            learned.rejections += Rejection.of_input(admitted.errors, events, first)
        return learned

    def learn_events(
        self, events: Sequence[bytes], *, reference: bool = False, batch: str = ""
    ) -> Admitted:
        """Learn one batch of JSON events, durably."""
        state = self._writable()
        self._fetch_now_and_then()
        versions = state.local_versions(len(events))
        admitted = self._intake.admit(
            events, versions.__getitem__, reference=reference, batch=batch
        )
        state.apply(admitted.facts)
        self._is_stale = True
        return admitted

    def learning_many(self, photos: int) -> AbstractContextManager[None]:
        """Wrap it around the learning of about so many, to use a second core if that pays."""
        state = self._writable()
        # A crash costs a recount of all that is held, which must not dwarf this job.
        is_large = photos >= max(_PHOTOS_FOR_TWO_CORES, state.summary.photos // 4)
        if is_large and CORES > 1 and find_method(state.summary.method).tally:
            return state.counting_aside()
        return nullcontext()

    def fetch_images(self) -> int:
        """Try the images that an outage kept from being learned. Returns how many still wait."""
        self._fetch()
        return self._writable().summary.awaited_images

    def _fetch(self, give_up: Callable[[], bool] | None = None) -> None:
        state = self._writable()
        if state.summary.awaited_images and self.image_encoder:
            for facts in late_images(state, self.image_encoder, give_up):
                state.add_late_images(facts)
                self._is_stale = True

    def _fetch_now_and_then(self) -> None:
        """Spend at most a tenth of the time on a store that still fails, and none on a slow one."""
        if self._state and not self._read_only and (started := monotonic()) >= self._next_fetch:
            self._fetch(lambda: bool(self.image_encoder and self.image_encoder.is_slow))
            self._next_fetch = started + 10 * (monotonic() - started)

    @cached_property
    def _intake(self) -> Intake:
        return Intake(self.vocabulary, self.image_encoder)

    def forget(self, *ids: str | int) -> list[str]:
        """Unlearn photos. Returns the ids that were not held."""
        unknown = teaching.forget_photos(self._writable(), id_texts(ids))
        self._is_stale = True
        return unknown

    def erase(self, *ids: str | int) -> list[str]:
        """Unlearn photos, and take their bytes off the disk. Returns the ids that were not held."""
        unknown = teaching.forget_photos(self._writable(), id_texts(ids), erase=True)
        self._is_stale = True
        self.compact()
        return unknown

    def compact(self) -> None:
        """Rewrite the state, so that nothing of forgotten photos stays in its folder."""
        # A fit under way would keep the old files, and then save a model made from them.
        with self._fitting:
            self._writable().compact()

    def forget_batch(self, batch: str) -> int:
        """Forget a batch of labels. Returns how many photos it had labeled."""
        photos = teaching.photos_in_batch(self._writable(), batch)
        teaching.forget_batch(self._writable(), batch)
        self._is_stale = True
        return photos

    def annotate(
        self,
        photos: Iterable[Event],
        *,
        explain: bool | None = None,
        all_scores: bool | None = None,
        language: str | None = None,
    ) -> list[Annotation]:
        """One annotation a photo, in order. A bad photo raises `EventError`."""
        events = through(self._map, list(as_events(photos)))
        decoded, errors = photo_decoder.decode_batch(events)
        for at, error in errors.items():
            raise EventError(error.code, f"photo {at + 1}: {error}")
        pipeline = self.pipeline().in_language(language)
        return list(pipeline.annotate(decoded, explain=explain, all_scores=all_scores))

    def review(self, limit: int = 10, *, concept: str | None = None) -> list[Question]:
        """The unanswered questions about the sample and the references that teach the most.

        Answer one by learning its photo with `confirmed` or `rejected`.
        """
        pipeline, labels = self.pipeline(), self._state.labels if self._state else None
        concept = concept and offered_concept(concept, pipeline)
        return QuestionPool.of(self.dataset(), pipeline, labels).best(limit, concept)

    def pipeline(self) -> Pipeline:
        """The pipeline for all that is held, fitted now if anything changed."""
        with self._fitting:
            self._fetch_now_and_then()
            if self._is_stale or self._pipeline is None:
                self._is_stale = False
                previous, self._pipeline = self._pipeline, None
                folder = self._folder if self._state and not self._scratch else None
                labels = self._state.labels if self._state else None
                self._pipeline = Pipeline(
                    self.dataset(), self.settings, self.image_encoder, previous, folder, labels
                )
            return self._pipeline

    def prepare(self) -> None:
        """Fit and save the default method's model, so that the next process answers at once."""
        if self._writable().summary.method == self.settings.method == DEFAULT_METHOD:
            self.pipeline()

    def dataset(self) -> Dataset:
        if self._is_closed:
            raise UsageError("this annotator is closed")
        return self._state.view(self.vocabulary) if self._state else MemoryDataset(self.vocabulary)

    def status(self) -> Status:
        return Status.of(self.dataset(), self.vocabulary)

    def _writable(self) -> State:
        if self._state is None or self._read_only:
            raise UsageError("this annotator is closed, or was opened read-only")
        return self._state

    def close(self) -> None:
        self._is_closed = self._is_stale = True
        if self._state:
            self._state.close()
            self._state = None
        if self._scratch:
            self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
