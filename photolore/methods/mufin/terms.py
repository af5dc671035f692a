"""A photo's words, as lemmas with weights."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

import numpy as np
from scipy.sparse import csr_array

from photolore.events import Photo
from photolore.learning.counts import moving, positions
from photolore.vocabulary.model import Vocabulary
from photolore.words.lexicon import lexicon
from photolore.words.reading import TagReader
from photolore.words.spelling import normalise
from photolore.words.stopwords import STOP_WORDS
from photolore.words.text import text_terms

Terms = dict[str, float]
CACHED_TERMS = 200_000
_MOST_TERMS = 100
_PROSE_WEIGHT = 0.5
_PART_WEIGHT = 0.5
_TEXTUAL_EXIF = (
    "ImageDescription",
    "UserComment",
    "XPTitle",
    "XPSubject",
    "XPComment",
    "XPKeywords",
)


def photo_terms(photo: Photo, title_weight: float, exif_text: bool = False) -> Terms:
    """In alphabetical order, so that the order of a photo's tags changes nothing."""
    terms: Terms = {}
    for written, weight in _written(photo, title_weight, exif_text):
        for term in map(_lemma, written):
            if term and weight > terms.get(term, 0):
                terms[term] = weight
    if len(terms) > _MOST_TERMS:
        terms = dict(sorted(terms.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_TERMS])
    return {term: terms[term] for term in sorted(terms)}


def _written(
    photo: Photo, title_weight: float, exif_text: bool
) -> Iterator[tuple[Iterable[str], float]]:
    yield photo.tags, 1
    if photo.title:
        yield text_terms(photo.title), title_weight
    prose = [photo.description]
    if exif_text and photo.exif:
        prose += [text for name in _TEXTUAL_EXIF if isinstance(text := photo.exif.get(name), str)]
    for text in filter(None, prose):
        yield text_terms(text), _PROSE_WEIGHT


@lru_cache(CACHED_TERMS)
def _lemma(written: str) -> str:
    term = normalise(written)
    if term in STOP_WORDS:
        return ""
    word = lexicon().word(term) if term.replace(" ", "").isalpha() else None
    return (word.singular or term) if word else term


def with_parts(terms: Terms) -> Terms:
    """Adds the words in phrases, run-together tags and typos: `red car` also finds `car`."""
    words = dict(terms)
    for term, weight in terms.items():
        for part in _parts(term):
            if words.get(part, 0) < weight * _PART_WEIGHT:
                words[part] = weight * _PART_WEIGHT
    return words


@lru_cache(CACHED_TERMS)
def _parts(term: str) -> tuple[str, ...]:
    # What WordNet has as a whole stays whole: no dog in `hot dog`, no `york` in `new york`.
    word = lexicon().word(term)
    if word and not word.literal:
        return (word.spelling,)
    return _plain_reader().read([term])[0].words


@cache
def _plain_reader() -> TagReader:
    return TagReader(Vocabulary("", ()))


@lru_cache(CACHED_TERMS)
def is_keyword(term: str) -> bool:
    """An English noun or adjective, and no name."""
    word = lexicon().word(term)
    return bool(word and word.spelling == term and word.kind.startswith(("noun", "adj")))


class TermRows:
    """Gathers photos' terms, and numbers them as they come."""

    def __init__(self, photos: Iterable[Terms] = ()) -> None:
        self.column_of: dict[str, int] = {}
        self._weights, self._columns, self._bounds = array("f"), array("i"), array("i", [0])
        for terms in photos:
            self.add(terms)

    def add(self, terms: Terms) -> None:
        column_of = self.column_of
        self._columns.fromlist([column_of.setdefault(term, len(column_of)) for term in terms])
        self._weights.fromlist(list(terms.values()))
        self._bounds.append(len(self._columns))

    def matrix(self) -> csr_array:
        shape = (len(self._bounds) - 1, len(self.column_of))
        return csr_array((self._weights, self._columns, self._bounds), shape)

    def matrix_over(self, column_of: Mapping[str, int]) -> csr_array:
        """The same with other columns, and without the terms that they lack."""
        places = positions(list(self.column_of), column_of)
        return self.matrix() @ moving(places, len(column_of), np.float32)
