"""The control topic: a group's vocabularies, shared settings and forgotten batches, in one order.

Each record has a key of its own, so compaction keeps them all. The exception are the reviewers'
hands, which count for minutes only: they share one key.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import time
from uuid import uuid4

import msgspec
from aiokafka import TopicPartition
from msgspec import Struct
from msgspec.structs import replace

from photolore.annotating.group_settings import GroupSettings
from photolore.annotating.hands import Hand, Hands
from photolore.errors import BrokerError, UsageError, VocabularyError
from photolore.learning.facts import ForgetBatch, NewVocabulary, Version
from photolore.streams.cluster import Cluster, open_cluster
from photolore.streams.connection import Connection
from photolore.streams.records import Output
from photolore.streams.sending import Sender, open_sender
from photolore.streams.topic_reader import TopicReader, lost, open_reader
from photolore.vocabulary.evolution import successor
from photolore.vocabulary.loading import BUNDLED, load_vocabulary
from photolore.vocabulary.model import Vocabulary

_SOURCE = "control"
log = logging.getLogger(__name__)


class MethodChoice(Struct, frozen=True):
    """The settings that all workers of a group must have alike."""

    method: str
    image_model: str | None


class Revision(Struct, frozen=True, tag="revision/1"):
    """The group's set-up from now on. Of two with one number, the first counts."""

    number: int
    vocabulary: Vocabulary
    shared: MethodChoice | None
    """None until a worker has run."""
    begins: dict[str, int]
    """By source: the offset of the first label that was sent under this vocabulary."""
    example_partitions: int
    """Never changes, as a tombstone must follow its fact even after partitions were added."""
    settings: GroupSettings | None = None
    """None until a worker has given some. On the topic, None leaves them as they were."""

    @property
    def method(self) -> str | None:
        return self.shared.method if self.shared else None

    def settings_after(self, earlier: "Revision") -> GroupSettings | None:
        """Its own, or else the earlier ones as far as they fit its vocabulary and method."""
        if self.settings or not earlier.settings:
            return self.settings
        kept = earlier.settings.renamed(earlier.vocabulary, self.vocabulary)
        return kept if self.method == earlier.method else replace(kept, options={}, precision=None)


class _ForgottenBatch(Struct, frozen=True, tag="withdrawal/1"):
    batch: str
    ends: dict[str, int]
    """By source: the offset that an event sent in its place would have had."""
    timestamp: int


class _Format(Struct, frozen=True, tag="format/2"):
    """The examples may have this format from here on. An older release would misread them, and
    stops as it cannot read this record."""


_decode = msgspec.json.Decoder(Revision | _ForgottenBatch | _Format | Hand).decode


