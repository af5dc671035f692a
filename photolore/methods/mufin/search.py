"""Nearest neighbours by image embedding (faiss) and by tf-idf (an inverted index in SciPy)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, embeddings
from photolore.methods.mufin.terms import Terms

# Each kind of search offers this many times the neighbours asked for; both measures rank them.
_SPARE = 2
_CELLS_PER_STEP = 4_000_000


class Neighbours(NamedTuple):
    """Photos by neighbours, nearest first. Empty places have similarity 0."""

    rows: NDArray[np.intp]
    similarity: NDArray[np.float32]


class SearchResult(NamedTuple):
    """What the search gave for a batch."""

    photos: Sequence[Photo]
    image_features: Sequence[ImageFeatures | None]
    seen: NDArray[np.bool_]
    """Which photos were searched by image too."""
    terms: list[Terms]
    nearest: Neighbours
    ballots: csr_array
    """Photos by the labeled rows: what each neighbour's vote weighs, within the radius."""
    shares: csr_array
    """Photos by the collection's rows: each neighbour's share in the keywords."""
    own: csr_array
    """The contributions of the photos' own words."""
    own_shares: NDArray[np.float32]


class ImageIndex:
    """An exact index, so that answers depend only on which photos are held."""

    def __init__(self) -> None:
        self._index: Any = None
        self._sum: Any = 0.0
        self.rows: list[int] = []

    def add(self, rows: Sequence[int], image_features: Sequence[ImageFeatures]) -> None:
        import faiss

        vectors = embeddings(image_features)
        if self._index is None:
            self._index = faiss.IndexFlatIP(vectors.shape[1])
        self._index.add(vectors)
        self._sum += vectors.sum(0, dtype=float)
        self.rows += rows

    def nearest(self, vectors: NDArray[np.float32], count: int) -> NDArray[np.intp]:
        return self._index.search(vectors, min(count, len(self.rows)))[1]

    def similarity(self, vector: NDArray[np.float32], places: NDArray[np.intp]) -> Any:
        """1 for the same image, and 0 for one no more alike than any two."""
        # Worked out again, as the last digits of a search depend on the size of its batch.
        cosines = self._index.reconstruct_batch(places) @ vector
        return np.maximum(cosines - self._usual, 0) / (1 - self._usual)

    @cached_property
    def _usual(self) -> float:
        """The mean cosine, which differs between image models. A few photos say little of it."""
        return min(0.7, float(np.sum(self._sum**2)) / (len(self.rows) + 20) ** 2)


class SearchIndex:
    """Photos that can be searched, as rows `first` and on of the collection."""

    def __init__(self, first: int, texts: csr_array, images: ImageIndex) -> None:
        self._first, self._size = first, texts.shape[0]
        self._photos_by_term = texts.T.tocsr()
        self._images = images
        self._row_at = np.array(images.rows, np.intp) - first
        self._place_of = np.full(self._size, -1)
        self._place_of[self._row_at] = np.arange(len(self._row_at))

    def search(
        self,
        texts: csr_array,
        image_features: Sequence[ImageFeatures | None],
        count: int,
        text_weight: float,
        left_out: Sequence[int] | None,
    ) -> Neighbours:
        """`left_out` is, for each photo, a row that must not be found: its own."""
        found = Neighbours(
            np.zeros((len(image_features), count), np.intp),
            np.zeros((len(image_features), count), np.float32),
        )
        if not self._size:
            return found
        seen = {
            at: features
            for at, features in enumerate(image_features)
            if features and self._images.rows
        }
        looks = {}
        if seen:
            vectors = embeddings(list(seen.values()))
            nearest = self._images.nearest(vectors, _SPARE * count + 1)
            looks = dict(zip(seen, zip(vectors, nearest, strict=True), strict=True))
        step = max(1, _CELLS_PER_STEP // self._size)
        for start in range(0, len(image_features), step):
            alike = texts[start : start + step] @ self._photos_by_term
            for at, (low, high) in enumerate(
                zip(alike.indptr, alike.indptr[1:], strict=False), start
            ):
                rows, similarity = alike.indices[low:high], alike.data[low:high]
                if at in looks:
                    rows, by_text, by_image = self._both(rows, similarity, *looks[at], count)
                    similarity = text_weight * by_text + (1 - text_weight) * by_image
                if left_out is not None:
                    similarity = np.where(rows + self._first == left_out[at], 0, similarity)
                best = _best(rows, similarity, count)
                found.rows[at, : len(best)] = rows[best] + self._first
                found.similarity[at, : len(best)] = np.clip(similarity[best], 0, 1)
        return found

    def _both(
        self,
        worded: NDArray[np.intp],
        by_text: NDArray[np.float32],
        vector: NDArray[np.float32],
        places: NDArray[np.intp],
        count: int,
    ) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]:
        """The candidates of both searches, with both of their similarities."""
        rows = np.union1d(self._row_at[places], worded[_best(worded, by_text, _SPARE * count)])
        text_of = np.zeros(self._size, np.float32)
        text_of[worded] = by_text
        seen = self._place_of[rows] >= 0
        by_image = np.zeros(len(rows), np.float32)
        by_image[seen] = self._images.similarity(vector, self._place_of[rows[seen]])
        # A photo without an image is judged by its words alone, but below any real lookalike.
        by_image[~seen] = text_of[rows[~seen]] / 2
        return rows, text_of[rows], by_image


def _best(rows: NDArray[np.intp], similarity: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """The positions of the most similar, in order. The lower row wins a tie."""
    least = np.partition(similarity, -count)[-count] if len(rows) > count else 0
    among = np.flatnonzero(similarity >= least)
    return among[np.lexsort((rows[among], -similarity[among]))[:count]]


def merged(one: Neighbours, other: Neighbours) -> Neighbours:
    """The nearest of two searches together."""
    rows = np.hstack([one.rows, other.rows])
    similarity = np.hstack([one.similarity, other.similarity])
    best = np.argsort(-similarity, kind="stable")[:, : one.rows.shape[1]]
    return Neighbours(np.take_along_axis(rows, best, 1), np.take_along_axis(similarity, best, 1))
