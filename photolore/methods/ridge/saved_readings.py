"""Readings that travel with a model, as decoding one takes a tenth of the time of making it."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec import Raw, msgpack
from numpy.typing import NDArray

from photolore.words.reading import Reading

Read = tuple[Reading, tuple[int, ...]]
"""A term's reading, and its tokens."""
_decode = msgpack.Decoder(Read).decode
# Fewer terms are read sooner than the saved ones are listed.
_TERMS_WORTH_LISTING = 300


def pack_readings(by_term: Mapping[str, Read]) -> NDArray[np.uint8]:
    return np.frombuffer(msgpack.encode(by_term), np.uint8)


class SavedReadings:
    """Hands out each reading once."""

    def __init__(self, packed: NDArray[np.uint8]) -> None:
        self._packed, self._asked = packed, 0

    @cached_property
    def left(self) -> dict[str, Raw]:
        self._asked = _TERMS_WORTH_LISTING
        return msgpack.decode(self._packed.data, type=dict[str, Raw])

    def take(self, terms: list[str]) -> dict[str, Read]:
        self._asked += len(terms)
        if self._asked < _TERMS_WORTH_LISTING:
            return {}
        return {term: _decode(self.left.pop(term)) for term in terms if term in self.left}
