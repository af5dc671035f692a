"""A replicated cluster in which one broker is missing, down or frozen."""

import asyncio

import pytest
from confluent_kafka.admin import ConfigResource

from photolore.client import Client
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import BrokerUnavailable, Connection
from tests.kafka_broker import ThreeBrokers
from tests.workers import PATIENCE, Outsider, eventually

pytestmark = pytest.mark.kafka


async def made(address, prefix, **options):
    """The replicas and `min.insync.replicas` that a new group's examples get."""
    async with open_cluster(Connection(address, prefix, partitions=1, **options)):
        pass
    admin, name = Outsider(address, prefix).admin, f"{prefix}.examples"
    topics = eventually(lambda: name in (found := admin.list_topics(timeout=60).topics) and found)
    [configs] = admin.describe_configs([ConfigResource("topic", name)]).values()
    in_sync = configs.result(PATIENCE)["min.insync.replicas"].value
    return len(topics[name].partitions[0].replicas), int(in_sync)


async def test_a_missing_down_or_frozen_broker_of_three(serve, concepts, tmp_path):
    with ThreeBrokers(tmp_path / "kafka", {"min.insync.replicas": 2}, up=(0, 1)) as brokers:
        first, _, third = brokers.nodes
        with pytest.raises(BrokerUnavailable, match=r"too few brokers.*--replication"):
            await made(brokers.address, "early")
        assert await made(first.address, "asked", replication=2) == (2, 2)
        third.start()
        third.stop()
        assert await made(brokers.address, "meanwhile") == (3, 2)
        third.start()

        outsider = Outsider(brokers.address, "photos")
        worker = serve(*outsider.options, "--vocabulary", concepts).ready()
        partitions = outsider.admin.list_topics(timeout=60).topics["photos.unlabeled"].partitions
        photos = [{"id": f"p{number}"} for number in range(50)]
        async with Client(brokers.address) as client:
            await client.publish(photos)
            with brokers.frozen(partitions[0].leader):
                await client.publish(photos)
                async with asyncio.timeout(PATIENCE):
                    seen, updates = 0, client.follow()
                    while seen < 2 * len(photos):
                        seen += bool(await anext(updates))
                    await updates.aclose()
                assert worker.ask("/learn?wait", {"id": "a", "concepts": ["dog"]})[0] == 200
                assert "has left the cluster" in worker.log
                late = serve(*outsider.options, name="late").ready()
                assert late.status()["photos"] == 1
