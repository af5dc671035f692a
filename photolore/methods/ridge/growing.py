"""Arrays that grow by rows while other threads read them."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints = NDArray[np.intp]


class Growing:
    """An array that rows are appended to. What `rows` has returned never changes."""

    def __init__(self, width: int, kind: DTypeLike, first_cells: int = 1 << 24) -> None:
        # Memory is taken only as it is written to, and starting roomy saves copying.
        self._room: NDArray[Any] = np.empty((first_cells // width, width), kind)
        self.rows = self._room[:0]

    def extend(self, rows: NDArray[Any]) -> None:
        old, new = len(self.rows), len(self.rows) + len(rows)
        if new > len(self._room):
            self._room = np.empty((max(new, 2 * old), self.rows.shape[1]), self.rows.dtype)
            self._room[:old] = self.rows
        self._room[old:new] = rows
        self.rows = self._room[:new]


class GrowingLists:
    """A list of records for each row, stored end to end."""

    def __init__(self, record: DTypeLike) -> None:
        self._starts, self._sizes = (Growing(1, np.int32, 1024) for _ in range(2))
        self._records = Growing(1, np.dtype(record, align=True), 1024)

    def extend(self, rows: int, lists: Mapping[int, Sequence[Any]]) -> None:
        """Adds so many rows. `lists` has, in order, those that may not be empty."""
        spans = np.zeros((rows, 2), np.int32)
        if lists:
            sizes = list(map(len, lists.values()))
            starts = accumulate(sizes, initial=len(self._records.rows))
            spans[list(lists)] = list(zip(starts, sizes, strict=False))
            records = np.array(list(chain(*lists.values())), self._records.rows.dtype)
            self._records.extend(records[:, None])
        self._starts.extend(spans[:, :1])
        self._sizes.extend(spans[:, 1:])

    def of(self, rows: NDArray[np.integer]) -> tuple[Ints, NDArray[Any]]:
        """The records of these rows, and before them each one's position among `rows`."""
        sizes = self._sizes.rows.take(rows)
        [some] = (sizes > 0).nonzero()
        owners, places = spread(self._starts.rows.take(rows.take(some)), sizes.take(some))
        return some.take(owners), self._records.rows.take(places)


def spread(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """The members of some ranges: which range each is of, and its value."""
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts + sizes - sizes.cumsum()).take(owners)
