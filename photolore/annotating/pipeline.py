"""The one pipeline behind Kafka, files, HTTP and Python: a batch of photos to annotations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from time import time
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from xxhash import xxh32_hexdigest

from photolore.annotating.rendering import Annotations, Renderer, ScoredPhotos
from photolore.errors import UsageError
from photolore.events import Explanation, Photo
from photolore.events.image_features import (
    EmbeddingSpace,
    ImageEncoder,
    ImageFailure,
    ImageFeatures,
)
from photolore.learning.dataset import Dataset
from photolore.methods import find_method
from photolore.methods.base import (
    PHOTOS_PER_STEP,
    Fitting,
    Method,
    Model,
    NewestLabels,
    Scores,
    in_steps,
    threshold_overrides,
)
from photolore.methods.own_labels import SOURCES, LabelLookup, apply_labels, stages
from photolore.methods.postprocessing import PostProcessing
from photolore.settings import Settings
from photolore.system.sharing import SharedFile
from photolore.vocabulary.model import Vocabulary
from photolore.vocabulary.naming import check_language, names_in
from photolore.vocabulary.source import nearest

_IMAGES_PER_STEP = 256
_LANGUAGES_KEPT = 32
# Reading it opens the word lists, which are loaded on first use.
_FIRST_PHOTO = Photo("", ("Dogs", "sunsett", "redcar", "plage"), "A walk in the park")


class Pipeline:
    """A model with its settings. It never changes: learning makes a new one to swap in."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        image_encoder: ImageEncoder | None = None,
        previous: "Pipeline | None" = None,
        folder: Path | None = None,
        labels: LabelLookup | None = None,
        space: EmbeddingSpace | None = None,
    ) -> None:
        """With `labels`, a photo's own hold in its annotation, as they are when it is written.
        A `space` takes the encoder's place where images are only to be learned, and not opened."""
        space = space or image_encoder
        method = find_method(settings.method)
        options = read_options(method, settings.options)
        self.vocabulary = vocabulary = dataset.vocabulary
        self.settings, self.image_encoder = settings, image_encoder
        most = PHOTOS_PER_STEP(len(vocabulary))
        self.photos_per_step = min(most, _IMAGES_PER_STEP) if space else most
        self.fingerprint = dataset.fingerprint
        self.references_fingerprint = dataset.references_fingerprint
        self._denied = _columns(settings.deny, vocabulary)
        self._thresholds = threshold_overrides(settings, vocabulary)
        self._labels = labels
        earlier = previous.model if previous and previous.settings == settings else None
        self.model: Model = method.fit(Fitting(dataset, settings, options, space, earlier, folder))
        self.fitted_at = time()
        self.newest_labels: NewestLabels | None = None
        """What it was adjusted for."""
        self._unadjusted: Pipeline | None = None
        made_from = (
            (self.fingerprint, self.references_fingerprint, vocabulary.digest),
            (method.version, options, space and space.model),
            (settings.thresholds, settings.precision, sorted(settings.deny)),
        )
        digest = xxh32_hexdigest(msgspec.json.encode(made_from, order="sorted"))
        self.name = f"{method.name}:{digest}"
        sources = list(dict.fromkeys([*self.model.sources, "broader"]))
        self._sources = [*sources, *SOURCES]
        self._name_concepts()
        self._label_source = len(sources)
        # A method's own switches for these two steps hold here as well.
        switches = [getattr(options, name, True) for name in ("broader", "exclusion")]
        self._post = PostProcessing(vocabulary, sources.index("broader"), self._denied, *switches)

    def _name_concepts(self) -> None:
        language, vocabulary = self.settings.language, self.vocabulary
        self.concept_names = names_in(vocabulary, language) if language else []
        """By column, if a language is set."""
        self._renderer = Renderer(vocabulary.ids, self._sources, self.name, self.concept_names)
        self._in_languages: dict[str, Pipeline] = {}

    @property
    def fitted(self) -> "Pipeline":
        """Itself as it was fitted, with no adjustment."""
        return self._unadjusted or self

    def adjusted(self, newest: NewestLabels) -> "Pipeline":
        """With labels that its fit lacks, as far as the method can take them in at once."""
        if not newest.examples or (model := self.model.adjusted(newest)) is self.model:
            return self
        digest = xxh32_hexdigest(msgspec.msgpack.encode((self.name, newest.examples)))
        name = f"{self.name.partition(':')[0]}:{digest}"
        return self._with(model=model, name=name, newest_labels=newest, _unadjusted=self)

    def _with(self, **changes: object) -> "Pipeline":
        other = copy(self)
        vars(other).update(changes, _labels=self._labels, image_encoder=self.image_encoder)
        other._name_concepts()
        return other

    def in_language(self, language: str | None) -> "Pipeline":
        """The same model, naming its concepts in this language. May raise `UsageError`."""
        if not language or language == self.settings.language:
            return self
        if (other := self._in_languages.get(language)) is None:
            check_language(language, self.vocabulary)
            other = self._with(settings=replace(self.settings, language=language))
            if len(self._in_languages) >= _LANGUAGES_KEPT:
                self._in_languages.clear()
            self._in_languages[language] = other
        return other

    def __getstate__(self) -> dict[str, Any]:
        """The state and the image model stay in their process. See `load`."""
        state: dict[str, Any] = vars(self) | {
            "_labels": None,
            "image_encoder": None,
            "_in_languages": {},
        }
        return {name: value for name, value in state.items() if name != "file"}

    @cached_property
    def file(self) -> SharedFile["Pipeline"]:
        """For other processes to `load`."""
        return SharedFile.of(self)

    @staticmethod
    def load(
        file: SharedFile["Pipeline"],
        image_encoder: ImageEncoder | None = None,
        labels: LabelLookup | None = None,
    ) -> "Pipeline":
        """Another process's pipeline, ready to answer at once."""
        pipeline = file.load()
        pipeline.file, pipeline.image_encoder, pipeline._labels = file, image_encoder, labels
        next(pipeline.model.warm_up(), None)
        pipeline.score([_FIRST_PHOTO], None)
        return pipeline

    @property
    def images_unused(self) -> str | None:
        """If images are read but do not count yet: why, and what the user can do."""
        return self.model.why_images_are_unused if self.image_encoder else None

    def annotate(
        self,
        photos: Sequence[Photo],
        *,
        explain: bool | None = None,
        all_scores: bool | None = None,
        seen: Sequence[ImageFeatures | ImageFailure | None] | None = None,
    ) -> Annotations:
        """One annotation a photo, in order. Pass `seen` if the images were already looked at."""
        scored_steps = self.scored_steps(photos, explain=explain, all_scores=all_scores, seen=seen)
        return Annotations.joined(map(self.render, scored_steps))

    def scored_steps(
        self,
        photos: Sequence[Photo],
        *,
        explain: bool | None = None,
        all_scores: bool | None = None,
        seen: Sequence[ImageFeatures | ImageFailure | None] | None = None,
    ) -> Iterator[ScoredPhotos]:
        """The same, a bounded number at a time, and yet to be passed to `render`."""
        explain = self.settings.explain if explain is None else explain
        all_scores = self.settings.all_scores if all_scores is None else all_scores
        step = self.photos_per_step
        for start in range(0, len(photos), step):
            some = photos[start : start + step]
            images = (
                seen[start : start + step]
                if seen
                else self.image_encoder and self.image_encoder.encode(some)
            )
            yield self._step(some, images or (), explain, all_scores)

    def render(self, scored: ScoredPhotos) -> Annotations:
        if self._labels and (own := self._labels.of(scored.ids)):
            edit = partial(
                apply_labels,
                examples=list(own.values()),
                judged_sets=self._labels.judged_sets,
                post=self._post,
                first_source=self._label_source,
            )
            scored = scored.edited(list(own), len(self.vocabulary), edit)
            for row in own.keys() & scored.extras.keys():
                if explanation := scored.extras[row].get("explanation"):
                    explanation.stages += stages(own[row], self.vocabulary)
        return self._renderer.render(scored)

    def _step(
        self,
        photos: Sequence[Photo],
        images: Sequence[ImageFeatures | ImageFailure | None],
        explain: bool,
        all_scores: bool,
    ) -> ScoredPhotos:
        image_features = [one if isinstance(one, ImageFeatures) else None for one in images] or None
        scores = self.score(photos, image_features)
        listed = scores.chosen
        if all_scores:
            listed = np.ones_like(listed)
            listed[:, self._denied] = False
        extras: dict[int, dict[str, Any]] = defaultdict(dict)
        for row, one in enumerate(images):
            if isinstance(one, ImageFailure):
                extras[row]["image_error"] = one.reason
        for row, keywords in enumerate(scores.keywords or ()):
            extras[row]["keywords"] = keywords
        for row, photo in enumerate(photos if explain else ()):
            extras[row]["explanation"] = self._explain(
                photo, image_features[row] if image_features else None
            )
        scored = ScoredPhotos.of([photo.id for photo in photos], scores, listed, extras)
        if any(kept := [photo.kept for photo in photos]):
            scored.kept = kept
        return scored

    def predict(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None]
    ) -> NDArray[np.bool_]:
        """Photos by concepts: what they would be given if they had no labels of their own."""
        chosen = np.zeros((len(photos), len(self.vocabulary)), bool)
        for rows, scores in self.scores_in_steps(photos, image_features):
            chosen[rows] = scores.chosen
        return chosen

    def scores_in_steps(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None]
    ) -> Iterator[tuple[slice, Scores]]:
        """`score` for any number of stored photos, whichever image model saw them."""
        model = self.image_encoder.model if self.image_encoder else None
        for rows, seen in in_steps(image_features, model, self.photos_per_step):
            yield rows, self.score(photos[rows], seen)

    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        """The model's scores under the user's thresholds and denials, made to agree with the
        vocabulary. A photo's own labels play no part."""
        scores = self.model.score(photos, image_features)
        if self._thresholds and not self.model.reads_thresholds:
            columns = list(self._thresholds)
            thresholds = np.fromiter(self._thresholds.values(), np.float32)
            scores.chosen[:, columns] = scores.values[:, columns] >= thresholds
        self._post.apply(scores)
        return scores

    def _explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        explanation = self.model.explain(photo, features)
        denied = set(self.settings.deny)
        explanation.evidence = [one for one in explanation.evidence if one.concept not in denied]
        return explanation


