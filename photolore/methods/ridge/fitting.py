"""Fits the whole model: from where it starts, with the lists, and then with the verdicts."""

import logging
from collections.abc import Sequence

import numpy as np

from photolore.learning.examples import Example
from photolore.methods.base import Fitting
from photolore.methods.ridge import bounds, calibration, log_odds
from photolore.methods.ridge.answers import correction_from
from photolore.methods.ridge.background import stand_ins
from photolore.methods.ridge.balancing import Background, PriorScores
from photolore.methods.ridge.labels import LabeledRows, read_labels
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.model import Ridge, concept_exif_features
from photolore.methods.ridge.parameters import Calibration, Parameters, Pixels
from photolore.methods.ridge.pixel_fit import fit_pixels
from photolore.methods.ridge.rows import LabelSource, TrainingRows, rows_of
from photolore.methods.ridge.starting import Start
from photolore.methods.ridge.table_sums import TableSums
from photolore.methods.ridge.tables import pixel_rows
from photolore.methods.ridge.terms import TermBank
from photolore.methods.ridge.word_fit import fit_words
from photolore.methods.ridge.words import Hints

_CONTRASTS_FOR_A_SAY = 4
_POSITIVES_TO_HALVE_HINTS = 200
log = logging.getLogger(__name__)


def fit(fitting: Fitting, start: Start, bank: TermBank) -> Parameters:
    learned = start.learned
    if not fitting.dataset.photos:
        return learned
    fitter = _Fitter(fitting, start, bank)
    sums, model = fitter.sums, fitter.model_of(learned)
    labels = read_labels(
        fitting.dataset, sums.photos(), lambda some: _scored(model, some, None).scores
    )
    sums.take_out(labels.uncounted)
    sources = []
    if listed := len(labels.lists.examples):
        sources.append(fitter.source(labels.lists, model, labels.lists_held / listed))
        learned = fitter.taught(sources)
    if labels.verdicts.examples:
        model = fitter.model_of(learned) if sources else model
        learned = fitter.taught([*sources, fitter.source(labels.verdicts, model, 0)])
    return learned


class _Fitter:
    def __init__(self, fitting: Fitting, start: Start, bank: TermBank) -> None:
        self._fitting, self._bank, encoder = fitting, bank, fitting.image_encoder
        self._vocabulary, self._precision = fitting.dataset.vocabulary, fitting.settings.precision
        self._image_model = encoder.model if encoder else None
        self._start = start.learned
        self._unlabeled = start.unlabeled[: bounds.UNLABELED(len(self._vocabulary))]
        self.sums = TableSums(fitting.dataset)
        is_first = fitting.previous is None
        if encoder and is_first and (others := self.sums.image_widths().keys() - {encoder.model}):
            log.warning(
                "photos were learned with the image model %s, and their pixels do not count for %s",
                ", ".join(sorted(others)),
                encoder.model,
            )

    def _has_image(self, example: Example) -> bool:
        return example.features is not None and example.features.model == self._image_model

    def model_of(self, learned: Parameters) -> Ridge:
        return Ridge(learned, self._vocabulary, self._fitting.options, {})

    def source(self, labeled: LabeledRows, before: Ridge, in_tables: float) -> LabelSource:
        def scored(examples: list[Example]) -> PriorScores:
            found = _scored(before, examples, self._image_model)
            # Lists are chosen by tags or by albums, and verdicts by whatever was answered.
            if in_tables and self._start.pixels:
                found.named = _scored(before, examples, None).named
            return found

        real = self._unlabeled
        stream = Background(scored([*real, *stand_ins(self._vocabulary, len(real))]), len(real))
        earlier = scored(labeled.examples)
        correction = correction_from(labeled, earlier, stream)
        stream.photos, earlier = map(correction.applied_to, (stream.photos, earlier))
        return LabelSource(labeled, earlier, stream, in_tables, correction.trust)

    def taught(self, sources: Sequence[LabelSource]) -> Parameters:
        rows, options = rows_of(sources), self._fitting.options
        # Labels soon say more of a term than its neighbours do.
        hints = self._start.words.hints
        fading = (1 + rows.positives / _POSITIVES_TO_HALVE_HINTS).astype(np.float32)
        hints = Hints(hints.terms, hints.weights / fading, hints.uses)
        words = fit_words(self.sums, rows, self._bank, hints, options)
        cues = concept_exif_features(
            self._vocabulary, [example.photo for example in rows.examples], None
        )
        inputs = log_odds.word_inputs(words.sums, words.strongest, words.is_named, cues)
        slopes = calibration.fit_slopes(
            inputs, rows, calibration.WORD_PRIOR, self._start.without_image.slopes
        )
        learned = Parameters(words.weights, self._calibration(inputs, rows, slopes))
        if self._image_model:
            logits = dict(zip(map(id, rows.examples), log_odds.logits(inputs, slopes), strict=True))
            learned.pixels = self._pixels(rows_of(sources, self._has_image), learned, logits)
        return learned

    def _pixels(
        self, rows: TrainingRows, learned: Parameters, logits: dict[int, Floats]
    ) -> Pixels | None:
        """`logits` are the words' left-out log-odds, by the `id` of each example that has them."""
        start = self._start.pixels
        image_features = [one.features for one in rows.examples if one.features]
        if not image_features:
            return start
        start = start or calibration.silent_pixels(
            pixel_rows(image_features[:1]).shape[1], len(self._vocabulary)
        )
        # Images of a concept teach nothing until there are others to tell them from.
        say = rows.contrasts / (rows.contrasts + _CONTRASTS_FOR_A_SAY)
        pixels = fit_pixels(
            self.sums, rows, start, say, image_features[0].model, self._fitting.options
        )
        unseen = [one for one in rows.examples if id(one) not in logits]
        scores = _scored(self.model_of(learned), unseen, None).scores
        logits = logits | dict(zip(map(id, unseen), log_odds.logits_of(scores), strict=True))
        cues = concept_exif_features(
            self._vocabulary, [one.photo for one in rows.examples], image_features
        )
        word_logits = np.array([logits[id(one)] for one in rows.examples])
        inputs = log_odds.pixel_inputs(word_logits, pixels.scores, cues)
        slopes = calibration.fit_slopes(
            inputs, rows, calibration.PIXEL_PRIOR, start.calibration.slopes
        )
        slopes = say * slopes + (1 - say) * start.calibration.slopes
        return Pixels(
            pixels.weights,
            calibration.word_floors(rows, start.word_floors),
            self._calibration(inputs, rows, slopes),
        )

    def _calibration(
        self, inputs: list[Floats | None], rows: TrainingRows, slopes: Floats
    ) -> Calibration:
        scores = log_odds.probabilities(log_odds.logits(inputs, slopes))
        return Calibration(slopes, calibration.fit_thresholds(scores, rows, self._precision))


def _scored(model: Ridge, examples: list[Example], image_model: str | None) -> PriorScores:
    """With the images that `image_model` has seen."""
    scores, sums = np.zeros((2, len(examples), len(model.vocabulary)), np.float32)
    given = np.zeros(scores.shape, bool)
    for some, trace in model.in_steps(examples, image_model):
        scores[some], given[some] = trace.scores.values, trace.scores.chosen
        sums[some] = trace.term_scores.sums
    return PriorScores(examples, scores, given, sums, scores**2)
