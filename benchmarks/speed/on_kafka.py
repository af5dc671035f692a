"""Kafka to Kafka on a real broker, with one worker: the top rate, and the latency below it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import islice
from statistics import median
from subprocess import Popen
from uuid import uuid4

import msgspec
import numpy as np
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from benchmarks.speed import workload
from benchmarks.speed.bench import Bench, Row, note
from benchmarks.speed.processes import PHOTOLORE, RIVALS, free_port, running, seconds_of, wait_until
from photolore.streams.local_broker import LocalBroker

PARTITIONS = 6
_PHOTOS_BEFORE_RESTART = 60_000
Pairs = list[tuple[bytes, bytes]]


class Stream:
    """One prefix's topics, for as long as a `with` lasts. The broker stamps each annotation."""

    def __init__(self, broker: str) -> None:
        self.broker, self.prefix = broker, f"bench-{uuid4().hex[:8]}"
        self.options = ("--broker", broker, "--prefix", self.prefix)
        self._servers = {"bootstrap.servers": broker, "log_level": 0}
        self.producer = Producer(
            self._servers | {"queue.buffering.max.messages": 0, "linger.ms": 10}
        )
        self._reader = Consumer(self._servers | {"group.id": "reader", "enable.auto.commit": False})
        self._admin = AdminClient(self._servers)
        stamped = {"message.timestamp.type": "LogAppendTime"}
        topics = [
            NewTopic(f"{self.prefix}.unlabeled", PARTITIONS),
            NewTopic(f"{self.prefix}.annotations", PARTITIONS, config=stamped),
        ]
        for created in self._admin.create_topics(topics).values():
            created.result()
        time.sleep(1)  # for their partitions to get leaders

    def close(self) -> None:
        self._reader.close()
        ours = [name for name in self._admin.list_topics().topics if name.startswith(self.prefix)]
        for deleted in self._admin.delete_topics(ours).values():
            deleted.result()

    def send(self, topic: str, pairs: Iterable[tuple[bytes, bytes]]) -> None:
        name, produce = f"{self.prefix}.{topic}", self.producer.produce
        for key, value in pairs:
            produce(name, value, key)
        self.producer.poll(0)

    def annotate(self, photos: Pairs, process: Popen[bytes]) -> None:
        """Send photos, and wait for their annotations."""
        self.send("unlabeled", photos)
        self.catch_up(process)

    def catch_up(self, process: Popen[bytes]) -> None:
        self.producer.flush()
        sent = self.count("unlabeled")
        wait_until(lambda: self.count() >= sent, process)

    def _places(self, topic: str) -> list[TopicPartition]:
        name = f"{self.prefix}.{topic}"
        return [TopicPartition(name, number, OFFSET_BEGINNING) for number in range(PARTITIONS)]

    def count(self, topic: str = "annotations") -> int:
        ends = self._admin.list_offsets(dict.fromkeys(self._places(topic), OffsetSpec.latest()))
        return sum(end.result().offset for end in ends.values())

    def times(self, topic: str) -> dict[bytes, int]:
        """Each key's timestamp, in milliseconds."""
        times, left = {}, self.count(topic)
        self._reader.assign(self._places(topic))
        while left:
            messages = self._reader.consume(min(left, 50_000), 1)
            times.update((message.key(), message.timestamp()[1]) for message in messages)
            left -= len(messages)
        self._reader.unassign()
        return times


Start = Callable[[Stream], AbstractContextManager[Popen[bytes]]]


def pairs_of(events: Iterable[workload.Event]) -> Pairs:
    return [(event["id"].encode(), msgspec.json.encode(event)) for event in events]


@contextmanager
def taught_worker(bench: Bench, stream: Stream, *options: object) -> Iterator[Popen[bytes]]:
    """Default settings. It learns MIRFLICKR through Kafka before it annotates."""
    seconds_of(*PHOTOLORE, "publish", workload.TRAIN, *stream.options)
    with _worker(bench, stream, *options) as worker:
        yield worker


@contextmanager
def restarted_worker(bench: Bench, stream: Stream) -> Iterator[Popen[bytes]]:
    """The same, after a first run in which other photos filled its sample."""
    with taught_worker(bench, stream) as worker:
        stream.annotate(pairs_of(workload.uploads(_PHOTOS_BEFORE_RESTART, seed=3)), worker)
    with _worker(bench, stream) as worker:
        yield worker


