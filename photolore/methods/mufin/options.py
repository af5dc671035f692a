"""The parameters, and the paper's four runs."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from photolore.methods.exif_features import FACE_CUES
from photolore.vocabulary.model import CUES

_FOCUS_CUES = ("macro", "motion_blur", "shallow_focus", "sharp")


class Run(NamedTuple):
    cues: tuple[str, ...]
    exif_text: bool
    labeled_search: bool
    concept_specific: bool


RUNS = {
    100: Run(CUES, exif_text=True, labeled_search=True, concept_specific=True),
    101: Run(CUES, exif_text=True, labeled_search=True, concept_specific=False),
    110: Run(FACE_CUES + _FOCUS_CUES, exif_text=True, labeled_search=False, concept_specific=False),
    120: Run(FACE_CUES, exif_text=False, labeled_search=False, concept_specific=False),
}


class MufinOptions(Struct, frozen=True):
    preset: Annotated[Literal[100, 101, 110, 120], Meta(description="The paper's run.")] = 100
    keywords: Annotated[
        int, Meta(ge=0, le=1000, description="How many free-text keywords to output.")
    ] = 0
    neighbours: Annotated[
        int, Meta(ge=1, le=500, description="How many similar photos are consulted.")
    ] = 80
    text_weight: Annotated[
        float, Meta(ge=0, le=1, description="The words' share in the similarity of two images.")
    ] = 0.2
    title_weight: Annotated[
        float, Meta(gt=0, le=100, description="What a title's word counts, where a tag counts 1.")
    ] = 2.0
    radius: Annotated[
        float, Meta(gt=0, le=1, description="The distance within which labeled neighbours vote.")
    ] = 0.95
    threshold: Annotated[
        float, Meta(gt=0, le=1, description="The confidence from which a concept is given.")
    ] = 0.4
    collection: Annotated[
        int, Meta(ge=1, description="The most labeled photos searched, and the most references.")
    ] = 100_000
