"""A vocabulary as its file has it: not yet checked, and with the line of everything in it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import unquote

from photolore.vocabulary.model import Vocabulary

Key = TypeVar("Key")
_CAMEL_JOINT = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Mistake:
    line: int
    """0 where the file's format has no lines to point to."""
    text: str
    fatal: bool = True
    """Whether the vocabulary cannot be used until this is mended."""

    def told(self, file: str) -> str:
        return f"{file}, line {self.line}: {self.text}" if self.line else f"{file}: {self.text}"


@dataclass(frozen=True)
class Source:
    vocabulary: Vocabulary
    lines: dict[tuple[int, str], int] = field(default_factory=dict)
    """By a concept's position and key, or by a group's position and `exclusive`."""
    mistakes: list[Mistake] = field(default_factory=list)
    """Those of form, found while reading."""

    def line(self, position: int, key: str = "id") -> int:
        return self.lines.get((position, key)) or self.lines.get((position, "id"), 0)


def spelling_of(name: str) -> str:
    """A concept's name, however it was typed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def alias_of(concept_id: str) -> str:
    """An id as someone would tag it: `plant_life` and `PlantLife` are `plant life`."""
    words = _CAMEL_JOINT.sub(" ", concept_id).replace("_", " ").lower().split()
    return " ".join(words) or concept_id


def end_of_uri(uri: str) -> str:
    return unquote(re.split("[#/:]", uri.rstrip("#/"))[-1]) or uri


def distinct_ids(choices: Mapping[Key, Sequence[str]]) -> dict[Key, str]:
    """Each concept's first choice of an id. Namesakes go on to their next."""
    ids = {key: names[0] for key, names in choices.items()}
    for turn in range(1, max(map(len, choices.values()), default=0)):
        uses = Counter(map(spelling_of, ids.values()))
        for key, names in choices.items():
            if turn < len(names) and uses[spelling_of(ids[key])] > 1:
                ids[key] = names[turn]
    return ids


def nearest(name: str, names: Collection[str]) -> str:
    """The end of a message about an unknown name."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(name[:100], sorted(names), scorer=fuzz.ratio, processor=str.casefold)
    return f"; the nearest is {found[0]!r}" if found else ""
