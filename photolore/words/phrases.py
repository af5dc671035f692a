"""Finds what a phrase is about: the food in `dog food`, and both nouns in `dog on a beach`."""

from collections.abc import Container, Iterator

from msgspec import Struct
from msgspec.structs import replace

from photolore.words import usage
from photolore.words.forms import Token, regular_singulars
from photolore.words.lexicon import NAME, PERSONS_NAME, TEAM, Lexicon, Topical, Word
from photolore.words.signs import ENGLISH
from photolore.words.spelling import without_accents
from photolore.words.stopwords import STOP_WORDS

HEAD = 0.9
_DESCRIPTION = 0.8
_FOREIGN_HEAD = 0.75
_MODIFIER = 0.4
_IN_A_SET_PHRASE = 0.25
_LONGEST_UNIT = 5
_NOT_THERE = frozenset({"for", "like", "from", "after", "before", "about", "against"})
_CREATURES = ("noun.animal", "noun.person")
_PLACES = ("noun.object", "noun.artifact", "noun.location")
_THINGS = (*_CREATURES, *_PLACES, "noun.food", "noun.plant", "noun.time", NAME, PERSONS_NAME, "")


class Unit(Struct, gc=False):
    """A word, or several that have one meaning."""

    token: Token
    parts: list[Token]


class Mention(Struct, gc=False):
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
    text = " ".join([token.text for token in tokens])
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
            return Token(text, key, word)
    if " " in lexicon.known_name(start + last.key) or lexicon.translated(text):
        return Token(text, start + last.key, None)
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


def words_in(tokens: list[Token], lexicon: Lexicon) -> list[str]:
    """What is worth learning of a phrase: not the dog of `hot dog`, nor that of `no dogs`."""
    words: list[str] = []
    for token in tokens if len(tokens) == 1 else [u.token for u in units_of(tokens, lexicon)]:
        text, word = token.text, token.word
        if text in usage.NEGATIONS:
            break
        if word:
            words += word.singular or word.spelling, *word.parts[: None if word.literal else -1]
        elif len(text) > 1 or not text.isascii():
            words.append(without_accents(text))
    return words


def mentions_in(tokens: list[Token], lexicon: Lexicon, names: Container[str]) -> list[Mention]:
    """Each thing that the phrase names, and how sure that makes it to be in the photo."""
    if len(tokens) == 1 and not (tokens[0].word and tokens[0].word.parts):
        return [Mention(tokens[0], 1.0, "")]
    units = units_of(tokens, lexicon, names)
    if len(units) == 1:
        return [Mention(units[0].token, 1.0, ""), *_parts_of(units[0], 1.0, lexicon)]
    mentions = []
    for group, strength in _noun_groups(units):
        if len(group) > 1 and (model := _as_a_model(group[-2].token, group[-1].token, lexicon)):
            group[-1] = Unit(model, [])
        for unit, (share, role) in zip(group, _roles(group), strict=True):
            if role == "modifier" and _is_foreign_head(unit.token, group[-1].token, lexicon):
                share, role = _FOREIGN_HEAD, "head"
            mentions.append(Mention(unit.token, strength * share, role))
            mentions += _parts_of(unit, strength * share, lexicon)
    return mentions


def _as_a_model(before: Token, head: Token, lexicon: Lexicon) -> Token | None:
    """The head as its modifier's topic means it: `ford mustang`, `usb mouse`, `denver broncos`."""
    if not (topical := lexicon.topical.get(head.key)):
        return None
    topics = (lexicon.topical.get(before.key) or Topical()).goes_with
    if before.word and before.word.kind == NAME and head.word and head.word.singular:
        topics = [*topics, TEAM] if _is_a_town(before.word, lexicon) else topics
    for topic in topical.borrowed_by:
        if topic in topics:
            word = Word(head.text, 0, ((topic, 1.0),), "noun.artifact")
            return Token(head.text, f"{before.key} {head.key}", word)
    return None


def _is_a_town(word: Word, lexicon: Lexicon) -> bool:
    links = lexicon.senses.get(word.senses[0][0])
    return bool(links and lexicon.sense_named("municipality.n.01") in links.places)


def _is_foreign_head(token: Token, last: Token, lexicon: Lexicon) -> bool:
    """Many languages put the noun first: `chat noir`, `playa blanca`."""
    return (
        not (last.word and last.word.kind.startswith("noun"))
        and lexicon.languages.get(last.text) != 1 << ENGLISH
        and any(one.chance for one in lexicon.translated(token.text))
    )


def _parts_of(unit: Unit, most: float, lexicon: Lexicon) -> list[Mention]:
    """The words inside a set phrase. Only a literal one is what its last word says."""
    word = unit.token.word
    parts = unit.parts
    if word and word.parts and not parts:
        parts = [Token(part, part, lexicon.words.get(part)) for part in word.parts]
    if len(parts) < 2 or lexicon.known_name(unit.token.key):
        return []
    strengths = [_IN_A_SET_PHRASE] * len(parts)
    first = parts[0].text
    if (word.literal if word else first in usage.DESCRIPTIONS) and first not in usage.IMITATIONS:
        strengths[-1] = HEAD
    if word and (head := parts[-1]).word:
        # The phrase's own sense says what it is a kind of: a `fish tank` is no vehicle.
        parts = [*parts[:-1], Token(head.text, head.key, replace(head.word, senses=()))]
    return [
        Mention(part, min(strength, most), "head" if strength == HEAD else "part")
        for part, strength in zip(parts, strengths, strict=True)
        if part.text not in STOP_WORDS
    ]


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
        is_surname = before in usage.TITLES or (
            kinds[head - 1] == PERSONS_NAME and kinds[head] not in _PLACES
        )
        if is_surname or any(token.text in usage.IMITATIONS for token in tokens[:head]):
            roles[head] = _MODIFIER, "part"
        if before in usage.NAMED_FEATURES and not kinds[head].startswith("noun"):
            roles[head - 1] = HEAD, "head"
    return roles


def _leaves_the_subject(token: Token, kind: str, kind_before: str) -> bool:
    """As the last words of `bird photography`, `beach hawaii` and `cat sleeping` do."""
    is_activity = token.key.endswith("ing") and kind not in _THINGS
    return (
        token.text in usage.FILLERS
        or (kind == NAME and kind_before in (*_PLACES, "noun.time", "noun.phenomenon"))
        or (is_activity and kind_before in _CREATURES)
    )
