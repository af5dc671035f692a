"""Fits the weights of image embeddings, on the labeled photos that have one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from photolore.learning.counts import numbered
from photolore.methods.ridge import tables
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.options import RidgeOptions
from photolore.methods.ridge.parameters import Pixels
from photolore.methods.ridge.rows import TrainingRows
from photolore.methods.ridge.solver import (
    Matrix,
    conjugate_gradients,
    inverse_root,
    left_out,
    odds_of,
)
from photolore.methods.ridge.table_sums import TableSums, half_of_pairs
from photolore.methods.ridge.tables import (
    PIXEL_SCALE,
    pixel_names,
    pixel_rows,
)

_STEPS = 60
_RATE_WORTH = 20
"""In labeled photos: how well unlabeled ones tell how common a concept is."""


@dataclass
class PixelFit:
    weights: NDArray[np.float32]
    """`pixel_rows` times this is how far an image moves each concept from its usual rate."""
    scores: Floats
    """For each of the rows and each concept, as if that photo had not been learned."""


def fit_pixels(
    sums: TableSums,
    rows: TrainingRows,
    before: Pixels,
    say: Floats,
    model: str,
    options: RidgeOptions,
) -> PixelFit:
    """All `rows` have an image. `say` is, by concept, how far labels may move it from `before`."""
    prior, penalty = before.weights, options.pixel_penalty
    width, rates = len(prior), np.zeros_like(say) if before.rates is None else before.rates
    image_features = [one.features for one in rows.examples if one.features]
    photos = pixel_rows(image_features) if image_features else np.zeros((0, width), np.float32)
    is_added, row_of = rows.added.any(axis=1), numbered(pixel_names(width))
    beside, weights, scores = photos[is_added], prior.copy(), np.zeros_like(rows.targets)
    for cohort in sums.cohorts():
        columns = cohort.columns
        pairs = sums.parts(tables.PIXEL_PIXEL, cohort.judged_sets, model)
        gram = half_of_pairs(pairs, row_of, PIXEL_SCALE, np.float64).toarray()
        gram = gram + gram.T
        by_concept = sums.parts(tables.CONCEPT_PIXEL, cohort.judged_sets, model)
        targets = sums.by_concept(by_concept, row_of, cohort).toarray()[:, :-1] / PIXEL_SCALE
        added = rows.added[is_added][:, columns]
        targets += beside.T @ (added * rows.targets[is_added][:, columns])
        worth = penalty + _RATE_WORTH * (rates[columns] > 0)
        usual = (targets[0] + worth * rates[columns]) / (gram[0, 0] + added.sum(axis=0) + worth)
        # Each concept weighs the added photos its own way. The inverse takes them as most do.
        shared = (beside.T * rows.usual(rows.added[:, columns])[is_added]) @ beside
        root = inverse_root(gram + shared + penalty * np.eye(width))
        divided, start = root.T @ root, prior[:, columns]
        at_rate = start.copy()
        at_rate[0] += rates[columns]
        solved = _solve(gram, divided, targets, at_rate, beside, added, penalty).astype(np.float32)
        leverage = np.einsum("ij,ij->i", photos, photos @ divided.astype(np.float32))
        learned = rows.learned[:, columns]
        odds = odds_of(leverage, rows.usual(learned))[:, None] * learned
        unseen = left_out(photos @ solved, rows.targets[:, columns], odds) - usual
        solved[0] -= usual
        share = say[columns]
        weights[:, columns] = share * solved + (1 - share) * start
        scores[:, columns] = share * unseen + (1 - share) * (photos @ start)
    return PixelFit(weights, scores)


def _solve(
    gram: Matrix,
    divided: Matrix,
    targets: Matrix,
    prior: Matrix,
    photos: Matrix,
    added: Matrix,
    penalty: float,
) -> Matrix:
    def gram_times(weights: Matrix) -> Matrix:
        return gram @ weights + photos.T @ (added * (photos @ weights.astype(np.float32)))

    return prior + conjugate_gradients(
        lambda weights: gram_times(weights) + penalty * weights,
        targets - gram_times(prior),
        [(lambda residual: divided @ residual, _STEPS)],
    )
