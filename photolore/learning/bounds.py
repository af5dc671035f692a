"""Limits the rows of an array that has a column for each concept."""

from typing import NamedTuple

# With thousands of concepts, even a bound's least would take gigabytes.
_MOST_CELLS_OVER, _FEWEST = 3, 200


class Bound(NamedTuple):
    cells: int
    least: int
    most: int

    def __call__(self, concepts: int) -> int:
        least = min(self.least, max(_MOST_CELLS_OVER * self.cells // concepts, _FEWEST))
        return min(max(self.cells // concepts, least), self.most)
