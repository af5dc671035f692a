"""The few operations on sparse matrices that SciPy lacks."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse


def ones_at(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> sparse.csr_array:
    where = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return sparse.csr_array((np.ones(len(where[0]), np.int32), where), shape)


def one_a_row(columns: list[int], width: int) -> sparse.csr_array:
    return ones_at(np.arange(len(columns)), columns, (len(columns), width))


def cells(
    matrix: sparse.csr_array, rows: NDArray[np.integer], columns: NDArray[np.integer]
) -> NDArray[np.int64]:
    # With no indices, SciPy answers with a sparse matrix.
    return matrix[rows, columns] if len(rows) and matrix.nnz else np.zeros(len(rows), np.int64)


def rows_of(matrix: sparse.csr_array) -> NDArray[np.intp]:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def without_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.triu(matrix, 1, "csr") + sparse.tril(matrix, -1, "csr")


def heaviest(matrix: sparse.csr_array, most: ArrayLike) -> sparse.csr_array:
    """The `most` largest cells of each row, stored in falling order; of equals, the leftmost."""
    rows = rows_of(matrix)
    order = np.lexsort((matrix.indices, -matrix.data, rows))
    lengths = np.minimum(np.diff(matrix.indptr), most)
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < lengths[rows]]
    starts = np.concatenate(([0], np.cumsum(lengths))).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


def row(matrix: sparse.csr_array, number: int) -> list[int]:
    """The columns of a row's cells, as stored."""
    return matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]].tolist()
