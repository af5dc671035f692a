"""A vocabulary as its file has it: not yet checked, and with the line of everything in it."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field

from photolore.vocabulary.model import Vocabulary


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


def nearest(name: str, names: Collection[str]) -> str:
    """The end of a message about an unknown name."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(name[:100], sorted(names), scorer=fuzz.ratio, processor=str.casefold)
    return f"; the nearest is {found[0]!r}" if found else ""
