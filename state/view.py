"""A state as it was at one moment, for fitting a model while learning goes on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from photolore.counts import Counts, Parts
from photolore.examples import Example
from photolore.facts import Held, PhotoFact, settle
from photolore.knowledge import Knowledge, Tally
from photolore.state import layout
from photolore.state.database import Snapshot
from photolore.state.tables import SealedSum, tally_name
from photolore.vocabulary.model import Vocabulary


class View(Knowledge):
    def __init__(
        self,
        snapshot: Snapshot,
        summary: layout.Summary,
        vocabulary: Vocabulary,
        judged_sets: Mapping[str, Sequence[str]],
        sums: dict[str, SealedSum],
    ) -> None:
        self._snapshot, self._summary, self._sums = snapshot, summary, sums
        self.read_only = snapshot.read_only
        self.vocabulary, self.judged_sets = vocabulary, judged_sets
        self.photos, self.fingerprint = summary.photos, summary.fingerprint
        self.references = summary.references
        self.references_fingerprint = summary.references_fingerprint

    def facts(self, mentioning: str = "") -> Iterator[list[PhotoFact]]:
        """The living facts, a photo at a time. Photos that lack a text are quickly passed over."""
        text, photos = mentioning.encode(), self._snapshot.scan(layout.PHOTO)
        return (layout.decode_facts(stored) for _, stored in photos if text in stored)

    def _held(self) -> Iterator[Held]:
        return map(settle, self.facts())

    def examples(self) -> Iterator[Example]:
        return islice((held.labeled for held in self._held() if held.labeled), self.photos)

    def reference_examples(self) -> Iterator[Example]:
        return islice((held.reference for held in self._held() if held.reference), self.references)

    def reviewed_examples(self) -> Iterator[Example]:
        for digest, _ in self._snapshot.scan(layout.REVIEWED):
            facts = layout.decode_facts(self._snapshot.get(layout.PHOTO + digest))
            if example := settle(facts).labeled:
                yield example

    def tables(self, tally: Tally) -> Mapping[str, Iterable[Counts]]:
        if self._summary.tally != tally_name(tally):
            return super().tables(tally)
        tables = self._summary.tables
        for gone in self._sums.keys() - tables.keys():
            self._sums.pop(gone, None)
        sums = {table: self._sums.setdefault(table, SealedSum()) for table in tables}
        return {
            table: Parts(partial(sums[table].parts, self._snapshot, tables[table]))
            for table in tables
        }
