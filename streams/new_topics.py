"""Creates topics, as durable as the cluster is meant to be, with the settings that it allows."""

import logging
from collections.abc import Sequence

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from photolore.errors import BrokerError
from photolore.streams.connection import BrokerUnavailable, Connection
from photolore.streams.topics import Topics

_DAY_MS = 24 * 3600 * 1000
# Well past the limit of an event, so that a sender gets a rejection that names the limit.
_MAX_MESSAGE_BYTES = 8 << 20
_REPLICAS, _IN_SYNC = 3, 2
_MIN_IN_SYNC, _GROUP_REPLICAS = "min.insync.replicas", "offsets.topic.replication.factor"
_REFUSED_SETTINGS = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
)
log = logging.getLogger(__name__)


def _settings(names: Topics, name: str) -> dict[str, object]:
    settings: dict[str, object] = {
        "cleanup.policy": "delete",
        "max.message.bytes": _MAX_MESSAGE_BYTES,
    }
    if name in names.internal:
        settings["cleanup.policy"] = "compact"
        settings["delete.retention.ms"] = 7 * _DAY_MS
        # So that an erased photo leaves the disk within a day, the cleaning included.
        settings["max.compaction.lag.ms"] = settings["segment.ms"] = _DAY_MS // 2
    elif name == names.rejected:
        settings["retention.ms"], settings["segment.ms"] = 7 * _DAY_MS, _DAY_MS
    return settings


class _Creator:
    def __init__(self, admin: AIOKafkaAdminClient, connection: Connection) -> None:
        self._admin, self._connection = admin, connection
        self._replicas = connection.replication or _REPLICAS
        self._defaults: dict[str, int] = {}

    async def choose_replicas(self, name: str, nodes: Sequence[int]) -> None:
        """Kafka lists only the brokers that are up, so their number says too little."""
        keys = dict.fromkeys((_MIN_IN_SYNC, _GROUP_REPLICAS))
        broker = ConfigResource(ConfigResourceType.BROKER, str(nodes[0]), keys)
        [answer] = await self._admin.describe_configs([broker])
        # There are no entries for a login that may not see them.
        self._defaults = {key: int(value) for key, value, *_ in answer.resources[0][-1] if value}
        if not self._connection.replication and len(nodes) < _REPLICAS:
            refusal = await self._ask(name, {}, validate_only=True)
            if isinstance(refusal, errors.InvalidReplicationFactorError):
                meant = max(len(nodes), self._defaults.get(_GROUP_REPLICAS, 1))
                self._replicas = min(_REPLICAS, meant)

    async def create(self, name: str) -> None:
        wanted = settings = _settings(self._connection.topics, name)
        if self._replicas >= _REPLICAS and self._defaults.get(_MIN_IN_SYNC, 1) < _IN_SYNC:
            wanted[_MIN_IN_SYNC] = _IN_SYNC
        refusal = await self._ask(name, settings)
        if isinstance(refusal, _REFUSED_SETTINGS):
            settings = {
                key: value
                for key, value in wanted.items()
                if value == "compact" or not await self._ask(name, {key: value}, validate_only=True)
            }
            refusal = await self._ask(name, settings)
        if refusal is None and settings != wanted:
            refused = ", ".join(f"{key}={wanted[key]}" for key in wanted if key not in settings)
            log.warning("Kafka refused %s for %s, so its own settings hold there", refused, name)
        elif refusal and not isinstance(refusal, errors.TopicAlreadyExistsError):
            raise self._failure(name, refusal)

    async def _ask(
        self, name: str, settings: dict[str, object], *, validate_only: bool = False
    ) -> errors.KafkaError | None:
        """Kafka's refusal, if any."""
        partitions = 1 if name == self._connection.topics.control else self._connection.partitions
        texts = {key: str(value) for key, value in settings.items()}
        topic = NewTopic(name, partitions, self._replicas, topic_configs=texts)
        answer = await self._admin.create_topics([topic], validate_only=validate_only)
        [(_, code, message)] = answer.topic_errors
        if code and errors.for_code(code).retriable:
            raise errors.for_code(code)(message)
        return errors.for_code(code)(message) if code else None

    def _failure(self, name: str, refusal: errors.KafkaError) -> Exception:
        if isinstance(refusal, errors.TopicAuthorizationFailedError):
            return errors.TopicAuthorizationFailedError(f"{name} is missing, and needs Create")
        if isinstance(refusal, errors.InvalidReplicationFactorError) and (
            not self._connection.replication
        ):
            return BrokerUnavailable(
                f"too few brokers are up to give {name} {self._replicas} replicas. Start the"
                " others, or accept fewer with --replication"
            )
        return BrokerError(
            f"cannot create the topic {name} ({refusal.args[0]}). Check --replication and"
            " --partitions, or have an administrator create it"
        )


async def create_topics(
    admin: AIOKafkaAdminClient, connection: Connection, names: Sequence[str], nodes: Sequence[int]
) -> None:
    """`nodes` are the ids of the brokers that are up."""
    creator = _Creator(admin, connection)
    await creator.choose_replicas(names[0], nodes)
    for name in names:
        await creator.create(name)
