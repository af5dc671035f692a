"""Corrects a slip of one letter, where there is little doubt of it."""

from collections.abc import Iterable

from rapidfuzz.distance import OSA, Prefix

from photolore.words.lexicon import Lexicon, Word

MOST_FREQUENT_TYPO = 26
"""What any language uses more often than this is a word or a name of its own."""

_RARER_BY = 16
_CLEAR_LEAD = 5
_VOWELS = "aeiouy"
_KEY_ROWS = "qwertyuiop asdfghjkl zxcvbnm"


def is_corrected_to(key: str, word: Word | None) -> bool:
    """Whether the word is common enough for the index of typos."""
    least = 25 if len(key) >= 7 else 30
    return bool(word and key.isalpha() and len(key) >= 4 and word.frequency >= least)


def remnants(word: str, length: int) -> tuple[str, str, str]:
    """A word shares one of these with each of its slips that has `length` letters.

    Each leaves out a third of the letters. The first stays: people seldom get it wrong, and names
    often differ only there.
    """
    third, two_thirds, extra = (length + 1) // 3, 2 * length // 3, len(word) - length
    return (
        f"{word[0]}{length}{word[third + 1 + extra :]}",
        f"{word[:third]}{length}{word[two_thirds + 1 + extra :]}",
        f"{word[:two_thirds]}{length}",
    )


def corrected(typed: str, frequency: int, lexicon: Lexicon) -> str | None:
    if not 4 <= len(typed) <= 20 or frequency > MOST_FREQUENT_TYPO:
        return None
    near: set[str] = set()
    for remnant in remnants(typed, len(typed)):
        near.update(lexicon.typos.get(remnant) or ())
    if not near or not (meant := meant_by(typed, near)):
        return None
    ranked = sorted(
        (
            (word.frequency, word.singular or key, key)
            for key in meant
            if (word := lexicon.words.get(key))
        ),
        reverse=True,
    )
    commonest, lemma, key = ranked[0]
    rival = max((n for n, other, _ in ranked if other != lemma), default=0)
    return key if commonest >= max(frequency + _RARER_BY, rival + _CLEAR_LEAD) else None


def meant_by(typed: str, words: Iterable[str]) -> list[str]:
    return [
        word
        for word in words
        if OSA.distance(typed, word, score_cutoff=1) == 1 and _is_likely_slip(typed, word)
    ]


def _is_likely_slip(typed: str, word: str) -> bool:
    """Most short words are one letter from another, so they get only the likeliest slips."""
    at = Prefix.similarity(typed, word)
    if at == 0:
        return False
    if len(typed) == len(word):
        if typed[at + 1 :] != word[at + 1 :]:
            return True  # two letters swapped
        pair = typed[at] + word[at]
        is_near = pair in _KEY_ROWS or pair[::-1] in _KEY_ROWS or not pair.strip(_VOWELS)
        return is_near and len(word) >= 6 and at < len(word) - 1
    longer = max(typed, word, key=len)
    if longer[at] == longer[at - 1]:
        return len(longer) >= 5  # a letter doubled, or not
    if longer is word:
        return len(word) >= 6
    return len(word) >= 6 and at < len(word)