def read_options(method: Method, given: Mapping[str, Any]) -> Any:
    """The method's parameters, checked."""
    known = method.options.__struct_fields__
    named = {name.replace("-", "_"): _typed(value) for name, value in given.items()}
    for name in named.keys() - known:
        raise UsageError(f"{method.name} has no parameter {name!r}; it has {', '.join(known)}")
    try:
        return msgspec.convert(named, method.options, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"a parameter of {method.name} is wrong: {error}") from None


def _typed(value: object) -> object:
    """msgspec reads numbers as JSON spells them, and people also write `.5`."""
    return f"0{value}" if isinstance(value, str) and value.startswith(".") else value


def _columns(names: Iterable[str], vocabulary: Vocabulary) -> list[int]:
    return [vocabulary.column_of_id[name] for name in names if name in vocabulary.column_of_id]


def check_settings(settings: Settings, vocabulary: Vocabulary) -> None:
    """Raise `UsageError` for a wrong setting. Call it at start-up only: a running service
    outlives the removal of a concept that its settings name."""
    read_options(find_method(settings.method), settings.options)
    for name in {*settings.deny, *settings.thresholds} - {"*", *vocabulary.ids}:
        raise UsageError(
            f"{name!r} is not a concept of {vocabulary.name!r}{nearest(name, vocabulary.ids)}"
        )
    if settings.language:
        check_language(settings.language, vocabulary)
    if not all(0 <= threshold <= 1 for threshold in settings.thresholds.values()):
        raise UsageError("a threshold must be between 0 and 1")
    if settings.precision is not None and not 0 < settings.precision < 1:
        raise UsageError("a precision must be between 0 and 1, such as 0.9")
    if settings.precision is not None and settings.method != "ridge":
        raise UsageError("a precision needs calibrated scores, which only ridge gives")
