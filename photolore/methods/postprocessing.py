"""Makes any method's answer agree with the vocabulary: broader concepts in, rivals out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from photolore.methods.base import Scores
from photolore.vocabulary.model import Vocabulary


@dataclass(frozen=True)
class PostProcessing:
    vocabulary: Vocabulary
    broader_source: int
    """The source of a concept that a narrower one implies."""
    denied: Sequence[int] = ()
    """Columns that are never given. They still win against their rivals."""
    broader: bool = True
    exclusion: bool = True

    def apply(self, scores: Scores) -> None:
        for column, narrower in self.vocabulary.groupings.items():
            scores.values[:, column] = scores.values[:, narrower].max(axis=1, initial=0)
            scores.chosen[:, column] = False
        own = Scores(scores.values.copy(), scores.chosen.copy(), scores.sources.copy())
        implied = self._add_broader(scores)
        has_lost = np.zeros(len(scores.chosen), bool)
        if self.exclusion:
            has_lost |= settle_exclusive(scores, self.vocabulary)
        if self.denied:
            has_lost |= scores.chosen[:, self.denied].any(axis=1)
            scores.chosen[:, self.denied] = False
        if has_lost.any():
            # Begin again without the losers, so that what they alone implied goes with them.
            rows = np.flatnonzero(has_lost)
            left = own.chosen[rows] & scores.chosen[rows]
            again = Scores(own.values[rows], left, own.sources[rows])
            implied[rows] = self._add_broader(again)
            again.chosen[:, self.denied] = False
            scores.values[rows], scores.chosen[rows] = again.values, again.chosen
            scores.sources[rows] = again.sources
        # With no narrower concept beside it, it stands on its own score.
        scores.sources[(scores.sources == self.broader_source) & scores.chosen & ~implied] = 0

    def _add_broader(self, scores: Scores) -> NDArray[np.bool_]:
        """Choose the broader concepts, with no lower a score, and return which they are."""
        above, below = broader_cells(scores.chosen, self.vocabulary)
        implied = np.zeros(scores.chosen.shape, bool)
        implied.put(above, True)
        if self.broader:
            scores.sources.put(above[~scores.chosen.take(above)], self.broader_source)
            np.maximum.at(scores.values.ravel(), above, scores.values.take(below))
            scores.chosen |= implied
        return implied


def broader_cells(
    chosen: NDArray[np.bool_], vocabulary: Vocabulary
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """As flat indices: each broader concept of each chosen one, and that chosen one."""
    ancestors, width = vocabulary.ancestor_matrix, len(vocabulary)
    how_many = ancestors.indptr[1:] - ancestors.indptr[:-1]
    [cells] = (chosen & (how_many > 0)).ravel().nonzero()
    columns = cells - cells // width * width
    counts = how_many.take(columns)
    owners = np.arange(len(cells)).repeat(counts)
    places = np.arange(len(owners)) + (ancestors.indptr[1:][columns] - counts.cumsum())[owners]
    return (cells - columns)[owners] + ancestors.indices.take(places), cells[owners]


def with_broader(chosen: NDArray[np.bool_], vocabulary: Vocabulary) -> NDArray[np.bool_]:
    closed = chosen.copy()
    closed.put(broader_cells(chosen, vocabulary)[0], True)
    return closed


def settle_exclusive(scores: Scores, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Of an exclusive group only the likeliest stays, and what implies a loser goes with it.
    Returns which photos lost a concept."""
    has_lost = np.zeros(len(scores.chosen), bool)
    for group in vocabulary.exclusive_columns:
        columns = np.array(sorted(group, key=vocabulary.ids.__getitem__))
        rows = np.flatnonzero(scores.chosen[:, columns].sum(axis=1) > 1)
        if not len(rows):
            continue
        has_lost[rows] = True
        cells = np.ix_(rows, columns)
        lost = scores.chosen[cells]
        # Rounded, so that the last bits of a sum never decide a tie.
        ranks = np.where(lost, scores.values[cells].round(4), -1)
        lost[np.arange(len(rows)), ranks.argmax(axis=1)] = False
        scores.chosen[cells] &= ~lost
        implies_loser = vocabulary.ancestor_matrix[:, columns] @ lost.T
        scores.chosen[rows] &= ~implies_loser.T
    return has_lost
