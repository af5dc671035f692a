"""The collection's labels, held so that a vote costs no more for concepts that no voter has."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from photolore.learning.dataset import Dataset
from photolore.learning.examples import Example, label_matrices
from photolore.methods.mufin.confidence import Flags, Matrix


class LabelRows:
    """Gathers labels, and numbers the distinct sets of judged concepts as they come."""

    def __init__(self, dataset: Dataset) -> None:
        self._vocabulary, self._judged_sets = dataset.vocabulary, dataset.judged_sets
        self._shown = [csr_array((0, len(self._vocabulary)), dtype=np.float32)]
        self._numbers: dict[bytes, int] = {}
        self._set_of: list[int] = []

    def add(self, examples: Sequence[Example]) -> None:
        shown, judged = label_matrices(examples, self._vocabulary, self._judged_sets)
        cells, numbers = np.flatnonzero(shown), self._numbers
        ones = np.ones(len(cells), np.float32), np.divmod(cells, shown.shape[1])
        self._shown.append(csr_array(ones, shown.shape))
        for packed in map(bytes, np.packbits(judged, axis=1)):
            self._set_of.append(numbers.setdefault(packed, len(numbers)))

    def labels(self) -> "LabelMatrices":
        sets = np.frombuffer(b"".join(self._numbers), np.uint8)
        sets = sets.reshape(-1, (len(self._vocabulary) + 7) // 8)
        return LabelMatrices(vstack(self._shown, "csr"), sets, np.array(self._set_of, np.intp))


class LabelMatrices:
    """Labeled photos by concepts."""

    def __init__(self, shown: csr_array, sets: NDArray[np.uint8], set_of: NDArray[np.intp]) -> None:
        self._shown, self._sets, self._set_of = shown, sets, set_of

    def of(self, rows: slice) -> tuple[Flags, Flags]:
        """Which are shown, and which were judged."""
        return self._shown[rows].astype(bool).toarray(), self._judged(self._set_of[rows])

    def votes(self, ballots: csr_array) -> tuple[Matrix, Matrix]:
        """From each photo's voters to the votes for each concept, and all that were cast on it."""
        sets, places = np.unique(self._set_of[ballots.indices], return_inverse=True)
        by_set = csr_array(
            (ballots.data, places, ballots.indptr), (ballots.shape[0], len(sets)), copy=True
        )
        by_set.sum_duplicates()
        return (ballots @ self._shown).toarray(), by_set @ self._judged(sets)

    def _judged(self, sets: NDArray[np.intp]) -> Flags:
        return np.unpackbits(self._sets[sets], axis=1, count=self._shown.shape[1]).view(bool)
