"""Resnik and Wu-Palmer similarity between a tag and a concept, in WordNet.

Each is the best over the pairs of a tag's first noun senses and the concept's noun senses.
"""

from functools import lru_cache
from itertools import product
from threading import Lock
from typing import Any

from photolore.vocabulary.model import Concept
from photolore.words.lexicon import lexicon
from photolore.words.wordnet import information_content, wordnet

# NLTK's reader seeks in shared files, and an old model may score while a new one is made.
_READING = Lock()


def open_wordnet() -> None:
    """It takes seconds, which the first photo should not wait for."""
    with _READING:
        wordnet()
        information_content()


@lru_cache(100_000)
def resnik(term: str, senses: int, concept: Concept) -> float | None:
    """None if either has no noun sense."""
    with _READING:
        pairs = product(_nouns(term)[:senses], _senses_of(concept))
        return max((a.res_similarity(b, information_content()) for a, b in pairs), default=None)


@lru_cache(100_000)
def wu_palmer(term: str, senses: int, concept: Concept) -> float:
    with _READING:
        pairs = product(_nouns(term)[:senses], _senses_of(concept))
        # NLTK puts some senses at less than 1 from themselves.
        return max((1.0 if a == b else a.wup_similarity(b) for a, b in pairs), default=0.0)


def _nouns(word: str) -> list[Any]:
    return wordnet().synsets(word.replace(" ", "_"), "n")


@lru_cache(20_000)
def _senses_of(concept: Concept) -> list[Any]:
    named = (name for name in concept.senses if ".n." in name and lexicon().sense_named(name))
    given = list(map(wordnet().synset, named))
    return given or [sense for alias in concept.aliases for sense in _nouns(alias)[:1]]
