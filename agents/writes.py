"""Notes on the state's latest writes, to tell those that a model has seen from the rest."""

from collections import deque
from typing import Generic, TypeVar

Note = TypeVar("Note")


class Writes(Generic[Note]):
    """One thread may add to it while another reads."""

    def __init__(self, most: int) -> None:
        self._writes = deque[tuple[str, Note]](maxlen=most)

    def add(self, fingerprint: str, note: Note) -> None:
        """The fingerprint is the state's after the write."""
        self._writes.append((fingerprint, note))

    def notes(self) -> list[Note]:
        return [note for _, note in self._writes.copy()]

    def take_up_to(self, fingerprint: str) -> list[Note]:
        """Remove the writes that a model with this fingerprint has seen."""
        ends = [at for at, (one, _) in enumerate(self._writes.copy(), 1) if one == fingerprint]
        return [self._writes.popleft()[1] for _ in range(max(ends, default=0))]
