"""Turns a title or a description into terms, like those of tags."""

import html
import re
from threading import Lock

from cachetools import LRUCache, cached
from xxhash import xxh3_128_intdigest

from photolore.words import usage
from photolore.words.camera_captions import is_camera_caption
from photolore.words.forms import LETTERS, SYMBOLS, Token, emoji_in, token_of
from photolore.words.lexicon import PERSONS_NAME, lexicon
from photolore.words.phrases import units_of
from photolore.words.spelling import normalise
from photolore.words.stopwords import STOP_WORDS

MOST_CHARACTERS = 4000
MOST_TERMS = 64
_LONGEST_WORD = 60
_CACHED_BYTES, _BYTES_AN_ENTRY = 40_000_000, 300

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
_INLINE = re.compile(r"</?(?:a|b|i|u|em|strong|span)\b", re.I)
_JAPANESE_GRAMMAR = re.compile("(?<=[\u30a1-\u30ff\u4e00-\u9fff])[\u3041-\u309f]+")
_BEFORE_A_VERB = frozenset({"i", "we", "they", "he", "she", "will", "would", "could", "please"})
_HASHTAG = re.compile(r"(?<![\w&])#\w+")
_PIECE = re.compile(rf"({LETTERS})|{SYMBOLS}|[^\s-]")
_NEGATES_THROUGH = frozenset({"a", "an", "any", "the", "more", "one", "single", "or", "my", "even"})


def text_terms(text: str) -> list[str]:
    """Each term once, from the first `MOST_CHARACTERS` of the text."""
    return _term_lines(text).splitlines() if text else []


# Each fit goes over the same photos several times, and reading their texts would be most of it.
# A digest and one string take a fraction of the memory of the text and a list.
@cached(
    LRUCache(_CACHED_BYTES, lambda lines: _BYTES_AN_ENTRY + len(lines)),
    key=lambda text: xxh3_128_intdigest(text.encode(errors="surrogatepass")),
    lock=Lock(),
)
def _term_lines(text: str) -> str:
    return "\n".join(_read(text))


def _read(text: str) -> list[str]:
    if is_camera_caption(text):
        return []
    text = _NOT_PROSE.sub(" . ", _MARKUP.sub(_gap_for, html.unescape(text[:MOST_CHARACTERS])))
    terms = [normalise(hashtag) for hashtag in _HASHTAG.findall(text)]
    text = normalise(_HASHTAG.sub(" . ", text).replace("\n", " . "))
    if not text.isascii():
        terms += emoji_in(text, lexicon())
        text = _JAPANESE_GRAMMAR.sub(" . ", text)
    clause: list[Token] = []
    for piece in _PIECE.finditer(f"{text} ."):
        if piece[1]:
            clause.append(token_of(piece[1], lexicon()))
        elif clause:
            terms += _clause_terms(clause)
            clause = []
    kept = (normalise(term) for term in terms if len(term) <= _LONGEST_WORD and not term.isdigit())
    return list(filter(None, dict.fromkeys(kept)))[:MOST_TERMS]


def _gap_for(markup: re.Match[str]) -> str:
    return " " if _INLINE.match(markup[0]) else " . "


def _clause_terms(tokens: list[Token]) -> list[str]:
    terms: list[str] = []
    negated = False
    before = Token("", "", None)
    for unit in units_of(tokens, lexicon()):
        text = unit.token.text
        if text in usage.NEGATIONS or text.endswith("n't"):
            negated = True
        elif text in STOP_WORDS or text == "untitled":
            negated = negated and text in _NEGATES_THROUGH
        elif negated or before.text in _BEFORE_A_VERB or (len(text) == 1 and text.isascii()):
            pass
        elif terms and terms[-1] == before.text and _is_one_animal(before, unit.token):
            terms[-1] = f"{before.text} {text}"
        elif terms and terms[-1] == before.text and _changes_what_follows(before, unit.token):
            terms.append(f"{before.text} {text}")
        else:
            terms.append(text)
        before = unit.token
    return terms


def _is_one_animal(*tokens: Token) -> bool:
    """A `bull elk` is no bull."""
    first, last = (token.word for token in tokens)
    return bool(first and last and first.kind == last.kind == "noun.animal" and not first.singular)


def _changes_what_follows(token: Token, following: Token) -> bool:
    """A `toy train` is no train, and `john fox` no fox."""
    if not following.word or not following.word.kind.startswith("noun"):
        return False
    return token.text in usage.IMITATIONS or bool(token.word and token.word.kind == PERSONS_NAME)
