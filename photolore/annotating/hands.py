"""Which photos are out with which reviewer. Each worker reads the same hands in the same order."""

from typing import NamedTuple

from msgspec import Struct

SECONDS_OUT = 300


class Hand(Struct, frozen=True, tag="hand/1"):
    """All the questions that one caller now has. It replaces that caller's earlier hand."""

    holder: str
    at: float
    seen: int
    """The `Hands.position` that it was dealt from."""
    questions: list[tuple[bytes, str]]
    """A photo's digest, and a concept."""


class Claim(NamedTuple):
    holder: str
    concepts: tuple[str, ...]
    at: float
    position: int
    """Of the hand that first had the photo."""


class Hands:
    def __init__(self) -> None:
        self.position = 0
        self._claims: dict[bytes, Claim] = {}

    def note(self, hand: Hand, position: int) -> None:
        """Of two hands that were dealt one photo at the same moment, the first has it."""
        earlier = self.out(hand.at)
        claims = {digest: one for digest, one in earlier.items() if one.holder != hand.holder}
        for digest, concept in hand.questions:
            old, since = earlier.get(digest), position
            if old and old.holder == hand.holder:
                since = old.position
            elif old and old.position >= hand.seen:
                continue
            new = claims.get(digest)
            others = new.concepts if new and new.holder == hand.holder else ()
            claims[digest] = Claim(hand.holder, (*others, concept), hand.at, since)
        self._claims, self.position = claims, position + 1

    def out(self, now: float) -> dict[bytes, Claim]:
        """By the photo's digest."""
        return {digest: one for digest, one in self._claims.items() if now - one.at < SECONDS_OUT}
