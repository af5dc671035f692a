"""The first two stages: from a batch's tags to a matrix of filtered and enriched terms (4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from xxhash import xxh32_intdigest

from photolore.events import Photo, Stage
from photolore.learning.counts import numbered
from photolore.methods.manzato.filtering import TagFilter
from photolore.methods.manzato.matrices import Cells, heaviest, heaviest_in_rows, joined, row
from photolore.methods.manzato.options import TagOptions
from photolore.methods.manzato.tables import Tables

_CACHED_TAGS = 300_000
_DISCARDED = -1
# One more retrieval outweighs any sum of co-occurrences, which only settles ties.
_RETRIEVAL = 1 << 44
# This outweighs all retrievals of a term that the photo has already.
_PRESENT = -(1 << 60)


@dataclass(frozen=True)
class Tagged:
    """Photos by terms: ones, row by row."""

    own: Cells
    added: Cells

    def weighed(self, own: int) -> Cells:
        """Both, where an added term has 1."""
        return joined(self.own._replace(values=self.own.values * own), self.added)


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
            self._related = heaviest_in_rows(tables.tag_tag(), options.related_tags)
            self._related.data += _RETRIEVAL
        self._related.resize((len(self.terms), len(self.terms)))

    def read(self, photos: Sequence[Photo]) -> Tagged:
        tags = [photo.tags for photo in photos]
        lengths = np.fromiter(map(len, tags), np.intp, len(tags))
        codes = np.fromiter(map(self._codes.__getitem__, chain.from_iterable(tags)), np.int64)
        in_order = np.sort(
            _places(np.arange(len(tags)).repeat(lengths), codes)[codes != _DISCARDED]
        )
        terms = _ones(in_order[_firsts(in_order)])
        missing = self._min_tags - np.bincount(terms.rows, minlength=len(tags))  # (1)
        own = terms.only(terms.columns < len(self.terms))
        return Tagged(own, self._most_retrieved(own.only(missing[own.rows] > 0), missing))

    def _most_retrieved(self, own: Cells, wanted: NDArray[np.intp]) -> Cells:
        retrieved = joined(own.times(self._related), own._replace(values=own.values * _PRESENT))
        places = _places(retrieved.rows, retrieved.columns)
        order = places.argsort()
        firsts = _firsts(places[order])
        sums = np.add.reduceat(retrieved.values[order], firsts)
        added = heaviest(retrieved.only(order[firsts])._replace(values=sums).only(sums > 0), wanted)
        return added._replace(values=np.ones_like(added.values))

    def explain(self, photo: Photo, tagged: Tagged) -> list[Stage]:
        filtered = [f"{tag}: {self._outcome(tag)}" for tag in dict.fromkeys(photo.tags)]
        related = {self.terms[own]: row(self._related, own) for own in tagged.own.columns.tolist()}
        enriched = []
        for term in tagged.added.columns.tolist():
            tags = [tag for tag in related if term in related[tag]]
            enriched.append(f"{self.terms[term]}: added, as it goes with {', '.join(tags)}")
        return [Stage("filter", filtered), Stage("enrich", enriched)]

    def _outcome(self, tag: str) -> str:
        term, reason = self._filter.judge(tag)
        if not term:
            return f"discarded ({reason or 'empty'})"
        return f"corrected to {term} ({reason})" if reason else "kept"


def _places(rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[np.int64]:
    """One number for each cell, which sorts by row and then by column."""
    return (rows.astype(np.int64, copy=False) << 32) + columns


def _ones(places: NDArray[np.int64]) -> Cells:
    return Cells(places >> 32, places & 0xFFFFFFFF, np.ones_like(places))


def _firsts(in_order: NDArray[np.int64]) -> NDArray[np.intp]:
    """Where each run of equal numbers starts."""
    is_first = np.ones(len(in_order), bool)
    is_first[1:] = in_order[1:] != in_order[:-1]
    return is_first.nonzero()[0]
