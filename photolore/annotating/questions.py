"""Chooses the questions whose answers teach the most: does this photo show this concept?

Most are near an even chance, whether the concept was given or not, and the concepts take turns.
Some are drawn from further down, as only those can show that a concept is commoner than it seems.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from heapq import merge
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.annotating.pipeline import Pipeline
from photolore.errors import EventError
from photolore.events import Photo
from photolore.events.image_features import embeddings
from photolore.learning.bounds import Bound
from photolore.learning.dataset import Dataset
from photolore.learning.examples import Example, label_matrices
from photolore.methods.own_labels import LabelLookup
from photolore.methods.postprocessing import with_broader
from photolore.vocabulary.model import Vocabulary
from photolore.vocabulary.source import nearest, spelling_of

Skip = Callable[[str, str], bool]
_PHOTOS = Bound(8_000_000, 500, 40_000)
_ALIKE_IMAGES, _ALIKE_TAGS, _TAGS_TO_TELL = 0.92, 0.75, 3
_NEIGHBOURS_COMPARED, _LOOKED_UP_AT_ONCE = 200, 64
# Of a rare concept, a question drawn by chance would only ever get a no.
_MOST_CHANCE, _COMMON_FROM = 0.5, 0.03


class Question(Struct, frozen=True):
    photo: Photo
    concept: str
    score: float


class QuestionPool:
    """Unlabeled photos under one model. Making it scores them all, so it takes a while."""

    def __init__(
        self, pipeline: Pipeline, examples: Iterable[Example], labels: LabelLookup | None = None
    ) -> None:
        """With `labels`, nothing is asked that a photo's own labels answer at the time."""
        self._vocabulary, self._labels = pipeline.vocabulary, labels
        concepts = len(self._vocabulary)
        most = _PHOTOS(concepts)
        held = {one.photo.id: one for one in islice(filter(_can_be_judged, examples), most)}
        self._examples = list(held.values())
        self._scores = np.zeros((concepts, len(held)), np.float32)
        photos = [one.photo for one in self._examples]
        image_features = [one.features for one in self._examples]
        for rows, scores in pipeline.scores_in_steps(photos, image_features):
            self._scores[:, rows] = scores.values.T
        self._first_worths = [_worths(scores)[0] for scores in self._scores if len(scores)]
        denied = set(pipeline.settings.deny)
        self._columns = [at for at, name in enumerate(self._vocabulary.ids) if name not in denied]

    @classmethod
    def of(cls, dataset: Dataset, pipeline: Pipeline, labels: LabelLookup | None) -> Self:
        """Of the sampled uploads and the references."""
        return cls(
            pipeline, chain(dataset.sampled_examples(), dataset.reference_examples()), labels
        )

    def best(
        self, limit: int, concept: str | None = None, skip: Skip = lambda photo, concept: False
    ) -> list[Question]:
        """Best first, each about another photo. `skip` gets a photo's id and a concept's, and
        says that the question is out or answered; its near-duplicates are then left out too."""
        ids = self._vocabulary.ids
        columns = [at for at in self._columns if concept in (None, ids[at])]
        if not self._examples:
            return []
        # No others can have a turn, unless these run out.
        columns = sorted(columns, key=lambda at: -self._first_worths[at])[: 4 * limit + 50]
        asked: set[int] = set()
        photos = _Candidates(self._examples, self._vocabulary, self._labels)
        turns = merge(*(self._turns(column, photos, skip, asked) for column in columns))
        questions = []
        for _, column, row in turns:
            if row not in asked:
                asked.add(row)
                score = round(float(self._scores[column, row]), 3)
                questions.append(Question(self._examples[row].photo, ids[column], score))
            if len(questions) >= limit:
                break
        return questions[:limit]

    def _turns(
        self, column: int, photos: "_Candidates", skip: Skip, asked: set[int]
    ) -> Iterator[tuple[float, int, int]]:
        """A concept's open questions as (cost, column, row)."""
        scores, name = self._scores[column], self._vocabulary.ids[column]
        chance = _MOST_CHANCE * min((scores >= 0.5).mean() / _COMMON_FROM, 1) ** 0.5
        draws = np.random.default_rng(column).gumbel(size=len(scores))
        order = np.argsort(-np.log(_doubt(scores) + 1e-9) - chance * draws, kind="stable")
        worths, earlier = iter(_worths(scores)), deque[int](maxlen=_NEIGHBOURS_COMPARED)
        for row, has_answer in photos.with_answers(order, column):
            if row in asked:
                continue
            if has_answer or skip(self._examples[row].photo.id, name):
                earlier.append(row)
            elif not any(map(photos.traits(row).is_like, map(photos.traits, earlier))):
                earlier.append(row)
                yield -float(next(worths)), column, row


