"""What a term tells the photo's other terms: its topic, its language, and if it is an animal."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.sparse import csr_array

from photolore.words import usage
from photolore.words.embedding import embed, unit
from photolore.words.forms import Token, topical_of
from photolore.words.lexicon import PERSONS_NAME, VECTOR_WIDTH, Lexicon
from photolore.words.signs import ANIMAL, ENGLISH, SIGN_OF_LANGUAGE, SIGNS
from photolore.words.stopwords import STOP_WORDS

_TOPICS = 1.0
_AGAINST_OTHER_LANGUAGES = 0.2
"""People tag in English beside their own language, so one English word proves little."""
_SILENT = STOP_WORDS | usage.DESCRIPTIONS | usage.FILLERS | usage.OF_ANIMALS_TOO


class Clue(Struct, frozen=True, gc=False):
    text: str = ""
    """Its English words."""
    senses: tuple[tuple[str, float], ...] = ()
    """Senses and topics, each with a weight."""
    signs: int = 0


def clue_of(tokens: list[Token], lexicon: Lexicon) -> Clue:
    texts: list[str] = []
    senses: list[tuple[str, float]] = []
    signs = 0
    for token in tokens:
        text, word = token.text, token.word
        if _SILENT.issuperset(text.split()) or text.isdigit():
            continue
        languages = lexicon.languages.get(text) or 0
        meant = list(word.senses) if word else []
        foreign = 0.0
        if translations := lexicon.translated(text):
            foreign = min(sum(one.chance for one in translations), 1)
            meant = [(sense, chance * (1 - foreign)) for sense, chance in meant]
            for one in translations:
                meant.append((one.sense, one.chance))
                if one.chance >= 0.2 and one.language in SIGN_OF_LANGUAGE:
                    languages |= 1 << SIGN_OF_LANGUAGE[one.language]
        if foreign >= 0.5 or _may_be_foreign(token):
            signs |= languages
        else:
            signs |= languages & 1 << ENGLISH
        topical = topical_of(token, lexicon)
        if foreign < 0.5 and (word or topical or token.key in lexicon.frequencies.keys):
            texts.append(text)
        if topical:
            senses += [
                (topic, _TOPICS / len(topical.goes_with) ** 0.5) for topic in topical.goes_with
            ]
        senses += meant
        if topical and word and word.kind != PERSONS_NAME:
            meant = meant + [(topic, 1.0) for topic in topical.borrowed_by]
        if (foreign or topical or (word and word.kind == "noun.animal")) and _is_animal(
            meant, lexicon
        ):
            signs |= 1 << ANIMAL
    return Clue(" ".join(texts), tuple(senses), signs)


def _may_be_foreign(token: Token) -> bool:
    """WordNet has `le` and `sur` too, as an abbreviation and a town."""
    word, text = token.word, token.text
    if not word or word.parts or not text.isascii() or len(text) <= 2:
        return True
    return len(text) == 3 and not word.kind.startswith("noun")


def _is_animal(senses: list[tuple[str, float]], lexicon: Lexicon) -> bool:
    animal = lexicon.sense_named("animal.n.01")
    linked = [(sense, lexicon.senses.get(sense), chance) for sense, chance in senses]
    return sum(n for s, links, n in linked if links and animal in (s, *links.kinds)) >= 0.4


def clue_vectors(clues: Sequence[Clue], lexicon: Lexicon) -> NDArray[np.float32]:
    """A row for each: `VECTOR_WIDTH` columns for its topic, and then one for each sign."""
    senses = [pair for clue in clues for pair in clue.senses]
    cells = (
        np.array([weight for _, weight in senses], np.float32),
        np.arange(len(senses)),
        [0, *accumulate(len(clue.senses) for clue in clues)],
    )
    topics = csr_array(cells, (len(clues), len(senses))) @ lexicon.vectors_of(
        [s for s, _ in senses]
    )
    topics += embed([clue.text for clue in clues], VECTOR_WIDTH)
    bits = np.array([clue.signs for clue in clues], np.intp)[:, None] >> np.arange(SIGNS) & 1
    signs = bits.astype(np.float32)
    signs[:, :ENGLISH] -= _AGAINST_OTHER_LANGUAGES * signs[:, ENGLISH, None]
    return np.hstack([unit(topics), signs])
