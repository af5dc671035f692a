"""Counts a long run of writes on another core, and adds the counts up as it goes."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress

from msgspec import msgpack

from photolore.learning.counts import Counts, total
from photolore.learning.examples import Example
from photolore.methods import find_method
from photolore.state import layout
from photolore.state.tables import ADDED_AT_ONCE, LARGEST_SUM, PackedPart, counts_of, size_of
from photolore.system.child_process import ChildProcess, ProcessDied

_WRITES_AHEAD = 8


class CountingProcess:
    def __init__(self, method: str) -> None:
        self._child, self._method = ChildProcess("counting"), method
        self._asked = deque[Future[list[PackedPart]]]()

    def count(self, added: Sequence[Example], removed: Sequence[Example]) -> list[PackedPart]:
        """Returns those sums of earlier writes that have grown large enough to store."""
        asked, parts = self._asked, []
        asked.append(self._child.submit(_count, self._method, layout.encode((added, removed))))
        while asked and (asked[0].done() or len(asked) > _WRITES_AHEAD):
            with suppress(ProcessDied):  # `rest` will raise it
                parts += asked.popleft().result()
        return parts

    def rest(self) -> list[PackedPart]:
        self._asked.append(self._child.submit(_rest))
        return [part for asked in self._asked for part in asked.result()]

    def close(self) -> None:
        self._child.close()


# The child's side.
_decode = msgpack.Decoder(tuple[list[Example], list[Example]]).decode
_held: dict[str, list[Counts]] = {}


def _count(method: str, examples: bytes) -> list[PackedPart]:
    tally, full = find_method(method).tally, []
    assert tally is not None
    for table, new in counts_of(tally, *_decode(examples)).items():
        parts = _held.setdefault(table, [])
        parts += new
        if sum(map(size_of, parts[1:])) > ADDED_AT_ONCE:
            parts[:] = [total(parts)]
            if size_of(parts[0]) >= LARGEST_SUM:
                full.append(PackedPart.of(table, _held.pop(table)[0]))
    return full


def _rest() -> list[PackedPart]:
    sums = {table: total(parts) for table, parts in _held.items()}
    return [PackedPart.of(table, whole) for table, whole in sums.items() if whole.values.nnz]
