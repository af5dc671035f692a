"""The names of a group's topics, and which partition a key belongs to."""

from dataclasses import dataclass
from itertools import count
from math import inf
from zlib import crc32

_KAFKAS_MAX_BYTES = 1_048_588
_KAFKAS_TOMBSTONE_MS = 24 * 3600 * 1000


class Topics:
    """The topics and consumer groups of one prefix."""

    def __init__(self, prefix: str = "photos") -> None:
        self.labeled = f"{prefix}.labeled"
        self.unlabeled = f"{prefix}.unlabeled"
        self.reference = f"{prefix}.reference"
        self.annotations = f"{prefix}.annotations"
        self.rejected = f"{prefix}.rejected"
        self.examples = f"{prefix}.examples"
        """Internal and compacted: the facts about each photo."""
        self.control = f"{prefix}.control"
        """Internal and compacted: the group's vocabularies, settings and forgotten batches."""
        self.annotator_group = f"{prefix}.annotators"
        self.intake_group = f"{prefix}.intake"

    @property
    def public(self) -> tuple[str, ...]:
        return (self.labeled, self.unlabeled, self.reference, self.annotations, self.rejected)

    @property
    def internal(self) -> tuple[str, ...]:
        return (self.examples, self.control)

    @property
    def all(self) -> tuple[str, ...]:
        return self.public + self.internal


@dataclass(frozen=True)
class Topic:
    """A topic as the cluster has it."""

    name: str
    id: str
    """A topic that is deleted and made again gets another."""
    partitions: int
    configs: dict[str, str]
    """Those that this login may see. Kafka's defaults are assumed for the others."""

    @property
    def max_bytes(self) -> int:
        """The size of the largest record batch that it takes."""
        return int(self.configs.get("max.message.bytes", _KAFKAS_MAX_BYTES))

    @property
    def tombstone_seconds(self) -> float:
        """For how long compaction is sure to keep a tombstone."""
        kept = int(self.configs.get("delete.retention.ms", _KAFKAS_TOMBSTONE_MS))
        return kept / 1000 if kept >= 0 else inf

    def source(self, partition: int) -> str:
        """Names one of its partitions in a `Version`."""
        return f"{self.id}/{partition}"


def partition_of(key: bytes, partitions: int) -> int:
    """Where librdkafka puts a key, too."""
    return crc32(key) % partitions


def routes_to_all(partitions: int) -> list[bytes]:
    """A key for each partition."""
    routes: dict[int, bytes] = {}
    numbers = count()
    while len(routes) < partitions:
        key = b"%d" % next(numbers)
        routes[partition_of(key, partitions)] = key
    return list(routes.values())
