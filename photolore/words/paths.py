"""Reads a keyword path by its headings: `People|Rose` is no flower, and `Lens|Macro` no subject."""

import re

from photolore.words import usage
from photolore.words.forms import Phrase, Token
from photolore.words.lexicon import Lexicon

_IS_PATH = re.compile(r"[|/\\>»›→:]")
_FILE = re.compile(r"^(?:[a-z]:\\|~?/(?:home|users|mnt|media|volumes)/)")
_SAID_OF_PEOPLE = ("noun.person", "noun.body", "noun.event", "noun.act", "noun.Tops")
_ROOTS = {"keywords", "tags", "mytags", "photo", "photos", "technical", "info", "other"}
_NO_PLACES = ("noun.animal", "noun.plant", "noun.food", "noun.person", "noun.Tops")


def subjects_of(term: str, phrases: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    """The parts of a term that say what the photo shows."""
    if len(phrases) < 2 or not _IS_PATH.search(term):
        return phrases
    if _FILE.match(term):
        return phrases[3:]
    kept: list[Phrase] = []
    headings: set[str] = set()
    for phrase in phrases:
        if not phrase.tokens:
            continue
        heading = _in_english("".join(token.key for token in phrase.tokens), phrase, lexicon)
        if phrase is not phrases[-1] and _is_bookkeeping(phrase.tokens, heading, headings):
            break
        if heading in usage.HEADINGS_OF_PEOPLE and phrase is not phrases[-1]:
            people = Token("people", "people", lexicon.words.get("people"))
            kept.append(Phrase([people], 1.0, "" if heading == "people" else "heading of people"))
        if not _is_a_name(phrase.tokens, headings, lexicon):
            kept.append(phrase)
        headings.add(heading)
    return kept


def _in_english(heading: str, phrase: Phrase, lexicon: Lexicon) -> str:
    meanings = {one.english for one in lexicon.translated(phrase.tokens[0].text) if one.chance}
    return "people" if meanings & {"people", "family", "friend"} else heading


def _is_bookkeeping(tokens: list[Token], heading: str, above: set[str]) -> bool:
    """Lower down such words are subjects: `Farming|Equipment|Tractor`."""
    keys = {heading, heading.removesuffix("s"), tokens[-1].key}
    return (above <= _ROOTS and not keys.isdisjoint(usage.HEADINGS_OF_BOOKKEEPING)) or any(
        token.key in usage.PHOTO_SOFTWARE for token in tokens
    )


def _is_a_name(tokens: list[Token], headings: set[str], lexicon: Lexicon) -> bool:
    token, word = tokens[-1], tokens[-1].word
    links = lexicon.senses.get(word.senses[0][0]) if word and word.senses else None
    kinds = links.kinds if links else []
    if not headings.isdisjoint(usage.HEADINGS_OF_PEOPLE):
        return not (
            token.text in usage.FILLERS
            or (word and word.kind in _SAID_OF_PEOPLE)
            or lexicon.sense_named("social_group.n.01") in kinds
        )
    if not headings.isdisjoint(usage.HEADINGS_OF_PLACES):
        meant = [word, *(lexicon.word(one.english) for one in lexicon.translated(token.text))]
        return any(one and one.kind in _NO_PLACES for one in meant)
    if word and not headings.isdisjoint(usage.HEADINGS_OF_PETS):
        is_pet = (word.singular or token.key) in usage.PETS
        return not is_pet and lexicon.sense_named("domestic_animal.n.01") not in kinds
    return False