def _worker(bench: Bench, stream: Stream, *options: object) -> AbstractContextManager[Popen[bytes]]:
    own = ("--state", bench.folder / stream.prefix, "--web-port", free_port())
    return running(
        *PHOTOLORE, "serve", "--vocabulary", "mirflickr", *stream.options, *own, *options
    )


def annotating(bench: Bench) -> list[Row]:
    def ours(stream: Stream) -> AbstractContextManager[Popen[bytes]]:
        return taught_worker(bench, stream)

    def restarted(stream: Stream) -> AbstractContextManager[Popen[bytes]]:
        return restarted_worker(bench, stream)

    def rival(stream: Stream) -> AbstractContextManager[Popen[bytes]]:
        return running(*RIVALS, "kafka", stream.broker, stream.prefix, *bench.rival_model)

    def bare(stream: Stream) -> AbstractContextManager[Popen[bytes]]:
        return running(*RIVALS, "bare", stream.broker, stream.prefix)

    rate = Row("annotating, Kafka to Kafka", "fastText, confluent-kafka", "photos/s", 2)
    overhead = Row("the same", "bare aiokafka", "photos/s", 0.5, rate.ours)
    what = "p99 at half the rival's top rate, while labels arrive, from a restart on"
    latency = Row(what, "fastText, confluent-kafka", "ms", 1)
    settled = Row("the same, over the run's second half", latency.against, "ms", None)
    photos = pairs_of(workload.uploads(bench.photos))
    with LocalBroker(bench.folder / "kafka", free_port()) as broker:
        top_rate(broker.address, bare, photos[: bench.photos // 3])  # warms the broker's JVM
        for _ in range(bench.repeats):
            for start, rates in ((ours, rate.ours), (rival, rate.theirs), (bare, overhead.theirs)):
                rates.append(top_rate(broker.address, start, photos))
                note(f"{start.__name__}: {rates[-1]:,.0f} photos/s")
        steady = median(rate.theirs) / 2
        delays(
            broker.address, rival, photos[: bench.photos // 3], steady
        )  # warms it for small batches
        for _ in range(bench.repeats):
            for start, whole, late in (
                (restarted, latency.ours, settled.ours),
                (rival, latency.theirs, settled.theirs),
            ):
                each = delays(broker.address, start, photos, steady)
                whole.append(np.percentile(each, 99))
                late.append(np.percentile(each[len(each) // 2 :], 99))
    return [rate, overhead, latency, settled]


def top_rate(broker: str, start: Start, photos: Pairs) -> float:
    """From the first annotation of a waiting backlog to the last."""
    with closing(Stream(broker)) as stream:
        stream.send("unlabeled", photos)
        stream.producer.flush()
        with start(stream) as process:
            wait_until(lambda: stream.count() >= len(photos), process, pause=0.5)
        times = stream.times("annotations")
    assert len(times) == len(photos)
    return 1000 * len(photos) / (max(times.values()) - min(times.values()))


def delays(broker: str, start: Start, load: Pairs, rate: float) -> np.ndarray:
    """From a photo's being sent to its annotation's reaching the broker, while labels arrive."""
    labels = iter(pairs_of(workload.labeled(int(2 * workload.LABELS_A_SECOND * len(load) / rate))))
    with closing(Stream(broker)) as stream, start(stream) as process:
        stream.annotate(pairs_of({"id": f"first-{number}"} for number in range(60)), process)
        sent, labeled, started = 0, 0, time.perf_counter()
        while sent < len(load):
            time.sleep(0.001)
            elapsed = time.perf_counter() - started
            stream.send("unlabeled", load[sent : (sent := int(elapsed * rate))])
            due = int(elapsed * workload.LABELS_A_SECOND) - labeled
            stream.send("labeled", islice(labels, due))
            labeled += due
        stream.catch_up(process)
        asked, answered = stream.times("unlabeled"), stream.times("annotations")
    each = np.array([answered[key] - asked[key] for key, _ in load])
    note(f"{start.__name__}: p50, p90, p99 of {np.percentile(each, [50, 90, 99])} ms")
    return each
