"""Resnik and Wu-Palmer similarity between a tag and a concept, in WordNet."""

from functools import lru_cache
from itertools import product
from threading import Lock
from typing import Any, NamedTuple

from photolore.vocabulary.model import Concept
from photolore.words.lexicon import lexicon
from photolore.words.wordnet import information_content, wordnet

# NLTK's reader seeks in shared files, and an old model may score while a new one is made.
_READING = Lock()


class Similarity(NamedTuple):
    resnik: float
    wu_palmer: float


def open_wordnet() -> None:
    """It takes seconds, which fitting can spare better than the first photo."""
    with _READING:
        wordnet()
        information_content()


@lru_cache(200_000)
def similarity(term: str, senses: int, concept: Concept) -> Similarity | None:
    """Each measure's best over the pairs of noun senses; None if a side has no noun sense."""
    with _READING:
        pairs = list(product(_nouns(term)[:senses], _senses_of(concept)))
        if not pairs:
            return None
        content = information_content()
        return Similarity(
            max(ours.res_similarity(theirs, content) for ours, theirs in pairs),
            # NLTK puts some senses at less than 1 from themselves.
            max(1.0 if ours == theirs else ours.wup_similarity(theirs) for ours, theirs in pairs),
        )


def _nouns(word: str) -> list[Any]:
    return wordnet().synsets(word.replace(" ", "_"), "n")


@lru_cache(20_000)
def _senses_of(concept: Concept) -> list[Any]:
    named = (name for name in concept.senses if ".n." in name and lexicon().sense_named(name))
    given = list(map(wordnet().synset, named))
    return given or [sense for alias in concept.aliases for sense in _nouns(alias)[:1]]
