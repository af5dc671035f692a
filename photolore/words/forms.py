"""Takes a term apart into phrases of plain words. It knows nothing of any vocabulary."""

import re
from collections.abc import Container

from msgspec import Struct

from photolore.words.lexicon import Lexicon, Word
from photolore.words.spelling import key_of
from photolore.words.splitting import is_plain, split
from photolore.words.stopwords import STOP_WORDS
from photolore.words.typos import corrected
from photolore.words.usage import EMOJI_OF_FEELING, SELDOM_LITERAL

MENDED = 0.8
"""How far a split or a correction is trusted."""

_EMOJI = 0.9
_SPLIT_IN_MANY = 0.65
_HINT = 0.4
_MOST_WORDS = 24

# `\w` would cut Hindi and Thai words at their vowel signs, so this lists what is not a letter.
_NOT_LETTERS = (
    r"\s\d\x00-@\[-`{-\xbf×÷\u2000-\u200b\u200e-\u2bff\u3000-\u3004\u3008-\u303f・،؛؟।॥"
    r"\U0001f000-\U0001faff\U000e0000-\U000e007f"
)
LETTERS = rf"[^{_NOT_LETTERS}\u200d][^{_NOT_LETTERS}]*(?:'[^{_NOT_LETTERS}]+)?"
SYMBOLS = r"[\u203c-\u2bff\U0001f000-\U0001faff][\u200d\u203c-\u2bff\U0001f000-\U0001faff]*"
_TOKEN = re.compile(rf"{LETTERS}|\d+")
_SYMBOLS = re.compile(SYMBOLS)
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")
_PATH_SEPARATOR = re.compile(r"[|/\\>,;+()\[\]»›→、]|\s[-–—]\s")
_MACHINE_TAG = re.compile(r"[a-z][\w .:-]*=|[a-z]+://|www\.|[^\s@]+@[^\s@]+\.")
_CODE = re.compile(r"\b(?:[a-z]*+\d++){3}\w*")  # such as 7f3a9cat2
_NOT_IN_ENGLISH = re.compile("[åäöøüãõőűășț]")
_SPECIES_TAG = re.compile(r"taxonomy:[a-z ]+=")


class Token(Struct, gc=False):
    text: str
    key: str
    word: Word | None


class Phrase(Struct, gc=False):
    tokens: list[Token]
    strength: float
    how: str
    """Empty if the words stand in the term as they are."""


class Forms(Struct, gc=False):
    phrases: list[Phrase]
    words: list[str]
    mended: list[str]
    """The keys of the words that were split or corrected."""


def forms_of(term: str, lexicon: Lexicon, keep: Container[str] = ()) -> Forms:
    """The keys in `keep` are never taken for mistakes."""
    forms = Forms([], [], [])
    if term.isascii() and term.isalpha():
        _add_phrase([term], 1.0, forms, lexicon, keep)
        return forms
    if species := _SPECIES_TAG.match(term):
        term = term[species.end() :]
    elif _MACHINE_TAG.match(term):
        return forms
    if not term.isascii():
        for name in list(emoji_in(term, lexicon).values())[:_MOST_WORDS]:
            _add_emoji(name, forms, lexicon)
    room = _MOST_WORDS
    for segment in _PATH_SEPARATOR.split(_CODE.sub("|", term).replace("&", " and ")):
        *headings, last = segment.split(":")
        for text, strength in [*((heading, _HINT) for heading in headings), (last, 1.0)]:
            if texts := _TOKEN.findall(text)[:room]:
                room -= len(texts)
                forms.words.append(" ".join(texts))
                _add_phrase(texts, strength, forms, lexicon, keep)
    return forms


def _add_emoji(name: str, forms: Forms, lexicon: Lexicon) -> None:
    creature = lexicon.word(name.removesuffix(" face"))
    if creature and creature.kind == "noun.animal":
        name = name.removesuffix(" face")
    texts = _TOKEN.findall(name)
    strength = _EMOJI if EMOJI_OF_FEELING.isdisjoint(texts) else _HINT
    tokens = [token_of(text, lexicon) for text in texts]
    forms.phrases.append(Phrase(tokens, strength, f"emoji for {name}"))
    forms.words.append(name)


def emoji_in(text: str, lexicon: Lexicon) -> dict[str, str]:
    """Each emoji, without its skin tone, and its name."""
    found = {}
    for run in _SYMBOLS.findall(_SKIN_TONES.sub("", text)):
        at = 0
        while at < len(run):
            symbol = max(lexicon.emoji.keys.prefixes(run[at : at + 12]), key=len, default="")
            if name := lexicon.emoji.get(symbol):
                found[symbol] = name
            at += len(symbol) or 1
    return found


def token_of(text: str, lexicon: Lexicon) -> Token:
    if "'" in text and text not in STOP_WORDS:
        text = text.removesuffix("'s")
    return Token(text, *spelled(text, lexicon))


def spelled(text: str, lexicon: Lexicon) -> tuple[str, Word | None]:
    """Its key and its entry. A `café` is a cafe, but a `båt` is no bat."""
    key = key_of(text)
    word = lexicon.words.get(key)
    if word and key != text and word.kind.startswith("noun") and _NOT_IN_ENGLISH.search(text):
        return text, None
    return key, word


def regular_singulars(key: str) -> tuple[str, ...]:
    """What a plural that the lexicon lacks might come from."""
    if len(key) < 4 or key[-1] != "s" or key[-2] == "s":
        return ()
    if key.endswith("ies"):
        return key[:-1], key[:-3] + "y"
    if key.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        return key[:-1], key[:-2]
    return (key[:-1],)


def _add_phrase(
    texts: list[str], strength: float, forms: Forms, lexicon: Lexicon, keep: Container[str]
) -> None:
    tokens: list[Token] = []
    how = ""
    for text in texts:
        token = token_of(text, lexicon)
        is_unknown = not token.word and token.key.isascii() and token.key.isalpha()
        if is_unknown and token.key not in keep and (mended := _mend(token, lexicon)):
            forms.mended.append(token.key)
            tokens += mended.tokens
            strength, how = min(strength, mended.strength), mended.how or how
        else:
            tokens.append(token)
    forms.phrases.append(Phrase(tokens, strength, how))


def _mend(token: Token, lexicon: Lexicon) -> Phrase | None:
    if token.key in SELDOM_LITERAL:
        return None
    frequency = lexicon.frequencies.get(token.key) or 0
    if frequency < 30:
        for key in regular_singulars(token.key):
            word = lexicon.words.get(key)
            if word and word.kind.startswith("noun") and not word.singular:
                return Phrase([Token(word.spelling, key, word)], 1.0, f"plural of {word.spelling}")
    pieces = split(token.key, frequency, lexicon)
    if not is_plain(pieces, lexicon) and (meant := corrected(token.key, frequency, lexicon)):
        return Phrase([token_of(meant, lexicon)], MENDED, f"typo of {meant}")
    if pieces:
        tokens = [Token(piece, piece, lexicon.words.get(piece)) for piece in pieces]
        trust = MENDED if sum(p not in STOP_WORDS for p in pieces) <= 3 else _SPLIT_IN_MANY
        return Phrase(tokens, trust, f"read as {' '.join(pieces)}")
    return None
