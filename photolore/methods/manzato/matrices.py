"""The few operations on sparse matrices that SciPy lacks, or takes too long to set up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from photolore.learning.counts import row_numbers


class Cells(NamedTuple):
    """A batch's sparse matrix. Making one of SciPy's takes longer than scoring a few photos."""

    rows: NDArray[np.integer]
    columns: NDArray[np.integer]
    values: NDArray[np.integer]

    def only(self, kept: NDArray[np.bool_ | np.intp]) -> "Cells":
        return Cells(self.rows[kept], self.columns[kept], self.values[kept])

    def times(self, matrix: sparse.csr_array) -> "Cells":
        """The product, with those of its cells that share a place not yet added up."""
        ends = matrix.indptr[self.columns + 1]
        lengths = ends - matrix.indptr[self.columns]
        at = np.arange(len(lengths)).repeat(lengths)
        places = np.arange(len(at)) + (ends - lengths.cumsum())[at]
        return Cells(self.rows[at], matrix.indices[places], self.values[at] * matrix.data[places])

    def add_to(self, dense: NDArray[np.number]) -> None:
        places = self.rows * dense.shape[1] + self.columns
        np.add.at(dense.reshape(-1), places, self.values.astype(dense.dtype))


def joined(one: Cells, other: Cells) -> Cells:
    return Cells(*map(np.concatenate, zip(one, other, strict=True)))


def ones_at(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> sparse.csr_array:
    where = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return sparse.csr_array((np.ones(len(where[0]), np.int32), where), shape)


def cells(
    matrix: sparse.csr_array, rows: NDArray[np.integer], columns: NDArray[np.integer]
) -> NDArray[np.int64]:
    # With no indices, SciPy answers with a sparse matrix.
    return matrix[rows, columns] if len(rows) and matrix.nnz else np.zeros(len(rows), np.int64)


def without_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.triu(matrix, 1, "csr") + sparse.tril(matrix, -1, "csr")


def heaviest(cells: Cells, most: NDArray[np.intp]) -> Cells:
    """Each row's `most` largest cells, in falling order; of equals, the first given.

    The cells must come row by row.
    """
    order = np.lexsort((-cells.values, cells.rows))
    lengths = np.bincount(cells.rows, minlength=len(most))
    ends = lengths.cumsum() - lengths + most
    return cells.only(order[np.arange(len(order)) < ends[cells.rows]])


def heaviest_in_rows(matrix: sparse.csr_array, most: int) -> sparse.csr_array:
    """The same of a table, stored in that order; of equals, the leftmost."""
    matrix, height = matrix.sorted_indices(), matrix.shape[0]
    kept = heaviest(Cells(row_numbers(matrix), matrix.indices, matrix.data), np.full(height, most))
    starts = np.searchsorted(kept.rows, np.arange(height + 1))
    return sparse.csr_array((kept.values, kept.columns, starts), matrix.shape)


def row(matrix: sparse.csr_array, number: int) -> list[int]:
    """The columns of a row's cells, as stored."""
    return matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]].tolist()
