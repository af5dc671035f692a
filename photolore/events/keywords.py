"""Tells an owner's keywords from the concepts that Photolore wrote beside them."""

from collections.abc import Iterable, Mapping, Sequence

ROOT = "Photolore"
FLAT, LIGHTROOM, DIGIKAM = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
SEPARATORS = {LIGHTROOM: "|", DIGIKAM: "/", "MicrosoftPhoto:LastKeywordXMP": "/"}
"""The lists of hierarchical keywords, each with what parts its levels."""

Lists = Mapping[str, Sequence[str]]
"""Lists of keywords, by their names in XMP."""


def levels(keyword: str, separator: str) -> list[str]:
    return [level for part in keyword.split(separator) if (level := part.strip())]


def is_concept(keyword: str, separator: str) -> bool:
    return levels(keyword, separator)[:1] == [ROOT]


def owners_paths(xmp: Lists) -> list[list[str]]:
    return [path for path in _paths(xmp, SEPARATORS) if path[0] != ROOT]


def owners_flat(flat: Iterable[str], xmp: Lists) -> list[str]:
    """Without the copies that a catalogue makes of our levels when it saves the file again.

    Lightroom and darktable copy every level, the root too, and digiKam the last. They list all of
    the owner's keywords as paths, so one that shares its name with a concept stays.
    """
    flat = list(flat)
    words = {word.strip() for word in flat}
    lasts = {path[-1] for path in _paths(xmp, [DIGIKAM]) if path[0] == ROOT}
    copies: set[str] = set()
    if ROOT in words or (lasts and lasts <= words):
        copies.update(*(path for path in _paths(xmp, SEPARATORS) if path[0] == ROOT))
        copies.difference_update(*owners_paths(xmp))
    return [word for word in flat if word.strip() not in copies and not is_concept(word, "|")]


def _paths(xmp: Lists, lists: Iterable[str]) -> list[list[str]]:
    paths = (levels(text, SEPARATORS[name]) for name in lists for text in xmp.get(name, ()))
    return list(filter(None, paths))
