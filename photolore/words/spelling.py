"""The one spelling under which a tag is learned. It needs no word list."""

import re
import unicodedata

# Controls, soft hyphens, direction marks, variation selectors and lone surrogates. The
# zero-width joiners stay: emoji sequences and Persian words are spelled with them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufe0e\ufe0f\ufeff]"
)
_LEADING_HASHES = re.compile(r"(?<!\S)#+")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_JOINTS = re.compile(r"[ .'‐–-]")
_STROKED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_OPTIONAL_MARKS = str.maketrans("ёأإآँ-", "еاااं ", "ًٌٍَُِّْـ़")


def normalise(tag: str) -> str:
    """Without case, hash signs, underscores and spare spaces; empty if nothing else is there."""
    if tag.isascii() and tag.isalnum():
        return tag.lower()
    tag = unicodedata.normalize("NFKC", _INVISIBLE.sub("", tag)).casefold()
    # Folding İ leaves a second dot on the i, and folding can undo a composition.
    tag = unicodedata.normalize("NFKC", re.sub("i\u0307+", "i", tag) if "\u0307" in tag else tag)
    tag = tag.replace("_", " ").replace("’", "'")
    if "#" in tag:
        tag = _LEADING_HASHES.sub("", tag)
    return " ".join(tag.split())


def without_accents(term: str) -> str:
    """Latin letters only: in other scripts a mark makes another letter, as й is not и."""
    if term.isascii():
        return term
    decomposed = unicodedata.normalize("NFD", term).translate(_STROKED_LETTERS)
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))


def folded(term: str) -> str:
    """Without hyphens, and the marks that Russian, Arabic and Hindi writers may leave out."""
    return term.replace("-", " ") if term.isascii() else term.translate(_OPTIONAL_MARKS)


def key_of(term: str) -> str:
    """What spellings of a term share: `sea lion`, `sea-lion` and `sealion`; `café` and `cafe`."""
    if term.isascii() and term.isalnum():
        return term
    return _JOINTS.sub("", without_accents(term)).replace("&", "and")
