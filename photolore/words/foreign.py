"""From a word of another language to the concepts of a vocabulary: by the vocabulary's own names
in that language, and by the bundled ones through their WordNet senses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from photolore.vocabulary.model import Vocabulary
from photolore.words.concepts import HINT, KIND, RELATED, ConceptIndex, Match, strength_of
from photolore.words.forms import MENDED, Token, regular_singulars
from photolore.words.lexicon import Lexicon, Translation
from photolore.words.spelling import key_of, normalise

_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_HAN_FROM = "\u3400"
_AFTER_A_NOUN = frozenset("的在和与與们們里裡上中边邊下前旁のとがをにはでもや")
_LONGEST = 24
_BESIDE_ENGLISH = 0.04
"""The chance that an English word is meant as the vocabulary's name in another language."""


class ForeignMeaning(Struct, gc=False):
    sense: str
    language: str
    chance: float
    matches: list[Match]
    """What the word points to, if it is this one."""


class ForeignWords:
    def __init__(self, vocabulary: Vocabulary, concepts: ConceptIndex, lexicon: Lexicon) -> None:
        self._concepts, self._lexicon = concepts, lexicon
        self.names: dict[str, list[tuple[str, int]]] = {}
        """By `key_of`, the languages and columns of the vocabulary's own names."""
        for column, concept in enumerate(vocabulary.concepts):
            for code, name in () if concept.grouping else concept.named():
                if (language := code.partition("-")[0]) != "en":
                    self.names.setdefault(key_of(normalise(name)), []).append((language, column))

    def matches(self, token: Token) -> list[Match]:
        """A concept may come more than once."""
        if (token.translations or self.names) and (meanings := self.meanings(token)):
            return _added_up(meanings)
        if token.key.isascii() or token.key in self._concepts.names:
            return []
        return list(self._inside_unspaced(token.key)) if _UNSPACED.search(token.key) else []

    def meanings(self, token: Token) -> list[ForeignMeaning]:
        """Those that differ from what the word means in English."""
        found = [self._meaning(one) for one in token.translations if one.chance]
        if own := self._own_names(token):
            return self._with_own_names(token, own, found)
        if found and any(match.hint for match in self._concepts.names.get(token.key, ())):
            # The vocabulary holds that it is only a hint, as `luna` is often a name.
            share = min(1.0, RELATED / sum(one.chance for one in found))
            found = [replace(one, chance=one.chance * share) for one in found]
        return found

    def _meaning(self, translation: Translation) -> ForeignMeaning:
        sense, key = translation.sense, key_of(translation.english)
        how = f"{translation.language} for {translation.english}"
        found = [replace(one, how=f"{how}, {one.how}") for one in self._concepts.links_of(sense)]
        is_meant = sense in self._concepts.declared.get(key, (sense,))
        named = self._concepts.names.get(key, ())
        found += [replace(one, how=how) for one in named if is_meant or one.how != "alias"]
        return ForeignMeaning(sense, translation.language, translation.chance, found)

    def _own_names(self, token: Token) -> list[tuple[str, int]]:
        if token.word or token.key in self.names:
            return self.names.get(token.key, [])
        return next(filter(None, map(self.names.get, regular_singulars(token.key))), [])

    def _with_own_names(
        self, token: Token, own: list[tuple[str, int]], bundled: list[ForeignMeaning]
    ) -> list[ForeignMeaning]:
        """Where a bundled name has the same spelling, its chance in that language is known."""
        is_english = token.word and token.text.isascii()
        chance = _BESIDE_ENGLISH if is_english else 1.0
        for language in dict(own):
            matches = [Match(c, 1.0, f"name in {of}", "name") for of, c in own if of == language]
            same = [one for one in bundled if one.language == language]
            for one in same:
                one.matches += matches
            if not same:
                bundled.append(ForeignMeaning("", language, chance / len(dict(own)), matches))
        return bundled

    def _inside_unspaced(self, key: str) -> Iterator[Match]:
        """Chinese, Japanese and Thai have no spaces. A short name proves little: 熊猫 is no 猫."""
        names, at = self._concepts.names, 0
        while at < len(key):
            rest = key[at : at + _LONGEST]
            starts = [rest[:length] for length in range(1, len(rest) + 1)]
            known = [one for one in starts if one in names or one in self.names]
            name = max(["", *known, *self._lexicon.translations.keys.prefixes(rest)], key=len)
            at += len(name) or 1
            if _UNSPACED.match(name):
                shortest = 3 if name < _HAN_FROM else 2
                ends_a_noun = name >= _HAN_FROM and (at == len(key) or key[at] in _AFTER_A_NOUN)
                share = MENDED if len(name) >= shortest or ends_a_noun else HINT
                token = Token(name, name, None, None, self._lexicon.translated(name))
                translated = _added_up(self.meanings(token))
                for one in (*names.get(name, ()), *translated):
                    yield replace(one, strength=one.strength * share, how=f"contains {name}")


def _added_up(meanings: list[ForeignMeaning]) -> list[Match]:
    """Languages that agree on a word add up."""
    chances: dict[tuple[int, bool], float] = defaultdict(float)
    best: dict[tuple[int, bool], Match] = {}
    for one in sorted(meanings, key=attrgetter("chance"), reverse=True):
        reached = sorted(one.matches, key=attrgetter("strength"))
        for match in {match.column: match for match in reached}.values():
            chances[match.column, match.strength >= KIND] += one.chance
            best.setdefault((match.column, match.strength >= KIND), match)
    found = []
    for (column, is_strong), match in best.items():
        chance, most = min(chances[column, is_strong], 1), match.strength
        strength = min(most, strength_of(chance)) if is_strong else most * chance
        found.append(replace(match, strength=strength, hint=match.hint * chance))
    return found
