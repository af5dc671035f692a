"""The first two stages: from a batch's tags to a matrix of filtered and enriched terms (4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh32_intdigest

from photolore.counts import numbered
from photolore.events import Photo, Stage
from photolore.methods.manzato.filtering import TagFilter
from photolore.methods.manzato.matrices import heaviest, row, rows_of
from photolore.methods.manzato.options import TagOptions
from photolore.methods.manzato.tables import Tables

_CACHED_TAGS = 300_000
_DISCARDED = -1
# One more retrieval outweighs any sum of co-occurrences, which only settles ties.
_RETRIEVAL = 1 << 44


@dataclass(frozen=True)
class Tagged:
    """Photos by terms."""

    own: sparse.csr_array
    added: sparse.csr_array

    @property
    def enriched(self) -> sparse.csr_array:
        return self.own + self.added if self.added.nnz else self.own


class _Codes(dict[str, int]):
    """Each tag's column among the terms. A term that has none gets a larger number of its own."""

    def __init__(self, tag_filter: TagFilter, terms: Sequence[str]) -> None:
        self._filter, self._column_of = tag_filter, numbered(terms)

    def __missing__(self, tag: str) -> int:
        term = self._filter(tag)
        code = self._column_of.get(term) if term else _DISCARDED
        if code is None:
            unknown = len(self._column_of) + (xxh32_intdigest(term.encode()) >> 1)
            code = self._column_of.get(self._filter.name_in(term), unknown)
        if len(self) >= _CACHED_TAGS:
            self.clear()
        self[tag] = code
        return code


class Folksonomy:
    def __init__(self, tables: Tables, tag_filter: TagFilter, options: TagOptions) -> None:
        self.terms = list(dict.fromkeys((*tables.terms, *tag_filter.concepts_named)))
        """The tables' terms, then those names of concepts that no labeled photo has."""
        self._filter = tag_filter
        self._codes = _Codes(tag_filter, self.terms)
        self._min_tags = options.min_tags if options.enrichment else 0
        self._related = sparse.csr_array((0, 0), dtype=np.int64)
        if self._min_tags:
            self._related = heaviest(tables.tag_tag(), options.related_tags)
            self._related.data += _RETRIEVAL
        self._related.resize((len(self.terms), len(self.terms)))

    def read(self, photos: Sequence[Photo]) -> Tagged:
        tags = [photo.tags for photo in photos]
        lengths = np.fromiter(map(len, tags), np.intp, len(tags))
        codes = np.fromiter(map(self._codes.__getitem__, chain.from_iterable(tags)), np.int64)
        numbered_codes = np.repeat(np.arange(len(photos)) << 32, lengths) + codes
        in_order = np.sort(numbered_codes[codes != _DISCARDED])
        distinct = in_order[np.diff(in_order, prepend=-1) != 0]
        rows, columns = distinct >> 32, distinct & 0xFFFFFFFF
        missing = np.maximum(self._min_tags - np.bincount(rows, minlength=len(photos)), 0)  # (1)
        known = columns < len(self.terms)
        rows, columns = rows[known], columns[known]
        own = self._matrix(rows, columns, len(photos))
        short = missing[rows] > 0
        few = self._matrix(rows[short], columns[short], len(photos))
        return Tagged(own, self._most_retrieved(few, missing) if few.nnz else few)

    def _matrix(
        self, rows: NDArray[np.int64], columns: NDArray[np.int64], height: int
    ) -> sparse.csr_array:
        starts = np.searchsorted(rows, np.arange(height + 1)).astype(np.int32)
        parts = np.ones(len(rows), np.int32), columns.astype(np.int32), starts
        return sparse.csr_array(parts, (height, len(self.terms)))

    def _most_retrieved(self, own: sparse.csr_array, wanted: NDArray[np.intp]) -> sparse.csr_array:
        retrieved = own @ self._related
        added = heaviest(retrieved - retrieved.multiply(own), wanted)
        return self._matrix(rows_of(added), added.indices, own.shape[0])

    def explain(self, photo: Photo, tagged: Tagged) -> list[Stage]:
        filtered = [f"{tag}: {self._outcome(tag)}" for tag in dict.fromkeys(photo.tags)]
        enriched = []
        for term in row(tagged.added, 0):
            tags = [
                self.terms[own] for own in row(tagged.own, 0) if term in row(self._related, own)
            ]
            enriched.append(f"{self.terms[term]}: added, as it goes with {', '.join(tags)}")
        return [Stage("filter", filtered), Stage("enrich", enriched)]

    def _outcome(self, tag: str) -> str:
        term, reason = self._filter.judge(tag)
        if not term:
            return f"discarded ({reason or 'empty'})"
        return f"corrected to {term} ({reason})" if reason else "kept"
