"""A dataset that is made from another, without counting all its photos again."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from heapq import merge
from itertools import chain

from photolore.learning.counts import Counts, Parts, total
from photolore.learning.dataset import Dataset, MemoryDataset, Tally, fingerprint_text, photo_digest
from photolore.learning.examples import Example

Tables = Mapping[str, Iterable[Counts]]


class CachedDataset(Dataset):
    """The same dataset. It keeps the last tally's tables, for the next fit that needs them."""

    def __init__(self, whole: Dataset) -> None:
        self._whole = whole
        self._counted: dict[Tally, Tables] = {}
        self.vocabulary, self.judged_sets = whole.vocabulary, whole.judged_sets
        self.photos, self.fingerprint = whole.photos, whole.fingerprint
        self.references, self.sampled = whole.references, whole.sampled
        self.references_fingerprint, self.read_only = whole.references_fingerprint, whole.read_only

    def examples(self) -> Iterator[Example]:
        return self._whole.examples()

    def reference_examples(self) -> Iterator[Example]:
        return self._whole.reference_examples()

    def sampled_examples(self) -> Iterator[Example]:
        return self._whole.sampled_examples()

    def reviewed_examples(self) -> Iterator[Example]:
        return self._whole.reviewed_examples()

    def tables(self, tally: Tally) -> Tables:
        if tally not in self._counted:
            self._counted = {tally: self._whole.tables(tally)}
        return self._counted[tally]


class ChangedDataset(CachedDataset):
    """With labeled photos that it did not hold `added`, and some of its own `removed`."""

    def __init__(
        self, whole: Dataset, *, added: Iterable[Example] = (), removed: Iterable[Example] = ()
    ) -> None:
        super().__init__(whole)
        self._added = more = MemoryDataset(self.vocabulary, added)
        self._removed = fewer = MemoryDataset(self.vocabulary, removed)
        self._gone = {example.photo.id for example in fewer.examples()}
        self.photos += more.photos - fewer.photos
        sums = [int(one.fingerprint, 16) for one in (whole, more, fewer)]
        self.fingerprint = fingerprint_text(sums[0] + sums[1] - sums[2])

    def examples(self) -> Iterator[Example]:
        return self._changed(super().examples(), self._added.examples())

    def reviewed_examples(self) -> Iterator[Example]:
        return self._changed(super().reviewed_examples(), self._added.reviewed_examples())

    def _changed(self, held: Iterator[Example], added: Iterator[Example]) -> Iterator[Example]:
        kept = (example for example in held if example.photo.id not in self._gone)
        return iter(merge(kept, added, key=lambda example: photo_digest(example.photo.id)))

    def tables(self, tally: Tally) -> Tables:
        negated = {
            name: [-part for part in parts] for name, parts in self._removed.tables(tally).items()
        }
        terms = (super().tables(tally), self._added.tables(tally), negated)
        tables = {
            name: Parts(partial(chain, *(term.get(name, ()) for term in terms)))
            for name in dict.fromkeys(chain(*terms))
        }
        # A table's being there is evidence too: that some photo had an image, for one.
        return {
            name: tables[name]
            for name in tables
            if not (name in negated and _is_empty(tables[name]))
        }


def _is_empty(parts: Parts) -> bool:
    """The sum of all cells is quick, and nearly always settles it."""
    return not sum(int(part.values.data.sum()) for part in parts) and not total(parts).rows
