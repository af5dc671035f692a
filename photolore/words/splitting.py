"""Splits run-together words, as in `goldenretriever`."""

from photolore.words.lexicon import Lexicon
from photolore.words.stopwords import STOP_WORDS
from photolore.words.usage import DESCRIPTIONS, FILLERS, PLACE_ENDINGS

_LONGEST = 48
_COST_OF_A_PIECE = 100  # less its frequency, so that few and common pieces win
_OFTEN_WHOLE = 20
_ALWAYS_WHOLE = 33


def split(text: str, frequency: int, lexicon: Lexicon) -> list[str]:
    """The words in it, or none if it is more likely a word of its own."""
    if not 5 <= len(text) <= _LONGEST or frequency >= _ALWAYS_WHOLE:
        return []
    pieces = _cheapest_pieces(text, lexicon)
    if len(pieces) < 2 or (frequency and pieces[-1] in PLACE_ENDINGS):
        return []
    if is_plain(pieces, lexicon):
        return pieces
    # Names and foreign words fall into short pieces by chance: `car men`, `cat a mar an`.
    sizes = [len(piece) for piece in pieces if piece not in STOP_WORDS]
    if frequency >= _OFTEN_WHOLE or not sizes or len(pieces[-1]) < 3:
        return []
    is_long_enough = (
        sum(sizes) >= 3.5 * len(sizes) and len(pieces) <= 2 * len(sizes) and max(sizes) >= 4
    )
    return pieces if is_long_enough or (len(pieces) <= 3 and _all_common(pieces, lexicon)) else []


def is_plain(pieces: list[str], lexicon: Lexicon) -> bool:
    """Two ordinary words that are unlikely to have met by chance."""
    if len(pieces) != 2:
        return False
    first, last = map(lexicon.words.get, pieces)
    if not last or not last.kind.startswith("noun"):
        return pieces[1] in FILLERS
    if pieces[0] in DESCRIPTIONS or pieces[0] == "my":
        return True
    return bool(first and not first.kind.endswith("name") and min(map(len, pieces)) >= 4)


def _all_common(pieces: list[str], lexicon: Lexicon) -> bool:
    return all(
        piece in STOP_WORDS
        or ((word := lexicon.words.get(piece)) and word.frequency >= 42 and "name" not in word.kind)
        for piece in pieces
    )


def _cheapest_pieces(text: str, lexicon: Lexicon) -> list[str]:
    starting, frequencies = lexicon.pieces.keys.iter_prefixes_with_ids, lexicon.pieces.by_number
    best: list[tuple[int, list[str]] | None] = [None] * (len(text) + 1)
    best[0] = 0, []
    for start, reached in enumerate(best):
        if reached:
            spent, before = reached
            for piece, number in starting(text[start:]):
                end, cost = start + len(piece), spent + _COST_OF_A_PIECE - frequencies[number]
                if not (rival := best[end]) or cost < rival[0]:
                    best[end] = cost, [*before, piece]
    return best[-1][1] if best[-1] else []
