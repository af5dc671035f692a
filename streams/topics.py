"""The names of a group's topics, and which partition a key belongs to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import Literal
from zlib import crc32

from photolore.errors import UsageError

Kind = Literal["labeled", "unlabeled", "reference"]
KINDS: tuple[Kind, ...] = ("labeled", "unlabeled", "reference")
_OUTPUTS = ("annotations", "rejected")
_KAFKAS_MAX_BYTES = 1_048_588
_KAFKAS_TOMBSTONE_MS = 24 * 3600 * 1000


class Topics:
    """The topics and consumer groups of one prefix."""

    def __init__(self, prefix: str = "photos", given: Mapping[str, str] | None = None) -> None:
        """`given` are the names from --topic."""
        given = given or {}
        self.labeled = f"{prefix}.labeled"
        self.unlabeled = f"{prefix}.unlabeled"
        self.reference = f"{prefix}.reference"
        self.annotations = given.get("annotations", f"{prefix}.annotations")
        self.rejected = given.get("rejected", f"{prefix}.rejected")
        self.examples = f"{prefix}.examples"
        """Internal and compacted: the facts about each photo."""
        self.control = f"{prefix}.control"
        """Internal and compacted: the group's vocabularies, settings and forgotten batches."""
        self.annotator_group = f"{prefix}.annotators"
        self.intake_group = f"{prefix}.intake"
        self.site = {kind: given[kind] for kind in KINDS if kind in given}
        """Inputs that are a site's own, and only ever read. What we send goes to the prefix's."""
        self.site_annotator_group = f"{prefix}.site-annotators"
        self.inputs = self.of_kind(*KINDS)
        self.public = (*self.inputs, self.annotations, self.rejected)
        self.internal = (self.examples, self.control)
        self.all = self.public + self.internal
        for kind, name in given.items():
            if kind not in (*KINDS, *_OUTPUTS):
                raise UsageError(
                    f"--topic names one of {', '.join(KINDS + _OUTPUTS)}, not {kind!r}"
                )
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
                raise UsageError(f"--topic: {name!r} may hold only A-Z, a-z, 0-9, . _ and -")
            if self.all.count(name) > 1:
                raise UsageError(f"--topic {kind}={name}: the group uses that topic already")

    def of_kind(self, *kinds: Kind) -> list[str]:
        """The topics that such photos arrive on: the prefix's, then the site's."""
        own = [getattr(self, kind) for kind in kinds]
        return own + [self.site[kind] for kind in kinds if kind in self.site]

    def kind_of(self, topic: str | None) -> Kind | None:
        return next((kind for kind in KINDS if topic in self.of_kind(kind)), None)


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
