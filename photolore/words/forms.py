"""Takes a term apart into phrases of plain words. It knows nothing of any vocabulary."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence

from msgspec import Struct

from photolore.words.lexicon import Lexicon, Topical, Translation, Word
from photolore.words.spelling import key_of
from photolore.words.splitting import is_plain, split
from photolore.words.stopwords import STOP_WORDS
from photolore.words.typos import corrected
from photolore.words.usage import DESCRIPTIONS, EMOJI_OF_FEELING, SELDOM_LITERAL

MENDED = 0.76
"""How far a split or a correction is trusted."""
A_WORD_OF_ITS_OWN = 18
"""From this frequency, what looks run together is more often a name: `chromebook`."""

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
    topical: Topical | None = None
    translations: Sequence[Translation] = ()
    """These two are empty until `look_up` has run."""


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


def forms_of(terms: Iterable[str], lexicon: Lexicon, keep: Container[str] = ()) -> list[Forms]:
    """The keys in `keep` are never taken for mistakes."""
    all_forms = [_taken_apart(term, lexicon) for term in terms]
    unknown = {
        token.key: None
        for forms in all_forms
        for phrase in forms.phrases
        for token in phrase.tokens
        if not token.word and token.key.isascii() and token.key.isalpha() and token.key not in keep
    }
    if mendings := _mendings(list(unknown), lexicon):
        for forms in all_forms:
            for phrase in forms.phrases:
                for token in phrase.tokens:
                    if token.key in mendings and not phrase.how:
                        _mend(phrase, mendings, forms)
                        break
    return all_forms


def _taken_apart(term: str, lexicon: Lexicon) -> Forms:
    if term.isascii() and term.isalpha():
        return Forms([Phrase([Token(term, term, lexicon.words.get(term))], 1.0, "")], [], [])
    forms = Forms([], [], [])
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
                tokens = [token_of(text, lexicon) for text in texts]
                forms.phrases.append(Phrase(tokens, strength, ""))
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


def look_up(token: Token, lexicon: Lexicon) -> None:
    """Adds what the bundled lists say of the word, or else of its singular."""
    token.translations = lexicon.translated(token.text)
    token.topical = lexicon.topical.get(token.key)
    if not token.topical and token.word and token.word.singular:
        token.topical = lexicon.topical.get(token.word.singular)


def regular_singulars(key: str) -> tuple[str, ...]:
    """What a plural that the lexicon lacks might come from."""
    if len(key) < 4 or key[-1] != "s" or key[-2] == "s":
        return ()
    if key.endswith("ies"):
        return key[:-1], key[:-3] + "y"
    if key.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        return key[:-1], key[:-2]
    return (key[:-1],)


def _mend(phrase: Phrase, mendings: Mapping[str, Phrase], forms: Forms) -> None:
    written, phrase.tokens = phrase.tokens, []
    for token in written:
        if mended := mendings.get(token.key):
            forms.mended.append(token.key)
            phrase.tokens += mended.tokens
            phrase.strength, phrase.how = min(phrase.strength, mended.strength), mended.how
        else:
            phrase.tokens.append(token)


def _mendings(keys: list[str], lexicon: Lexicon) -> dict[str, Phrase]:
    """What those of some unknown words mean that are plurals, typos or run together."""
    frequencies = {
        key: lexicon.frequencies.of(key)
        for key in keys
        if not (
            key in SELDOM_LITERAL or key in lexicon.translations.keys or key in lexicon.topical.keys
        )
    }
    mendings: dict[str, Phrase] = {}
    for key in [key for key in frequencies if key[-1] == "s" and frequencies[key] < 30]:
        for singular in regular_singulars(key):
            word = lexicon.words.get(singular)
            if word and word.kind.startswith("noun") and not word.singular:
                how = f"plural of {word.spelling}"
                mendings[key] = Phrase([Token(word.spelling, singular, word)], 1.0, how)
                del frequencies[key]
                break
    splits = [split(key, frequency, lexicon) for key, frequency in frequencies.items()]
    for (key, frequency), pieces in zip(frequencies.items(), splits, strict=True):
        is_clear = pieces and is_plain(pieces, lexicon)
        if not is_clear and (meant := corrected(key, frequency, lexicon)):
            mendings[key] = Phrase([token_of(meant, lexicon)], MENDED, f"typo of {meant}")
        elif pieces:
            tokens = [Token(piece, piece, lexicon.words.get(piece)) for piece in pieces]
            trust = MENDED if sum(p not in STOP_WORDS for p in pieces) <= 3 else _SPLIT_IN_MANY
            if frequency >= A_WORD_OF_ITS_OWN and pieces[0] not in DESCRIPTIONS:
                trust = _HINT
            mendings[key] = Phrase(tokens, trust, f"read as {' '.join(pieces)}")
    return mendings
