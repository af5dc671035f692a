"""All of WordNet's nouns and sense counts at once, for compiling the lexicon.

NLTK looks up one sense at a time: it takes ten times as long over the nouns, and searches a file
for each count. The formats are those of WordNet's manual pages wndb(5) and senseidx(5).
"""

from collections import defaultdict
from typing import NamedTuple

from msgspec import Struct

from photolore.words.wordnet import wordnet_folder


class Use(NamedTuple):
    """One sense of one lemma."""

    sense: str
    number: int
    times_seen: int
    kind: str
    is_satellite: bool


class Sense(Struct, frozen=True):
    """A noun's sense, and its links to others."""

    kind: str
    parents: tuple[str, ...]
    is_name: bool
    wholes: tuple[str, ...]
    parts: tuple[str, ...]
    fields: tuple[str, ...]
    """Such as music or computing."""


class Nouns:
    """WordNet's nouns, by sense id."""

    def __init__(self) -> None:
        self.links: dict[str, Sense] = {}
        self.lemmas: dict[str, list[str]] = {}
        self.glosses: dict[str, str] = {}
        self.marked: set[str] = set()
        """Slang, slurs, trade names and the like."""
        kinds = _kinds()
        for line in _lines("data.noun"):
            columns, _, gloss = line.partition(" | ")
            offset, kind, _, size, *fields = columns.split()
            sense, end = f"n{offset}", 2 * int(size, 16)
            linked = defaultdict(list)
            for pointer, target in zip(fields[end + 1 :: 4], fields[end + 2 :: 4], strict=True):
                linked[pointer].append(f"n{target}")
            self.lemmas[sense] = fields[:end:2]
            self.glosses[sense] = gloss.partition(";")[0]
            if ";u" in linked:
                self.marked.add(sense)
            self.links[sense] = Sense(
                kinds[int(kind)],
                parents=(*linked["@"], *linked["@i"]),
                is_name=bool(linked["@i"]),
                wholes=tuple(linked["#p"]),
                parts=(*linked["%p"], *linked["%m"], *linked["%s"]),
                fields=tuple(linked[";c"]),
            )

    def above(self, sense: str, steps: int = 20) -> set[str]:
        """The sense, and what it is a kind of."""
        found = {sense}
        if steps and sense in self.links:
            for parent in self.links[sense].parents:
                found |= self.above(parent, steps - 1)
        return found

    def is_a(self, sense: str, lemma: str, steps: int = 20) -> bool:
        return any(lemma in self.lemmas.get(other, ()) for other in self.above(sense, steps))


def read_uses() -> dict[str, list[Use]]:
    """Each lemma's senses, by number."""
    kinds = _kinds()
    uses = defaultdict(list)
    for line in _lines("index.sense"):
        key, offset, number, count = line.split()
        lemma, _, code = key.partition("%")
        sense = " nvara"[int(code[0])] + offset
        kind = kinds[int(code[2:4])]
        uses[lemma].append(Use(sense, int(number), int(count), kind, code[0] == "5"))
    return {lemma: sorted(found, key=lambda use: use.number) for lemma, found in uses.items()}


def read_exceptions(pos: str) -> dict[str, list[str]]:
    """The irregular forms of a `noun`, `verb` or `adj`, and what they are forms of."""
    return {form: bases for form, *bases in map(str.split, _lines(f"{pos}.exc"))}


def _kinds() -> list[str]:
    return [line.split()[1] for line in _lines("lexnames")]


def _lines(name: str) -> list[str]:
    lines = (wordnet_folder() / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith(" ")]  # the licence is indented