class Group:
    """What the control topic said when it was last read."""

    def __init__(self, cluster: Cluster, sender: Sender, reader: TopicReader) -> None:
        self.cluster, self.sender, self._reader = cluster, sender, reader
        self._partition = TopicPartition(cluster.names.control, 0)
        self._syncing = asyncio.Lock()
        self._rules: list[tuple[int, NewVocabulary | ForgetBatch]] = []
        self.revisions: list[Revision] = []
        self.hands = Hands()
        self.on_revision: Callable[[], None] = lambda: None
        self.position = self._forgotten_at = 0
        self._has_format = False
        sender.partitions[cluster.names.control] = 1
        reader.seek({self._partition: reader.offsets[self._partition]})

    @property
    def vocabulary(self) -> Vocabulary | None:
        return self.revisions[-1].vocabulary if self.revisions else None

    async def sync(self) -> None:
        """Read all that has been written so far."""
        before = self.position
        end = (await self.cluster.ends(self._partition.topic))[self._partition]
        if end < before:
            raise lost(self._partition.topic)
        async with self._syncing:
            async for records in self._reader.until({self._partition: end}):
                for record in records:
                    self._note(record.offset, record.value)
                self.position = self._reader.offsets[self._partition]
            self.position = self._reader.offsets[self._partition]

    def _note(self, offset: int, value: bytes | None) -> None:
        try:
            entry = _decode(value or b"")
        except msgspec.DecodeError as error:
            raise BrokerError(
                f"cannot read offset {offset} of {self._partition.topic} ({error}). If a newer"
                " Photolore wrote it, upgrade this one"
            ) from None
        if isinstance(entry, _Format):
            self._has_format = True
        elif isinstance(entry, Hand):
            self.hands.note(entry, offset)
        elif isinstance(entry, _ForgottenBatch):
            # No two facts may have one version.
            self._forgotten_at = max(entry.timestamp, self._forgotten_at + 1)
            self._rules += [
                (offset, ForgetBatch(Version(source, end, self._forgotten_at), entry.batch))
                for source, end in entry.ends.items()
            ]
        elif entry.number == len(self.revisions):
            earlier = self.revisions[-1] if self.revisions else None
            if earlier:
                entry = replace(entry, settings=entry.settings_after(earlier))
            if earlier and earlier.vocabulary == entry.vocabulary:
                entry = replace(entry, vocabulary=earlier.vocabulary)
            else:
                self._rules.append(
                    (offset, NewVocabulary(Version(_SOURCE, offset, 0), entry.vocabulary))
                )
            self.revisions.append(entry)
            self.on_revision()

    def rules_from(self, position: int) -> list[NewVocabulary | ForgetBatch]:
        """What a state that has read the topic up to `position` still needs."""
        return [rule for offset, rule in self._rules if offset >= position]

    def vocabulary_at(self, source: str, offset: int) -> Vocabulary:
        """The vocabulary that was in force when a label was sent."""
        for revision in reversed(self.revisions):
            if revision.begins.get(source, 0) <= offset:
                break
        return revision.vocabulary

    async def join(
        self, asked: Vocabulary | None, default: Vocabulary, shared: MethodChoice, *, strict: bool
    ) -> None:
        """Found the group, or if `strict` check that a worker's set-up agrees with it."""
        while not self.revisions or self.revisions[-1].shared is None:
            await self.propose(None if self.revisions else asked or default, shared)
        now = self.revisions[-1]
        self.sender.partitions[self.cluster.names.examples] = now.example_partitions
        if strict:
            self._check(asked, shared)
        if not self._has_format:
            await self._write(_Format())

    def _check(self, asked: Vocabulary | None, shared: MethodChoice) -> None:
        now = self.revisions[-1]
        name = f"the group {self.cluster.connection.prefix!r}"
        if asked and _is_earlier_edition(now.vocabulary, asked):
            log.warning(
                "%s keeps an earlier edition of this vocabulary;"
                " `photolore vocabulary apply --broker` brings it up to date",
                name,
            )
        elif asked and not any(_same(asked, one.vocabulary) for one in self.revisions):
            raise UsageError(
                f"{name} uses the vocabulary {now.vocabulary.name!r}, and this worker's"
                f" {asked.name!r} differs from it. Leave out --vocabulary to follow the group, or"
                " change the group's with `photolore vocabulary apply --broker` or --change-group"
            )
        if now.shared and now.shared != shared:
            raise UsageError(
                f"{name} runs {_in_words(now.shared)}, and this worker {_in_words(shared)}. Use the"
                " group's settings or another --prefix, or change the group's by starting one"
                " worker with --change-group"
            )

    async def revise(
        self, vocabulary: Vocabulary | None, shared: MethodChoice | None = None
    ) -> None:
        """Change the vocabulary, the shared settings or both. None leaves one as it is."""
        while not (
            (now := self.revisions[-1] if self.revisions else None)
            and (vocabulary is None or _same(vocabulary, now.vocabulary))
            and shared in (None, now.shared)
        ):
            await self.propose(vocabulary, shared)

    async def propose(
        self,
        vocabulary: Vocabulary | None = None,
        shared: MethodChoice | None = None,
        settings: GroupSettings | None = None,
    ) -> None:
        """Write the next revision. Another writer may have been first."""
        if not self.revisions:
            assert vocabulary is not None
            partitions = self.cluster.topics[self.cluster.names.examples].partitions
            return await self._write(
                Revision(0, successor(None, vocabulary), shared, {}, partitions)
            )
        now, begins = self.revisions[-1], await self._label_ends()
        following = successor(now.vocabulary, vocabulary) if vocabulary else now.vocabulary
        if set(following.keys).isdisjoint(now.vocabulary.keys) and any(begins.values()):
            raise VocabularyError(
                f"the group was taught with {now.vocabulary.name!r}, which shares no concept with"
                f" {following.name!r}. Use another --prefix, or name each renamed concept's old id"
                " under `formerly`"
            )
        shared, partitions = shared or now.shared, now.example_partitions
        await self._write(Revision(now.number + 1, following, shared, begins, partitions, settings))

    async def forget_batch(self, batch: str) -> None:
        """Forget a batch, as if by an event at the end of each partition of the labels."""
        if not batch:
            raise UsageError("name the batch to forget")
        await self._write(_ForgottenBatch(batch, await self._label_ends(), int(time() * 1000)))

    async def hold(self, hand: Hand) -> None:
        await self._write(hand, "hands")

    async def _label_ends(self) -> dict[str, int]:
        cluster = self.cluster
        ends = await cluster.ends(*cluster.names.of_kind("labeled"))
        return {cluster.topics[one.topic].source(one.partition): end for one, end in ends.items()}

    async def _write(
        self, entry: Revision | _ForgottenBatch | _Format | Hand, key: str = ""
    ) -> None:
        topic, value = self._partition.topic, msgspec.json.encode(entry)
        if len(value) > self.sender.max_bytes(topic):
            raise BrokerError(f"raise max.message.bytes of {topic} above {len(value):,} for this")
        await self.sender.send([Output(topic, [(key or uuid4().hex).encode()], [value])])
        await self.sync()


def _same(asked: Vocabulary, held: Vocabulary) -> bool:
    return successor(held, asked).digest == held.digest


def _is_earlier_edition(held: Vocabulary, asked: Vocabulary) -> bool:
    """Whether an upgrade of Photolore explains how they differ: it may bundle more words for a
    vocabulary, or read the names and URIs of a file."""

    def is_named(vocabulary: Vocabulary) -> bool:
        return any(concept.names or concept.uri for concept in vocabulary.concepts)

    if (held.name, held.ids) != (asked.name, asked.ids) or _same(asked, held):
        return False
    is_bundled = asked.name in BUNDLED and asked.digest == load_vocabulary(asked.name).digest
    return is_bundled or (is_named(asked) and not is_named(held))


def _in_words(shared: MethodChoice) -> str:
    images = f"--images and {shared.image_model}" if shared.image_model else "no --images"
    return f"--method {shared.method} with {images}"


@asynccontextmanager
async def open_group(connection: Connection) -> AsyncIterator[Group]:
    async with (
        open_cluster(connection) as cluster,
        open_sender(cluster) as sender,
        open_reader(cluster, cluster.names.control) as reader,
    ):
        group = Group(cluster, sender, reader)
        await group.sync()
        yield group
