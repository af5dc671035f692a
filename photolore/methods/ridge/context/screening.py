"""Finds the few ambiguous terms that their photo may have something to tell.

Weighing a term's meanings costs more than all else that is done with it. So each term has two sets
of topics and signs, as bits: those that it is near to, and those that could change its meaning.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from photolore.methods.ridge.context.uses import Uses
from photolore.methods.ridge.growing import Growing, Ints
from photolore.methods.ridge.log_odds import Floats
from photolore.words.lexicon import VECTOR_WIDTH, lexicon
from photolore.words.signs import SIGNS

_TELLS_FROM, _HEARS_FROM = 0.45, 0.55
"""Cosines with a topic's vector."""
_FEW_TERMS = 4
"""Among so few terms any one can decide, so all pass."""
_AMBIGUOUS, _ALWAYS = 1, 2
_EACH_SIGN = np.eye(SIGNS, dtype=bool)


class Contenders(NamedTuple):
    """Meanings that could change what their terms point to, an entry for each."""

    rows: Ints
    vectors: Floats
    signs: Ints
    is_rival: NDArray[np.bool_]
    """It would take a concept away."""
    doubted: Ints
    """The rows of the terms that a mere lack of support can cost a concept. They always pass."""


class Screen:
    def __init__(self) -> None:
        self._topics = lexicon().topic_vectors
        self._words = -(-(SIGNS + len(self._topics)) // 64)
        self._tells, self._hears = (Growing(self._words, np.uint64, 1024) for _ in range(2))
        self._kinds = Growing(1, np.uint8, 1024)

    def extend(self, clues: Floats, meanings: Contenders | None = None) -> None:
        tells, hears = np.zeros((2, len(clues), self._words), np.uint64)
        kinds = np.zeros((len(clues), 1), np.uint8)
        [telling] = np.nonzero(clues.any(axis=1))
        told = clues.take(telling, 0)
        tells[telling] = self._bits(told[:, :VECTOR_WIDTH], told[:, VECTOR_WIDTH:] > 0, _TELLS_FROM)
        if meanings:
            heard = self._bits(meanings.vectors, _EACH_SIGN[meanings.signs], _HEARS_FROM)
            # What goes with a word as it stands is no reason to doubt it.
            heard[meanings.is_rival] &= ~tells[meanings.rows[meanings.is_rival]]
            np.bitwise_or.at(hears, meanings.rows, heard)
            kinds[meanings.rows], kinds[meanings.doubted] = _AMBIGUOUS, _ALWAYS
        self._tells.extend(tells & ~hears)  # or a term would always pass by itself
        self._hears.extend(hears)
        self._kinds.extend(kinds)

    def _bits(self, vectors: Floats, signs: NDArray[np.bool_], least: float) -> NDArray[np.uint64]:
        bits = np.zeros((len(vectors), 64 * self._words), bool)
        bits[:, :SIGNS] = signs
        bits[:, SIGNS : SIGNS + len(self._topics)] = vectors @ self._topics.T >= least
        return np.packbits(bits, axis=1).view(np.uint64)

    def passed(self, uses: Uses) -> Ints:
        kinds = self._kinds.rows.take(uses.terms)
        [asking] = (kinds > 0).nonzero()
        if not len(asking):
            return asking
        # A photo with no terms gets its neighbour's bits, and never asks for them.
        starts, photos = uses.starts[: uses.photos[-1] + 1], uses.photos.take(asking)
        told = np.bitwise_or.reduceat(self._tells.rows.take(uses.terms, 0), starts)
        heard = told.take(photos, 0) & self._hears.rows.take(uses.terms.take(asking), 0)
        is_passed = (kinds.take(asking) == _ALWAYS) | (uses.sizes.take(photos) <= _FEW_TERMS)
        is_passed[(heard > 0).ravel().nonzero()[0] // self._words] = True
        return asking[is_passed]
