"""Each use of aiokafka's private parts, checked against the installed release."""

import asyncio
import re
import sys
from functools import partial
from inspect import isclass
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from photolore.streams import aiokafka_internals as internals
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from photolore.streams.lease import Lease
from photolore.streams.records import Output, Record
from photolore.streams.sending import open_sender
from photolore.streams.topic_reader import open_reader
from tests.workers import Outsider, eventually


@pytest.fixture
async def cluster(broker, prefix):
    async with open_cluster(Connection(broker.address, prefix, partitions=1)) as cluster:
        yield cluster


def test_no_other_module_reaches_into_aiokafka():
    documented = {"aiokafka", "aiokafka.admin", "aiokafka.errors", "aiokafka.helpers"}
    documented.add("aiokafka.admin.config_resource")
    root = Path(internals.__file__).resolve().parents[1]
    for folder in ("streams", "agents", "photolore"):
        for file in (root / folder).rglob("*.py"):
            used = re.findall(r"^\s*(?:from|import) (aiokafka\S*)", file.read_text(), re.MULTILINE)
            assert set(used) <= documented or file.name == "aiokafka_internals.py", file


async def test_only_our_consumers_give_our_records(cluster):
    name = cluster.names.unlabeled
    async with open_sender(cluster) as sender, open_reader(cluster, name) as reader:
        await sender.send([Output(name, [b"key"], [b"value"])])
        [[ours]] = [records async for records in reader.until()]
        async with AIOKafkaConsumer(
            name, bootstrap_servers=cluster.connection.broker, auto_offset_reset="earliest"
        ) as consumer:
            theirs = await consumer.getone()
        [(place, epoch)] = reader.epochs.items()
    assert (type(ours), ours.value) == (Record, b"value")
    assert (type(theirs), theirs.value) == (ConsumerRecord, b"value")
    assert await cluster.epoch_end(place, epoch) == 1


@pytest.mark.parametrize("kind", [AIOKafkaConsumer, AIOKafkaProducer, AIOKafkaAdminClient])
async def test_every_connection_of_a_client_is_made_by_us_and_can_be_broken_off(cluster, kind):
    sockets = []

    async def connect(*arguments, **options):
        sockets.append(await internals.connect(*arguments, **options))
        return sockets[-1]

    internals.connect_through(client := kind(bootstrap_servers=cluster.connection.broker), connect)
    ask = {
        AIOKafkaConsumer: lambda: client.topics(),
        AIOKafkaProducer: lambda: client.send_and_wait(cluster.names.unlabeled, b"{}"),
        AIOKafkaAdminClient: lambda: client.list_topics(),
    }[kind]
    await client.start()
    assert len(sockets) == 1
    await ask()
    assert len(sockets) == 2
    internals.break_off(sockets[1])
    await asyncio.to_thread(eventually, lambda: len(sockets) == 3)  # It asks for the leaders.
    await (client.close if kind is AIOKafkaAdminClient else client.stop)()


async def test_our_clients_do_not_bring_back_a_deleted_topic(cluster):
    outsider = Outsider(cluster.connection.broker, cluster.connection.prefix)
    async with open_reader(cluster, cluster.names.examples) as reader:
        await reader.poll()
        outsider.delete("examples")
        for _ in range(20):
            await reader.poll()
    assert "examples" not in outsider.topics()


async def test_a_queued_batch_is_not_sent_once_the_check_fails(cluster):
    def refuse():
        raise KafkaError("too late")

    async with cluster.brokers.client(AIOKafkaProducer) as producer:
        internals.before_each_request(producer, refuse)
        with pytest.raises(KafkaError, match="too late"):
            await producer.send_and_wait(cluster.names.unlabeled, b"{}")
    assert not any((await cluster.ends(cluster.names.unlabeled)).values())


async def test_the_library_itself_is_left_as_it_was(cluster):
    """A worker may share its process with a user's clients."""

    def contents():
        modules = [one for name, one in sys.modules.items() if name.startswith("aiokafka")]
        classes = [one for module in modules for one in vars(module).values() if isclass(one)]
        return [one for holder in (*modules, *classes) for one in vars(holder).values()]

    name = cluster.names.unlabeled
    async with open_sender(cluster) as sender, open_reader(cluster, name) as reader:
        sender.fence(Lease())
        await sender.send([Output(name, [b"key"], [b"value"])])
        assert [records async for records in reader.until()]
    ours = [
        one for one in contents() if str(getattr(one, "__module__", "")).startswith("photolore")
    ]
    assert not ours
    assert not [one for one in contents() if isinstance(one, partial)]


@pytest.mark.parametrize("compression", [None, "gzip", "snappy", "lz4", "zstd"])
async def test_batches_of_each_codec_are_parsed_and_checked(compression):
    producer = AIOKafkaProducer(max_batch_size=2500, compression_type=compression)
    batch = producer.create_batch()
    await producer.stop()
    fitted = [bool(batch.append(timestamp=1, key=None, value=bytes(1000))) for _ in range(3)]
    data = bytes(batch._build())
    assert fitted == [True, True, False]
    assert (len(data) < 1000) == bool(compression)
    assert [record.value for record in internals.parse_batch(data)] == [bytes(1000)] * 2
    with pytest.raises(KafkaError, match="checksum"):
        internals.parse_batch(data[:-1] + b"!")
