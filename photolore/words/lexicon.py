"""The compiled lexicon: what WordNet, inflect and word frequencies say of each word.

It is compiled once into the cache folder (see `compiling`), and read without those libraries.
Frequencies are in tenths of a Zipf unit: 30 is once in a million words, and 40 ten times that.
"""

import logging
import re
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.errors import PhotoloreError
from photolore.words.compiled import compiled_folder
from photolore.words.lists import digest_of_lists
from photolore.words.spelling import folded, key_of
from photolore.words.tables import Frequencies, Table

_LIBRARIES = ("wn", "wordfreq", "inflect", "emoji", "wordllama")
LEXICON_VERSION = "-".join(["6", digest_of_lists(), *map(version, _LIBRARIES)])
"""Raise its first part with any change to the code that compiles it."""

VECTOR_WIDTH = 128
NAME = "name"
PERSONS_NAME = "person's name"
TEAM = "sports team"
"""One of the topics."""

_ELIDED = re.compile("^(?:l|d|un|dell|all|nell|sull)'")

log = logging.getLogger(__name__)


class Word(Struct, frozen=True, array_like=True, gc=False):
    """A word or phrase of WordNet, or an inflection of one."""

    spelling: str
    frequency: int
    senses: tuple[tuple[str, float], ...] = ()
    """Each sense's id, and the chance that a tag means it; likeliest first."""
    kind: str = ""
    """WordNet's class for its usual sense, such as `noun.animal`, `NAME` or `PERSONS_NAME`."""
    singular: str = ""
    stem: str = ""
    """The word that it is made from, as `raining` and `rainy` are from `rain`."""
    means_stem: bool = False
    parts: tuple[str, ...] = ()
    """Its words, if it is ever written as a phrase."""
    literal: bool = False
    """A phrase that is what its last word says: `fishing boat`, but not `sea lion`."""


class Links(Struct, array_like=True, gc=False):
    """The senses that a noun's sense leads to, however far up."""

    kinds: list[str] = []
    wholes: list[str] = []
    parts: list[str] = []
    famous: list[str] = []
    """What a named artifact is, as the Eiffel Tower is a tower."""
    places: list[str] = []
    """What a named place is."""
    mentions: list[str] = []
    """The things that its definition speaks of."""


class Topical(Struct, array_like=True, gc=False):
    """What the lists of topics and of names say of a word or phrase."""

    goes_with: list[str] = []
    borrowed_by: list[str] = []
    """The topics in which it means something else, as `apple` does among computers."""
    name: str = ""
    """How it is spelled, if it is a well-known name or saying."""


class Translation(Struct, array_like=True, gc=False):
    """What a word means in one language other than English."""

    sense: str
    english: str
    language: str
    chance: float
    """That a tag with this spelling is this word, before its neighbours are read. It is 0 if the
    word means the same in English."""


class Lexicon:
    def __init__(self, folder: Path) -> None:
        self.words: Table[Word] = Table(folder / "words", Word)
        """By `key_of`."""
        self.senses: Table[Links] = Table(folder / "senses", Links)
        """Of nouns, and an empty entry for each topic."""
        self._vectors = np.load(folder / "vectors.npy", mmap_mode="r").view(np.ndarray)
        self.topic_vectors: NDArray[np.float32] = np.load(folder / "topic_vectors.npy")
        self.topical: Table[Topical] = Table(folder / "topical", Topical)
        """By `key_of`."""
        self.translations: Table[list[Translation]] = Table(
            folder / "translations", list[Translation]
        )
        """By `folded`. A word that only holds another, as 上海 holds 海, has an empty list."""
        self.languages: Table[int] = Table(folder / "languages", int)
        """The `signs` of the languages that a word is typical of."""
        self.numbered: Table[tuple[str, ...]] = Table(folder / "numbered", tuple[str, ...])
        """From `dog.n` to the ids of `dog.n.01`, `dog.n.02` and so on."""
        self.frequencies = Frequencies(folder / "frequencies")
        """Of what is not in `words`, in whichever language uses it most."""
        self.pieces = Frequencies(folder / "pieces")
        """What run-together tags are made of, with frequencies."""
        self.typos: Table[tuple[str, ...]] = Table(folder / "typos", tuple[str, ...])
        """From what a slip leaves of a common word (see `typos.remnants`) to the word."""
        self.emoji: Table[str] = Table(folder / "emoji", str)
        self.by_length: Table[tuple[str, ...]] = Table(folder / "by_length", tuple[str, ...])
        """WordNet's single words of each length."""

    def word(self, term: str) -> Word | None:
        return self.words.get(key_of(term))

    def vectors_of(self, senses: Sequence[str]) -> NDArray[np.float32]:
        """A row for each, of zeros for what is no noun's sense and no topic."""
        number_of = self.senses.keys.get
        rows = np.array([number_of(sense, -1) for sense in senses], np.intp)
        return self._vectors[rows] * (rows >= 0).astype(np.float32)[:, None]

    def translated(self, term: str) -> list[Translation]:
        if not (term.isascii() and term.isalpha()):
            term = folded(_ELIDED.sub("", term))
        return self.translations.get(term) or []

    def known_name(self, key: str) -> str:
        """A well-known name or saying shows nothing of what its words say."""
        found = self.topical.get(key)
        return found.name if found else ""

    def sense_named(self, name: str) -> str | None:
        """The id of a sense such as `dog.n.01`."""
        lemma, _, number = name.lower().rpartition(".")
        senses = self.numbered.get(lemma) or ()
        return (
            senses[int(number) - 1]
            if number.isdecimal() and 0 < int(number) <= len(senses)
            else None
        )


@cache
def lexicon() -> Lexicon:
    return Lexicon(compiled_folder(f"lexicon-{LEXICON_VERSION}", _compile_in_a_child))


def in_wordnet(word: str) -> bool:
    """Whether WordNet has this word or phrase, as it stands or as an inflection."""
    numbered = lexicon().numbered.keys
    found = lexicon().word(word)
    forms = [word]
    if found and found.spelling == word:
        forms += filter(None, (found.singular, found.stem))
    return any(f"{form.replace(' ', '_')}.{pos}" in numbered for form in forms for pos in "nvar")


def singular(word: str) -> str:
    """The singular of a noun or of a phrase's last word; anything else comes back as it is."""
    before, space, last = word.rpartition(" ")
    found = lexicon().words.get(last)
    return before + space + found.singular if found and found.singular else word


def _compile_in_a_child(folder: Path) -> None:
    """Compiling takes hundreds of megabytes, which a worker would never get back."""
    log.warning("Compiling the word lists into %s. This happens once.", folder.parent)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "photolore.words.compiling", str(folder)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
        raise PhotoloreError(f"Cannot compile the word lists into {folder.parent}: {cause}")
