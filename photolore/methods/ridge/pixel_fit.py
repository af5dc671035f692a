"""Fits the weights of image embeddings, on the labeled photos that have one."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from photolore.counts import numbered
from photolore.methods.ridge import tables
from photolore.methods.ridge.evidence import Evidence, Labeled, half_of_pairs
from photolore.methods.ridge.options import Options
from photolore.methods.ridge.solver import (
    Matrix,
    conjugate_gradients,
    inverse_root,
    left_out,
    odds_of,
)
from photolore.methods.ridge.tables import (
    COLUMNS_BEFORE_EMBEDDING,
    PIXEL_SCALE,
    pixel_names,
    pixel_rows,
)
from photolore.sight import Eyes
from photolore.vocabulary.model import Vocabulary

_STEPS = 60
_PROMPT = "a photo of {}"
_NEUTRAL_SUBJECTS = ("something", "a scene", "an object", "a place")
_PROMPT_WEIGHT = 8.0
_CONCEPTS_A_PHOTO = 4


@dataclass
class PixelFit:
    weights: NDArray[np.float32]
    """`pixel_rows` times this is how far an image moves each concept from its usual rate."""
    rows: list[int]
    """The photos of the sample that have an image."""
    scores: NDArray[np.float32]
    """For each of those and each concept, as if that photo had not been learned."""
    has_prior: bool


def fit_pixels(evidence: Evidence, eyes: Eyes, options: Options) -> PixelFit | None:
    """None if there is nothing to go by: no labeled image, and a model that knows no text."""
    model, concepts = eyes.model, len(evidence.vocabulary)
    verdicts = evidence.verdicts.only(evidence.verdicts.seen_by(model))
    imagined = _imagined(evidence.vocabulary, eyes)
    width = _width(evidence, model, verdicts, imagined)
    if width is None:
        return None
    row_of = numbered(pixel_names(width))
    prior = np.zeros((width, concepts))
    if imagined is not None:
        prior[-len(imagined) :] = imagined

    rows = evidence.sample.seen_by(model)
    sample = evidence.sample.only(rows)
    sampled, reviewed = _rows(sample, width), _rows(verdicts, width)
    weights, scores = prior.astype(np.float32), np.zeros(sample.shown.shape, np.float32)
    for cohort in evidence.cohorts():
        columns = cohort.columns
        pairs = evidence.parts(tables.PIXEL_PIXEL, cohort.judged_sets, model)
        gram = half_of_pairs(pairs, row_of, PIXEL_SCALE, np.float64).toarray()
        gram = gram + gram.T
        sums = evidence.parts(tables.CONCEPT_PIXEL, cohort.judged_sets, model)
        targets = evidence.by_concept(sums, row_of, cohort).toarray()[:, :-1] / PIXEL_SCALE
        usual = targets[0] / (gram[0, 0] + options.pixel_penalty)
        asked = verdicts.judged[:, columns]
        targets += reviewed.T @ (verdicts.shown[:, columns] & asked)
        root = inverse_root(gram + options.pixel_penalty * np.eye(width))
        divided = root.T @ root
        weights[:, columns] = _solve(
            gram, divided, targets, prior[:, columns], reviewed, asked, options.pixel_penalty
        )
        leverage = np.einsum("ij,ij->i", sampled, sampled @ divided.astype(np.float32))
        fitted, odds = sampled @ weights[:, columns], odds_of(leverage)[:, None]
        scores[:, columns] = left_out(fitted, sample.shown[:, columns], odds) - usual
        weights[0, columns] -= usual
    return PixelFit(weights, rows, scores, imagined is not None)


def _width(
    evidence: Evidence, model: str, verdicts: Labeled, imagined: Matrix | None
) -> int | None:
    if imagined is not None:
        return len(imagined) + COLUMNS_BEFORE_EMBEDDING
    for example in verdicts.examples:
        if example.sight:
            return pixel_rows([example.sight]).shape[1]
    return evidence.image_widths().get(model)


def _solve(
    gram: Matrix,
    divided: Matrix,
    targets: Matrix,
    prior: Matrix,
    reviewed: Matrix,
    asked: NDArray[np.bool_],
    penalty: float,
) -> Matrix:
    def gram_times(weights: Matrix) -> Matrix:
        return gram @ weights + reviewed.T @ (asked * (reviewed @ weights))

    return prior + conjugate_gradients(
        lambda weights: gram_times(weights) + penalty * weights,
        targets - gram_times(prior),
        [(lambda residual: divided @ residual, _STEPS)],
    )


def _rows(labeled: Labeled, width: int) -> NDArray[np.float32]:
    sights = [example.sight for example in labeled.examples if example.sight]
    return pixel_rows(sights) if sights else np.zeros((0, width), np.float32)


def _imagined(vocabulary: Vocabulary, eyes: Eyes) -> NDArray[np.float32] | None:
    """Weights from an image-text model: how much more an image is a concept than anything."""
    subjects = [(concept.aliases or (concept.id,))[0] for concept in vocabulary.concepts]
    vectors = eyes.imagine([_PROMPT.format(one) for one in (*subjects, *_NEUTRAL_SUBJECTS)])
    if vectors is None:
        return None
    anything = (vectors[: len(subjects)].mean(axis=0) + vectors[len(subjects) :].mean(axis=0)) / 2
    # Among more concepts, more are similar by chance, and one must stand out further.
    chance = NormalDist().inv_cdf(1 - min(_CONCEPTS_A_PHOTO / len(subjects), 1 / 6))
    return _PROMPT_WEIGHT / chance * (vectors[: len(subjects)] - anything).T
