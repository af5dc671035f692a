"""Co-occurrence tables: sparse sums of integers, with named rows and columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, repeat
from operator import add

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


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
        cells = self.values.tocoo()
        return {
            (self.rows[row], self.columns[column]): value
            for row, column, value in zip(
                cells.row.tolist(), cells.col.tolist(), cells.data.tolist(), strict=True
            )
            if value
        }


@dataclass(frozen=True)
class Parts:
    """A table's parts, made anew each time that they are read."""

    read: Callable[[], Iterator[Counts]]

    def __iter__(self) -> Iterator[Counts]:
        return self.read()


def incidence(
    groups: Sequence[Iterable[str]], spelled: Callable[[str], str] = str
) -> tuple[list[str], sparse.csr_array]:
    """The distinct names, sorted, and a 0/1 matrix of groups by names.

    Names that are `spelled` alike are one. `X.T @ X` of such a matrix counts co-occurrences.
    """
    listed = [group if isinstance(group, list | tuple) else list(group) for group in groups]
    flat = list(chain.from_iterable(listed))
    # Sorting their hashes finds the distinct ones sooner than a dictionary, which misses the cache.
    hashes, at = np.unique(np.fromiter(map(hash, flat), np.int64, len(flat)), return_inverse=True)
    one_of_each = np.empty(len(hashes), np.intp)
    one_of_each[at] = np.arange(len(flat))
    distinct = [spelled(flat[place]) for place in one_of_each.tolist()]
    names = sorted(set(distinct))
    indices = positions(distinct, numbered(names))[at]
    indptr = np.zeros(len(listed) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, listed), np.int32, len(listed)), out=indptr[1:])
    matrix = sparse.csr_array(
        (np.ones(len(flat), bool), indices, indptr), (len(listed), len(names))
    )
    matrix.sum_duplicates()
    return names, matrix.astype(np.int64)


def numbered(names: Sequence[str]) -> dict[str, int]:
    return dict(zip(names, range(len(names)), strict=True))


def positions(names: Sequence[str], position_of: Mapping[str, int]) -> NDArray[np.int32]:
    """The position of each name, or -1."""
    return np.fromiter(map(position_of.get, names, repeat(-1)), np.int32, len(names))


def gather(
    parts: Iterable[Counts], rows: Mapping[str, int], columns: Mapping[str, int]
) -> sparse.csr_array:
    """Sum parts into a matrix with the given rows and columns, leaving out all others.

    Names that share a position are added up.
    """
    # Adding sums of like size keeps the work near linear, and few of them in memory.
    sums = [sparse.csr_array((len(rows), len(columns)), dtype=np.int64)]
    for part in parts if rows and columns else ():
        summed = _placed(part, rows, columns)
        while sums and sums[-1].nnz <= 2 * summed.nnz:
            summed = sums.pop() + summed
        sums.append(summed)
    return reduce(add, reversed(sums))


def _placed(part: Counts, rows: Mapping[str, int], columns: Mapping[str, int]) -> sparse.csr_array:
    """One part, in the whole's rows and columns."""
    at_rows = positions(part.rows, rows)
    is_square = part.columns is part.rows and columns is rows
    at_columns = at_rows if is_square else positions(part.columns, columns)
    kept = np.flatnonzero(at_rows >= 0)
    kept = kept[np.argsort(at_rows[kept], kind="stable")]
    values = part.values[kept]
    bounds = np.bincount(at_rows[kept] + 1, np.diff(values.indptr), len(rows) + 1)
    indices = at_columns[values.indices]
    cells = values.data * (indices >= 0), np.maximum(indices, 0), bounds.cumsum(dtype=np.int32)
    placed = sparse.csr_array(cells, (len(rows), len(columns)))
    placed.eliminate_zeros()
    return placed


def total(parts: Iterable[Counts]) -> Counts:
    """The whole sum of parts: names sorted, and none kept whose cells are all zero."""
    parts = list(parts)
    rows, columns = _union(part.rows for part in parts), _union(part.columns for part in parts)
    row_of = numbered(rows)
    values = gather(parts, row_of, row_of if columns == rows else numbered(columns))
    used_rows = np.flatnonzero(np.diff(values.indptr))
    used_columns = np.flatnonzero(np.bincount(values.indices, minlength=len(columns)))
    if len(used_rows) < len(rows) or len(used_columns) < len(columns):
        values = values[used_rows][:, used_columns]
        rows = [rows[row] for row in used_rows.tolist()]
        columns = [columns[column] for column in used_columns.tolist()]
    return Counts(rows, columns, values)


def _union(lists: Iterable[Sequence[str]]) -> list[str]:
    # In their own order, which is mostly sorted, they sort many times faster than a set would.
    return sorted(dict.fromkeys(chain.from_iterable(lists)))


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
        sums: dict[str, int] = {}
        for part in parts:
            for name, count in zip(part.rows, part.values.sum(axis=1).tolist(), strict=True):
                if shares == 1 or hash(name) % shares == share:
                    sums[name] = sums.get(name, 0) + count
            if len(sums) > names_in_memory:
                return None
        counts = np.fromiter(sums.values(), np.int64, len(sums))
        least = max(1, int(np.partition(counts, -limit)[-limit])) if len(sums) > limit else 1
        best.extend((-count, name) for name, count in sums.items() if count >= least)
        best = sorted(best)[:limit]
    return [name for _, name in best]
