"""What each term tells the others, and the sum of that over a photo."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from photolore.methods.ridge.context.uses import Integers, Uses
from photolore.methods.ridge.growing import Growing, spread
from photolore.methods.ridge.log_odds import Floats
from photolore.words.clues import NO_CLUE, clue_vectors
from photolore.words.embedding import sums_of_rows
from photolore.words.lexicon import VECTOR_WIDTH, lexicon
from photolore.words.reading import Reading
from photolore.words.signs import SIGNS


class ClueSums(NamedTuple):
    """A row for each photo."""

    topics: Floats
    lengths: Floats
    """Near enough the length of `topics` without any one term."""
    signs: Floats


class ClueTable:
    """Half of all terms tell nothing. They share its first row, of zeros."""

    def __init__(self) -> None:
        self._clues = Growing(VECTOR_WIDTH + SIGNS, np.float32)
        self._clues.extend(np.zeros((1, VECTOR_WIDTH + SIGNS), np.float32))
        self._row_of = Growing(1, np.int32, 1024)

    def extend(self, readings: Sequence[Reading], tokens: Mapping[str, Sequence[int]]) -> Floats:
        """Returns a row for each reading."""
        telling = [at for at, reading in enumerate(readings) if reading.clue != NO_CLUE]
        rows, first = np.zeros(len(readings), np.int32), len(self._clues.rows)
        if telling:
            rows[telling] = np.arange(first, first + len(telling))
            clues = [readings[at].clue for at in telling]
            self._clues.extend(clue_vectors(clues, lexicon(), tokens))
        self._row_of.extend(rows[:, None])
        return self._clues.rows.take(rows, 0)

    def sums(self, uses: Uses, photos: Integers) -> ClueSums:
        sizes = uses.sizes.take(photos)
        terms = uses.terms.take(spread(uses.starts.take(photos), sizes)[1])
        summed = sums_of_rows(self._clues.rows, self._row_of.rows.take(terms), sizes)
        topics = summed[:, :VECTOR_WIDTH]
        lengths = np.sqrt(np.maximum(np.vecdot(topics, topics) - 1, 1))
        return ClueSums(topics, lengths, summed[:, VECTOR_WIDTH:])
