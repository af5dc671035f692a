"""What a term tells the photo's other terms: its topic, its language, and if it is an animal."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.words import usage
from photolore.words.embedding import embed_tokens, sums_of_rows, tokens_of, unit
from photolore.words.forms import Token
from photolore.words.lexicon import NAME, VECTOR_WIDTH, Lexicon
from photolore.words.signs import ANIMAL, ENGLISH, SIGN_OF_LANGUAGE, SIGNS, WILD_ANIMAL
from photolore.words.stopwords import STOP_WORDS

_AN_ANIMAL = 1.4
"""One animal is a surer sign than one word of a language."""
_AGAINST_OTHER_LANGUAGES = 0.2
"""People tag in English beside their own language, so one English word proves little."""
_SILENT = STOP_WORDS.union(
    usage.DESCRIPTIONS, usage.FILLERS, usage.OF_ANIMALS_TOO, usage.OF_WILD_ANIMALS_TOO
)


class Clue(Struct, frozen=True, array_like=True, gc=False):
    text: str = ""
    """Its English words."""
    senses: tuple[tuple[str, float], ...] = ()
    """Senses and topics, each with a weight."""
    signs: int = 0


NO_CLUE = Clue()


def clue_of(tokens: list[Token], lexicon: Lexicon) -> Clue:
    clues = [clue for token in tokens if (clue := _clue_of(token, lexicon)) is not NO_CLUE]
    if len(clues) < 2:
        return clues[0] if clues else NO_CLUE
    return Clue(
        " ".join(clue.text for clue in clues if clue.text),
        sum((clue.senses for clue in clues), ()),
        reduce(or_, (clue.signs for clue in clues)),
    )


def _clue_of(token: Token, lexicon: Lexicon) -> Clue:
    text, word, topical, translations = token.text, token.word, token.topical, token.translations
    is_known = word or topical or token.key in lexicon.frequencies.keys
    if not (is_known or translations) or _SILENT.issuperset(text.split()):
        return NO_CLUE
    signs = lexicon.languages.get(text) or 0
    senses, foreign = word.senses if word else (), 0.0
    if translations:
        foreign = min(sum(one.chance for one in translations), 1)
        senses = (
            *((sense, chance * (1 - foreign)) for sense, chance in senses),
            *((one.sense, one.chance) for one in translations),
        )
        for one in translations:
            if one.chance >= 0.2 and one.language in SIGN_OF_LANGUAGE:
                signs |= 1 << SIGN_OF_LANGUAGE[one.language]
    if signs and foreign < 0.5 and not _may_be_foreign(token):
        signs &= 1 << ENGLISH
    if (foreign or (word and word.kind == "noun.animal")) and _is_animal(senses, lexicon):
        is_companion = word and (word.singular or token.key) in usage.COMPANIONS
        signs |= 1 << ANIMAL | (not is_companion) << WILD_ANIMAL
    elif topical and _is_animal([(topic, 1.0) for topic in topical.borrowed_by], lexicon):
        signs |= 1 << ANIMAL
    if topical:
        senses += tuple((one, len(topical.goes_with) ** -0.5) for one in topical.goes_with)
    return Clue(text if is_known and foreign < 0.5 else "", senses, signs)


def _may_be_foreign(token: Token) -> bool:
    """WordNet has `sur` too, as a town. Two letters are as often an abbreviation."""
    word, text = token.word, token.text
    if len(text) <= 2:
        return False
    if not word or word.parts or not (text.isascii() or word.kind == NAME):
        return True
    return len(text) == 3 and not word.kind.startswith("noun")


def _is_animal(senses: Sequence[tuple[str, float]], lexicon: Lexicon) -> bool:
    animal = lexicon.sense_named("animal.n.01")
    linked = [(sense, lexicon.senses.get(sense), chance) for sense, chance in senses]
    return sum(n for s, links, n in linked if links and animal in (s, *links.kinds)) >= 0.4


def clue_vectors(
    clues: Sequence[Clue], lexicon: Lexicon, tokens: Mapping[str, Sequence[int]]
) -> NDArray[np.float32]:
    """A row for each: `VECTOR_WIDTH` columns for its topic, and then one for each sign.

    `tokens` are those of some texts, which need not be cut again.
    """
    texts = [tokens.get(clue.text) or tokens_of([clue.text])[0] for clue in clues]
    topics = embed_tokens(texts, VECTOR_WIDTH)
    if senses := [pair for clue in clues for pair in clue.senses]:
        vectors = lexicon.vectors_of([sense for sense, _ in senses])
        vectors *= np.array([weight for _, weight in senses], np.float32)[:, None]
        sizes = [len(clue.senses) for clue in clues]
        topics += sums_of_rows(vectors, np.arange(len(senses), dtype=np.int32), sizes)
    bits = np.array([clue.signs for clue in clues], np.intp)[:, None] >> np.arange(SIGNS) & 1
    signs = bits.astype(np.float32)
    signs[:, :ANIMAL] -= _AGAINST_OTHER_LANGUAGES * signs[:, ENGLISH, None]
    signs[:, ANIMAL:ENGLISH] *= _AN_ANIMAL
    return np.concatenate([unit(topics), signs], axis=1)