class _Traits(NamedTuple):
    """What tells a photo from its near-duplicates."""

    image_model: str | None
    embedding: NDArray[np.float32]
    words: set[str]
    words_tell: bool

    @classmethod
    def of(cls, example: Example) -> Self:
        photo, seen = example.photo, example.features
        words = {*photo.tags} or {photo.title}
        words_tell = any(words) and not (photo.image and len(words) < _TAGS_TO_TELL)
        embedding = embeddings([seen])[0] if seen else np.zeros(0, np.float32)
        return cls(seen.model if seen else None, embedding, words, words_tell)

    def is_like(self, other: Self) -> bool:
        """As the shots of a burst are, or an album's photos with the same tags and no image."""
        if self.image_model is not None and self.image_model == other.image_model:
            return bool(self.embedding.dot(other.embedding) >= _ALIKE_IMAGES)
        shared = len(self.words & other.words)
        in_all = len(self.words) + len(other.words) - shared
        return self.words_tell and shared >= _ALIKE_TAGS * in_all


class _Candidates:
    """A pool's photos while questions are chosen. Every concept may pass over all of them, so
    each is looked up once, when the first comes near it."""

    def __init__(
        self, examples: Sequence[Example], vocabulary: Vocabulary, labels: LabelLookup | None
    ) -> None:
        self._examples, self._vocabulary, self._labels = examples, vocabulary, labels
        self._answered = np.zeros((len(examples), len(vocabulary)), bool)
        self._is_looked_up = np.zeros(len(examples), bool)
        self.traits: Callable[[int], _Traits] = cache(lambda row: _Traits.of(examples[row]))

    def with_answers(self, order: NDArray[np.intp], column: int) -> Iterator[tuple[int, bool]]:
        """Each of these rows, and whether its labels settle the concept."""
        for start in range(0, len(order), _LOOKED_UP_AT_ONCE):
            rows = order[start : start + _LOOKED_UP_AT_ONCE]
            if len(new := rows[~self._is_looked_up[rows]]):
                ids = [self._examples[row].photo.id for row in new.tolist()]
                self._answered[new] = _answered(ids, self._vocabulary, self._labels)
                self._is_looked_up[new] = True
            yield from zip(rows.tolist(), self._answered[rows, column].tolist(), strict=True)


def is_answered(
    photo_id: str, concept: str, vocabulary: Vocabulary, labels: LabelLookup | None
) -> bool:
    """Whether a photo's list or verdicts settle a concept, be it only by what they imply."""
    column = vocabulary.column_of_id.get(concept)
    return column is not None and bool(_answered([photo_id], vocabulary, labels)[0, column])


def _answered(
    ids: Sequence[str], vocabulary: Vocabulary, labels: LabelLookup | None
) -> NDArray[np.bool_]:
    answered = np.zeros((len(ids), len(vocabulary)), bool)
    if labels and (own := labels.of(ids)):
        shown, judged = label_matrices(
            [*own.values()], vocabulary, labels.judged_sets, implied=True
        )
        is_ruled_out = (vocabulary.ancestor_matrix @ (judged & ~shown).T).T
        answered[list(own)] = is_ruled_out | judged | with_broader(shown, vocabulary)
    return answered


def offered_concept(name: str, pipeline: Pipeline) -> str:
    """The id of the concept that someone typed. Raises `EventError` if it is never given."""
    vocabulary, denied = pipeline.vocabulary, pipeline.settings.deny
    found = [one for one in vocabulary.ids if spelling_of(one) == spelling_of(name)]
    if not found:
        hint = nearest(name, set(vocabulary.ids).difference(denied))
        reason = f"{name[:100]!r} is not a concept of {vocabulary.name!r}{hint}"
        raise EventError("unknown_concept", reason)
    if (concept := name if name in found else found[0]) in denied:
        raise EventError("denied", f"the settings deny {concept!r}, so it is never given")
    return concept


def _doubt(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    return scores * (1 - scores)


def _worths(scores: NDArray[np.float32]) -> NDArray[np.float64]:
    """Of a concept's first question, its second and so on: more, the more photos are in doubt."""
    doubts = _doubt(scores)
    return np.sort(doubts)[::-1] * np.sqrt(doubts.mean()) / np.arange(1, len(doubts) + 1)


def _can_be_judged(example: Example) -> bool:
    photo = example.photo
    return bool(photo.image or photo.tags or photo.title or photo.description)
