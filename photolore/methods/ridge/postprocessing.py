"""Makes a photo's concepts agree with the vocabulary: broader ones in, conflicting ones out."""

import numpy as np

from photolore.methods.base import Scores
from photolore.vocabulary.model import Vocabulary


def add_broader(scores: Scores, vocabulary: Vocabulary, source: int) -> None:
    """A chosen concept's broader ones are chosen too, and score no less."""
    ancestors = vocabulary.ancestor_matrix
    if not len(ancestors.indices):
        return
    values, chosen, width = scores.values.ravel(), scores.chosen.ravel(), len(vocabulary)
    how_many = ancestors.indptr[1:] - ancestors.indptr[:-1]
    [cells] = (scores.chosen & (how_many > 0)).ravel().nonzero()
    columns = cells - cells // width * width
    counts = how_many.take(columns)
    owners = np.arange(len(cells)).repeat(counts)
    places = np.arange(len(owners)) + (ancestors.indptr[1:][columns] - counts.cumsum())[owners]
    broader = (cells - columns)[owners] + ancestors.indices.take(places)
    scores.sources.ravel()[broader[~chosen[broader]]] = source
    np.maximum.at(values, broader, values[cells][owners])
    chosen[broader] = True


def settle_exclusive(scores: Scores, vocabulary: Vocabulary) -> None:
    """Of an exclusive group only the likeliest stays. What implies a loser goes with it."""
    for group in vocabulary.exclusive_columns:
        columns = np.array(sorted(group, key=vocabulary.ids.__getitem__))
        rows = np.flatnonzero(scores.chosen[:, columns].sum(axis=1) > 1)
        if not len(rows):
            continue
        cells = np.ix_(rows, columns)
        lost = scores.chosen[cells]
        # Rounded, so that the last bits of a sum never decide a tie.
        lost[np.arange(len(rows)), (scores.values[cells].round(4) + lost).argmax(axis=1)] = False
        scores.chosen[cells] &= ~lost
        implies_loser = vocabulary.ancestor_matrix[:, columns] @ lost.T
        scores.chosen[rows] &= ~implies_loser.T
