"""A one-node Apache Kafka on loopback, as a child process that never outlives its parent."""

import base64
import os
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from photolore.errors import BrokerError
from photolore.events import MAX_EVENT_BYTES
from photolore.streams.broker_java import find_java, kafka_jars

HOST = "127.0.0.1"
_SECONDS_TO_START = 300
_SECONDS_TO_STOP = 60
_STARTED = "Kafka Server started"
_LOG_FOLDER = "kafka-logs"

_PROPERTIES = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    # Relative, as Kafka would split a full path at its commas.
    "log.dirs": _LOG_FOLDER,
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 2,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 32 << 20,
    # An oversized event must get in, for a worker to reject it with a reason.
    "message.max.bytes": 8 * MAX_EVENT_BYTES,
}
_JAVA_OPTIONS = (
    "-Xms64m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)
# Becomes the command, beside a watcher that ends it if our pipe closes without a line. The
# kernel closes the pipe however we die, `kill -9` included.
_TETHER = 'exec 3<&0; (read -r _ <&3 || kill $$) & exec "$@" 3<&- </dev/null'


class LocalBroker:
    """Kafka in KRaft mode, with everything that it writes in `data`."""

    def __init__(self, data: Path, port: int) -> None:
        self.data = data
        self.port = port
        self.address = f"{HOST}:{port}"
        self.log = data / "broker.log"
        self.cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        """For a new `data`."""
        self.properties: Mapping[str, object] = {}
        """They add to or replace the server's own."""
        self.listeners = {"PLAINTEXT": port}
        self.java_options = list(_JAVA_OPTIONS)
        self._process: subprocess.Popen[bytes] | None = None
        self._held = ExitStack()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int | None:
        """The JVM's process id, while it runs."""
        return self._process.pid if self._process else None

    def start(self) -> None:
        """Return once clients can connect. What an earlier run left in `data` is kept."""
        java = find_java()
        self._claim_data()
        try:
            for port in self.listeners.values():
                _claim_port(port)
            command = [java, *self.java_options, "-cp", f"{kafka_jars()}/*"]
            self._write_properties()
            if not (self.data / _LOG_FOLDER / "meta.properties").exists():
                self._format(command)
            self._launch([*command, "kafka.Kafka", "broker.properties"])
            self._wait_until_started()
        except BaseException:
            self.kill()
            raise

    def wait(self) -> None:
        """Block while Kafka runs. It has no good reason to end by itself, so that is an error."""
        if self._process:
            raise self._failure(f"Kafka ended with status {self._process.wait()}")

    def stop(self) -> None:
        """Shut down cleanly."""
        try:
            if self._process:
                self._process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_SECONDS_TO_STOP)
        finally:
            self.kill()

    def kill(self) -> None:
        """End at once, as a crash would."""
        self._reap()
        self._held.close()

    def _claim_data(self) -> None:
        try:
            self.data.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.data / "broker.lock", timeout=0, thread_local=False)
            self._held.enter_context(lock)
        except Timeout:
            raise BrokerError(
                f"another broker is using {self.data}. Stop it, or give this one its own --data."
            ) from None
        except OSError as error:
            raise BrokerError(
                f"cannot keep Kafka's data in {self.data}: {error.strerror}. Choose another --data."
            ) from None

    def _write_properties(self) -> None:
        controller = f"{HOST}:{_claim_port(0)}"
        listeners = ",".join(f"{name}://{HOST}:{port}" for name, port in self.listeners.items())
        protocols = ",".join(f"{name}:{name}" for name in self.listeners)
        properties = {
            **_PROPERTIES,
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "controller.quorum.voters": f"1@{controller}",
            **self.properties,
        }
        lines = [f"{name}={value}\n" for name, value in properties.items()]
        (self.data / "broker.properties").write_text("".join(lines))

    def _format(self, command: list[str]) -> None:
        arguments = ["format", "--config=broker.properties", f"--cluster-id={self.cluster_id}"]
        tool = ["-XX:TieredStopAtLevel=1", "kafka.tools.StorageTool"]
        if self._launch([*command, *tool, *arguments]).wait():
            raise self._failure(f"Kafka could not set up {self.data}")
        self._reap()

    def _launch(self, command: list[str]) -> subprocess.Popen[bytes]:
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TETHER, "kafka", *command],
                cwd=self.data,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                # Ctrl-C must reach us alone, or Kafka's exit would look like a failure.
                start_new_session=True,
            )
        return self._process

    def _reap(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate(b"\n")
            self._process = None

    def _wait_until_started(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while _STARTED not in self.log.read_text(errors="replace"):
            if not self._process or self._process.poll() is not None:
                raise self._failure("Kafka did not start")
            if time.monotonic() > deadline:
                raise self._failure(f"Kafka did not start within {_SECONDS_TO_START} seconds")
            time.sleep(0.1)

    def _failure(self, what: str) -> BrokerError:
        lines = self.log.read_text(errors="replace").splitlines()
        # Indented lines are stack frames.
        last = [line for line in lines if not line.startswith("\t")][-5:]
        return BrokerError("\n  ".join([f"{what}. Its log, {self.log}, ends:", *last]))


def _claim_port(port: int) -> int:
    """Check that a port is free, or with 0 find one that is."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise BrokerError(
            f"cannot listen on port {port}: {cause}. If a broker is there already, use it;"
            " otherwise choose another --port."
        ) from None
