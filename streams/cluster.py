"""Creates missing topics, checks existing ones, and asks the cluster about offsets."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from time import monotonic
from typing import Any

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from photolore.errors import BrokerError
from photolore.streams.connection import BrokerUnavailable, Connection, close_client
from photolore.streams.topic_ids import TopicIdsRequest, id_text
from photolore.streams.topics import Topic

_DAY_MS = 24 * 3600 * 1000
_REQUEST_TIMEOUT_MS = 15_000
_ATTEMPTS_TO_SEE_NEW_TOPICS = 100
# Well past the limit of an event, so that a sender gets a rejection that names the limit.
_MAX_MESSAGE_BYTES = 8 << 20
_CONFIGS = dict.fromkeys(
    ("cleanup.policy", "max.message.bytes", "delete.retention.ms", "retention.ms")
)
_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_OF_SILENCE = 10
log = logging.getLogger(__name__)


class _Admin(AIOKafkaAdminClient):
    async def topic_ids(self, names: Sequence[str]) -> Any:
        try:
            return await self._send_request(TopicIdsRequest(names))
        except NotImplementedError:
            raise BrokerError("the broker has no topic ids; Kafka 2.8 or later does") from None


class Cluster:
    """One connection's view of its topics. Made by `open_cluster`."""

    def __init__(self, connection: Connection, admin: _Admin, probe: AIOKafkaConsumer) -> None:
        self.connection, self.names = connection, connection.topics
        self._admin, self._probe = admin, probe
        self.topics: dict[str, Topic] = {}
        """By name."""

    async def ensure_topics(self, names: Sequence[str]) -> None:
        """Create those that are missing, and check the others."""
        self.topics = await self._describe(names)
        if missing := [name for name in names if name not in self.topics]:
            await self._create(missing)
            for _ in range(_ATTEMPTS_TO_SEE_NEW_TOPICS):
                self.topics = await self._describe(names)
                if self.topics.keys() >= set(names):
                    break
                await asyncio.sleep(0.1)
            else:
                raise BrokerUnavailable(f"Kafka has not yet created {', '.join(missing)}")
        for name in names:
            self._check(self.topics[name])

    async def watch(self) -> None:
        """Keep the topics' configs fresh. Raises once one is replaced, or Kafka stays away."""
        answered = monotonic()
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                now = await self._describe(list(self.topics))
            except errors.KafkaError:
                if monotonic() - answered > _SECONDS_OF_SILENCE:
                    raise
                continue
            answered = monotonic()
            for name, was in self.topics.items():
                if name not in now or (now[name].id, now[name].partitions) != (
                    was.id,
                    was.partitions,
                ):
                    raise BrokerUnavailable(f"the topic {name} was deleted, replaced or widened")
            self.topics = now

    async def _describe(self, names: Sequence[str]) -> dict[str, Topic]:
        """Those that exist."""
        found = {}
        for code, name, topic_id, _, partitions, *_ in (await self._admin.topic_ids(names)).topics:
            if _exists(code, name):
                found[name] = (id_text(topic_id), len(partitions))
        resources = [ConfigResource(ConfigResourceType.TOPIC, name, _CONFIGS) for name in found]
        return {
            name: Topic(name, *found[name], {entry[0]: entry[1] for entry in entries})
            for response in await self._admin.describe_configs(resources)
            for code, _, _, name, entries in response.resources
            if _exists(code, name)
        }

    async def _create(self, names: Sequence[str]) -> None:
        brokers = len((await self._admin.topic_ids([])).brokers)
        replication = self.connection.replication or min(3, brokers)
        response = await self._admin.create_topics([self._new(name, replication) for name in names])
        for name, code, message in response.topic_errors:
            if code == errors.NoError.errno:
                log.debug("created the topic %s", name)
            elif errors.for_code(code).retriable:
                raise errors.for_code(code)(message)
            elif code != errors.TopicAlreadyExistsError.errno:
                raise BrokerError(
                    f"cannot create the topic {name} ({message}). Check --replication and"
                    " --partitions, or have an administrator create it"
                )

    def _new(self, name: str, replication: int) -> NewTopic:
        configs: dict[str, object] = {
            "cleanup.policy": "delete",
            "max.message.bytes": _MAX_MESSAGE_BYTES,
            "min.insync.replicas": 2 if replication >= 3 else 1,
        }
        if name in self.names.internal:
            configs["cleanup.policy"] = "compact"
            configs["delete.retention.ms"] = 7 * _DAY_MS
            # So that a forgotten photo leaves the disk even where little else is written.
            configs["max.compaction.lag.ms"] = configs["segment.ms"] = _DAY_MS
        elif name == self.names.rejected:
            configs["retention.ms"], configs["segment.ms"] = 7 * _DAY_MS, _DAY_MS
        partitions = 1 if name == self.names.control else self.connection.partitions
        texts = {key: str(value) for key, value in configs.items()}
        return NewTopic(name, partitions, replication, topic_configs=texts)

    def _check(self, topic: Topic) -> None:
        policy = topic.configs["cleanup.policy"]
        if topic.name in self.names.internal and policy != "compact":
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

    async def ends(self, *names: str) -> dict[TopicPartition, int]:
        """For each partition, the offset after the last committed event."""
        return await self._probe.end_offsets(self.partitions(*names))

    async def beginnings(self, *names: str) -> dict[TopicPartition, int]:
        return await self._probe.beginning_offsets(self.partitions(*names))

    async def committed(self, group: str, *names: str) -> dict[TopicPartition, OffsetAndMetadata]:
        """A group's offsets: -1 where it has none."""
        try:
            async with asyncio.timeout(_REQUEST_TIMEOUT_MS / 1000):
                while True:
                    try:
                        return await self._committed(group, self.partitions(*names))
                    except errors.KafkaError as error:
                        if not error.retriable:
                            raise
                    await asyncio.sleep(0.1)
        except TimeoutError:
            raise BrokerUnavailable(f"the group {group} has no coordinator") from None

    async def _committed(
        self, group: str, partitions: list[TopicPartition]
    ) -> dict[TopicPartition, OffsetAndMetadata]:
        offsets = await self._admin.list_consumer_group_offsets(group, partitions=partitions)
        if len(offsets) < len(partitions):
            # An error of the whole request, which aiokafka does not look at.
            raise errors.GroupLoadInProgressError(group)
        return offsets


def _exists(code: int, name: str) -> bool:
    if code and code != errors.UnknownTopicOrPartitionError.errno:
        raise errors.for_code(code)(name)
    return not code


@asynccontextmanager
async def open_cluster(
    connection: Connection, names: Sequence[str] | None = None
) -> AsyncIterator[Cluster]:
    """Connect, and make sure of the named topics: by default, all of the prefix.

    Kafka's errors, here and in the block, come out as `BrokerError`s.
    """
    await connection.reach()
    arguments = connection.arguments() | {"request_timeout_ms": _REQUEST_TIMEOUT_MS}
    async with connection.explained(), AsyncExitStack() as stack:
        admin = _Admin(**arguments)
        stack.push_async_callback(close_client, admin.close)
        # It fetches nothing, as a question would wait behind a fetch on the same connection.
        probe = AIOKafkaConsumer(**arguments, isolation_level="read_committed")
        stack.push_async_callback(close_client, probe.stop)
        await admin.start()
        cluster = Cluster(connection, admin, probe)
        await cluster.ensure_topics(connection.topics.all if names is None else names)
        await probe.start()
        yield cluster
