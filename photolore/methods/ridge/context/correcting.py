"""Corrects what a model's terms say by their context. Labels that have weakened a match weaken its
change too, so they can overrule the context."""

import numpy as np
from numpy.typing import NDArray

from photolore.methods.ridge.context.uses import ContextChanges, Integers
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.matching import MATCH_WEIGHT, NAMES_FROM
from photolore.methods.ridge.words import for_pooling, pooled


def apply_choices(
    changes: ContextChanges, photos: Integers, own_powers: Floats, sums: Floats, powers: Floats
) -> None:
    """`own_powers` has the pooled strength that the model gave each changed match."""
    cells, learned = (photos, changes.columns), pooled(own_powers)
    change = (changes.after - changes.before) * _kept(learned, changes.before)
    np.add.at(sums, cells, MATCH_WEIGHT * change)
    np.add.at(powers, cells, for_pooling((learned + change).clip(0, 1)) - own_powers)
    powers[cells] = np.maximum(powers[cells], 0)


def apply_hints(changes: ContextChanges, photos: Integers, powers: Floats) -> None:
    cells = photos, changes.columns
    strengths = changes.after * _kept(pooled(powers[cells]), changes.before)
    np.maximum.at(powers, cells, for_pooling(strengths))


def _kept(learned: Floats, read: Floats) -> Floats:
    return np.minimum((learned + 0.01) / (read + 0.01), 1)


def mark(
    changes: ContextChanges,
    photos: Integers,
    strongest: Floats,
    named: NDArray[np.uint8],
    implied: NDArray[np.uint8],
) -> None:
    """Brings the flags of what the terms name into line with the changes."""
    cells = photos * strongest.shape[1] + changes.columns
    lost = strongest.take(cells) < NAMES_FROM
    won = (changes.after >= NAMES_FROM) & ~lost
    named.flat[cells[lost]] = implied.flat[cells[lost]] = 0
    named.flat[cells[won & changes.is_own]] = implied.flat[cells[won]] = 1
