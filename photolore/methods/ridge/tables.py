"""What `ridge` counts: XᵀX and XᵀY, as scaled integers, by judged set.

A row of X gives each of a photo's n terms 1/√n, and `EVERY` 1. For a photo with an image, a
second X holds its embedding.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from unicodedata import unidata_version

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh3_64_intdigest

from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, embeddings
from photolore.learning.counts import Counts, incidence, moving, numbered, pairs, positions
from photolore.learning.dataset import Tally
from photolore.learning.examples import Example
from photolore.words.lexicon import LEXICON_VERSION
from photolore.words.reading import READER_VERSION
from photolore.words.spelling import normalise
from photolore.words.text import text_terms

EVERY = ""
"""As a row, the term that every photo has. As a column, any concept or none."""
MAX_TERMS_A_PHOTO = 64
TERM_SCALE = 256
PIXEL_SCALE = 4096
_FACE_COUNTS = (1, 2, 4)
_FACE_WEIGHT = 0.15
COLUMNS_BEFORE_EMBEDDING = 1 + len(_FACE_COUNTS)

TAG_TAG = "tag-tag"
"""Σ xᵢxⱼ, for i ≤ j by text."""
CONCEPT_TAG = "concept-tag"
"""By term and concept: `PHOTO` for each photo, plus Σ xᵢ."""
PHOTO = 1 << 35
"""Two sums in one cell take half the work. They stay apart for 2²⁷ photos."""
PIXEL_PIXEL = "pixel-pixel"
CONCEPT_PIXEL = "concept-pixel"


def table_name(*parts: str) -> str:
    return " ".join(parts)


def written_terms(photo: Photo) -> tuple[str, ...]:
    """A photo's tags as written, and the terms of its title and description."""
    return (*photo.tags, *text_terms(photo.title), *text_terms(photo.description))


def learned_terms(photo: Photo) -> Sequence[str]:
    """`EVERY`, and a bounded number of terms as written, chosen from this photo alone."""
    written = written_terms(photo) if photo.title or photo.description else photo.tags
    if len(written) <= MAX_TERMS_A_PHOTO:
        return (EVERY, *written)
    tags = set(map(normalise, photo.tags))
    terms = set(map(normalise, written)) - {EVERY}
    ranked = sorted(terms, key=lambda term: (term not in tags, xxh3_64_intdigest(term.encode())))
    return (EVERY, *ranked[:MAX_TERMS_A_PHOTO])


def term_rows(photos: Sequence[Photo]) -> tuple[list[str], sparse.csr_array]:
    """The photos' terms, sorted, and X times `TERM_SCALE`. `EVERY` is the first column."""
    terms, rows = incidence(list(map(learned_terms, photos)), normalise)
    sizes = np.diff(rows.indptr)
    scaled = np.rint(TERM_SCALE / np.sqrt(np.maximum(sizes - 1, 1))).astype(np.int64)
    rows.data = np.where(rows.indices == 0, TERM_SCALE, np.repeat(scaled, sizes))
    return terms, rows


@dataclass
class Terms:
    """Some examples' X."""

    names: list[str]
    rows: sparse.csr_array

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Terms":
        names, rows = term_rows([example.photo for example in examples])
        rows.data = rows.data.astype(np.float32) / TERM_SCALE
        return cls(names, rows)

    def photos_within(self, limit: int) -> int:
        """How many of the first photos have at most `limit` terms between them."""
        if len(self.names) <= limit:
            return int(self.rows.shape[0])
        columns = self.rows.tocsc()
        return int(np.sort(columns.indices[columns.indptr[:-1]])[limit])

    def over(self, column_of: Mapping[str, int]) -> sparse.csr_array:
        """X with these columns, leaving out all other terms."""
        return self.rows @ moving(positions(self.names, column_of), len(column_of), np.float32)


def pixel_rows(image_features: Sequence[ImageFeatures]) -> NDArray[np.float32]:
    """X for images: a constant, the face count in steps, and the embedding."""
    faces = np.array([[features.faces] for features in image_features]) >= _FACE_COUNTS
    parts = (np.ones((len(image_features), 1)), faces * _FACE_WEIGHT, embeddings(image_features))
    return np.concatenate(parts, axis=1, dtype=np.float32)


def pixel_names(width: int) -> list[str]:
    return [f"{dimension:05d}/{width}" for dimension in range(width)]


def count(examples: Sequence[Example]) -> dict[str, Counts]:
    """Photos with verdicts alone are left out: a fit reads those from the examples."""
    by_judged: dict[str, list[Example]] = {}
    for example in examples:
        by_judged.setdefault(example.judged, []).append(example)
    by_judged.pop("", None)

    tables = {}
    for judged, group in by_judged.items():
        terms, rows = term_rows([example.photo for example in group])
        # The largest product needs no GIL, so the labels are counted meanwhile.
        with ThreadPoolExecutor(1, "count") as beside:
            paired = beside.submit(pairs, rows)
            concepts, shown = _label_rows(group)
            columns = rows.T.tocsr()
            columns.data += PHOTO
            tables[table_name(CONCEPT_TAG, judged)] = Counts(terms, concepts, columns @ shown)
        tables[table_name(TAG_TAG, judged)] = Counts(terms, terms, paired.result())
        for model in {example.features.model for example in group if example.features}:
            image_features = {
                row: example.features
                for row, example in enumerate(group)
                if example.features and example.features.model == model
            }
            counted = _count_pixels(
                list(image_features.values()), concepts, shown[list(image_features)]
            )
            for table, counts in counted.items():
                tables[table_name(table, judged, model)] = counts
    return tables


def _label_rows(examples: Sequence[Example]) -> tuple[list[str], sparse.csr_array]:
    """The examples' concepts, sorted, and Y. `EVERY` is the first column."""
    lists = [example.concepts + example.implied for example in examples]
    row_of = numbered(list(set(lists)))
    concepts, distinct = incidence([(EVERY, *listed) for listed in row_of])
    return concepts, distinct[positions(lists, row_of)]


def _count_pixels(
    image_features: Sequence[ImageFeatures], concepts: list[str], shown: sparse.csr_array
) -> dict[str, Counts]:
    # These sums of whole numbers stay far below 2⁵³, so float64 adds them exactly.
    rows = np.rint(pixel_rows(image_features) * PIXEL_SCALE).astype(np.float64)
    names = pixel_names(rows.shape[1])
    by_pair, by_concept = np.triu(rows.T @ rows), (shown.T @ rows).T
    return {
        PIXEL_PIXEL: Counts(names, names, sparse.csr_array(by_pair.astype(np.int64))),
        CONCEPT_PIXEL: Counts(names, concepts, sparse.csr_array(by_concept.astype(np.int64))),
    }


# Titles are read with the lexicon, and a forget must subtract the terms that were counted.
TALLY = Tally("ridge", f"2-{LEXICON_VERSION}-{READER_VERSION}-{unidata_version}", count)
