"""Finds words in a state's folder and in a broker's files, though both may be compressed."""

import random
import zipfile
from contextlib import suppress


def secret(number):
    """A word of random consonants, which nothing else is likely to share four letters with.

    LZ4 and Snappy, which RocksDB and producers use, leave such a word whole the first time that it
    occurs in a block.
    """
    return "".join(random.Random(number).choices("bcdfghjklmnpqrstvwxz", k=14))


def traces(folder, *words, pattern="*"):
    """The files below `folder` that hold any half of a word: a match may swallow one end of it."""
    halves = [half.encode() for word in words for half in (word[:7], word[-7:])]
    found = []
    for file in folder.rglob(pattern):
        with suppress(FileNotFoundError, IsADirectoryError):
            if any(half in content for content in _contents(file) for half in halves):
                found.append(file)
    return found


def _contents(file):
    yield file.read_bytes()
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())
