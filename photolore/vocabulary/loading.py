"""Reads a vocabulary by its bundled name or from a file."""

from os import PathLike
from pathlib import Path

from photolore.vocabulary.model import Concept, Vocabulary


def load_vocabulary(name_or_file: str | PathLike[str]) -> Vocabulary:
    path = Path(name_or_file)
    names = filter(None, map(str.strip, path.read_text().splitlines()))
    return Vocabulary(path.stem, tuple(Concept(name, (name,)) for name in names))
