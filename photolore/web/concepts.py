"""For each concept: how often it is given, its labels, its precision and its latest photos."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from functools import partial
from heapq import nlargest
from itertools import islice
from time import monotonic, time
from typing import NamedTuple

import numpy as np
from aiohttp import web
from msgspec import Struct
from numpy.typing import NDArray

from photolore.agents.service import Service
from photolore.annotating.pipeline import Pipeline
from photolore.learning.bounds import Bound
from photolore.learning.dataset import batched
from photolore.learning.examples import Example, label_matrices
from photolore.learning.facts import Sampled
from photolore.state.store import State
from photolore.web.annotating import Threads, ready_pipeline
from photolore.web.exchange import Routes, answer
from photolore.web.inspection import card
from photolore.web.photos import PhotoFinder

_PHOTOS, _MOST_LABELS = Bound(4_000_000, 200, 2000), 20_000
_LATEST = 4
_POINTS, _SECONDS_A_POINT, _SHARE_OF_TIME = 120, 30, 0.02
log = logging.getLogger(__name__)


class ConceptFigures(Struct):
    id: str
    rate: float
    shown: int
    """How many labeled photos show it, and next how many do not."""
    absent: int
    precision: float | None
    latest: list[str]


class Survey(NamedTuple):
    version: tuple[str, str, str]
    at: float
    photos: int
    are_labels_counted: bool
    """Else they are estimated from a fair share of the labeled photos."""
    concepts: list[ConceptFigures]


class ConceptApi:
    """Trends are kept from the first visit on, so a worker that nobody looks at pays nothing."""

    def __init__(self, service: Service, threads: Threads, finder: PhotoFinder) -> None:
        self._service, self._threads, self._finder = service, threads, finder
        self._survey: Survey | None = None
        self._past: deque[tuple[float, dict[str, float | None]]] = deque(maxlen=_POINTS)
        self._surveying, self._is_wanted = asyncio.Lock(), asyncio.Event()

    def routes(self) -> Routes:
        return {"/page/concepts": ("GET", self._respond)}

    def want(self) -> None:
        self._is_wanted.set()

    async def run(self) -> None:
        while await self._is_wanted.wait():
            started = monotonic()
            try:
                if pipeline := self._service.pipeline:
                    await self._current(pipeline.fitted)
            except Exception:
                log.exception("the concepts' figures could not be worked out")
            await asyncio.sleep(max(_SECONDS_A_POINT, (monotonic() - started) / _SHARE_OF_TIME))

    async def _current(self, pipeline: Pipeline) -> Survey:
        async with self._surveying:
            state, last = self._service.state, self._survey
            if last and last.version == _version(state, pipeline):
                return last
            self._survey = now = await self._threads.run(partial(survey, state, pipeline))
            if not self._past or now.at - self._past[-1][0] >= _SECONDS_A_POINT:
                self._past.append((now.at, {one.id: one.precision for one in now.concepts}))
            return now

    async def _respond(self, request: web.BaseRequest) -> web.Response:
        pipeline = ready_pipeline(self._service)
        now = await self._current(pipeline.fitted)
        ids = list({photo_id for concept in now.concepts for photo_id in concept.latest})
        photos = [one.photo for one in self._finder.find(ids)]
        past = [points for at, points in self._past if at < now.at]
        trends = {
            one.id: [points[one.id] for points in past if points.get(one.id) is not None]
            for one in now.concepts
        }
        return answer(
            {
                "photos": now.photos,
                "are_labels_counted": now.are_labels_counted,
                "is_calibrated": pipeline.settings.method == "ridge",
                "concepts": now.concepts,
                "trends": trends,
                "since": self._past[0][0],
                "cards": [card(photo, None, pipeline) for photo in photos if photo],
            }
        )


def _version(state: State, pipeline: Pipeline) -> tuple[str, str, str]:
    return pipeline.name, state.summary.fingerprint, state.summary.references_fingerprint


def survey(state: State, pipeline: Pipeline) -> Survey:
    """A concept's precision is the mean, over the recent photos that the model gives it to, of
    their own label where they have one, and else of its score."""
    version, vocabulary = _version(state, pipeline), pipeline.vocabulary
    view, width = state.view(vocabulary), len(vocabulary)
    labels, counted = np.zeros((2, width)), 0
    for some in batched(islice(view.examples(), _MOST_LABELS), pipeline.photos_per_step):
        shown, judged = label_matrices(some, vocabulary, view.judged_sets, implied=True)
        labels += [shown.sum(axis=0), (judged & ~shown).sum(axis=0)]
        counted += len(some)
    labels *= view.photos / max(1, counted)

    most = _PHOTOS(width)
    examples = _newest_uploads(state, most)
    examples += islice(view.reference_examples(), most - len(examples))
    given, right = np.zeros(width), np.zeros(width)
    latest: list[list[str]] = [[] for _ in range(width)]
    for some in batched(examples, pipeline.photos_per_step):
        chosen, chances = _judged_scores(some, state, pipeline)
        given += chosen.sum(axis=0)
        right += (chances * chosen).sum(axis=0)
        for row, column in np.argwhere(chosen & (chances > 0)).tolist():
            if len(latest[column]) < _LATEST:
                latest[column].append(some[row].photo.id)
    concepts = [
        ConceptFigures(
            name,
            round(float(given[at]) / max(1, len(examples)), 4),
            round(labels[0, at]),
            round(labels[1, at]),
            round(float(right[at] / given[at]), 3) if given[at] else None,
            latest[at],
        )
        for at, name in enumerate(vocabulary.ids)
        if name not in pipeline.settings.deny
    ]
    return Survey(version, time(), len(examples), counted == view.photos, concepts)


def _newest_uploads(state: State, most: int) -> list[Example]:
    uploads = (
        fact
        for digests in batched(state.sample.digests, most)
        for facts in state.sample.read(digests).values()
        for fact in facts
        if isinstance(fact, Sampled)
    )
    newest = nlargest(most, uploads, key=lambda upload: (upload.since, upload.version.offset))
    return [upload.example for upload in newest]


def _judged_scores(
    examples: Sequence[Example], state: State, pipeline: Pipeline
) -> tuple[NDArray[np.bool_], NDArray[np.float32]]:
    """What is given, and how likely each concept is to be there."""
    photos = [one.photo for one in examples]
    model = pipeline.image_encoder and pipeline.image_encoder.model
    seen = [
        one.features if one.features and one.features.model == model else None for one in examples
    ]
    scores = pipeline.score(photos, seen)
    own = state.labels.of([photo.id for photo in photos])
    shown, judged = label_matrices(
        list(own.values()), pipeline.vocabulary, state.labels.judged_sets, implied=True
    )
    rows = list(own)
    scores.values[rows] = np.where(judged | shown, shown, scores.values[rows])
    return scores.chosen, scores.values
