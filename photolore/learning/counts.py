"""Co-occurrence tables: sparse sums of integers, with named rows and columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, repeat
from operator import ne
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Name = TypeVar("Name")
_Placed = tuple[NDArray[np.int32], NDArray[np.int32], sparse.csr_array]
"""A part's values, after the places of their rows and columns in the whole."""
_CELLS_PER_SUM = 12_000_000


@dataclass(frozen=True)
class Counts:
    """A table, or a part of one. Parts add up exactly, in any order."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: sparse.csr_array
    """int64, rows by columns."""

    def __neg__(self) -> "Counts":
        return Counts(self.rows, self.columns, -self.values)

    def as_dict(self) -> dict[tuple[str, str], int]:
        cells = self.values.todok().items()
        return {(self.rows[row], self.columns[column]): int(n) for (row, column), n in cells if n}


@dataclass(frozen=True)
class Parts:
    """A table's parts, made anew each time that they are read."""

    read: Callable[[], Iterator[Counts]]

    def __iter__(self) -> Iterator[Counts]:
        return self.read()


class _Numbering:
    """Numbers names as they come, so that each is looked up once, and sorts them afterwards."""

    def __init__(self) -> None:
        self._number_of: dict[str, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._number_of)

    def numbers(self, names: Iterable[str]) -> NDArray[np.intp]:
        return np.fromiter(map(self._number_of.__getitem__, names), np.intp)

    def sorted(self, spelled: Callable[[str], str] = str) -> tuple[list[str], NDArray[np.int32]]:
        """The distinct names, and the place of each number among them."""
        names = list(map(spelled, self._number_of))
        order = sorted(range(len(names)), key=names.__getitem__)
        names = list(map(names.__getitem__, order))
        is_new = list(map(ne, names, [None, *names]))
        places = np.empty(len(names), np.int32)
        places[order] = np.cumsum(is_new) - 1
        return list(compress(names, is_new)), places


def incidence(
    groups: Sequence[Collection[str]], spelled: Callable[[str], str] = str
) -> tuple[list[str], sparse.csr_array]:
    """The distinct names, sorted, and a 0/1 matrix of groups by names.

    Names that are `spelled` alike are one. `X.T @ X` of such a matrix counts co-occurrences.
    """
    numbering = _Numbering()
    numbers = numbering.numbers(chain.from_iterable(groups))
    names, places = numbering.sorted(spelled)
    indptr = np.zeros(len(groups) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, groups), np.int32, len(groups)), out=indptr[1:])
    matrix = sparse.csr_array(
        (np.ones(len(numbers), bool), places[numbers], indptr), (len(groups), len(names))
    )
    matrix.sum_duplicates()
    return names, matrix.astype(np.int64)


def pairs(rows: sparse.csr_array) -> sparse.csr_array:
    """The upper half of `rows.T @ rows`, diagonal included."""
    product = rows.T.tocsr() @ rows
    product.data *= product.indices >= row_numbers(product)
    product.eliminate_zeros()
    return product


def row_numbers(matrix: sparse.csr_array) -> NDArray[np.int32]:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def numbered(names: Sequence[Name]) -> dict[Name, int]:
    return dict(zip(names, range(len(names)), strict=True))


def positions(names: Sequence[Name], position_of: Mapping[Name, int]) -> NDArray[np.int32]:
    """The position of each name, or -1."""
    return np.fromiter(map(position_of.get, names, repeat(-1)), np.int32, len(names))


def gather(
    parts: Iterable[Counts], rows: Mapping[str, int], columns: Mapping[str, int]
) -> sparse.csr_array:
    """Sum parts into a matrix with the given rows and columns, leaving out all others.

    Names that share a position are added up.
    """

    def placed(part: Counts) -> _Placed:
        at_rows = positions(part.rows, rows)
        is_square = part.columns is part.rows and columns is rows
        return at_rows, at_rows if is_square else positions(part.columns, columns), part.values

    return _summed(map(placed, parts if rows and columns else ()), (len(rows), len(columns)))


