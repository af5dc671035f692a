"""Reads tags as people write them: their other forms, and the concepts that they point to."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Struct

from photolore.vocabulary.model import Vocabulary
from photolore.words.concepts import ConceptIndex, Match
from photolore.words.forms import Forms, Phrase, Token, forms_of
from photolore.words.lexicon import lexicon
from photolore.words.phrases import mentions_in, words_in
from photolore.words.spelling import key_of, without_accents
from photolore.words.stopwords import STOP_WORDS

__all__ = ["READER_VERSION", "Match", "Reading", "TagReader"]

READER_VERSION = 4
"""Raise it when any term's `words` change, so that what was learned from them is rebuilt."""

_MOST_WORDS = 12
_WEAKEST = 0.05
_TERMS_PER_STEP = 1000


class Reading(Struct, frozen=True, gc=False):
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
        # A stage at a time over many terms: a term at a time takes a third longer.
        readings: list[Reading] = []
        for start in range(0, len(terms), _TERMS_PER_STEP):
            some = terms[start : start + _TERMS_PER_STEP]
            forms = forms_of(some, self._lexicon)
            words = list(map(self._words, some, forms))
            readings += map(Reading, words, list(map(self._matches, some, forms)))
        return readings

    def _matches(self, term: str, forms: Forms) -> tuple[Match, ...]:
        if forms.mended and (keep := list(filter(self._concepts.has_name, forms.mended))):
            [forms] = forms_of([term], self._lexicon, keep)
        matches = []
        if not term.isalpha() and (key := key_of(term)) in self._concepts.names:  # such as `4x4`
            matches += self._concepts.matches(Token(term, key, None))
        for phrase in forms.phrases:
            matches += self._phrase_matches(phrase)
        return _strongest(matches) if matches else ()

    def _words(self, term: str, forms: Forms) -> tuple[str, ...]:
        words = [without_accents(term), *forms.words]
        for phrase in forms.phrases:
            words += words_in(phrase.tokens, self._lexicon)
        if words.count(term) == len(words):
            return ()
        kept = [word for word in words if word != term and word not in STOP_WORDS]
        return tuple(dict.fromkeys(kept))[:_MOST_WORDS]

    def _phrase_matches(self, phrase: Phrase) -> list[Match]:
        found = []
        for mention in mentions_in(phrase.tokens, self._lexicon, self._concepts.names):
            for match in self._concepts.matches(mention.token):
                share = min(mention.strength, phrase.strength)
                if share < 1 or phrase.how:
                    role = mention.role and f"{mention.role} {mention.token.text}"
                    how = _told(phrase.how, role, match.how)
                    found.append(Match(match.column, match.strength * share, how))
                else:
                    found.append(match)
        return found


def _told(mending: str, role: str, how: str) -> str:
    steps = [mending, role, how if how != "alias" or not (mending or role) else ""]
    return ", ".join(filter(None, steps))


def _strongest(matches: list[Match]) -> tuple[Match, ...]:
    best: dict[int, Match] = {}
    for match in sorted(matches, key=attrgetter("strength"), reverse=True):
        if match.column not in best and match.strength >= _WEAKEST:
            best[match.column] = Match(match.column, round(match.strength, 2), match.how)
    return tuple(best.values())
