"""Lets the newest labels count before the next fit: one step for each of their rare terms.

A few labels hardly move a common term, and what they say of the vocabulary's own words depends on
how they were chosen. Both are left to the fit.
"""

import numpy as np

from photolore.methods.base import NewestLabels
from photolore.methods.ridge.background import common_tags
from photolore.methods.ridge.labels import labeled_rows
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.tables import EVERY, Terms
from photolore.methods.ridge.term_table import Adjustment, TermTable
from photolore.methods.ridge.words import (
    WordWeights,
    for_pooling,
    pooled,
    updated_strength,
    worth_of_match,
)

_PHOTOS_AT_FIRST, _SHARE_OF_FITTED = 20, 0.15
"""A term that the fit has not seen is rare only if the fit saw far more photos than came since."""
_COMMON_FROM = 100
_MOST_NEW_PHOTOS = 8
"""For one term, as they may be copies."""
_USUAL_SQUARE = 0.15
"""What a photo adds to its term's cell on the diagonal of XᵀX."""


def adjustment_for(
    newest: NewestLabels, table: TermTable, learned: WordWeights, base_rates: Floats, penalty: float
) -> Adjustment | None:
    most = max(_PHOTOS_AT_FIRST, int(_SHARE_OF_FITTED * learned.uses_of([EVERY])[0]))
    labeled = labeled_rows(newest.examples[:most], table.bank.reader.vocabulary, newest.judged_sets)
    photos = Terms.of(labeled.examples)
    uses = learned.uses_of(photos.names)
    common = [term == EVERY or term in common_tags() for term in photos.names]
    [rare] = np.nonzero((uses < _COMMON_FROM) & ~np.array(common, bool))
    rows = table.rows([photos.names[at] for at in rare.tolist()])
    meanings = table.bank.meanings(table.in_bank[rows])
    is_open = ~meanings.names_any
    if not is_open.any():
        return None
    rare, rows, matches = rare[is_open], rows[is_open], meanings.matches[is_open]
    uses, by_term = uses[rare, None], photos.rows[:, rare].T
    judged = labeled.judged.astype(np.float32)
    shown, counted = judged * labeled.shown, by_term.sign() @ judged
    share = np.minimum(_MOST_NEW_PHOTOS / np.maximum(counted, 1), 1)

    # The divisor bounds the curvature from above, so terms that came together never overshoot.
    errors = shown - judged * table.score_terms([one.photo for one in labeled.examples]).sums
    curvature = share * (by_term @ (judged * by_term.sum(axis=0)[:, None]))
    weights = share * (by_term @ errors) / (penalty + _USUAL_SQUARE * uses + curvature)

    powers, showing, seen = (
        table.powers.rows[rows],
        share * (by_term.sign() @ shown),
        share * counted,
    )
    worth = uses + worth_of_match(matches, uses + seen)
    strengths = np.minimum(updated_strength(pooled(powers), worth, showing, seen, base_rates), 1)
    terms = [photos.names[at] for at in rare.tolist()]
    return Adjustment(terms, weights, (counted > 0) * (for_pooling(strengths) - powers))
