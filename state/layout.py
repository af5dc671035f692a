"""What is stored under which key, in format version 2. Values are MessagePack."""

import time

import numpy as np
from msgspec import Struct, msgpack
from msgspec.structs import replace
from scipy import sparse

from photolore.learning.counts import Counts
from photolore.learning.facts import ForgetBatch, NewVocabulary, PhotoFact, SampleFact

SUMMARY = b"m"
PHOTO = b"p"
"""+ photo digest: the photo's living facts."""
REVIEWED = b"v"
"""+ photo digest: present if the photo has verdicts."""
REFERENCE = b"q"
"""+ photo digest: present if the photo is a reference."""
SAMPLED = b"u"
"""+ photo digest: the sampled upload."""
UNSAMPLED = b"w"
"""+ photo digest: the facts that keep its earlier uploads out of the sample."""
EXPIRY = b"x"
"""+ `since` + photo digest: present for each fact of the two above."""
AWAITING = b"i"
"""+ photo digest, and SAMPLED for an upload: present if a fact waits for its image."""
RULE = b"r"
"""+ fact key: a withdrawal or a vocabulary."""
DEAD = b"d"
"""+ fact key: a fact that no longer counts, and that Kafka may still hold."""
SEGMENT = b"t"
"""+ segment number: one part of one table."""

Rule = ForgetBatch | NewVocabulary
SETTLING_VERSION = 2
"""Raise it whenever stored facts come to add up to other examples, or need another index. States
then count their photos again when they are opened."""


class Segment(Struct, frozen=True, array_like=True):
    number: int
    size: int
    """Its cells and names, weighed by what they cost to merge."""
    is_dense: bool
    """Most of its cells are taken, so that merging into it does not grow it."""

    @property
    def key(self) -> bytes:
        return SEGMENT + self.number.to_bytes(8)


class Summary(Struct):
    """Rewritten with every change, in the same atomic write."""

    photos: int = 0
    fingerprint: str = "0" * 32
    references: int = 0
    references_fingerprint: str = "0" * 32
    """Of the references and the sample."""
    sampled: int = 0
    awaited_images: int = 0
    sample_fingerprint: str = "0" * 32
    sample_changes: int = 0
    """How many of the sample's places have changed, ever."""
    sample_dropped_at: float = 0.0
    """When the first upload left the sample that `forgotten_at` does not yet cover; else 0."""
    settling: int = 1
    """The `SETTLING_VERSION` of the counts, fingerprints and indexes."""
    stream: str | None = None
    """The identity of the Kafka topics that this state follows. None if it is taught locally."""
    offsets: dict[int, int] = {}
    """The next offset to read, by partition."""
    followed_at: float = 0.0
    """When the offsets were last written, in seconds since 1970."""
    forgotten_at: float = 0.0
    """When the first photo or batch was forgotten that may still be on the disk; else 0."""
    local_events: int = 0
    sweeping: list[str] = []
    """Forgotten batches whose labels are still being taken out."""
    method: str = ""
    """The method whose tables are kept."""
    tally: str = ""
    """Name and version of the tally that `tables` holds in full; empty during a rebuild."""
    tables: dict[str, list[Segment]] = {}
    segments_made: int = 0
    subtracted: int = 0
    """Examples taken out of the tables since they were built."""

    def note_forgetting(self) -> None:
        self.forgotten_at = self.forgotten_at or time.time()

    def copy(self) -> "Summary":
        tables = {table: segments.copy() for table, segments in self.tables.items()}
        return replace(self, offsets={**self.offsets}, sweeping=[*self.sweeping], tables=tables)


class _Numbers(Struct, array_like=True):
    kind: str
    content: memoryview
    """Stored as bytes, and read with no copy: a segment may take a hundred megabytes."""

    @classmethod
    def of(cls, numbers: np.ndarray) -> "_Numbers":
        largest = max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))
        kind = next(kind for kind in ("<i1", "<i2", "<i4", "<i8") if largest <= np.iinfo(kind).max)
        return cls(kind, numbers.astype(kind).view(np.uint8).data)

    def array(self, kind: type) -> np.ndarray:
        return np.frombuffer(self.content, self.kind).astype(kind)


class _Packed(Struct, array_like=True):
    rows: list[str]
    columns: list[str] | None
    """None if they are the rows."""
    values: _Numbers
    indices: _Numbers
    indptr: _Numbers


def pack_counts(counts: Counts) -> bytes:
    values = counts.values
    arrays = map(_Numbers.of, (values.data, values.indices, values.indptr))
    columns = None if counts.columns == counts.rows else list(counts.columns)
    return encode(_Packed(list(counts.rows), columns, *arrays))


def unpack_counts(stored: bytes) -> Counts:
    packed = msgpack.decode(stored, type=_Packed)
    arrays = (
        packed.values.array(np.int64),
        *(numbers.array(np.int32) for numbers in (packed.indices, packed.indptr)),
    )
    columns = packed.rows if packed.columns is None else packed.columns
    return Counts(packed.rows, columns, sparse.csr_array(arrays, (len(packed.rows), len(columns))))


encode = msgpack.Encoder().encode
decode_summary = msgpack.Decoder(Summary).decode
decode_facts = msgpack.Decoder(list[PhotoFact]).decode
decode_sample_facts = msgpack.Decoder(list[SampleFact]).decode
decode_rule = msgpack.Decoder(Rule).decode
