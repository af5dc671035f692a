"""Workers as processes, and a Kafka client that shares no code with theirs."""

import json
import signal
import subprocess
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from confluent_kafka import (
    Consumer,
    ElectionType,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
)

from tests.support import PHOTOLORE, free_port

PATIENCE = 180
ANNOTATED = "photolore_annotated_total"


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {condition}"
        time.sleep(0.2)
    return outcome


class WorkerProcess:
    """`photolore serve`, with its state and its log below `folder`."""

    def __init__(self, folder, *options, command=PHOTOLORE, **popen):
        folder.mkdir(parents=True, exist_ok=True)
        self.state, self._log = folder / "state", folder / "log"
        self._command, self._popen = [*command, "serve", "--state", self.state, *options], popen
        self.process = None

    def start(self, port=None):
        self.port = port or free_port()
        with self._log.open("a") as log:
            command = [*map(str, self._command), "--web-port", str(self.port)]
            self.process = subprocess.Popen(command, stderr=log, **self._popen)
        return self

    __enter__ = start

    def __exit__(self, *exception):
        self.kill()

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, path, body=None, timeout=PATIENCE):
        """The status and the JSON of an answer; (None, None) if there is none."""
        assert self.process.poll() is None, self.log
        data = None if body is None else json.dumps(body).encode()
        url = f"http://127.0.0.1:{self.port}{path}"
        try:
            with urlopen(
                Request(url, data, {"Content-Type": "application/json"}), None, timeout
            ) as got:
                return got.status, json.loads(got.read() or "null")
        except HTTPError as error:
            return error.code, json.load(error)
        except OSError:
            return None, None

    def status(self):
        return self.ask("/status")[1] or {}

    def annotated(self):
        """How many uploads it has annotated."""
        with urlopen(f"http://127.0.0.1:{self.port}/metrics", None, PATIENCE) as got:
            lines = got.read().decode().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(ANNOTATED))

    def is_ready(self):
        return self.ask("/ready")[0] == 200

    def ready(self):
        eventually(self.is_ready)
        return self

    def terminate(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0, self.log

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Outsider:
    """Sends to, reads and administers one prefix's topics with confluent-kafka."""

    def __init__(self, address, prefix):
        self.address, self.prefix = address, prefix
        self.options = ["--broker", address, "--prefix", prefix]
        self._config = {"bootstrap.servers": address, "log_level": 0}
        self.admin = AdminClient(self._config)

    def producer(self, **config):
        more = {name.replace("_", "."): value for name, value in config.items()}
        defaults = {"message.max.bytes": 8 << 20, "enable.idempotence": True}
        return Producer(self._config | defaults | more)

    def send(self, topic, events, producer=None, **options):
        """Send photos, or (key, value) pairs, and wait until they are acknowledged."""
        producer, errors = self.producer() if producer is None else producer, []
        for event in events:
            key, value = (event["id"], json.dumps(event)) if isinstance(event, dict) else event
            producer.produce(
                f"{self.prefix}.{topic}",
                value,
                key,
                on_delivery=lambda error, _: errors.append(error),
                **options,
            )
        assert producer.flush(PATIENCE) == 0
        assert not any(errors), errors

    def messages(self, topic):
        """All that a topic holds now, in order within each partition."""
        name = f"{self.prefix}.{topic}"
        config = {"group.id": "outsider", "enable.partition.eof": True, "enable.auto.commit": False}
        consumer, found = Consumer(self._config | config | {"fetch.wait.max.ms": 10}), []
        left = set(self.admin.list_topics(timeout=PATIENCE).topics[name].partitions)
        consumer.assign([TopicPartition(name, partition, -2) for partition in left])
        while left:
            for message in consumer.consume(10_000, 0.05):
                if not message.error():
                    found.append(message)
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    left.discard(message.partition())
        consumer.close()
        return found

    def annotations(self):
        """The last one of each photo; None where it was withdrawn."""
        last = {one.key().decode(): one.value() for one in self.messages("annotations")}
        return {photo_id: value and json.loads(value) for photo_id, value in last.items()}

    def annotations_of(self, *ids):
        """The same, once these photos have one."""
        return eventually(lambda: (found := self.annotations()).keys() >= set(ids) and found)

    def rejections(self, at_least=0):
        eventually(lambda: len(self.messages("rejected")) >= at_least)
        return [json.loads(message.value()) for message in self.messages("rejected")]

    def commit(self, group, *offsets):
        consumer = Consumer(self._config | {"group.id": f"{self.prefix}.{group}"})
        consumer.commit(offsets=list(offsets), asynchronous=False)
        consumer.close()

    def topics(self):
        names = self.admin.list_topics(timeout=PATIENCE).topics
        return {
            name.removeprefix(f"{self.prefix}.") for name in names if name.startswith(self.prefix)
        }

    def wait_for_replicas(self):
        """Until all are in step, and each partition has its first choice of leader again."""

        def are_in_step():
            topics = self.admin.list_topics(timeout=PATIENCE).topics.values()
            partitions = [one for topic in topics for one in topic.partitions.values()]
            if all(len(one.isrs) == len(one.replicas) for one in partitions):
                if all(one.leader == one.replicas[0] for one in partitions):
                    return True
                with suppress(KafkaException):
                    self.admin.elect_leaders(ElectionType.PREFERRED).result(PATIENCE)

        eventually(are_in_step)

    def create(self, topic, partitions=1, **configs):
        new = NewTopic(f"{self.prefix}.{topic}", partitions, config=_dotted(configs))
        _wait(self.admin.create_topics([new]))
        eventually(lambda: topic in self.topics())

    def delete(self, *topics):
        _wait(self.admin.delete_topics([f"{self.prefix}.{topic}" for topic in topics]))

    def configure(self, topic, **configs):
        entries = [
            ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
            for name, value in _dotted(configs).items()
        ]
        resource = ConfigResource("topic", f"{self.prefix}.{topic}", incremental_configs=entries)
        _wait(self.admin.incremental_alter_configs([resource]))


def _dotted(configs):
    return {name.replace("_", "."): str(value) for name, value in configs.items()}


def _wait(futures):
    for future in futures.values():
        future.result(PATIENCE)
