"""Section 4.4: includes related concepts, and discards those that exclude each other."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.methods.manzato.matrices import ones_at, without_diagonal
from photolore.methods.manzato.tables import Tables

_UNBEATABLE = np.inf


def for_and_against(tables: Tables) -> tuple[sparse.coo_array, sparse.coo_array]:
    """Equations (4) and (5), with c as the row and j as the column, wherever w(j, c) is not 0."""
    together, judged = tables.concept_concept(), tables.judged_beside_concepts()
    photos, with_j = tables.judged_photos(), together.diagonal()
    others = without_diagonal(together).tocoo()
    c, j = others.row, others.col
    beside_j = others.sum(axis=0)  # Σ w(i, j)
    beside_not_j = judged.by_concept() - together.sum(axis=0)  # Σ w(i, not j)
    without_j = judged.at(c, j) - others.data  # w(not j, c)
    present = with_j[j] / photos[j] * others.data / beside_j[j]
    absent = (photos - with_j)[j] / photos[j] * without_j / np.maximum(beside_not_j[j], 1)
    return (
        sparse.coo_array((present, (c, j)), others.shape),
        sparse.coo_array((absent, (c, j)), others.shape),
    )


def inclusions(tables: Tables) -> sparse.csr_array:
    """Equation (3): 1 where the row's concept brings the column's with it."""
    present, absent = for_and_against(tables)
    # The two sides of an exact tie can be rounded apart.
    included = present.data >= absent.data * (1 - 1e-12)
    return ones_at(present.row[included], present.col[included], present.shape)


class Exclusion:
    """The four rules, applied at once to every pair within each exclusive group."""

    def __init__(self, groups: Sequence[Sequence[int]]) -> None:
        self.groups = [group for group in groups if len(group) > 1]
        sizes = np.array(list(map(len, self.groups)), np.intp)
        self._members = np.fromiter(chain.from_iterable(self.groups), np.intp)
        self._starts = np.cumsum(sizes) - sizes
        self._group_of = np.repeat(np.arange(len(sizes)), sizes)

    def discarded(
        self, votes: NDArray[np.float32], direct: NDArray[np.bool_]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns of the concepts that lose."""
        strength = np.where(direct[:, self._members], _UNBEATABLE, votes[:, self._members])
        strongest = strength == np.maximum.reduceat(strength, self._starts, 1)[:, self._group_of]
        tied = np.add.reduceat(strongest, self._starts, 1, np.int32)[:, self._group_of] > 1
        rows, at = np.nonzero((strength > 0) & (strength < _UNBEATABLE) & (tied | ~strongest))
        return rows, self._members[at]
