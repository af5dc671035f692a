"""WordNet's nouns, read as they are asked for. NLTK gives the same, but takes seconds to open them.

A sense is the offset of its line in `data.noun`, whose format is that of the manual page wndb(5).
"""

import mmap
from collections.abc import Iterable
from functools import cache
from math import log
from typing import NamedTuple

from photolore.words.lexicon import lexicon
from photolore.words.wordnet import wordnet_folder
from photolore.words.wordnet_files import read_exceptions

_ENTITY = 1740
_PERSON = "18"
_NEVER_COUNTED = 1e300
# The rules of morphy(7).
_ENDINGS = (
    *(("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z")),
    *(("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y")),
)


class Noun(NamedTuple):
    lemmas: tuple[str, ...]
    is_person: bool
    parents: tuple[int, ...]
    opposites: tuple[tuple[str, int, int], ...]
    """One of its lemmas, then the sense and the position there of that lemma's antonym."""


@cache
def noun(sense: int) -> Noun:
    lines = _data()
    _, kind, _, size, *fields = lines[sense : lines.find(b" |", sense)].decode().lower().split()
    end = 2 * int(size, 16)
    lemmas = tuple(fields[:end:2])
    links = list(zip(fields[end + 1 :: 4], fields[end + 2 :: 4], fields[end + 4 :: 4], strict=True))
    return Noun(
        lemmas,
        kind == _PERSON,
        tuple(int(target) for pointer, target, _ in links if pointer[0] == "@"),
        tuple(
            (lemmas[int(words[:2], 16) - 1], int(target), int(words[2:], 16) - 1)
            for pointer, target, words in links
            if pointer == "!"
        ),
    )


def senses_of(word: str) -> list[int]:
    """The senses of a word as it stands, then those of what it may be the plural of."""
    word = word.lower().replace(" ", "_")
    singulars = _irregular().get(word) or [
        word.removesuffix(plural) + ending for plural, ending in _ENDINGS if word.endswith(plural)
    ]
    return [sense for lemma in dict.fromkeys((word, *singulars)) for sense in _numbered(lemma)]


def senses_named(names: Iterable[str]) -> list[int]:
    """Those of names such as `dog.n.01` that are nouns."""
    found = map(lexicon().sense_named, names)
    return [int(sense[1:]) for sense in found if sense and sense[0] == "n"]


def name_of(sense: int) -> str:
    lemma = noun(sense).lemmas[0]
    return f"{lemma}.n.{_numbered(lemma).index(sense) + 1:02}"


@cache
def information(sense: int) -> float:
    """How surprising the sense, or any kind of it, is in the Brown corpus."""
    count = float(_counts()[f"{sense}n"])
    return -log(count / float(_counts()[f"{_ENTITY}n"])) if count else _NEVER_COUNTED


def _numbered(lemma: str) -> list[int]:
    return [int(sense[1:]) for sense in lexicon().numbered.get(f"{lemma}.n") or ()]


@cache
def _data() -> mmap.mmap:
    with (wordnet_folder() / "data.noun").open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def _irregular() -> dict[str, list[str]]:
    return read_exceptions("noun")


@cache
def _counts() -> dict[str, str]:
    _, *fields = (wordnet_folder() / "ic-brown.dat").read_text().replace("ROOT", "").split()
    return dict(zip(fields[::2], fields[1::2], strict=True))
