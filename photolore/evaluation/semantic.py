"""Semantic R-Precision, with WordNet's similarity in place of ImageCLEF's Flickr tag similarity."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from xxhash import xxh3_64_intdigest

from photolore.evaluation.metrics import Truth, Values
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.words.wordnet import wordnet

Similarity = Callable[[int, int], float]
_SENSES_COMPARED = 2
_ODD_MIXER = np.uint64(0x9E3779B97F4A7C15)


def semantic_r_precision(
    truth: Truth,
    values: Values,
    photos: Sequence[str],
    concepts: Sequence[str],
    similarity: Similarity,
) -> float | None:
    """How like a photo's R true concepts its R best-scored ones are, as a mean over photos."""
    lots = np.array([xxh3_64_intdigest(name.encode()) for name in concepts], np.uint64)
    credits = []
    for row, photo in enumerate(photos):
        judged = truth.judged[row].nonzero()[0]
        true = set((truth.shown[row] & truth.judged[row]).nonzero()[0].tolist())
        if not true:
            continue
        scores = values[row, judged]
        least = np.sort(scores)[-len(true)]
        best, tied = set(judged[scores > least].tolist()), judged[scores == least]
        # Ties are drawn by lot from the two names, so that no order of rows or columns helps.
        drawn = (lots[tied] ^ np.uint64(xxh3_64_intdigest(photo.encode()))) * _ODD_MIXER
        room = len(true) - len(best)
        best.update(tied[drawn.argpartition(room - 1)[:room]].tolist())
        credit = float(len(true & best))
        if missed := true - best:
            near = np.array([[similarity(one, other) for other in best - true] for one in missed])
            credit += float(near[linear_sum_assignment(near, maximize=True)].sum())
        credits.append(credit / len(true))
    return float(np.mean(credits)) if credits else None


def wordnet_similarity(vocabulary: Vocabulary) -> Similarity:
    """Wu-Palmer similarity of two columns' closest noun senses; 0 for a concept that has none."""

    @cache
    def senses(column: int) -> list[Any]:
        return _noun_senses(vocabulary.concepts[column])[:_SENSES_COMPARED]

    @cache
    def between(one: Any, other: Any) -> float:
        # NLTK's value for a sense with itself can be below 1.
        return 1.0 if one == other else one.wup_similarity(other) or 0.0

    @cache
    def similarity(first: int, second: int) -> float:
        pairs = ((one, other) for one in senses(first) for other in senses(second))
        return max((between(*sorted(pair)) for pair in pairs), default=0.0)

    return similarity


def _noun_senses(concept: Concept) -> list[Any]:
    from nltk.corpus.reader.wordnet import WordNetError

    given = []
    for name in concept.senses:
        with suppress(WordNetError, ValueError):
            given.append(wordnet().synset(name))
    if nouns := [sense for sense in given if sense.pos() == "n"]:
        return nouns
    words = (word.lower().replace(" ", "_") for word in concept.aliases or (concept.id,))
    return next((found[:1] for word in words if (found := wordnet().synsets(word, "n"))), [])
