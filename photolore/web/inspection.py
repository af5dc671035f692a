"""One photo as the page shows it: on a card, or with all that a reviewer needs."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct

from photolore.annotating.pipeline import Pipeline
from photolore.decoding import encode
from photolore.events import Annotation, Photo, ScoredConcept
from photolore.events.image_features import ImageFeatures
from photolore.vocabulary.model import Vocabulary
from photolore.web.held import Statement
from photolore.web.photos import FoundPhoto, Look
from photolore.web.reasons import Reason, Shares, percent

_CHARACTERS_OF_TAGS, _CHARACTERS_AROUND_A_TAG = 60, 3
_CONCEPTS_ON_CARD = 4
_TITLE_ON_CARD = 120
_RUNNERS_UP = 4
_LOWEST_RUNNER_UP = 0.1
_SOURCES_IN_WORDS = {
    "direct": "its words point to it",
    "broader": "a narrower concept points to it",
    "learned": "learned from other photos",
    "prior": "most photos show it",
    "image": "seen in the image",
}


class Gist(Struct):
    """As much of an answer as fits a card."""

    headline: str | None = None
    concepts: list[ScoredConcept] = []
    more: int = 0


class Card(Struct):
    id: str
    title: str
    tags: tuple[str, ...]
    more_tags: int
    has_image: bool
    image_error: str | None
    gist: Gist


class ConceptRow(Struct):
    id: str
    percent: int
    is_given: bool
    standing: str
    """Why it is given or not, in a few words."""
    reasons: list[Reason]


class Inspection(Struct):
    photo: Photo
    has_image: bool
    image_error: str | None
    gist: Gist
    rows: list[ConceptRow]
    statements: list[Statement]
    event: str
    """The photo as JSON, for further statements."""
    is_listed: bool
    is_upload: bool


def card(photo: Photo, annotation: Annotation | None, pipeline: Pipeline) -> Card:
    widths = accumulate(len(tag) + _CHARACTERS_AROUND_A_TAG for tag in photo.tags)
    fitting = max(1, sum(width <= _CHARACTERS_OF_TAGS for width in widths))
    return Card(
        photo.id,
        photo.title[:_TITLE_ON_CARD],
        photo.tags[:fitting],
        len(photo.tags[fitting:]),
        _has_image(photo, pipeline),
        annotation.image_error if annotation else None,
        _gist(annotation.concepts, pipeline.vocabulary) if annotation else Gist(),
    )


def inspect(
    photo: Photo,
    seen: Look,
    pipeline: Pipeline,
    found: FoundPhoto | None = None,
    also: Collection[str] = (),
    explain: bool = True,
) -> Inspection:
    """Lists what is given, the nearest misses, all that has a verdict, and `also` these."""
    vocabulary, labeled = pipeline.vocabulary, found.held.labeled if found else None
    verdicts = found.held.verdicts(vocabulary) if found else {}
    [answer] = pipeline.annotate([photo], explain=False, all_scores=False, seen=[seen])
    [scored] = pipeline.annotate([photo], explain=False, all_scores=True, seen=[seen])
    given = [concept.id for concept in answer.concepts]
    others = [concept for concept in scored.concepts if concept.id not in given]
    near = [concept for concept in others if concept.score >= _LOWEST_RUNNER_UP][:_RUNNERS_UP]
    wanted = {*(concept.id for concept in near), *verdicts, *also}
    features = seen if isinstance(seen, ImageFeatures) else None
    shares, rows = Shares(photo, features, pipeline) if explain else None, []
    for concept in (*answer.concepts, *(one for one in others if one.id in wanted)):
        standing = _standing(concept, given, verdicts, pipeline)
        overruled = standing[0].upper() + standing[1:] if _is_labeled(concept) else ""
        column = vocabulary.column_of_id[concept.id]
        reasons = shares.reasons(column, concept.score, overruled) if shares else []
        score = percent(concept.score)
        rows.append(ConceptRow(concept.id, score, concept.id in given, standing, reasons))
    return Inspection(
        photo,
        _has_image(photo, pipeline),
        answer.image_error,
        _gist(answer.concepts, vocabulary),
        rows,
        found.held.statements(vocabulary) if found else [],
        encode(photo).decode(),
        bool(labeled and labeled.judged),
        bool(found and found.is_upload),
    )


def _is_labeled(concept: ScoredConcept) -> bool:
    return concept.source in ("label", "verdict")


def _standing(
    concept: ScoredConcept,
    given: Sequence[str],
    verdicts: Mapping[str, bool],
    pipeline: Pipeline,
) -> str:
    vocabulary = pipeline.vocabulary
    if concept.id in verdicts:
        return "confirmed" if verdicts[concept.id] else "rejected"
    is_given, column_of = concept.id in given, vocabulary.column_of_id
    if concept.source == "label":
        return "in its list of labels" if is_given else "not in its list of labels"
    if not is_given:
        if concept.source == "verdict":
            return "ruled out by another verdict"
        groups = (group for group in vocabulary.exclusive if concept.id in group)
        rival = next((one for group in groups for one in group if one in given), None)
        return f"not given beside “{_name(rival, pipeline)}”" if rival else "not given"
    if concept.source in ("verdict", "broader"):
        causes = [one for one in verdicts if verdicts[one]] if _is_labeled(concept) else given
        for narrower in causes:
            if column_of[concept.id] in vocabulary.ancestors[column_of[narrower]]:
                return f"follows from “{_name(narrower, pipeline)}”"
    return _SOURCES_IN_WORDS.get(concept.source, "given")


def _name(concept: str, pipeline: Pipeline) -> str:
    names = pipeline.concept_names
    return names[pipeline.vocabulary.column_of_id[concept]] if names else concept.replace("_", " ")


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
