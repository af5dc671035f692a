"""Finds and checks a connection's topics, and asks the cluster about offsets."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from time import monotonic
from typing import TypeVar

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from photolore.errors import BrokerError
from photolore.streams.aiokafka_internals import ask_epoch_end
from photolore.streams.brokers import REQUEST_SECONDS, Brokers, started
from photolore.streams.connection import BrokerUnavailable, Connection
from photolore.streams.new_topics import create_topics
from photolore.streams.site_formats import SiteFormats
from photolore.streams.tasks import run_together
from photolore.streams.topics import Topic

T = TypeVar("T")
_ATTEMPTS_TO_SEE_NEW_TOPICS = 100
_CONFIGS = dict.fromkeys(
    ("cleanup.policy", "max.message.bytes", "delete.retention.ms", "retention.ms")
)
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_OF_SILENCE = 10
_DENIED = errors.TopicAuthorizationFailedError


class _KnownTopics(dict[str, Topic]):
    def __missing__(self, name: str) -> Topic:
        raise BrokerError(
            f"the topic {name} does not exist, or Kafka denies this login access to it. A producer"
            " needs Write on it, and a consumer Read"
        )


class Cluster:
    """One connection's view of its topics. Made by `open_cluster`."""

    def __init__(self, connection: Connection, brokers: Brokers, *, needs_all: bool) -> None:
        self.connection, self.names, self.brokers = connection, connection.topics, brokers
        self.formats = SiteFormats(connection)
        self._needs_all = needs_all
        self._admin = brokers.client(AIOKafkaAdminClient)
        # They fetch nothing, as a question would wait behind a fetch on the same connection.
        self._probe = brokers.client(AIOKafkaConsumer)
        self._stable_probe = brokers.client(AIOKafkaConsumer, isolation_level="read_committed")
        self.clients = self._admin, self._probe, self._stable_probe
        self.topics: dict[str, Topic] = _KnownTopics()
        """By name. Asking for one that this login cannot use is a `BrokerError`."""

    async def find_topics(self, names: Sequence[str]) -> list[str]:
        """Make these the known topics, as far as they exist. Returns the missing ones."""
        self.topics, missing = await _retrying(lambda: self._describe(names))
        return missing

    async def ensure_topics(self, names: Sequence[str]) -> None:
        """Create those that are missing, and check the others."""
        for attempt in range(_ATTEMPTS_TO_SEE_NEW_TOPICS):
            missing = await self.find_topics(names)
            for name in set(missing).intersection(self.names.site.values()):
                missing.remove(name)
                if self._needs_all:
                    raise BrokerUnavailable(
                        f"the topic {name} does not exist, and one from --topic is never created"
                    )
            if not missing or (attempt == 0 and not await self._create(missing)):
                break
            await asyncio.sleep(0.1)
        else:
            raise BrokerUnavailable(f"Kafka has not yet created {', '.join(missing)}")
        for topic in self.topics.values():
            self._check(topic)

    async def _create(self, names: Sequence[str]) -> bool:
        nodes = list(self.brokers.live.values())
        try:
            await _retrying(lambda: create_topics(self._admin, self.connection, names, nodes))
        except _DENIED:
            if self._needs_all:
                raise
            return False
        return True

    async def watch(self) -> None:
        """Keep the topics' configs fresh. Raises once one is replaced, or Kafka stays away."""
        await run_together(self._watch_topics(), self._watch_for_silence())

    async def _watch_for_silence(self) -> None:
        while (left := self.brokers.answered_at + _SECONDS_OF_SILENCE - monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(left)
        raise BrokerUnavailable(f"no broker at {self.connection.broker} answers")

    async def _watch_topics(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                now, _ = await _retrying(lambda: self._describe(list(self.topics)))
            except (BrokerUnavailable, TimeoutError):
                continue
            for name, was in self.topics.items():
                new = now.get(name)
                if not new or (new.id, new.partitions) != (was.id, was.partitions):
                    raise BrokerUnavailable(f"the topic {name} was deleted, replaced or widened")
            self.topics = now

    async def _describe(self, names: Sequence[str]) -> tuple[dict[str, Topic], list[str]]:
        """Those that exist, and the names of those that do not."""
        found, missing, topics = {}, [], _KnownTopics()
        for one in (await self.brokers.metadata(names))["topics"]:
            if self._is_missing(one["error"], one["name"], "Describe"):
                missing.append(one["name"])
            elif not one["error"]:
                # Half of the random id tells incarnations apart, and it is stored in each fact.
                found[one["name"]] = f"{one['id']['low'] % 2**64:016x}", len(one["partitions"])
        resources = [ConfigResource(ConfigResourceType.TOPIC, name, _CONFIGS) for name in found]
        for response in await self._admin.describe_configs(resources):
            for code, _, _, name, entries in response.resources:
                if self._is_missing(code, name, "DescribeConfigs"):
                    missing.append(name)
                else:
                    configs = {key: value for key, value, *_ in entries if value}
                    topics[name] = Topic(name, *found[name], configs)
        return topics, missing

    def _is_missing(self, code: int, name: str, right: str) -> bool:
        if code == _DENIED.errno and self._needs_all:
            raise _DENIED(f"{right} on {name}")
        if code not in (0, _DENIED.errno, errors.UnknownTopicOrPartitionError.errno):
            raise errors.for_code(code)(name)
        return code == errors.UnknownTopicOrPartitionError.errno

    def _check(self, topic: Topic) -> None:
        policy = topic.configs.get("cleanup.policy", "")
        if topic.name in self.names.internal and policy not in ("compact", ""):
            raise BrokerError(
                f"the topic {topic.name} needs compaction alone, and has cleanup.policy={policy},"
                " so Kafka would delete what was learned. Set it with `kafka-configs.sh --alter"
                f" --topic {topic.name} --add-config cleanup.policy=compact`"
            )
        if topic.name == self.names.labeled and "compact" in policy:
            raise BrokerError(
                f"the topic {topic.name} is compacted, so Kafka could drop a photo's earlier"
                " verdicts and batches before they are learned. Set its cleanup.policy=delete"
            )

    def partitions(self, *names: str) -> list[TopicPartition]:
        return [
            TopicPartition(name, partition)
            for name in names
            for partition in range(self.topics[name].partitions)
        ]

    async def ends(self, *names: str, stable: bool = False) -> dict[TopicPartition, int]:
        """For each partition, the offset after the last acknowledged event.

        If `stable`, after the last one that can be read now: an open transaction, whoever's it
        is, hides all that follows its first event.
        """
        probe = self._stable_probe if stable else self._probe
        return await probe.end_offsets(self.partitions(*names))

    async def beginnings(self, *names: str) -> dict[TopicPartition, int]:
        return await self._probe.beginning_offsets(self.partitions(*names))

    async def offsets_at(self, timestamp: int, *names: str) -> dict[TopicPartition, int]:
        """Of the first event of that time or later, for the partitions that have one."""
        found = await self._probe.offsets_for_times(
            dict.fromkeys(self.partitions(*names), timestamp)
        )
        return {place: one.offset for place, one in found.items() if one}

    async def committed(self, group: str, *names: str) -> dict[TopicPartition, OffsetAndMetadata]:
        """A group's offsets: -1 where it has none."""
        partitions = self.partitions(*names)

        async def ask() -> dict[TopicPartition, OffsetAndMetadata]:
            offsets = await self._admin.list_consumer_group_offsets(group, partitions=partitions)
            if len(offsets) < len(partitions):
                # An error of the whole request, which aiokafka does not look at.
                raise errors.GroupLoadInProgressError(group)
            return offsets

        return await _retrying(ask)

    async def epoch_end(self, place: TopicPartition, epoch: int) -> int:
        """The offset after the last record of a leader epoch; -1 if Kafka does not know."""

        async def ask() -> int:
            [topic] = (await self.brokers.metadata([place.topic]))["topics"]
            leaders = {one["number"]: one["leader"] for one in topic["partitions"]}
            return await ask_epoch_end(self._admin, leaders.get(place.partition, -1), place, epoch)

        return await _retrying(ask)


async def _retrying(ask: Callable[[], Awaitable[T]]) -> T:
    """Ask until a change of leader or coordinator is over."""
    deadline = monotonic() + REQUEST_SECONDS
    while True:
        try:
            return await ask()
        except errors.KafkaError as error:
            if not error.retriable or monotonic() > deadline:
                raise
        await asyncio.sleep(0.1)


@asynccontextmanager
async def open_cluster(
    connection: Connection, names: Sequence[str] | None = None
) -> AsyncIterator[Cluster]:
    """Connect, and make sure of all the topics of the prefix, as a worker needs them.

    With `names`, make sure of those among them that this login may use. Kafka's errors, here and
    in the block, come out as `BrokerError`s.
    """
    brokers = Brokers(connection, await connection.open_socket())
    async with connection.explained(), AsyncExitStack() as stack:
        stack.callback(brokers.close)
        await brokers.metadata()
        stack.callback(asyncio.create_task(brokers.watch()).cancel)
        cluster = Cluster(connection, brokers, needs_all=names is None)
        await stack.enter_async_context(started(*cluster.clients))
        await cluster.ensure_topics(connection.topics.all if names is None else names)
        yield cluster
