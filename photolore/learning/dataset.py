"""A fixed view of all that has been learned. Methods fit their models from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import msgspec
from xxhash import xxh3_128_digest, xxh3_128_intdigest

from photolore.learning.counts import Counts
from photolore.learning.examples import Example
from photolore.vocabulary.model import Vocabulary

T = TypeVar("T")
EXAMPLES_PER_COUNT = 10_000
MODELS_FOLDER = "models"
"""Where, in a state's folder, fitted models are kept. Deleting it loses nothing."""
_canonical = msgspec.msgpack.Encoder().encode


@dataclass(frozen=True)
class Tally:
    """The tables that a method keeps, and how examples add to them."""

    name: str
    version: int | str
    """Raise it whenever `count` changes: states then rebuild the tables from their examples."""
    count: Callable[[Sequence[Example]], dict[str, Counts]]
    """What labeled examples add to each table.

    It must be a plain sum over the examples, and depend on nothing else (not the vocabulary,
    nor settings), so that subtracting it forgets them exactly.
    """


class Dataset(ABC):
    """The labeled and reference photos held at one moment, and the tables made from them."""

    vocabulary: Vocabulary
    judged_sets: Mapping[str, Sequence[str]]
    """The concept keys behind each `Example.judged`."""
    photos: int
    fingerprint: str
    references: int
    references_fingerprint: str
    """Of the references and the sampled uploads."""
    sampled: int = 0
    awaited_images: int = 0
    """How many photos wait for an image store or model to come back."""
    read_only: bool = False
    """It is a reader's view of a state, so no model of it may be saved: it may be outdated."""

    @abstractmethod
    def examples(self) -> Iterator[Example]:
        """The labeled photos in order of `photo_digest`, so the first n are a fair sample."""

    @abstractmethod
    def reference_examples(self) -> Iterator[Example]:
        """The reference photos, in the same order."""

    def sampled_examples(self) -> Iterator[Example]:
        """The sampled uploads, in the same order. No other photo's answer may show their words."""
        return iter(())

    def reviewed_examples(self) -> Iterator[Example]:
        """The labeled photos that have verdicts, in the same order."""
        return (example for example in self.examples() if example.verdicts)

    def tables(self, tally: Tally) -> Mapping[str, Iterable[Counts]]:
        """Each table as its parts, which can be read any number of times.

        Sum them with `counts.gather` or `counts.total`. A table with nothing in it may be absent.
        """
        tables: dict[str, list[Counts]] = {}
        for examples in batched(self.examples(), EXAMPLES_PER_COUNT):
            for name, part in tally.count(examples).items():
                tables.setdefault(name, []).append(part)
        return tables


class MemoryDataset(Dataset):
    """A dataset with no state behind it: for evaluation, audits, and a state that is missing."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        examples: Iterable[Example] = (),
        references: Iterable[Example] = (),
        judged_sets: Mapping[str, Sequence[str]] | None = None,
        sampled: Iterable[Example] = (),
    ) -> None:
        self.vocabulary = vocabulary
        self.judged_sets = {**(judged_sets or {}), vocabulary.judged: vocabulary.keys}
        self._examples, self._references = _in_digest_order(examples), _in_digest_order(references)
        self.photos, self.references = len(self._examples), len(self._references)
        self.fingerprint = fingerprint_text(sum(map(example_hash, self._examples)))
        self._sampled = _in_digest_order(sampled)
        self.sampled = len(self._sampled)
        self.references_fingerprint = fingerprint_text(
            sum(map(example_hash, self._references)) + sum(map(sampled_hash, self._sampled))
        )

    def examples(self) -> Iterator[Example]:
        return iter(self._examples)

    def reference_examples(self) -> Iterator[Example]:
        return iter(self._references)

    def sampled_examples(self) -> Iterator[Example]:
        return iter(self._sampled)


def _in_digest_order(examples: Iterable[Example]) -> list[Example]:
    latest = {photo_digest(example.photo.id): example for example in examples}
    return [latest[digest] for digest in sorted(latest)]


def photo_digest(photo_id: str) -> bytes:
    """The 16 bytes that a photo is stored under."""
    return xxh3_128_digest(photo_id.encode())


def example_hash(example: Example) -> int:
    """An example's share of the fingerprint, which is the sum of these."""
    photo, features = example.photo, example.features
    # Embeddings differ in their last bits between machines, so they do not count.
    content = (photo.id, sorted(photo.tags), photo.title, photo.description, photo.exif)
    seen = (photo.image, features.model, features.pixels, features.exif) if features else None
    labels = (example.concepts, example.judged, example.verdicts, example.implied)
    return xxh3_128_intdigest(_canonical((content, seen, labels)))


def sampled_hash(example: Example) -> int:
    """The same for a sampled upload, which must not pass for a reference."""
    return xxh3_128_intdigest(example_hash(example).to_bytes(16))


def fingerprint_text(hash_sum: int) -> str:
    return f"{hash_sum % (1 << 128):032x}"


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
