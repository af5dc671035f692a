"""Every use of aiokafka beyond its documented interface, each with its reason.

Only Photolore's own clients are changed, so another library's in the same process are as they
were. tests/streams/test_aiokafka_internals.py fails when a release moves any of this.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import Any, Protocol

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition, codec, conn, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.consumer import fetcher
from aiokafka.protocol import api, metadata
from aiokafka.protocol import types as wire
from aiokafka.record.memory_records import MemoryRecords

Address = tuple[str, int]
Socket = Any
"""One connection to one broker, with `send(request)` and `close()`."""

# The clients hide why a login failed, and cannot be told which broker to ask.
connect: Callable[..., Awaitable[Socket]] = conn.create_conn
# Snappy in Kafka has a framing of its own.
snappy_decode: Callable[[bytes], bytes] = codec.snappy_decode


def break_off(socket: Socket) -> None:
    """Close it as if the network had, which makes its client look for the new leaders."""
    socket.close(conn.CloseReason.CONNECTION_BROKEN)


def _rebind(instance: object, method: str, **names: object) -> None:
    """Have one object's method see other values for some of its module's names."""
    function = getattr(type(instance), method)
    assert names.keys() <= set(function.__code__.co_names), f"aiokafka has changed {method}"
    copy = FunctionType(function.__code__, function.__globals__ | names)
    copy.__defaults__, copy.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    setattr(instance, method, MethodType(copy, instance))


def connect_through(client: Any, connect: Callable[..., Awaitable[Socket]]) -> None:
    """A client waits out each request to a frozen broker, long after the cluster has dropped it."""
    network = client.client if isinstance(client, AIOKafkaProducer) else client._client
    _rebind(network, "bootstrap", create_conn=connect)
    _rebind(network, "_get_conn", create_conn=connect)
    # It would also have the broker bring back a deleted topic at once, without compaction.
    request = partial(metadata.MetadataRequest, allow_auto_topic_creation=False)
    _rebind(network, "_metadata_update", MetadataRequest=request)


def before_each_request(producer: AIOKafkaProducer, check: Callable[[], None]) -> None:
    """A producer has no way to take back a batch that it has queued."""
    send = producer.client.send

    async def checked(*arguments: Any, **more: Any) -> Any:
        check()
        return await send(*arguments, **more)

    producer.client.send = checked


def parse_batch(data: bytes, *, check: bool = True) -> Iterable[Any]:
    """The compiled parser. It decompresses only once its records are asked for."""
    batch = MemoryRecords(data).next_batch()
    if check and not batch.validate_crc():
        raise errors.CorruptRecordException("a record batch has a wrong checksum")
    return batch


class Fetched(Protocol):
    """What a broker sent for one partition."""

    next_fetch_offset: int
    is_spent: bool

    def take(self, most: int | None) -> list[Any]: ...


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self.data, records = data, MemoryRecords(data)
        self.has_next, self.size_in_bytes = records.has_next, records.size_in_bytes


class _FetchResult(fetcher.FetchResult):
    _partition_records: Fetched | None

    def getall(self, max_records: int | None = None) -> list[Any]:
        fetched = self._partition_records
        if not fetched or not self.check_assignment(self._topic_partition):
            return []
        records = fetched.take(max_records)
        self._update_position()
        if fetched.is_spent:
            self._partition_records = None
        return records


def unpack_with(
    consumer: AIOKafkaConsumer, unpack: Callable[[TopicPartition, bytes, Any, int], Fetched]
) -> None:
    """Replace how a started consumer's `getmany` turns bytes into records.

    Its own way stops for good at an empty control batch or a header that is not UTF-8, expands a
    compressed batch without limit, hides leader epochs, and costs 7% of a worker's speed.
    """
    _rebind(
        consumer._fetcher,
        "_proc_fetch_request",
        MemoryRecords=_Bytes,
        PartitionRecords=lambda place, got, aborted, at, *_: unpack(place, got.data, aborted, at),
        FetchResult=_FetchResult,
    )
    _rebind(consumer._fetcher, "fetched_records", FetchResult=_FetchResult)


def _request(key: int, version: int, asked: wire.Schema, answer: wire.Schema) -> Any:
    """Makes a request that aiokafka lacks from its fields, in the order of Kafka's protocol."""

    class Answer(api.Response):
        API_KEY, API_VERSION, SCHEMA = key, version, answer

    class Asked(api.RequestStruct):
        API_KEY, API_VERSION, SCHEMA, RESPONSE_TYPE = key, version, asked, Answer
        FLEXIBLE_VERSION = _TAGS[0] in asked.names

    class Builder(api.Request[Asked]):
        API_KEY = key

        def __init__(self, *fields: object) -> None:
            self._fields = fields

        def build(self, _: object) -> Asked:
            return Asked(*self._fields)

    return Builder


