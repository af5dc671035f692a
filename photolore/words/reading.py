"""Reads tags as people write them: their other forms, and the concepts that they point to."""

from collections import ChainMap
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from photolore.vocabulary.model import Vocabulary
from photolore.words.choices import Choice, Chooser
from photolore.words.clues import Clue, clue_of
from photolore.words.concepts import HINT, ConceptIndex, Match
from photolore.words.foreign import ForeignWords
from photolore.words.forms import Forms, Phrase, Token, forms_of, look_up, regular_singulars
from photolore.words.lexicon import lexicon
from photolore.words.paths import subjects_of
from photolore.words.phrases import Mention, mentions_in, words_in
from photolore.words.signs import ANIMALS
from photolore.words.spelling import key_of, without_accents
from photolore.words.stopwords import STOP_WORDS

__all__ = ["READER_VERSION", "Match", "Reading", "TagReader"]

READER_VERSION = 8
"""Raise it when any term's reading changes, so that what was counted or saved is rebuilt."""

_MOST_WORDS = 12
_HINT_OF_A_NAME = 0.5
_WEAKEST = 0.05
_TERMS_PER_STEP = 1000


class Reading(Struct, frozen=True, array_like=True, gc=False):
    words: tuple[str, ...]
    """The term's other forms, which are the same for every vocabulary."""
    matches: tuple[Match, ...]
    """At most one for each concept, strongest first. They take no other term into account."""
    clue: Clue
    choices: tuple[Choice, ...] = ()
    """What its subject may mean, if the other terms can change that."""
    is_own_clue: bool = True
    """Whether the clue is from that subject, and so no evidence of what it means. In `wireless
    mouse` it is from the other word."""


class TagReader:
    """Threads may share one."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = lexicon()
        self.concepts = ConceptIndex(vocabulary, self._lexicon)
        self._foreign = ForeignWords(vocabulary, self.concepts, self._lexicon)
        self._names = ChainMap[str, Any](self.concepts.names, self._foreign.names)
        self._chooser = Chooser(self.concepts, self._foreign, self._lexicon)

    def read(self, terms: Sequence[str]) -> list[Reading]:
        """The terms are as `normalise` gives them."""
        # A stage at a time over many terms: a term at a time takes a third longer.
        readings: list[Reading] = []
        for start in range(0, len(terms), _TERMS_PER_STEP):
            some = terms[start : start + _TERMS_PER_STEP]
            forms = forms_of(some, self._lexicon)
            words = list(map(self._words, some, forms))
            readings += map(self._reading, some, words, forms)
        return readings

    def _reading(self, term: str, words: tuple[str, ...], forms: Forms) -> Reading:
        lexicon = self._lexicon
        if forms.mended and (keep := list(filter(self._has_name, forms.mended))):
            [forms] = forms_of([term], lexicon, keep)
        matches = []
        if not term.isalpha() and (key := key_of(term)) in self.concepts.names:  # such as `4x4`
            matches += self.concepts.matches(Token(term, key, None))
        phrases, tokens = subjects_of(term, forms.phrases, lexicon), []
        for phrase in phrases:
            mentions = mentions_in(phrase.tokens, lexicon, self._names)
            for mention in mentions:
                look_up(mention.token, lexicon)
                if mention.role != "part":
                    tokens.append(mention.token)
            matches += self._phrase_matches(phrase, mentions)
        if not matches:
            return Reading(words, (), clue_of(tokens, lexicon))
        is_open = len(phrases) == 1 and not all(match.hint for match in matches)
        choices, subject = self._choices(phrase, mentions) if is_open else ([], None)
        clue = clue_of(tokens, lexicon)
        if choices and len(tokens) > 1:
            rest = clue_of([token for token in tokens if token is not subject], lexicon)
            clue = replace(rest, signs=rest.signs | clue.signs & ANIMALS)
            return Reading(words, _strongest(matches), clue, tuple(choices), is_own_clue=False)
        return Reading(words, _strongest(matches), clue, tuple(choices))

    def _has_name(self, key: str) -> bool:
        return any(map(self._names.__contains__, (key, *regular_singulars(key))))

    def _choices(
        self, phrase: Phrase, mentions: list[Mention]
    ) -> tuple[list[Choice], Token | None]:
        """Those of the phrase's subject, if it has only one, and that word."""
        heads = [at for at, one in enumerate(mentions) if one.strength > HINT]
        if len(heads) > 1:
            heads = [at for at in heads if self._is_a_subject(mentions[at], mentions)]
        if len(heads) != 1 or phrase.how.startswith("emoji"):
            return [], None
        subject = mentions[heads[0]]
        modifiers = [one.token for one in mentions[: heads[0]] if one.role == "modifier"]
        choices = self._chooser.choices(subject.token, modifiers)
        share = min(subject.strength, phrase.strength)
        for choice in choices if share < 1 else ():
            choice.gives = {column: most * share for column, most in choice.gives.items()}
        return choices, subject.token

    def _is_a_subject(self, mention: Mention, mentions: list[Mention]) -> bool:
        """It points to a concept, and is no mere part of a set phrase that does."""
        key = mention.token.key
        wholes = [one for one in mentions if one.token.key != key and one.token.key.endswith(key)]
        return self._points(mention.token) and not any(self._points(one.token) for one in wholes)

    def _points(self, token: Token) -> bool:
        return any(match.strength > HINT for match in self._matches(token))

    def _matches(self, token: Token) -> list[Match]:
        return self.concepts.matches(token) + self._foreign.matches(token)

    def _words(self, term: str, forms: Forms) -> tuple[str, ...]:
        words = [without_accents(term), *forms.words]
        for phrase in forms.phrases:
            words += words_in(phrase.tokens, self._lexicon)
        if words.count(term) == len(words):
            return ()
        kept = [word for word in words if word != term and word not in STOP_WORDS]
        return tuple(dict.fromkeys(kept))[:_MOST_WORDS]

    def _phrase_matches(self, phrase: Phrase, mentions: list[Mention]) -> list[Match]:
        found = []
        for mention in mentions:
            for match in self._matches(mention.token):
                share = min(mention.strength, phrase.strength)
                if share < 1 or phrase.how:
                    role = mention.role and f"{mention.role} {mention.token.text}"
                    how = _told(phrase.how, role, match.how)
                    strength, hint = match.strength * share, match.hint * share
                    found.append(replace(match, strength=strength, how=how, hint=hint))
                else:
                    found.append(match)
        return found


def _told(mending: str, role: str, how: str) -> str:
    steps = [mending, role, how if how != "alias" or not (mending or role) else ""]
    return ", ".join(filter(None, steps))


def _strongest(matches: list[Match]) -> tuple[Match, ...]:
    best: dict[int, Match] = {}
    hints = {match.column: match.hint for match in sorted(matches, key=attrgetter("hint"))}
    ranked = sorted(matches, key=attrgetter("strength"), reverse=True)
    # A `beach` is there for its own sake, and so says less of the sea than `waves` do.
    share = _HINT_OF_A_NAME if ranked[0].strength == 1 else 1
    for match in ranked:
        if match.column not in best and match.strength >= _WEAKEST:
            strength, hint = round(match.strength, 2), hints[match.column] * share
            best[match.column] = replace(match, strength=strength, hint=hint)
    return tuple(best.values())
