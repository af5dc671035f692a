"""Fits the whole model: terms, pixels, and the calibration of each kind of photo."""

import logging

from photolore.methods.base import Fitting
from photolore.methods.ridge import calibration, judging
from photolore.methods.ridge.evidence import Evidence, Labeled
from photolore.methods.ridge.learned import Judge, Learned, Pixels
from photolore.methods.ridge.model import concept_cues
from photolore.methods.ridge.pixel_fit import fit_pixels
from photolore.methods.ridge.tables import TALLY
from photolore.methods.ridge.terms import TermBank
from photolore.methods.ridge.word_fit import fit_words

log = logging.getLogger(__name__)


def fit(fitting: Fitting, bank: TermBank) -> Learned:
    knowledge, eyes, precision = fitting.knowledge, fitting.eyes, fitting.settings.precision
    evidence = Evidence(knowledge, knowledge.tables(TALLY))
    sample, vocabulary = evidence.sample, knowledge.vocabulary
    words = fit_words(evidence, bank, fitting.options)
    cues = concept_cues(vocabulary, [example.photo for example in sample.examples], None)
    inputs = judging.word_inputs(words.sums, words.strongest, cues)
    learned = Learned(words.weights, _judge(inputs, sample, calibration.WORD_BELIEF, precision))

    is_first = fitting.previous is None
    if eyes and is_first and (others := evidence.image_widths().keys() - {eyes.model}):
        log.warning(
            "photos were learned with the image model %s, and their pixels do not count for %s",
            ", ".join(sorted(others)),
            eyes.model,
        )
    if eyes and (pixels := fit_pixels(evidence, eyes, fitting.options)):
        seen = sample.only(pixels.rows)
        photos, sights = [one.photo for one in seen.examples], [one.sight for one in seen.examples]
        word_logits = judging.logits(inputs, learned.without_image.slopes)[pixels.rows]
        cues = concept_cues(vocabulary, photos, sights)
        inputs = judging.pixel_inputs(word_logits, pixels.scores, cues)
        belief = calibration.IMAGINED_BELIEF if pixels.has_prior else calibration.PIXEL_BELIEF
        floors = calibration.word_floors(seen.shown, seen.judged)
        learned.pixels = Pixels(pixels.weights, floors, _judge(inputs, seen, belief, precision))
    return learned


def _judge(
    inputs: list[judging.Floats | None],
    sample: Labeled,
    belief: calibration.Belief,
    precision: float | None,
) -> Judge:
    slopes = calibration.fit_slopes(inputs, sample.shown, sample.judged, belief)
    scores = judging.probabilities(judging.logits(inputs, slopes))
    return Judge(slopes, calibration.fit_thresholds(scores, sample.shown, sample.judged, precision))
