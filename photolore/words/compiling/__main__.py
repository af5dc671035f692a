"""Compiles the lexicon into the folder named on the command line. `lexicon` runs it, once."""

import gc
import sys
from collections import defaultdict
from pathlib import Path

import emoji
import numpy as np
from wordfreq import get_frequency_list

from photolore.words.compiling.entries import Entries
from photolore.words.compiling.sense_vectors import defining_words, sense_vectors
from photolore.words.compiling.topics import read_topics, topical_words
from photolore.words.compiling.translations import Translations
from photolore.words.compiling.wordnet_files import Nouns, Use, read_uses
from photolore.words.lexicon import Links, Word
from photolore.words.spelling import key_of, normalise
from photolore.words.tables import write_table
from photolore.words.typos import is_corrected_to, remnants
from photolore.words.usage import FILLERS, LINKS, SELDOM_LITERAL

_NEIGHBOURS = ("es", "fr", "de", "it", "pt", "nl")
_OTHER_LANGUAGES = ("ca", "sv", "da", "nb", "fi", "pl", "cs", "hu", "ro", "tr", "id")
_SEEN = ("noun.animal", "noun.plant", "noun.object", "noun.artifact", "noun.food", "noun.act")


def compile_lexicon(folder: Path) -> None:
    english = _frequencies("en", "large", least=10)
    foreign: dict[str, int] = {}
    for language in _NEIGHBOURS:
        _raise_to(foreign, _frequencies(language, "large", least=25))
    nouns, uses = Nouns(), read_uses()
    entries = Entries(nouns, uses, english, foreign)
    words = entries.compile()
    write_table(folder / "numbered", entries.numbered)
    topics = read_topics(entries.sense_named)
    translations = Translations(words, nouns, entries.sense_named)
    write_table(folder / "translations", translations.compile())
    write_table(folder / "languages", translations.languages())
    del entries, translations
    for language in _OTHER_LANGUAGES:
        _raise_to(foreign, _frequencies(language, "small", least=30))
    _raise_to(foreign, english)

    write_table(folder / "words", words)
    links = {sense: _links(sense, nouns, words) for sense in nouns.links}
    senses = write_table(folder / "senses", {topic.sense: Links() for topic in topics} | links)
    del links
    vectors = sense_vectors(senses, nouns, topics, words)
    np.save(folder / "vectors.npy", vectors.astype(np.float16))
    np.save(folder / "topic_vectors.npy", vectors[[senses.index(one.sense) for one in topics]])
    write_table(folder / "topical", topical_words(topics))
    write_table(
        folder / "frequencies", {k: n for k, n in foreign.items() if n >= 15 and k not in words}
    )
    write_table(folder / "pieces", _pieces(words, english))
    write_table(folder / "typos", _typo_index(words))
    write_table(folder / "emoji", _emoji_names())
    write_table(folder / "by_length", _by_length(uses))


def _frequencies(language: str, size: str, least: int) -> dict[str, int]:
    found: dict[str, int] = {}
    for centibels, bucket in enumerate(get_frequency_list(language, size)[: 901 - 10 * least]):
        for word in bucket:
            if word.isalpha():
                found.setdefault(key_of(word), (900 - centibels) // 10)
    get_frequency_list.cache_clear()
    return found


def _raise_to(highest: dict[str, int], frequencies: dict[str, int]) -> None:
    highest.update({key: n for key, n in frequencies.items() if n > highest.get(key, 0)})


def _links(sense: str, nouns: Nouns, words: dict[str, Word]) -> Links:
    about, above = nouns.links[sense], sorted(nouns.above(sense) - {sense})
    if not about.is_name:
        wholes = sorted({one for whole in about.wholes for one in nouns.above(whole)})
        defining = filter(None, map(words.get, defining_words(sense, nouns)))
        mentions = {word.senses[0][0] for word in defining if word.senses and word.kind in _SEEN}
        return Links(above, wholes, list(about.parts), mentions=sorted(mentions))
    if about.kind == "noun.artifact":
        return Links(famous=above)
    return Links(places=above if about.kind in ("noun.location", "noun.object") else [])


def _pieces(words: dict[str, Word], english: dict[str, int]) -> dict[str, int]:
    """The shorter a piece, the likelier it is to turn up by chance, so the commoner it must be."""
    pieces = {key: n for key, n in english.items() if len(key) >= 4 and n >= 33}
    for key, word in words.items():
        if key.isalpha() and word.frequency >= {1: 99, 2: 99, 3: 34, 4: 28, 5: 22}.get(len(key), 0):
            pieces[key] = max(word.frequency, 20)
    listed = LINKS | FILLERS | SELDOM_LITERAL | {"mt", "st"}
    return pieces | {word: max(english.get(word, 0), 35) for word in listed if word.isalpha()}


def _typo_index(words: dict[str, Word]) -> dict[str, list[str]]:
    index = defaultdict(list)
    for key, word in words.items():
        if is_corrected_to(key, word):
            for length in range(max(4, len(key) - 1), len(key) + 2):
                for remnant in remnants(key, length):
                    index[remnant].append(key)
    return index


def _emoji_names() -> dict[str, str]:
    names = {}
    for symbol, about in emoji.EMOJI_DATA.items():
        name = normalise(about["en"].strip(":"))
        symbol = normalise(symbol)
        if "skin tone" not in name and not symbol[:1].isalnum() and not symbol[:1].isascii():
            names[symbol] = name
    return names


def _by_length(uses: dict[str, list[Use]]) -> dict[str, list[str]]:
    lists = defaultdict(list)
    for lemma in uses:
        if lemma.isalpha():
            lists[str(len(lemma))].append(lemma)
    return lists


if __name__ == "__main__":
    gc.disable()  # millions of objects and no garbage
    compile_lexicon(Path(sys.argv[1]))
