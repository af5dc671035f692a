"""A state as it was at one moment, for fitting a model while learning goes on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from photolore.learning.counts import Counts, Parts
from photolore.learning.dataset import Dataset, Tally
from photolore.learning.examples import Example
from photolore.learning.facts import Held, PhotoFact, Sampled, settle
from photolore.state import layout
from photolore.state.database import Snapshot
from photolore.state.tables import SealedSum, tally_name
from photolore.vocabulary.model import Vocabulary


class View(Dataset):
    def __init__(
        self,
        snapshot: Snapshot,
        summary: layout.Summary,
        vocabulary: Vocabulary,
        judged_sets: Mapping[str, Sequence[str]],
        sums: dict[str, SealedSum],
        settled_under: Vocabulary | None,
    ) -> None:
        self._settle = partial(settle, vocabulary=settled_under)
        self._snapshot, self._summary, self._sums = snapshot, summary, sums
        self.read_only = snapshot.read_only
        self.vocabulary, self.judged_sets = vocabulary, judged_sets
        self.photos, self.fingerprint = summary.photos, summary.fingerprint
        self.references, self.sampled = summary.references, summary.sampled
        self.awaited_images = summary.awaited_images
        self.references_fingerprint = summary.references_fingerprint

    def facts(self, mentioning: str = "") -> Iterator[list[PhotoFact]]:
        """The living facts, a photo at a time. Photos that lack a text are quickly passed over."""
        text, photos = mentioning.encode(), self._snapshot.scan(layout.PHOTO)
        return (layout.decode_facts(stored) for _, stored in photos if text in stored)

    def _held(self, index: bytes | None = None) -> Iterator[Held]:
        """Of all photos, or of those in an index. A reader cannot index an older state."""
        if index is None or self._summary.settling < layout.SETTLING_VERSION:
            return map(self._settle, self.facts())
        stored = (self._snapshot.get(layout.PHOTO + key) for key, _ in self._snapshot.scan(index))
        return map(self._settle, map(layout.decode_facts, stored))

    def examples(self) -> Iterator[Example]:
        return islice((held.labeled for held in self._held() if held.labeled), self.photos)

    def reference_examples(self) -> Iterator[Example]:
        references = (held.reference for held in self._held(layout.REFERENCE) if held.reference)
        return islice(references, self.references)

    def sampled_examples(self) -> Iterator[Example]:
        for _, stored in self._snapshot.scan(layout.SAMPLED):
            [upload] = layout.decode_sample_facts(stored)
            assert isinstance(upload, Sampled)
            yield upload.example

    def reviewed_examples(self) -> Iterator[Example]:
        labeled = (held.labeled for held in self._held(layout.REVIEWED))
        return (example for example in labeled if example and example.verdicts)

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
