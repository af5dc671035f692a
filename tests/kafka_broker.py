"""Real Apache Kafka for tests: one broker for the session, and brokers of a test's own."""

import shutil
import uuid

import pytest

from photolore.streams.broker import LocalBroker
from tests.support import free_port


class Broker(LocalBroker):
    """A broker on a free port, with `start()`, `stop()` and `kill()`; also a context manager.

    `Broker(tmp_path, {"log.cleaner.backoff.ms": 100}, listeners=["SASL_SSL"])` has the second
    listener at `.addresses["SASL_SSL"]`. Ports and data stay the same over a restart.
    """

    def __init__(self, data, properties=None, listeners=()):
        ports = {protocol: free_port() for protocol in listeners}
        # The quick compiler alone: a test's broker does not live to repay the other.
        super().__init__(data, free_port(), properties, ports, ["-XX:TieredStopAtLevel=1"])
        self.addresses = {protocol: f"127.0.0.1:{port}" for protocol, port in ports.items()}


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """The shared broker. Keep to the topics of your `prefix`, and never stop it."""
    shared = Broker(tmp_path_factory.mktemp("kafka"))
    shared.start()
    yield shared
    shared.kill()
    shutil.rmtree(shared.data)


@pytest.fixture
def prefix():
    """A topic prefix that no other test has."""
    return f"t{uuid.uuid4().hex[:10]}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "broker" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.kafka)
