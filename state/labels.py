"""Finds the labels of the few photos that have any, among the many that are annotated."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from threading import Thread

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from photolore.errors import StateError
from photolore.learning.dataset import EXAMPLES_PER_COUNT, batched
from photolore.learning.examples import Example
from photolore.learning.facts import DIGEST_BYTES, Label, settle
from photolore.state import layout
from photolore.state.database import Database
from photolore.state.photos import StoredPhotos

_SLOTS = 1 << 24
_SCANNED_PER_READ = 5


class LabelIndex:
    """Is a `LabelLookup`. Any thread may ask, and none waits for a write.

    A Bloom filter spares most photos a read of the database. Filling it takes a scan, so that
    waits until the reads have cost as much.
    """

    def __init__(self, photos: StoredPhotos, database: Database, count: Callable[[], int]) -> None:
        """`count` tells how many photos are labeled."""
        self._photos, self._database, self._count = photos, database, count
        self._may_be_held = np.zeros(_SLOTS, bool)
        self._asked, self._is_filled = 0, False
        self._filling: Thread | None = None

    def note(self, digests: Iterable[bytes]) -> None:
        """Call it before these photos' labels are written."""
        self._may_be_held[_slots(digests)] = True

    def of(self, ids: Sequence[str]) -> dict[int, Example]:
        if not (labeled := self._count()):
            return {}
        digests = list(map(xxh3_128_digest, map(str.encode, ids)))
        rows: Sequence[int] = range(len(ids))
        self._asked += len(ids)
        if self._is_filled:
            rows = np.flatnonzero(self._may_be_held.take(_slots(digests)).all(axis=0)).tolist()
        elif self._filling is None and self._asked * _SCANNED_PER_READ > labeled:
            self._filling = Thread(target=self._fill, name="label-index")
            self._filling.start()
        held = self._photos.facts_of(digests[row] for row in rows)
        vocabulary = self._photos.vocabulary
        return {
            row: example
            for row, facts in zip(rows, held, strict=True)
            if facts and (example := settle(facts, vocabulary).labeled)
        }

    @property
    def judged_sets(self) -> dict[str, Sequence[str]]:
        return {one.judged: one.keys for one in self._photos.vocabularies}

    def _fill(self) -> None:
        # A state that is closed meanwhile needs no filter.
        with suppress(StateError):
            snapshot = self._database.snapshot()
            references = {digest for digest, _ in snapshot.scan(layout.REFERENCE)}
            labeled = (
                digest
                for digest, stored in snapshot.scan(layout.PHOTO)
                if digest not in references or Label in map(type, layout.decode_facts(stored))
            )
            for digests in batched(labeled, EXAMPLES_PER_COUNT):
                self.note(digests)
            self._is_filled = True


def _slots(digests: Iterable[bytes]) -> NDArray[np.uint32]:
    """Two rows, with a slot for each digest in both."""
    words = np.frombuffer(b"".join(digests), np.uint32).reshape(-1, DIGEST_BYTES // 4)
    return np.ascontiguousarray(words.T[:2]) % _SLOTS
