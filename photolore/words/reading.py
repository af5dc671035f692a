"""Reads tags as people write them: their other forms, and the concepts that they point to."""

from collections.abc import Sequence
from typing import NamedTuple

from photolore.vocabulary.model import Vocabulary
from photolore.words.concepts import ConceptIndex, Match
from photolore.words.forms import Forms, Phrase, Token, forms_of
from photolore.words.lexicon import lexicon
from photolore.words.phrases import mentions_in, words_in
from photolore.words.spelling import key_of, without_accents
from photolore.words.stopwords import STOP_WORDS

__all__ = ["READER_VERSION", "Match", "Reading", "TagReader"]

READER_VERSION = 3
"""Raise it when any term's `words` change, so that what was learned from them is rebuilt."""

_MOST_WORDS = 12
_WEAKEST = 0.05


class Reading(NamedTuple):
    words: tuple[str, ...]
    """The term's other forms, which are the same for every vocabulary."""
    matches: tuple[Match, ...]
    """At most one for each concept, strongest first."""


class TagReader:
    """Threads may share one."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon()
        self._concepts = ConceptIndex(vocabulary, self._lexicon)

    def read(self, terms: Sequence[str]) -> list[Reading]:
        """The terms are as `normalise` gives them."""
        return [self._read(term) for term in terms]

    def _read(self, term: str) -> Reading:
        forms = forms_of(term, self._lexicon)
        words = self._words(term, forms)
        if keep := [key for key in forms.mended if self._concepts.has_name(key)]:
            forms = forms_of(term, self._lexicon, keep)
        matches = []
        if not term.isalpha() and (key := key_of(term)) in self._concepts.names:  # such as `4x4`
            matches += self._concepts.matches(Token(term, key, None))
        for phrase in forms.phrases:
            matches += self._phrase_matches(phrase)
        return Reading(words, _strongest(matches) if matches else ())

    def _words(self, term: str, forms: Forms) -> tuple[str, ...]:
        words = [without_accents(term), *forms.words]
        for phrase in forms.phrases:
            words += words_in(phrase.tokens, self._lexicon)
        kept = [word for word in words if word != term and word not in STOP_WORDS]
        return tuple(dict.fromkeys(kept))[:_MOST_WORDS] if kept else ()

    def _phrase_matches(self, phrase: Phrase) -> list[Match]:
        mentions = mentions_in(phrase.tokens, self._lexicon, self._concepts.names)
        found = []
        for mention in mentions:
            matches = self._concepts.matches(mention.token)
            share = min(mention.strength, phrase.strength)
            if matches and (share < 1 or phrase.how):
                role = mention.role and f"{mention.role} {mention.token.text}"
                matches = [Match(c, s * share, _told(phrase.how, role, h)) for c, s, h in matches]
            found += matches
        return found


def _told(mending: str, role: str, how: str) -> str:
    steps = [mending, role, how if how != "alias" or not (mending or role) else ""]
    return ", ".join(filter(None, steps))


def _strongest(matches: list[Match]) -> tuple[Match, ...]:
    best: dict[int, Match] = {}
    for column, strength, how in sorted(matches, key=lambda match: -match.strength):
        if column not in best and strength >= _WEAKEST:
            best[column] = Match(column, round(strength, 2), how)
    return tuple(best.values())
