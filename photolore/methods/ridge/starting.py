"""The model that labels start from: the vocabulary, and what unlabeled photos teach."""

from dataclasses import dataclass

import numpy as np

from photolore.learning.examples import Example
from photolore.methods.base import Fitting
from photolore.methods.ridge import calibration
from photolore.methods.ridge.background import has_words, unlabeled_photos
from photolore.methods.ridge.model import Ridge
from photolore.methods.ridge.parameters import Parameters
from photolore.methods.ridge.prompts import prompted_weights
from photolore.methods.ridge.self_teaching import hints_from, pixels_from
from photolore.methods.ridge.words import WordWeights


@dataclass
class Start:
    made_from: object
    unlabeled: list[Example]
    learned: Parameters


def start_of(fitting: Fitting) -> Start:
    """The last fit's, if only labels have changed since."""
    dataset, image_encoder = fitting.dataset, fitting.image_encoder
    vocabulary, concepts = dataset.vocabulary, len(dataset.vocabulary)
    precision, image_model = fitting.settings.precision, image_encoder and image_encoder.model
    made_from = dataset.references_fingerprint, vocabulary.digest, image_model, precision
    last = fitting.previous.start if isinstance(fitting.previous, Ridge) else None
    if isinstance(last, Start) and last.made_from == made_from:
        return last

    untaught = calibration.untaught(calibration.WORD_PRIOR, concepts, precision)
    learned = Parameters(WordWeights.untaught(concepts), untaught)
    unlabeled = unlabeled_photos(dataset)
    tagged = list(filter(has_words, unlabeled))
    strongest = np.zeros((len(tagged), concepts), np.float32)
    is_named = np.zeros(strongest.shape, bool)
    for rows, trace in Ridge(learned, vocabulary, fitting.options, {}).in_steps(tagged, None):
        strongest[rows], is_named[rows] = trace.term_scores.strongest, trace.scores.chosen
    learned.words.hints = hints_from(tagged, strongest)
    if image_encoder:
        prompts = prompted_weights(vocabulary, image_encoder)
        prompted = None if prompts is None else calibration.prompted_pixels(prompts)
        seen = {
            at: one.features
            for at, one in enumerate(tagged)
            if one.features and one.features.model == image_model
        }
        rows_seen = list(seen)
        learned.pixels = pixels_from(
            list(seen.values()), strongest[rows_seen], is_named[rows_seen], prompted
        )
        if learned.pixels and precision:
            learned.pixels.calibration.thresholds[:] = precision
    return Start(made_from, unlabeled, learned)
