"""What every method offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.events import Evidence, Explanation, Keyword, Photo
from photolore.events.image_features import EmbeddingSpace, ImageFeatures
from photolore.learning.bounds import Bound
from photolore.learning.dataset import Dataset, Tally
from photolore.learning.examples import Example
from photolore.settings import Settings
from photolore.vocabulary.model import Vocabulary

PHOTOS_PER_STEP = Bound(100_000, 32, 2000)
"""Arrays of so many photos by concepts stay in the CPU's cache. But each step reads all of a
model's weights, so it is never very small."""


@dataclass
class Scores:
    """A method's answer for a batch. Each array is photos by the vocabulary's concepts."""

    values: NDArray[np.float32]
    """From 0 to 1."""
    chosen: NDArray[np.bool_]
    sources: NDArray[np.uint8]
    """Positions in the model's `sources`."""
    keywords: list[list[Keyword]] | None = None


class NewestLabels(NamedTuple):
    """Some photos that were labeled after a fit began, newest first."""

    examples: list[Example]
    judged_sets: Mapping[str, Sequence[str]]


class Model(ABC):
    """A fitted method. Scoring changes no answer, and may be called from several threads.

    It is pickled to reach other processes, so its bulk should be in NumPy arrays, which they share.
    """

    sources: tuple[str, ...]
    """Names of the steps that can find a concept."""
    reads_thresholds = False
    """It takes the user's thresholds itself, before it post-processes."""

    @property
    def why_images_are_unused(self) -> str | None:
        """If it could use images but cannot yet: why, and what the user can do."""
        return None

    def warm_up(self) -> Iterator[bool]:
        """Do now what would hold up the first photos, yielding True after each short step.

        Every process that loads the model takes the first step, and one that scores uploads all.
        """
        return iter(())

    def adjusted(self, newest: NewestLabels) -> "Model":
        """A quick estimate of the next fit's model, to answer with meanwhile, or else itself."""
        return self

    @abstractmethod
    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        """Filter, enrich, classify and post-process. A photo's answer ignores its neighbours."""

    @abstractmethod
    def explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        """What each stage of `score` did to one photo."""


@dataclass(frozen=True)
class Fitting:
    """All that a model may be made from."""

    dataset: Dataset
    settings: Settings
    options: Any
    """An instance of the method's `options`."""
    image_encoder: EmbeddingSpace | None = None
    previous: Model | None = None
    """The same method's last model. It may save time, and must not change the result."""
    folder: Path | None = None
    """Where a fitted model may be kept for the next process, likewise."""


@dataclass(frozen=True)
class Method:
    """A way to annotate."""

    name: str
    version: int
    """Raise it whenever the answers change."""
    options: type[Struct]
    """Its parameters: a frozen struct, each field `Annotated` with `Meta(description=...)`."""
    tally: Tally | None
    fit: Callable[[Fitting], Model]


def in_steps(
    image_features: Sequence[ImageFeatures | None], image_model: str | None, step: int
) -> Iterator[tuple[slice, list[ImageFeatures | None] | None]]:
    """Slices of some stored photos, each with the features that `image_model` made."""
    for rows in (slice(start, start + step) for start in range(0, len(image_features), step)):
        usable = [one if one and one.model == image_model else None for one in image_features[rows]]
        yield rows, usable if image_model else None


def threshold_overrides(settings: Settings, vocabulary: Vocabulary) -> dict[int, float]:
    """The thresholds that the user set, by column."""
    given = dict(settings.thresholds)
    overrides = dict.fromkeys(range(len(vocabulary)), given.pop("*")) if "*" in given else {}
    column_of = vocabulary.column_of_id
    return overrides | {column_of[name]: given[name] for name in given if name in column_of}


def evidence_of(
    concept: str,
    weights: Iterable[tuple[str, float]],
    *,
    digits: int = 3,
    least: float = 0,
    most: int | None = None,
) -> Evidence:
    """The `most` cues on each side that weigh at `least` so much, heaviest first."""
    cues = [(cue, round(float(weight), digits)) for cue, weight in weights]
    cues = sorted((cue for cue in cues if abs(cue[1]) >= least), key=lambda cue: -abs(cue[1]))
    return Evidence(
        concept, *([cue for cue in cues if side * cue[1] > 0][:most] for side in (1, -1))
    )