def _summed(parts: Iterable[_Placed], shape: tuple[int, int]) -> sparse.csr_array:
    waiting = [(np.zeros(0, np.int32), sparse.csr_array((0, shape[1]), dtype=np.int64))]
    for at_rows, at_columns, values in parts:
        # The first part may be a sum itself, and is not worth adding up alone.
        if sum(cells.nnz for _, cells in waiting[2:]) > _CELLS_PER_SUM:
            waiting = [(np.arange(shape[0], dtype=np.int32), _added(waiting, shape))]
        waiting.append((at_rows, _in_columns(values, at_columns, shape[1])))
        del values  # A part may take a hundred megabytes.
    return _added(waiting, shape)


def _in_columns(
    values: sparse.csr_array, places: NDArray[np.int32], width: int
) -> sparse.csr_array:
    """Move each column to its place. Those whose place is -1 become zeros."""
    cells, indices = values.data, places.take(values.indices)
    if (places < 0).any():
        cells, indices = cells * (indices >= 0), np.maximum(indices, 0, out=indices)
    return sparse.csr_array((cells, indices, values.indptr), (values.shape[0], width))


def _added(
    matrices: list[tuple[NDArray[np.int32], sparse.csr_array]], shape: tuple[int, int]
) -> sparse.csr_array:
    """Add each matrix's rows at their places: one product does that for all, in one pass.
    It empties the list, so that their memory is free for the product."""
    places = np.concatenate([at_rows for at_rows, _ in matrices])
    stacked = sparse.vstack([values for _, values in matrices], format="csr")
    matrices.clear()
    return moving(places, shape[0], np.int64).T.tocsr() @ stacked


def moving(places: NDArray[np.int32], width: int, kind: type) -> sparse.csr_array:
    """A product with this moves each column to its place, and drops those whose place is -1."""
    is_kept = places >= 0
    bounds = np.append(0, is_kept.cumsum()).astype(np.int32)
    return sparse.csr_array(
        (np.ones(bounds[-1], kind), places[is_kept], bounds), (len(places), width)
    )


def total(parts: Iterable[Counts]) -> Counts:
    """The whole sum of parts: names sorted, and none kept whose cells are all zero."""
    numbering, numbered_parts, is_square = _Numbering(), [], True
    for part in parts:
        rows = numbering.numbers(part.rows)
        columns = rows if part.columns is part.rows else numbering.numbers(part.columns)
        numbered_parts.append((rows, columns, part.values))
        is_square &= columns is rows
    names, places = numbering.sorted()
    placed = ((places[rows], places[columns], values) for rows, columns, values in numbered_parts)
    values = _summed(placed, (len(names), len(names)))
    has_row, has_column = np.diff(values.indptr) > 0, np.zeros(len(names), bool)
    has_column[values.indices] = True
    if is_square:
        has_row = has_column = has_row | has_column
    if not (has_row.all() and has_column.all()):
        values = values[has_row][:, has_column]
    kept = list(compress(names, has_row))
    return Counts(kept, kept if is_square else list(compress(names, has_column)), values)


def commonest(
    parts: Iterable[Counts], limit: int, *, names_in_memory: int = 1_000_000
) -> list[str]:
    """The `limit` rows with the largest sums, ties by text. Those that sum to 0 are left out.

    Pass a table's `Parts`, which can be read again: when there are more names than fit in memory,
    they are summed a share at a time.
    """
    shares = 1
    while (ranked := _commonest_in_shares(parts, limit, shares, names_in_memory)) is None:
        shares *= 4
    return ranked


def _commonest_in_shares(
    parts: Iterable[Counts], limit: int, shares: int, names_in_memory: int
) -> list[str] | None:
    best: list[tuple[int, str]] = []
    for share in range(shares):
        numbering, sums = _Numbering(), np.zeros(0, np.int64)
        for part in parts:
            names, counts = part.rows, part.values.sum(axis=1)
            if shares > 1:
                is_ours = [hash(name) % shares == share for name in names]
                names, counts = list(compress(names, is_ours)), counts[is_ours]
            numbers = numbering.numbers(names)
            if len(numbering) > names_in_memory:
                return None
            sums = np.pad(sums, (0, len(numbering) - len(sums)))
            np.add.at(sums, numbers, counts)
        names, places = numbering.sorted()
        top = np.lexsort((places, -sums))[: min(limit, np.count_nonzero(sums > 0))]
        ranked = zip(
            (-sums[top]).tolist(), map(names.__getitem__, places[top].tolist()), strict=True
        )
        best = sorted([*best, *ranked])[:limit]
    return [name for _, name in best]
