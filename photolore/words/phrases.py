"""Finds what a phrase is about: the food in `dog food`, and both nouns in `dog on a beach`."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from photolore.words import usage
from photolore.words.forms import Token, regular_singulars
from photolore.words.lexicon import Lexicon, Word
from photolore.words.stopwords import STOP_WORDS

HEAD = 0.9
_DESCRIPTION = 0.8
_MODIFIER = 0.4
_IN_A_SET_PHRASE = 0.25
_LONGEST_UNIT = 5
_NOT_THERE = frozenset({"for", "like", "from", "after", "before", "about", "against"})
_CREATURES = ("noun.animal", "noun.person")
_PLACES = ("noun.object", "noun.artifact", "noun.location")


class Unit(NamedTuple):
    """A word, or several that have one meaning."""

    token: Token
    parts: list[Token]


class Mention(NamedTuple):
    token: Token
    strength: float
    role: str


def units_of(tokens: list[Token], lexicon: Lexicon, names: Container[str] = ()) -> list[Unit]:
    """Joins what the lexicon or `names` knows as one. It starts at the end, where the head is."""
    units = []
    end = len(tokens)
    while end:
        start, token = end - 1, tokens[end - 1]
        for earlier in range(max(0, end - _LONGEST_UNIT), end - 1):
            if joined := _joined(tokens[earlier:end], lexicon, names):
                start, token = earlier, joined
                break
        units.append(Unit(token, tokens[start:end] if end - start > 1 else []))
        end = start
    return units[::-1]


def _joined(tokens: list[Token], lexicon: Lexicon, names: Container[str]) -> Token | None:
    start = "".join([token.key for token in tokens[:-1]])
    last = tokens[-1]
    endings = [last.key]
    if last.word is None:
        endings += regular_singulars(last.key)
    elif last.word.singular:
        endings.append(last.word.singular)
    for ending in endings:
        word = lexicon.words.get(key := start + ending)
        if key in names or (word and _is_one_word(tokens, word)):
            return Token(" ".join([token.text for token in tokens]), key, word)
    return None


def _is_one_word(tokens: list[Token], word: Word) -> bool:
    first = tokens[0].text
    if word.parts and word.parts[0] == tokens[0].key:
        return first not in STOP_WORDS and not word.kind.startswith(("verb", "adv"))
    # `sun set` is a sunset, but `a corn` is no acorn and a `green house` need be no greenhouse.
    return (
        len(tokens) == 2
        and word.kind.startswith("noun")
        and first not in usage.DESCRIPTIONS
        and all(len(token.key) > 2 and token.text not in STOP_WORDS for token in tokens)
    )


def mentions_in(units: list[Unit], lexicon: Lexicon) -> Iterator[Mention]:
    for group, strength in _noun_groups(units):
        for unit, (share, role) in zip(group, _roles(group), strict=True):
            yield Mention(unit.token, strength * share, role)
            for part in parts_of(unit, lexicon):
                yield part._replace(strength=min(strength * share, part.strength))


def parts_of(unit: Unit, lexicon: Lexicon) -> Iterator[Mention]:
    """The words inside a set phrase. Only a literal one is what its last word says."""
    word = unit.token.word
    parts = unit.parts
    if word and word.parts and not parts:
        parts = [Token(part, part, lexicon.words.get(part)) for part in word.parts]
    if parts:
        *modifiers, head = parts
        first = modifiers[0].text if modifiers else ""
        is_literal = word.literal if word else first in usage.DESCRIPTIONS
        if is_literal and first not in usage.IMITATIONS:
            yield Mention(head, HEAD, "head")
        else:
            modifiers.append(head)
        for token in modifiers:
            if token.text not in STOP_WORDS:
                yield Mention(token, _IN_A_SET_PHRASE, "part")


def _noun_groups(units: list[Unit]) -> Iterator[tuple[list[Unit], float]]:
    """The runs between small words, each with how sure it is to be in the photo."""
    group: list[Unit] = []
    strength = 1.0
    for unit in units:
        text = unit.token.text
        if text in STOP_WORDS or text in usage.NEGATIONS or text in _NOT_THERE:
            if group:
                if strength:
                    yield group, strength
                group = []
                strength = strength if text == "or" else 1.0
            if text in usage.NEGATIONS:
                strength = 0.0
            elif text in _NOT_THERE:
                strength = min(strength, _MODIFIER)
        elif not text.isdigit():
            group.append(unit)
    if group and strength:
        yield group, strength


def _roles(group: list[Unit]) -> list[tuple[float, str]]:
    tokens = [unit.token for unit in group]
    kinds = [token.word.kind if token.word else "" for token in tokens]
    head = len(tokens) - 1
    while head and _leaves_the_subject(tokens[head], kinds[head], kinds[head - 1]):
        head -= 1
    roles = [
        (_DESCRIPTION if kind.startswith("adj") else _MODIFIER, "modifier") for kind in kinds[:head]
    ] + [(HEAD, "head")] * (len(tokens) - head)
    if head:
        before = tokens[head - 1].text
        is_surname = kinds[head - 1] == "person's name" and kinds[head] not in _PLACES
        if is_surname or any(token.text in usage.IMITATIONS for token in tokens[:head]):
            roles[head] = _MODIFIER, "part"
        if before in usage.NAMED_FEATURES and not kinds[head].startswith("noun"):
            roles[head - 1] = HEAD, "head"
    return roles


def _leaves_the_subject(token: Token, kind: str, kind_before: str) -> bool:
    """As the last words of `bird photography`, `beach hawaii` and `cat sleeping` do."""
    is_activity = bool(token.word and token.word.stem) and token.key.endswith("ing")
    return (
        token.text in usage.FILLERS
        or (kind == "name" and kind_before in _PLACES + ("noun.time", "noun.phenomenon"))
        or (is_activity and kind_before in _CREATURES)
    )
