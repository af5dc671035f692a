"""Reads tags as people write them: their other forms, and the concepts that they point to."""

from collections.abc import Sequence
from typing import NamedTuple

from photolore.vocabulary.model import Vocabulary
from photolore.words.concepts import ConceptIndex, Match
from photolore.words.forms import Forms, Phrase, Token, forms_of, regular_singulars
from photolore.words.lexicon import lexicon
from photolore.words.phrases import Unit, mentions_in, parts_of, units_of
from photolore.words.spelling import key_of, without_accents
from photolore.words.stopwords import STOP_WORDS

__all__ = ["READER_VERSION", "Match", "Reading", "TagReader"]

READER_VERSION = 1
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
        names = self._concepts.names
        forms = forms_of(term, self._lexicon)
        words = self._words(term, forms)
        if forms.mended:
            # What the vocabulary spells so is no mistake.
            keep = [
                k for k in forms.mended if not names.keys().isdisjoint((k, *regular_singulars(k)))
            ]
            forms = forms_of(term, self._lexicon, keep) if keep else forms
        matches = []
        if not term.isalpha() and (key := key_of(term)) in names:  # such as `b&w` or `4x4`
            matches += self._concepts.matches(Token(term, key, None))
        for phrase in forms.phrases:
            matches += self._phrase_matches(phrase)
        return Reading(words, _strongest(matches))

    def _words(self, term: str, forms: Forms) -> tuple[str, ...]:
        words = [without_accents(term), *forms.words]
        for tokens, _, _ in forms.phrases:
            if len(tokens) > 1:
                units = units_of(tokens, self._lexicon)
                tokens = [unit.token for unit in units if unit.parts] + tokens
            for text, key, word in tokens:
                if word:
                    words.append(word.singular or word.spelling)
                    words += word.parts
                elif len(key) > 1 or not key.isascii():
                    words.append(without_accents(text))
        kept = [w for w in dict.fromkeys(words) if w != term and w not in STOP_WORDS]
        return tuple(kept[:_MOST_WORDS])

    def _phrase_matches(self, phrase: Phrase) -> list[Match]:
        tokens, trust, mending = phrase
        if len(tokens) == 1:
            units = [Unit(tokens[0], [])]
        else:
            units = units_of(tokens, self._lexicon, self._concepts.names)
        found = []
        if len(units) == 1:
            token = units[0].token
            found = self._concepts.matches(token)
            if trust < 1 or mending:
                found = [Match(c, s * trust, _told(mending, "", how)) for c, s, how in found]
            if not (units[0].parts or (token.word and token.word.parts)):
                return found
            mentions = parts_of(units[0], self._lexicon)
        else:
            mentions = mentions_in(units, self._lexicon)
        for token, share, role in mentions:
            share = min(share, trust)
            for column, strength, how in self._concepts.matches(token):
                found.append(
                    Match(column, strength * share, _told(mending, f"{role} {token.text}", how))
                )
        return found


def _told(mending: str, role: str, how: str) -> str:
    steps = [mending, role, how if how != "alias" or not (mending or role) else ""]
    return ", ".join(filter(None, steps))


def _strongest(matches: list[Match]) -> tuple[Match, ...]:
    if not matches:
        return ()
    best: dict[int, Match] = {}
    for column, strength, how in sorted(matches, key=lambda match: -match.strength):
        if column not in best and strength >= _WEAKEST:
            best[column] = Match(column, round(strength, 2), how)
    return tuple(best.values())
