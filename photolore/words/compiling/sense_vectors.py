"""A vector for each noun's sense and each topic."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from photolore.words.compiling.topics import ListedTopic
from photolore.words.compiling.wordnet_files import Nouns
from photolore.words.embedding import embed, unit
from photolore.words.lexicon import VECTOR_WIDTH, Word
from photolore.words.spelling import key_of
from photolore.words.stopwords import STOP_WORDS

_WORD = re.compile("[a-z]{3,}")
_SAYS_NOTHING = 62
"""The frequency at which a word of a definition stops counting."""
_NEIGHBOURS = 0.5


def sense_vectors(
    senses: Sequence[str], nouns: Nouns, topics: list[ListedTopic], words: dict[str, Word]
) -> NDArray[np.float32]:
    """A row for each of `senses`: from its names and definition, and those of its neighbours."""
    row_of = {sense: row for row, sense in enumerate(senses)}
    column_of: dict[str, int] = defaultdict(lambda: len(column_of))
    names = _matrix(
        (row_of[sense], column_of[lemma.replace("_", " ").lower()], 1.0)
        for sense, lemmas in nouns.lemmas.items()
        for lemma in lemmas[:3]
    )
    glosses = _matrix(
        (row_of[sense], column_of[text], 1.0)
        for sense in nouns.glosses
        for text in defining_words(sense, nouns)
    )
    texts = list(column_of)
    entries = [words.get(key_of(text)) or Word(text, 0) for text in texts]
    rarity = np.array([min(_SAYS_NOTHING - word.frequency, 25) / 25 for word in entries])
    # A name that other senses share says nothing of which one is meant.
    clarity = 1 / np.maximum(np.bincount(names.coords[1], minlength=len(texts)), 1)
    for matrix in (names, glosses):
        matrix.resize((len(senses), len(texts)))
    weights = csr_array(names * clarity * 2 + glosses * rarity.clip(0) * clarity**0.2, dtype="f")
    own = unit(weights @ embed(texts, VECTOR_WIDTH))

    linked = _matrix(
        (row_of[sense], row_of[other], 1.0)
        for sense, links in nouns.links.items()
        for other in (*links.parents, *links.wholes, *links.fields)
    )
    linked.resize((len(senses), len(senses)))
    neighbours = csr_array(linked, dtype="f")
    vectors = own + _NEIGHBOURS * (unit(neighbours @ own) + unit(neighbours.T @ own))
    vectors = unit(vectors - vectors.mean(axis=0))

    by_topic = np.zeros_like(vectors)
    for topic in topics:
        described = embed(topic.words, VECTOR_WIDTH)
        for at, text in enumerate(topic.words):
            for sense, chance in words[key].senses if (key := key_of(text)) in words else ():
                if sense in row_of:
                    described[at] += chance**2 * vectors[row_of[sense]]
        by_topic[row_of[topic.sense]] = unit(described).sum(axis=0)
    vectors[[sense not in nouns.links for sense in senses]] = 0
    return unit(vectors + unit(by_topic))


def defining_words(sense: str, nouns: Nouns) -> list[str]:
    return [word for word in _WORD.findall(nouns.glosses[sense].lower()) if word not in STOP_WORDS]


def _matrix(cells: Iterator[tuple[int, int, float]]) -> coo_array:
    found = np.fromiter(cells, "i4,i4,f4")
    return coo_array((found["f2"], (found["f0"], found["f1"])))
