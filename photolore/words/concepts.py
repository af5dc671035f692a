"""From one word to the concepts of a vocabulary: by its name, and through WordNet."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from photolore.vocabulary.model import Concept, Vocabulary
from photolore.words.forms import MENDED, Token, regular_singulars, spelled
from photolore.words.lexicon import Lexicon, Word
from photolore.words.spelling import key_of, normalise, without_accents
from photolore.words.splitting import split
from photolore.words.typos import MOST_FREQUENT_TYPO, is_corrected_to, meant_by

_KIND = 0.9
_HINT = 0.5
_RELATED = 0.45
_PART = 0.3
_USUAL = 0.55
"""The chance from which a word's sense is taken as the one meant."""

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class Match(Struct, frozen=True, gc=False):
    column: int
    strength: float
    """How sure the term alone makes it that the concept is in the photo."""
    how: str


class _Link(Struct, frozen=True, gc=False):
    column: int
    share: float
    how: str


class ConceptIndex:
    """Threads may share it: all that changes after `__init__` is a memo of pure results."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._titles = [(concept.aliases or (concept.id,))[0] for concept in vocabulary.concepts]
        self.names: dict[str, list[Match]] = {}
        """By `key_of`."""
        self._spelled: dict[str, dict[str, list[int]]] = {}
        self._columns_of_sense: dict[str, list[int]] = {}
        self._declared: dict[str, set[str]] = {}
        self._links: dict[str, tuple[_Link, ...]] = {}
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
        self._unspaced = max((len(k) for k in self.names if _UNSPACED_SCRIPT.match(k)), default=0)

    def _add(self, column: int, concept: Concept) -> None:
        aliases = concept.aliases or (concept.id,)
        senses = set(filter(None, map(self._lexicon.sense_named, concept.senses)))
        for names, strength, how in (
            (aliases, 1.0, "alias"),
            ((*concept.synonyms, *(name for _, name in concept.named())), 1.0, "synonym"),
            (concept.related, _RELATED, "related word"),
        ):
            for name in map(normalise, names):
                key, word = spelled(name, self._lexicon)
                if not key:
                    continue
                match = Match(column, strength, how)
                self.names.setdefault(key, []).append(match)
                self._spelled.setdefault(key, {}).setdefault(name, []).append(column)
                for singular in self._singulars(name, word):
                    self.names.setdefault(key_of(singular), []).append(match)
                if word and how == "alias":
                    if not concept.senses:
                        senses.update(_likely_senses(word))
                    elif meant := senses.intersection(sense for sense, _ in word.senses):
                        self._declared.setdefault(word.singular or key, set()).update(meant)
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

    def has_name(self, key: str) -> bool:
        return key in self.names or any(map(self.names.__contains__, regular_singulars(key)))

    def matches(self, token: Token) -> list[Match]:
        """A concept may come more than once."""
        found = self._by_name(token)
        if word := token.word:
            found += self._by_sense(token, word)
        elif not found:
            found = self._guessed(token.key)
        return self._settled_by_accents(token, found) if len(found) > 1 else found

    def _by_name(self, token: Token) -> list[Match]:
        key, word = token.key, token.word
        found = list(self.names.get(key, ()))
        singulars = regular_singulars(key) if not word else (word.singular,) * bool(word.singular)
        for singular in singulars:
            for match in self.names.get(key_of(singular), ()):
                found.append(Match(match.column, match.strength, f"plural of {singular}"))
        if word and word.stem:
            share = 1.0 if word.means_stem else _RELATED
            for match in self.names.get(word.stem, ()):
                found.append(Match(match.column, match.strength * share, f"form of {word.stem}"))
        return found

    def _settled_by_accents(self, token: Token, found: list[Match]) -> list[Match]:
        """With both `rosé` and `rose` in the vocabulary, each means only itself."""
        spellings = self._spelled.get(token.key, {})
        if len(spellings) < 2 or token.text not in spellings:
            return found
        plain = without_accents(token.text)
        rivals = {c for name, of in spellings.items() if without_accents(name) == plain for c in of}
        return [m for m in found if m.column in spellings[token.text] or m.column not in rivals]

    def _by_sense(self, token: Token, word: Word) -> list[Match]:
        senses = word.senses
        if senses and (declared := self._declared.get(word.singular or token.key)):
            senses = tuple((sense, 1 / len(declared)) for sense in sorted(declared))
        chances: dict[int, float] = {}
        likeliest: dict[int, _Link] = {}
        for sense, chance in senses:
            links = self._links.get(sense)
            for link in self._links_of(sense) if links is None else links:
                likeliest.setdefault(link.column, link)
                chances[link.column] = chances.get(link.column, 0.0) + chance * min(
                    1.0, link.share / _KIND
                )
        found = []
        for column, chance in chances.items():
            share, how = likeliest[column].share, likeliest[column].how
            if share < _KIND:
                found.append(Match(column, min(chance, _HINT), how))
            elif chance >= _USUAL:
                found.append(Match(column, share, how))
            else:
                found.append(Match(column, _HINT * chance / _USUAL, f"in one sense {how}"))
        return found

    def _links_of(self, sense: str) -> tuple[_Link, ...]:
        reached = [([sense], 1.0, "another word for")]
        if linked := self._lexicon.senses.get(sense):
            reached += (
                (linked.kinds, _KIND, "a kind of"),
                (linked.wholes, _PART, "a part of"),
                (linked.parts, _PART, "made up of"),
                (linked.famous, _KIND, "a famous"),
                # A photo tagged `hawaii` was taken there, and seldom shows an island.
                (linked.places, _PART, "names one"),
            )
        links: dict[int, _Link] = {}
        columns_of = self._columns_of_sense
        for senses, share, relation in reached:
            for other in senses:
                if other in columns_of:
                    for column in columns_of[other]:
                        how = f"{relation} {self._titles[column]}"
                        links.setdefault(column, _Link(column, share, how))
        self._links[sense] = found = tuple(links.values())
        return found

    def _guessed(self, key: str) -> list[Match]:
        """Splits and typos of the vocabulary's words that the lexicon does not have."""
        if self._unspaced and _UNSPACED_SCRIPT.search(key):
            return list(self._inside_unspaced(key))
        typos = self._by_start.get((key[:1], len(key)))
        meant = meant_by(key, typos) if typos else []
        endings = self._by_end.get(key[-4:], ())
        if not (meant or endings) or self._lexicon.frequencies.of(key) > MOST_FREQUENT_TYPO:
            return []
        found = [(name, f"typo of {name}") for name in meant if len(meant) == 1]
        for name in filter(key.endswith, endings):
            start = key.removesuffix(name)
            if start in self._lexicon.pieces.keys or split(start, 0, self._lexicon):
                found.append((name, f"read as {start} {name}"))
        return [
            Match(match.column, match.strength * MENDED, how)
            for name, how in found
            for match in self.names[name]
        ]

    def _inside_unspaced(self, key: str) -> Iterator[Match]:
        """Chinese, Japanese and Thai have no spaces. One sign proves little: 熊猫 is no 猫."""
        at = 0
        while at < len(key):
            pieces = (key[at : at + length] for length in range(self._unspaced, 0, -1))
            name = next(filter(self.names.__contains__, pieces), "")
            at += len(name) or 1
            if _UNSPACED_SCRIPT.match(name):
                share = MENDED if len(name) > 1 and at == len(key) else _HINT
                for match in self.names[name]:
                    yield Match(match.column, match.strength * share, f"contains {name}")


def _likely_senses(word: Word) -> list[str]:
    return [sense for sense, chance in word.senses if chance >= 0.4 * word.senses[0][1]]
