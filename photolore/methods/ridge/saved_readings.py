"""Readings as bytes. They take less memory so, and are decoded far sooner than a term is read."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec import Raw, Struct, msgpack
from numpy.typing import NDArray

from photolore.words.reading import Match, Reading

Tokens = tuple[int, ...]
# Fewer terms are read sooner than the saved ones are listed.
_TERMS_WORTH_LISTING = 300


class BriefReading(Struct, array_like=True, gc=False):
    """The first fields of a `Reading`, which are all that weighing a term needs."""

    words: tuple[str, ...]
    matches: tuple[Match, ...]


pack_reading = msgpack.Encoder().encode
"""Takes a term's reading and its tokens, as a pair."""
unpack_reading = msgpack.Decoder(tuple[Reading, Tokens]).decode
unpack_brief = msgpack.Decoder(tuple[BriefReading, Tokens]).decode


def pack_readings(by_term: Mapping[str, bytes]) -> NDArray[np.uint8]:
    whole = msgpack.encode({term: Raw(packed) for term, packed in by_term.items()})
    return np.frombuffer(whole, np.uint8)


class SavedReadings:
    """Those that travel with a model. It hands out each once."""

    def __init__(self, packed: NDArray[np.uint8]) -> None:
        self._packed, self._asked = packed, 0

    @cached_property
    def left(self) -> dict[str, Raw]:
        self._asked = _TERMS_WORTH_LISTING
        return msgpack.decode(self._packed.data, type=dict[str, Raw])

    def take(self, terms: list[str]) -> dict[str, tuple[Reading, Tokens]]:
        self._asked += len(terms)
        if self._asked < _TERMS_WORTH_LISTING:
            return {}
        return {term: unpack_reading(self.left.pop(term)) for term in terms if term in self.left}
