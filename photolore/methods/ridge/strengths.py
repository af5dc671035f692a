"""Counts how sure each term alone makes each concept."""

import numpy as np
from scipy import sparse

from photolore.learning.counts import row_numbers
from photolore.methods.ridge.background import common_tags
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.rows import TrainingRows
from photolore.methods.ridge.table_sums import TermCounts
from photolore.methods.ridge.tables import EVERY
from photolore.methods.ridge.terms import Meanings
from photolore.methods.ridge.words import POOLING_SQUARINGS, for_pooling, pooled, strength

# A few photos that all show one concept say little about how common it is.
_BASE_RATE_PHOTOS = 20
_UNLABELED_WEIGHT, _UNLABELED_EXCUSED = 0.4, 0.5
_COMMON_ELSEWHERE, _DENIALS_TO_BELIEVE = 3, 30
_TELLING_FROM = 0.55
_PHOTOS_PER_STEP = 500


def count_strengths(
    counted: TermCounts, meanings: Meanings, rows: TrainingRows, photos: sparse.csr_array
) -> tuple[Floats, Floats, Floats]:
    """Some concepts' strengths by term. Then, for each of the rows, the sum of its terms' powers
    with its own labels, and without them. `photos` is the rows' X."""
    columns, has_term, every = counted.columns, photos.sign(), meanings.terms.index(EVERY)
    matches, targets = meanings.matches.take(columns, 1), rows.targets[:, columns]
    added, repeated = rows.added[:, columns], rows.repeated[:, columns]
    labeled = added * rows.is_labeled[:, None]
    unlabeled = _UNLABELED_WEIGHT * (added - labeled)
    shown = counted.shown + has_term.T @ (labeled * targets)
    judged = counted.uses + has_term.T @ labeled
    # Unlabeled photos with a newly taught tag show its concept too, though they do not say so.
    others = has_term.T @ unlabeled
    heeded = np.maximum(1 - _UNLABELED_EXCUSED / np.maximum(others, 1e-9), 0)
    shown += heeded * (has_term.T @ (unlabeled * targets))
    judged += heeded * others
    base_rates = np.minimum(shown[every] / (judged[every] + _BASE_RATE_PHOTOS), np.float32(0.99))

    taught = strength(matches, counted.shown, counted.uses, base_rates)
    is_telling = np.where((added < 0).any(axis=0), matches, taught) >= _TELLING_FROM
    shown += is_telling * (has_term.T @ (repeated * targets))
    judged += is_telling * (has_term.T @ repeated)
    # Any album is full of `canon` and `outdoor`. Only other labels can show that they mean it.
    is_common = np.fromiter(map(common_tags().__contains__, meanings.terms), bool, len(matches))
    is_common |= meanings.names_any
    doubt = (1 - rows.fairness[columns]) / (1 + rows.denials[columns] / _DENIALS_TO_BELIEVE)
    judged += (is_common[:, None] & ~is_telling) * shown * (_COMMON_ELSEWHERE * doubt)
    strengths = strength(matches, shown, judged, base_rates)
    strengths[every] = 0

    learned = rows.learned[:, columns] - (added - labeled) + unlabeled
    has_term.data[has_term.indices == every] = 0
    has_term.eliminate_zeros()
    without = np.zeros_like(targets)
    for start in range(0, len(without), _PHOTOS_PER_STEP):
        some = has_term[start : start + _PHOTOS_PER_STEP]
        terms, owners = some.indices, row_numbers(some) + start
        own = learned.take(owners, 0) + repeated.take(owners, 0) * is_telling.take(terms, 0)
        others = np.maximum(judged.take(terms, 0) - own, 0)
        showing = np.clip(shown.take(terms, 0) - own * targets.take(owners, 0), 0, others)
        powers = for_pooling(strength(matches.take(terms, 0), showing, others, base_rates))
        by_photo = sparse.csr_array(
            (some.data, np.arange(len(terms)), some.indptr), (some.shape[0], len(terms))
        )
        without[start : start + _PHOTOS_PER_STEP] = by_photo @ powers
    return strengths, has_term @ for_pooling(strengths), without


def without_own_labels(strongest: Floats, with_own: Floats, without_own: Floats) -> Floats:
    """Photos' strongest terms as the model scores them, had it not learned those photos."""
    powers = strongest ** (2**POOLING_SQUARINGS)
    # The model also has terms that were not counted, and may doubt some that were.
    counted = np.minimum(with_own, 1)
    kept = np.minimum((powers + 1e-12) / (counted + 1e-12), 1)
    return pooled(without_own * kept + np.maximum(powers - counted, 0))
