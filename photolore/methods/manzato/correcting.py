"""Finds the word of WordNet that a misspelled tag is nearest to."""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from photolore.words.lexicon import lexicon


@lru_cache(100_000)
def corrected(term: str, edits: int) -> str:
    """The nearest word within that Levenshtein distance, and of those the commonest; or nothing."""
    candidates: list[str] = []
    for length in range(max(1, len(term) - edits), len(term) + edits + 1) if edits else ():
        for start, end, words_with in _by_piece(length, edits):
            for shift in range(-edits, edits + 1):
                candidates += words_with.get(term[start + shift : end + shift], ())
    near = process.extract(
        term, candidates, scorer=Levenshtein.distance, score_cutoff=edits, limit=None
    )
    ranked = ((distance, -_frequency(word), word) for word, distance, _ in near)
    return min(ranked)[2] if near else ""


def _frequency(word: str) -> int:
    return entry.frequency if (entry := lexicon().word(word)) else 0


@cache
def _by_piece(length: int, edits: int) -> list[tuple[int, int, dict[str, list[str]]]]:
    """The words of a length, cut into one piece more than the edits can touch."""
    words = lexicon().by_length.get(str(length)) or ()
    pieces = []
    for start, end in pairwise(length * cut // (edits + 1) for cut in range(edits + 2)):
        words_with = defaultdict(list)
        for word in words:
            words_with[word[start:end]].append(word)
        pieces.append((start, end, dict(words_with)))
    return pieces
