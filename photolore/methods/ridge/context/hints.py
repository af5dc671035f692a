"""Adds up a photo's weak hints of one concept: `saddle`, `bridle` and `hooves` make a horse."""

from collections.abc import Sequence

import numpy as np

from photolore.methods.ridge.context.uses import ContextChanges, Uses
from photolore.methods.ridge.growing import GrowingLists, spread
from photolore.methods.ridge.matching import BROADER_STRENGTH, NAMES_FROM
from photolore.vocabulary.model import Vocabulary
from photolore.words.reading import Reading

_TOTALS, _STRENGTHS = (0.9, 1.05, 1.1, 1.6, 2.5), (0.5, 0.58, 0.66, 0.68, 0.71)
"""From the sum of a photo's hints to the strength that they have together."""
_AMONG_MANY, _PER_SHARE = 0.8, 1.25
"""The sum counts for more, the greater the share of the photo's terms that are hints."""
_LEAST = 0.18
_WEIGHT_BITS = 10
_WHOLE = 1 << _WEIGHT_BITS


class HintTable:
    """A hint is one integer, with its weight below its column, so that one sort gathers them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._above = vocabulary.ancestor_matrix
        self._hints = GrowingLists(np.int32)

    def extend(self, readings: Sequence[Reading]) -> None:
        hints: dict[int, list[int]] = {}
        for row, reading in enumerate(readings):
            for one in reading.matches:
                if one.hint >= _LEAST and one.strength < NAMES_FROM:
                    hints.setdefault(row, []).append(int(_WHOLE * (one.column + one.hint)))
        self._hints.extend(len(readings), hints)

    def changes(self, uses: Uses) -> ContextChanges | None:
        hinting, hints = self._hints.of(uses.terms)
        keys = uses.photos.take(hinting).astype(np.int64) << 32 | hints
        keys.sort()
        cells, weights = keys >> _WEIGHT_BITS, (keys & _WHOLE - 1) / np.float32(_WHOLE)
        [ends] = np.append(cells[1:] != cells[:-1], True).nonzero()
        if len(ends) >= len(keys):
            return None
        counts, photos = np.diff(ends, prepend=-1), keys.take(ends) >> 32
        totals = np.add.reduceat(weights, ends - counts + 1)
        totals *= _AMONG_MANY + _PER_SHARE * counts / uses.sizes.take(photos)
        [enough] = (totals > _TOTALS[0]).nonzero()
        strongest = ends[enough]
        columns = keys[strongest].astype(np.int32) >> _WEIGHT_BITS

        starts = self._above.indptr[columns]
        below, places = spread(starts, self._above.indptr[columns + 1] - starts)
        of = np.append(np.arange(len(columns)), below)
        is_own = np.arange(len(of)) < len(columns)
        strengths = np.interp(totals[enough][of], _TOTALS, _STRENGTHS)
        share = np.where(is_own, 1, BROADER_STRENGTH)
        return ContextChanges(
            uses.starts[photos[enough][of]],
            np.append(columns, self._above.indices[places]),
            (weights[strongest][of] * share).astype(np.float32),
            (strengths * share).astype(np.float32),
            is_own,
        )
