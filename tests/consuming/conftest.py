import pytest

from photolore.client import Client
from tests.consuming.kafka_peer import Peer


@pytest.fixture
def peer(broker, prefix):
    return Peer(broker.address, prefix)


@pytest.fixture
async def client(broker, prefix):
    async with Client(broker.address, prefix) as opened:
        yield opened
