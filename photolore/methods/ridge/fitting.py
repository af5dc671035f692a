"""Fits the whole model: from the vocabulary alone, then with the lists, then with the verdicts."""

import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from photolore.examples import Example
from photolore.methods.base import Fitting
from photolore.methods.ridge import calibration, judging
from photolore.methods.ridge.background import stand_ins, unlabeled_photos
from photolore.methods.ridge.balancing import Scored, Stream
from photolore.methods.ridge.judging import Floats
from photolore.methods.ridge.labels import Labeled, read_labels
from photolore.methods.ridge.learned import Judge, Learned, Pixels
from photolore.methods.ridge.model import Ridge, concept_cues
from photolore.methods.ridge.pixel_fit import fit_pixels, prompted_weights
from photolore.methods.ridge.rows import Rows, Source, rows_of
from photolore.methods.ridge.table_sums import TableSums
from photolore.methods.ridge.tables import pixel_rows
from photolore.methods.ridge.terms import TermBank
from photolore.methods.ridge.word_fit import fit_words
from photolore.methods.ridge.words import WordWeights
from photolore.words.embedding import WIDTH as EMBEDDING_WIDTH

_CONTRASTS_FOR_A_SAY = 10
_CELLS_PER_STEP = 200_000
log = logging.getLogger(__name__)


def fit(fitting: Fitting, bank: TermBank) -> Learned:
    fitter = _Fitter(fitting, bank)
    learned = untaught = fitter.untaught()
    if not fitting.knowledge.photos:
        return untaught
    sums, model = fitter.sums, fitter.model_of(untaught)
    labels = read_labels(
        fitting.knowledge, sums.photos(), lambda some: _scored(model, some, None).scores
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
    def __init__(self, fitting: Fitting, bank: TermBank) -> None:
        self._fitting, self._bank, eyes = fitting, bank, fitting.eyes
        self._vocabulary, self._precision = fitting.knowledge.vocabulary, fitting.settings.precision
        self._image_model = eyes.model if eyes else None
        self._pixel_prior = prompted_weights(self._vocabulary, eyes) if eyes else None
        has_prior = self._pixel_prior is not None
        self._pixel_belief = calibration.IMAGINED_BELIEF if has_prior else calibration.PIXEL_BELIEF
        self.sums = TableSums(fitting.knowledge)
        is_first = fitting.previous is None
        if eyes and is_first and (others := self.sums.image_widths().keys() - {eyes.model}):
            log.warning(
                "photos were learned with the image model %s, and their pixels do not count for %s",
                ", ".join(sorted(others)),
                eyes.model,
            )

    @cached_property
    def _unlabeled(self) -> list[Example]:
        return unlabeled_photos(self._fitting.knowledge)

    def _has_image(self, example: Example) -> bool:
        return example.sight is not None and example.sight.model == self._image_model

    def model_of(self, learned: Learned) -> Ridge:
        return Ridge(learned, self._vocabulary, self._fitting.options, {})

    def untaught(self) -> Learned:
        concepts = len(self._vocabulary)
        nothing = np.zeros((0, concepts), np.float32)
        words = WordWeights([], nothing, np.zeros((EMBEDDING_WIDTH, concepts), np.float32), nothing)
        learned = Learned(
            words, calibration.untaught(calibration.WORD_BELIEF, concepts, self._precision)
        )
        if self._pixel_prior is not None:
            judge = calibration.untaught(self._pixel_belief, concepts, self._precision)
            floors = np.full(concepts, calibration.WORD_FLOOR, np.float32)
            learned.pixels = Pixels(self._pixel_prior, floors, judge)
        return learned

    def source(self, labeled: Labeled, before: Ridge, in_tables: float) -> Source:
        def scored(examples: list[Example]) -> Scored:
            found = _scored(before, examples, self._image_model)
            # Lists are chosen by tags or by albums, and verdicts by whatever was answered.
            if in_tables and self._pixel_prior is not None:
                found.named = _scored(before, examples, None).named
            return found

        real = self._unlabeled
        stream = Stream(scored([*real, *stand_ins(self._vocabulary, len(real))]), len(real))
        return Source(labeled, scored(labeled.examples), stream, in_tables)

    def taught(self, sources: Sequence[Source]) -> Learned:
        rows, options = rows_of(sources), self._fitting.options
        words = fit_words(self.sums, rows, self._bank, options)
        cues = concept_cues(self._vocabulary, [example.photo for example in rows.examples], None)
        inputs = judging.word_inputs(words.sums, words.strongest, words.is_named, cues)
        slopes = calibration.fit_slopes(inputs, rows, calibration.WORD_BELIEF)
        learned = Learned(words.weights, self._judge(inputs, rows, slopes))
        if self._image_model:
            logits = dict(zip(map(id, rows.examples), judging.logits(inputs, slopes), strict=True))
            learned.pixels = self._pixels(rows_of(sources, self._has_image), learned, logits)
        return learned

    def _pixels(self, rows: Rows, learned: Learned, logits: dict[int, Floats]) -> Pixels | None:
        """`logits` are the words' left-out log-odds, by the `id` of each example that has them."""
        prior, sights = self._pixel_prior, [one.sight for one in rows.examples if one.sight]
        if not sights:
            return self.untaught().pixels
        if prior is None:
            prior = np.zeros((pixel_rows(sights[:1]).shape[1], len(self._vocabulary)), np.float32)
        # Images of a concept teach nothing until there are others to tell them from.
        say = rows.contrasts / (rows.contrasts + _CONTRASTS_FOR_A_SAY)
        pixels = fit_pixels(self.sums, rows, prior, say, sights[0].model, self._fitting.options)
        unseen = [one for one in rows.examples if id(one) not in logits]
        scores = _scored(self.model_of(learned), unseen, None).scores.clip(1e-6, 1 - 1e-6)
        logits = logits | dict(zip(map(id, unseen), np.log(scores / (1 - scores)), strict=True))
        cues = concept_cues(self._vocabulary, [one.photo for one in rows.examples], sights)
        word_logits = np.array([logits[id(one)] for one in rows.examples])
        inputs = judging.pixel_inputs(word_logits, pixels.scores, cues)
        slopes = calibration.fit_slopes(inputs, rows, self._pixel_belief)
        slopes = say * slopes + np.outer(self._pixel_belief.untaught, 1 - say).astype(np.float32)
        return Pixels(
            pixels.weights, calibration.word_floors(rows), self._judge(inputs, rows, slopes)
        )

    def _judge(self, inputs: list[Floats | None], rows: Rows, slopes: Floats) -> Judge:
        scores = judging.probabilities(judging.logits(inputs, slopes))
        return Judge(slopes, calibration.fit_thresholds(scores, rows, self._precision))


def _scored(model: Ridge, examples: list[Example], image_model: str | None) -> Scored:
    """With the images that `image_model` has seen."""
    scores, sums = np.zeros((2, len(examples), len(model.vocabulary)), np.float32)
    given = np.zeros(scores.shape, bool)
    step = 1 + _CELLS_PER_STEP // scores.shape[1]
    for start in range(0, len(examples), step):
        some = slice(start, start + step)
        sights = [one.sight for one in examples[some]]
        sights = [one if one and one.model == image_model else None for one in sights]
        trace = model.classify([one.photo for one in examples[some]], sights)
        scores[some], given[some] = trace.scores.values, trace.scores.chosen
        sums[some] = trace.heard.sums
    return Scored(examples, scores, given, sums, scores**2)
