"""One photo as the page shows it: on a card, or with all that a reviewer needs."""

from msgspec import Struct

from photolore.events import Annotation, Explanation, Photo, ScoredConcept
from photolore.pipeline import Pipeline
from photolore.sight import Sight, Unseen
from photolore.web.board import Entry

_TAGS_ON_CARD = 12
_TITLE_ON_CARD = 120
_RUNNERS_UP = 4
_LOWEST_RUNNER_UP = 0.03
_RULED_OUT = 12


class Card(Struct):
    id: str
    number: int
    title: str
    tags: tuple[str, ...]
    more_tags: int
    has_image: bool
    concepts: list[ScoredConcept]


class Inspection(Struct):
    photo: Photo
    has_image: bool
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
        entry.concepts,
    )


def inspect(photo: Photo, seen: Sight | Unseen | None, pipeline: Pipeline) -> Inspection:
    [answer] = pipeline.annotate([photo], explain=True, all_scores=False, seen=[seen])
    [scored] = pipeline.annotate([photo], explain=False, all_scores=True, seen=[seen])
    given = {concept.id for concept in answer.concepts}
    others = [concept for concept in scored.concepts if concept.id not in given]
    return Inspection(
        photo,
        _has_image(photo, pipeline),
        answer.concepts,
        [concept for concept in others if concept.score >= _LOWEST_RUNNER_UP][:_RUNNERS_UP],
        [concept for concept in others if concept.source == "verdict"][:_RULED_OUT],
        answer.explanation,
        answer.model,
        answer.image_error,
    )


def _has_image(photo: Photo, pipeline: Pipeline) -> bool:
    return bool(photo.image and pipeline.settings.images)
