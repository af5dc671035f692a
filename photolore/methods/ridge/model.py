"""A fitted `ridge` model: filter, enrich and classify, a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from photolore.events import Explanation, Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import batched
from photolore.learning.examples import Example
from photolore.methods.base import PHOTOS_PER_STEP, Model, NewestLabels, Scores, in_steps
from photolore.methods.exif_features import exif_features
from photolore.methods.postprocessing import PostProcessing
from photolore.methods.ridge import bounds, log_odds
from photolore.methods.ridge.adjusting import adjustment_for
from photolore.methods.ridge.explaining import NO_PIXELS_YET, Trace, explanation_of
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.options import RidgeOptions
from photolore.methods.ridge.parameters import Calibration, Parameters
from photolore.methods.ridge.tables import pixel_rows
from photolore.methods.ridge.term_table import Adjustment, TermTable
from photolore.methods.ridge.terms import bank_of
from photolore.system.memory import give_back_memory
from photolore.vocabulary.model import CUES, Vocabulary

_LEARNED, _BROADER, _DIRECT, _PRIOR, _IMAGE = range(5)
_TERMS_PER_WARM_UP_STEP = 500


class Ridge(Model):
    sources = ("learned", "broader", "direct", "prior", "image")
    reads_thresholds = True

    def __init__(
        self,
        learned: Parameters,
        vocabulary: Vocabulary,
        options: RidgeOptions,
        thresholds: Mapping[int, float],
    ) -> None:
        self.vocabulary, self._learned, self._options = vocabulary, copy(learned), options
        self.start: object = None
        """What its fit started from, which the next may use again."""
        self._tables = [self._new_table()]
        """The one in use, in a list that its adjusted copies share."""
        self._adjustment: Adjustment | None = None
        if thresholds:
            self._learned.without_image = _overridden(learned.without_image, thresholds)
            if pixels := learned.pixels:
                self._learned.pixels = replace(
                    pixels, calibration=_overridden(pixels.calibration, thresholds)
                )

    def __reduce__(self) -> tuple[object, ...]:
        return Ridge, (self._learned, self.vocabulary, self._options, {})

    def _new_table(self) -> TermTable:
        bank = bank_of(self.vocabulary)
        bank.offer(self._learned.readings)
        return TermTable(bank, self._learned.words, self._options.enrichment)

    @property
    def table(self) -> TermTable:
        if self._tables[0].is_full:
            self._tables[0] = self._new_table()
            give_back_memory()
        return self._tables[0]

    def adjusted(self, newest: NewestLabels) -> "Ridge":
        base_rates = np.minimum(self.score([Photo("")], None).values, np.float32(0.99))
        adjustment = adjustment_for(
            newest, self.table, self._learned.words, base_rates, self._options.penalty
        )
        if adjustment is None:
            return self
        other = Ridge.__new__(Ridge)  # a `copy` would start a table of its own
        vars(other).update(vars(self), _adjustment=adjustment)
        return other

    def warm_up(self) -> Iterator[bool]:
        yield True
        table, most = self.table, bounds.WARM_TERMS(len(self.vocabulary))
        for some in batched(table.bank.expected()[:most], _TERMS_PER_WARM_UP_STEP):
            table.rows(some)
            yield True

    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        return self.classify(photos, image_features).scores

    def classify(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Trace:
        table = self.table
        term_scores = table.score_terms(photos, self._adjustment)
        learned, cues = self._learned, concept_exif_features(self.vocabulary, photos, None)
        inputs = log_odds.word_inputs(
            term_scores.sums, term_scores.strongest, term_scores.implied, cues
        )
        logits = log_odds.logits(inputs, learned.without_image.slopes)
        values = log_odds.probabilities(logits)
        # A name implies the concept too, so the two flags add up to `_BROADER` or `_DIRECT`.
        sources = term_scores.implied + term_scores.named
        sources[term_scores.sizes == 0] = _PRIOR
        scores = Scores(values, values >= learned.without_image.thresholds, sources)
        trace = Trace(table, term_scores, scores, cues)

        seen = {row: features for row, features in enumerate(image_features or ()) if features}
        if seen and (pixels := learned.pixels):
            rows, looks = list(seen), list(seen.values())
            cues = concept_exif_features(self.vocabulary, [photos[row] for row in rows], looks)
            inputs = log_odds.pixel_inputs(logits[rows], pixel_rows(looks) @ pixels.weights, cues)
            with_image = log_odds.logits(inputs, pixels.calibration.slopes)
            floors = values[rows] * pixels.word_floors * scores.chosen[rows]
            values[rows] = np.maximum(log_odds.probabilities(with_image), floors)
            sources[rows] = np.where(
                scores.chosen[rows] & (sources[rows] != _PRIOR), sources[rows], _IMAGE
            )
            scores.chosen[rows] = values[rows] >= pixels.calibration.thresholds
            trace.image_logits = with_image - logits[rows]
        return trace

    def in_steps(
        self, examples: Sequence[Example], image_model: str | None
    ) -> Iterator[tuple[slice, Trace]]:
        """Classify many examples, with the images that `image_model` has seen."""
        step = PHOTOS_PER_STEP(len(self.vocabulary))
        for rows, seen in in_steps([one.features for one in examples], image_model, step):
            yield rows, self.classify([one.photo for one in examples[rows]], seen)

    @property
    def why_images_are_unused(self) -> str | None:
        return None if self._learned.pixels else NO_PIXELS_YET

    def explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        trace = self.classify([photo], [features])
        classified = trace.scores.chosen[0].copy()
        switches = self._options.broader, self._options.exclusion
        PostProcessing(self.vocabulary, _BROADER, (), *switches).apply(trace.scores)
        return explanation_of(photo, features, trace, classified, self._learned)


def _overridden(calibration: Calibration, thresholds: Mapping[int, float]) -> Calibration:
    calibration = Calibration(calibration.slopes, calibration.thresholds.copy())
    calibration.thresholds[list(thresholds)] = list(thresholds.values())
    return calibration


def concept_exif_features(
    vocabulary: Vocabulary,
    photos: Sequence[Photo],
    image_features: Sequence[ImageFeatures | None] | None,
) -> Floats | None:
    """Photos by concepts: what EXIF and faces say of each. None if they say nothing."""
    if not vocabulary.cued or not (image_features or any([photo.exif for photo in photos])):  # noqa: C419
        return None
    cues = np.zeros((len(photos), len(vocabulary)), np.float32)
    kinds = [CUES.index(cue) for cue in vocabulary.cued.values()]
    cues[:, list(vocabulary.cued)] = exif_features(photos, image_features)[:, kinds]
    return cues
