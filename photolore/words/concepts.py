"""From one word to the concepts of a vocabulary: by its name, and through WordNet."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from photolore.vocabulary.model import Concept, Vocabulary
from photolore.words.embedding import embed, unit
from photolore.words.forms import (
    A_WORD_OF_ITS_OWN,
    MENDED,
    Token,
    regular_singulars,
    spelled,
)
from photolore.words.lexicon import NAME, VECTOR_WIDTH, Lexicon, Word
from photolore.words.spelling import key_of, normalise, without_accents
from photolore.words.splitting import split
from photolore.words.typos import MOST_FREQUENT_TYPO, is_corrected_to, meant_by

KIND = 0.9
_AMBIGUOUS = 0.74
HINT = 0.5
RELATED = 0.45
_PART = 0.3
_GOES_WITH = 0.35
_DEFINED_BY = 0.2
_BORROWED = 0.1

SURE = 0.9
CHANCES, STRENGTHS = (0.0, 0.5, 0.55, 0.75, SURE), (0.0, 0.45, 0.69, 0.76, 1.0)
"""From the chance that a word means a concept to the strength of its match."""


Relation = Literal[
    "hyponym", "meronym", "holonym", "instance", "synset", "derivation", "related", "name"
]


class Match(Struct, frozen=True, array_like=True, gc=False):
    column: int
    strength: float
    """How sure the term alone makes it that the concept is in the photo."""
    how: str
    relation: Relation
    hint: float = 0.0
    """How much it adds to other terms' hints. `hawaii` and `maui` together show no island."""


