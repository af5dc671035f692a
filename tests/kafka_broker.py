"""Real Apache Kafka for tests: one broker for the session, and brokers of a test's own."""

import os
import shutil
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from photolore.streams.local_broker import LocalBroker
from tests.support import free_port


class Broker(LocalBroker):
    """A broker on a free port, with `start()`, `stop()` and `kill()`; also a context manager.

    `Broker(tmp_path, {"log.cleaner.backoff.ms": 100}, listeners=["SASL_SSL"])` has the second
    listener at `.addresses["SASL_SSL"]`. Ports and data stay the same over a restart.
    """

    def __init__(self, data, properties=None, listeners=()):
        ports = {protocol: free_port() for protocol in listeners}
        super().__init__(data, free_port())
        self.properties = properties or {}
        self.listeners |= ports
        # The quick compiler alone: a test's broker does not live to repay the other.
        self.java_options.append("-XX:TieredStopAtLevel=1")
        self.addresses = {protocol: f"127.0.0.1:{port}" for protocol, port in ports.items()}


class ThreeBrokers:
    """A replicated cluster. Each of `nodes` is a `Broker` and a controller; its id is its index.

    Entering starts those whose ids are in `up`.
    """

    def __init__(self, data, properties=None, up=(0, 1, 2)):
        controllers = [f"127.0.0.1:{free_port()}" for _ in range(3)]
        voters = ",".join(f"{node}@{address}" for node, address in enumerate(controllers))
        self.nodes, self._up = [], up
        for node, controller in enumerate(controllers):
            own = {
                "node.id": node,
                "controller.quorum.voters": voters,
                "offsets.topic.replication.factor": 3,
                "offsets.topic.num.partitions": 3,
                "transaction.state.log.replication.factor": 3,
                **(properties or {}),
            }
            self.nodes.append(broker := Broker(data / f"node{node}", own))
            own["listeners"] = f"PLAINTEXT://{broker.address},CONTROLLER://{controller}"
            broker.cluster_id = self.nodes[0].cluster_id
        self.address = ",".join(broker.address for broker in self.nodes)

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as pool:  # each waits for a second one
                list(pool.map(lambda node: self.nodes[node].start(), self._up))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for broker in self.nodes:
            broker.kill()

    @contextmanager
    def frozen(self, node):
        os.kill(self.nodes[node].pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.nodes[node].pid, signal.SIGCONT)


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
