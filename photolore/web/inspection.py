"""One photo as the page shows it: on a card, or with all that a reviewer needs."""

from msgspec import Struct

from photolore.annotating.pipeline import Pipeline
from photolore.events import Annotation, Explanation, Photo, ScoredConcept
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.vocabulary.model import Vocabulary
from photolore.web.recent_photos import Entry

_TAGS_ON_CARD = 12
_CONCEPTS_ON_CARD = 4
_TITLE_ON_CARD = 120
_RUNNERS_UP = 4
_LOWEST_RUNNER_UP = 0.1
_RULED_OUT = 12


class Gist(Struct):
    """As much of an answer as fits a card."""

    headline: str | None
    concepts: list[ScoredConcept]
    more: int


class Card(Struct):
    id: str
    number: int
    title: str
    tags: tuple[str, ...]
    more_tags: int
    has_image: bool
    gist: Gist


class Inspection(Struct):
    photo: Photo
    has_image: bool
    gist: Gist
    given: list[ScoredConcept]
    runners_up: list[ScoredConcept]
    ruled_out: list[ScoredConcept]
    """By verdicts."""
    explanation: Explanation | None
    model: str
    image_error: str | None

    def annotation(self) -> Annotation:
        return Annotation(self.photo.id, self.given, self.model, self.image_error)


def card(entry: Entry, pipeline: Pipeline) -> Card:
    photo = entry.photo
    return Card(
        photo.id,
        entry.number,
        photo.title[:_TITLE_ON_CARD],
        photo.tags[:_TAGS_ON_CARD],
        len(photo.tags[_TAGS_ON_CARD:]),
        _has_image(photo, pipeline),
        _gist(entry.concepts, pipeline.vocabulary),
    )


def inspect(
    photo: Photo, seen: ImageFeatures | ImageFailure | None, pipeline: Pipeline
) -> Inspection:
    [answer] = pipeline.annotate([photo], explain=True, all_scores=False, seen=[seen])
    [scored] = pipeline.annotate([photo], explain=False, all_scores=True, seen=[seen])
    given = {concept.id for concept in answer.concepts}
    others = [concept for concept in scored.concepts if concept.id not in given]
    return Inspection(
        photo,
        _has_image(photo, pipeline),
        _gist(answer.concepts, pipeline.vocabulary),
        answer.concepts,
        [concept for concept in others if concept.score >= _LOWEST_RUNNER_UP][:_RUNNERS_UP],
        [concept for concept in others if concept.source == "verdict"][:_RULED_OUT],
        answer.explanation,
        answer.model,
        answer.image_error,
    )


def _gist(concepts: list[ScoredConcept], vocabulary: Vocabulary) -> Gist:
    """The narrowest concepts are kept first: `dog` says more than `animal`, which outscores it."""
    column_of = vocabulary.column_of_id
    columns = [column_of[concept.id] for concept in concepts if concept.id in column_of]
    implied = {vocabulary.ids[above] for at in columns for above in vocabulary.ancestors[at]}
    kept = sorted(concepts, key=lambda concept: concept.id in implied)[:_CONCEPTS_ON_CARD]
    shown = [concept for concept in concepts if concept in kept]
    return Gist(kept[0].id if kept else None, shown, len(concepts) - len(kept))


def _has_image(photo: Photo, pipeline: Pipeline) -> bool:
    return bool(photo.image and pipeline.settings.images)
