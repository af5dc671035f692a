"""Turns a title or a description into terms, like those of tags."""

import html
import re

from photolore.words import usage
from photolore.words.forms import LETTERS, SYMBOLS, Token, emoji_in, token_of
from photolore.words.lexicon import lexicon
from photolore.words.phrases import units_of
from photolore.words.spelling import normalise
from photolore.words.stopwords import STOP_WORDS

MOST_CHARACTERS = 4000
MOST_TERMS = 64
_LONGEST_WORD = 60

_MARKUP = re.compile(
    r"<(script|style)\b.*?(?:</\1>|$)|<!--.*?(?:-->|$)|</?[a-z][^<>]*(?:>|$)", re.I | re.S
)
_NOT_PROSE = re.compile(
    r"(?<![\w.+-])(?:[a-z]+://|www\.|@\w|[\w.+-]+@\w|[\w-]+\.(?:com|org|net)\b)\S*"  # addresses
    r"|(?<![a-z])(?:img|image|dsc|dji|gopr|pxl|mg|pict|imgp|cimg|sam|untitled|screenshot)"
    r"[a-z]?[_ -]?\d[\w-]*"  # a camera's file names
    r"|\.(?:jpe?g|png|gif|tiff?|heic|webp|dng|cr[23]|nef|arw)\b",
    re.I,
)
_HASHTAG = re.compile(r"(?<![\w&])#\w+")
_PIECE = re.compile(rf"({LETTERS})|{SYMBOLS}|[^\s-]")
_NEGATES_THROUGH = frozenset({"a", "an", "any", "the", "more", "one", "single", "or", "my", "even"})


def text_terms(text: str) -> list[str]:
    """Each term once, in order, from the first `MOST_CHARACTERS` of the text."""
    text = html.unescape(_MARKUP.sub(" . ", text[:MOST_CHARACTERS]))
    text = _NOT_PROSE.sub(" . ", text)
    terms = [normalise(hashtag) for hashtag in _HASHTAG.findall(text)]
    text = normalise(_HASHTAG.sub(" . ", text).replace("\n", " . "))
    clause: list[Token] = []
    for piece in _PIECE.finditer(f"{text} ."):
        if piece[1]:
            clause.append(token_of(piece[1], lexicon()))
        elif clause:
            terms += _clause_terms(clause)
            clause = []
    if not text.isascii():
        terms += emoji_in(text, lexicon())
    kept = (term for term in terms if term and len(term) <= _LONGEST_WORD and not term.isdigit())
    return list(dict.fromkeys(kept))[:MOST_TERMS]


def _clause_terms(tokens: list[Token]) -> list[str]:
    terms = []
    negated = False
    for token, _ in units_of(tokens, lexicon()):
        text = token.text
        if text in usage.NEGATIONS or text.endswith("n't"):
            negated = True
        elif text in STOP_WORDS or text == "untitled":
            negated = negated and text in _NEGATES_THROUGH
        elif not negated and (len(text) > 1 or not text.isascii()):
            terms.append(text)
    return terms