class ConceptIndex:
    """Threads may share it: all that changes after `__init__` is a memo of pure results."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._concepts = vocabulary.concepts
        self._titles = [(concept.aliases or (concept.id,))[0] for concept in vocabulary.concepts]
        self.names: dict[str, list[Match]] = {}
        """By `key_of`."""
        self._spelled: dict[str, dict[str, list[int]]] = {}
        self._columns_of_sense: dict[str, list[int]] = {}
        self.declared: dict[str, set[str]] = {}
        """By alias, the senses that the vocabulary means by it."""
        self._senses_of: dict[int, list[str]] = defaultdict(list)
        self._vectors = np.zeros((len(vocabulary), VECTOR_WIDTH), np.float32)
        self._has_vector = np.zeros(len(vocabulary), bool)
        self._links: dict[str, tuple[Match, ...]] = {}
        for column, concept in enumerate(vocabulary.concepts):
            if not concept.grouping:
                self._add(column, concept)
        self._by_start: dict[tuple[str, int], list[str]] = defaultdict(list)
        self._by_end: dict[str, list[str]] = defaultdict(list)
        for key in self.names:
            if len(key) >= 4 and not is_corrected_to(key, lexicon.words.get(key)):
                self._by_end[key[-4:]].append(key)
                for length in range(len(key) - 1, len(key) + 2):
                    self._by_start[key[0], length].append(key)

    def vectors_of(self, columns: Sequence[int]) -> NDArray[np.float32]:
        """What each concept is about, from its name, its related words and its senses."""
        if new := [column for column in dict.fromkeys(columns) if not self._has_vector[column]]:
            related = [normalise(" ".join(self._concepts[column].related)) for column in new]
            names = [normalise(self._titles[column]) for column in new]
            vectors = (embed(names, VECTOR_WIDTH) + embed(related, VECTOR_WIDTH)) / 2
            for vector, column in zip(vectors, new, strict=True):
                vector += self._lexicon.vectors_of(self._senses_of[column]).sum(axis=0)
            self._vectors[new] = unit(vectors)
            self._has_vector[new] = True
        return self._vectors[list(columns)]

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        return self.vectors_of(range(len(self._concepts)))

    def has_senses(self, column: int) -> bool:
        return bool(self._concepts[column].senses)

    def _add(self, column: int, concept: Concept) -> None:
        aliases = concept.aliases or (concept.id,)
        senses = set(filter(None, map(self._lexicon.sense_named, concept.senses)))
        english = [name for code, name in concept.named() if code.partition("-")[0] == "en"]
        for names, match in (
            (aliases, Match(column, 1.0, "alias", "name")),
            ((*concept.synonyms, *english), Match(column, 1.0, "synonym", "name")),
            (concept.related, Match(column, RELATED, "related word", "related", RELATED)),
        ):
            for name in map(normalise, names):
                key, word = spelled(name, self._lexicon)
                if not key:
                    continue
                self.names.setdefault(key, []).append(match)
                self._spelled.setdefault(key, {}).setdefault(name, []).append(column)
                for singular in self._singulars(name, word):
                    self.names.setdefault(key_of(singular), []).append(match)
                if word and match.how == "alias":
                    if not concept.senses:
                        senses.update(_likely_senses(word))
                    elif meant := senses.intersection(sense for sense, _ in word.senses):
                        self.declared.setdefault(word.singular or key, set()).update(meant)
        self._senses_of[column] = sorted(senses)
        for sense in senses:
            self._columns_of_sense.setdefault(sense, []).append(column)

    def _singulars(self, name: str, word: Word | None) -> list[str]:
        if word:
            return [word.singular] if word.singular else []
        before, _, last = name.rpartition(" ")
        if word := self._lexicon.word(last):
            return [before + word.singular] if word.singular else []
        guessed = regular_singulars(name)
        return [other for other in guessed if len(other) > 4 and not self._lexicon.word(other)]

    def matches(self, token: Token) -> list[Match]:
        """A concept may come more than once."""
        found = self.by_name(token)
        if token.word:
            found += self._by_sense(token)
        if topical := token.topical:
            for sense in topical.goes_with:
                for column in self._columns_of_sense.get(sense, ()):
                    how = f"related word of {self._titles[column]}"
                    found.append(Match(column, _GOES_WITH, how, "related", _GOES_WITH))
            found += [
                replace(link, strength=_BORROWED, how=f"in one sense {link.how}")
                for sense in topical.borrowed_by
                for link in self.links_of(sense)
                if link.strength >= KIND
            ]
        if not (found or token.word or topical or token.translations):
            found = self._guessed(token.key)
        return self._settled_by_accents(token, found) if len(found) > 1 else found

    def by_name(self, token: Token) -> list[Match]:
        key, word = token.key, token.word
        found = list(self.names.get(key, ()))
        if word and word.kind == NAME and token.text.isascii() and key in self._spelled:
            found *= any(map(str.isascii, self._spelled[key]))  # `montana` is no `montaña`
        singulars = regular_singulars(key) if not word else (word.singular,) * bool(word.singular)
        for singular in singulars:
            for match in self.names.get(key_of(singular), ()):
                found.append(replace(match, how=f"plural of {singular}"))
        if word and word.stem:
            share = 1.0 if word.means_stem else RELATED
            for match in self.names.get(word.stem, ()):
                strength = match.strength * share
                hint = strength * (strength < 1)
                found.append(
                    Match(match.column, strength, f"form of {word.stem}", "derivation", hint)
                )
        return found

    def _settled_by_accents(self, token: Token, found: list[Match]) -> list[Match]:
        """With both `rosé` and `rose` in the vocabulary, each means only itself."""
        spellings = self._spelled.get(token.key, {})
        if len(spellings) < 2 or token.text not in spellings:
            return found
        plain = without_accents(token.text)
        rivals = {c for name, of in spellings.items() if without_accents(name) == plain for c in of}
        return [m for m in found if m.column in spellings[token.text] or m.column not in rivals]

    def senses_of(self, token: Token) -> tuple[tuple[str, float], ...]:
        """The word's senses and their chances. The vocabulary's own come before WordNet's."""
        word = token.word
        if word and word.senses and (declared := self.declared.get(word.singular or token.key)):
            return tuple((sense, 1 / len(declared)) for sense in sorted(declared))
        return word.senses if word else ()

    def _by_sense(self, token: Token) -> list[Match]:
        chances: dict[int, float] = {}
        likeliest: dict[int, Match] = {}
        for sense, chance in self.senses_of(token):
            for link in self.links_of(sense):
                likeliest.setdefault(link.column, link)
                reached = chance * min(1.0, link.strength / KIND)
                chances[link.column] = chances.get(link.column, 0.0) + reached
        found, most = [], _AMBIGUOUS if _is_ambiguous(token) else 1.0
        for column, chance in chances.items():
            link = likeliest[column]
            if link.strength < KIND:
                hint = min(chance, _PART) if link.hint else 0.0
                found.append(replace(link, strength=min(chance, HINT), hint=hint))
            else:
                strength = min(link.strength, most, strength_of(chance))
                how = link.how if strength > HINT else f"in one sense {link.how}"
                found.append(replace(link, strength=strength, how=how))
        return found

    def links_of(self, sense: str) -> tuple[Match, ...]:
        """What a word points to if it has this sense."""
        if sense in self._links:
            return self._links[sense]
        reached: list[tuple[list[str], float, str, Relation, float]]
        reached = [([sense], 1.0, "another word for", "synset", 0)]
        if linked := self._lexicon.senses.get(sense):
            reached += (
                (linked.kinds, KIND, "a kind of", "hyponym", 0),
                (linked.wholes, _PART, "a part of", "meronym", _PART),
                (linked.parts, _PART, "made up of", "holonym", _PART),
                (linked.famous, KIND, "a famous", "instance", 0),
                # A photo tagged `hawaii` was taken there, and seldom shows an island.
                (linked.places, _PART, "names one", "instance", 0),
                (linked.mentions, _DEFINED_BY, "related word of", "related", _DEFINED_BY),
            )
        links: dict[int, Match] = {}
        columns_of = self._columns_of_sense
        for senses, strength, told, relation, hint in reached:
            for other in filter(columns_of.__contains__, senses):
                for column in columns_of[other]:
                    how = f"{told} {self._titles[column]}"
                    links.setdefault(column, Match(column, strength, how, relation, hint))
        self._links[sense] = found = tuple(links.values())
        return found

    def _guessed(self, key: str) -> list[Match]:
        """Splits and typos of the vocabulary's words that the lexicon does not have."""
        typos = self._by_start.get((key[:1], len(key)))
        meant = meant_by(key, typos) if typos else []
        endings = self._by_end.get(key[-4:], ())
        frequency = self._lexicon.frequencies.of(key) if meant or endings else 0
        if frequency > MOST_FREQUENT_TYPO:
            return []
        found = [(name, f"typo of {name}") for name in meant if len(meant) == 1]
        for name in filter(key.endswith, endings if frequency < A_WORD_OF_ITS_OWN else ()):
            start = key.removesuffix(name)
            if start in self._lexicon.pieces.keys or split(start, 0, self._lexicon):
                found.append((name, f"read as {start} {name}"))
        return [
            replace(match, strength=match.strength * MENDED, how=how, hint=0)
            for name, how in found
            for match in self.names[name]
        ]


def strength_of(chance: float) -> float:
    return 1.0 if chance >= SURE else float(np.interp(chance, CHANCES, STRENGTHS))


def _is_ambiguous(token: Token) -> bool:
    """A word for a person is as often a title, a surname or the photo's maker."""
    word, topical = token.word, token.topical
    is_open = word and (len(word.senses) > 1 or word.kind == "noun.person")
    return bool(is_open or (topical and topical.borrowed_by))


def _likely_senses(word: Word) -> list[str]:
    return [sense for sense, chance in word.senses if chance >= 0.4 * word.senses[0][1]]