def _tagged(**fields: object) -> wire.Schema:
    return wire.Schema(*fields.items(), _TAGS)


def _plain(**fields: object) -> wire.Schema:
    return wire.Schema(*fields.items())


_TAGS = ("tags", wire.TaggedFields)
_TEXT, _NAME = wire.CompactString("utf-8"), wire.String("utf-8")
_FLAG, _SHORT, _INT, _LONG = wire.Boolean, wire.Int16, wire.Int32, wire.Int64
_UUID, _NODES = _plain(high=_LONG, low=_LONG), wire.CompactArray(_INT)
_PARTITION = _tagged(
    error=_SHORT, number=_INT, leader=_INT, epoch=_INT, replicas=_NODES, isr=_NODES, offline=_NODES
)
_TOPIC = _tagged(
    error=_SHORT,
    name=_TEXT,
    id=_UUID,
    is_internal=_FLAG,
    partitions=wire.CompactArray(_PARTITION),
    operations=_INT,
)
_Metadata = _request(
    3,
    10,
    _tagged(
        topics=wire.CompactArray(_tagged(id=_UUID, name=_TEXT)), create=_FLAG, a=_FLAG, b=_FLAG
    ),
    _tagged(
        throttle=_INT,
        brokers=wire.CompactArray(_tagged(node=_INT, host=_TEXT, port=_INT, rack=_TEXT)),
        cluster=_TEXT,
        controller=_INT,
        topics=wire.CompactArray(_TOPIC),
        operations=_INT,
    ),
)


def _by_topic(**fields: object) -> wire.Array:
    return wire.Array(_plain(name=_NAME, partitions=wire.Array(_plain(**fields))))


_OffsetForLeaderEpoch = _request(
    23,
    3,
    _plain(replica=_INT, topics=_by_topic(number=_INT, current_epoch=_INT, epoch=_INT)),
    _plain(throttle=_INT, topics=_by_topic(error=_SHORT, number=_INT, epoch=_INT, end=_LONG)),
)


async def ask_metadata(socket: Socket, names: Sequence[str]) -> dict[str, Any]:
    """Version 10 (Kafka 2.8). aiokafka's has no topic ids, and creates the topics that it names."""
    topics: list[object] = [((0, 0), name, {}) for name in names]
    return (await socket.send(_Metadata(topics, False, False, False, {}))).to_object()


async def ask_epoch_end(
    admin: AIOKafkaAdminClient, leader: int, place: TopicPartition, epoch: int
) -> int:
    """Where a leader epoch's records end, or -1. aiokafka has no check for a truncated log."""
    request = _OffsetForLeaderEpoch(-1, [(place.topic, [(place.partition, -1, epoch)])])
    try:
        [(_, [(code, _, _, end)])] = (await admin._send_request(request, leader)).topics
    except (errors.IncompatibleBrokerVersion, NotImplementedError):
        return -1  # not every service that speaks Kafka's protocol has epochs
    if code:
        raise errors.for_code(code)(place.topic)
    return end
