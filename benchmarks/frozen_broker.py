"""What a frozen broker of three costs a worker, beyond the cluster's own failover.

python -m benchmarks.frozen_broker

Each broker is frozen in turn, under a steady flow of uploads, until the worker is at work again.
The failover is over when another broker's metadata no longer lists the frozen one. An upload and a
label are then sent to every partition, and the cost is the time until the worker has annotated and
learned them all. The same is timed with no fault.
"""

import asyncio
import json
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from confluent_kafka import KafkaException

from photolore.streams.aiokafka_internals import ask_metadata
from photolore.streams.connection import Connection
from tests.kafka_broker import ThreeBrokers
from tests.workers import Outsider, WorkerProcess, eventually

PARTITIONS = 6


async def listed_by(broker):
    socket = await Connection(broker.address).open_socket()
    try:
        return {one["node"] for one in (await ask_metadata(socket, []))["brokers"]}
    finally:
        socket.close()


def keep_uploading(outsider, should_stop):
    producer = outsider.producer()
    while not should_stop.wait(0.02):
        with suppress(BufferError, KafkaException):
            producer.produce("photos.unlabeled", json.dumps({"id": "steady", "tags": ["dog"]}))


def seconds_to_work(worker, broker, name):
    """Through new clients, which know only the brokers that are up."""
    began, outsider = time.monotonic(), Outsider(broker.address, "photos")
    producer, held = outsider.producer(), worker.status()["photos"]
    ids = [f"{name}-{number}" for number in range(4 * PARTITIONS)]
    for number, one in enumerate(ids):
        for topic, more in (("unlabeled", {}), ("labeled", {"concepts": ["dog"]})):
            event = json.dumps({"id": one, **more})
            producer.produce(f"photos.{topic}", event, one, partition=number % PARTITIONS)
    producer.flush()
    eventually(lambda: worker.status()["photos"] == held + len(ids))
    outsider.annotations_of(*ids)
    return time.monotonic() - began


def main():
    with TemporaryDirectory() as scratch, ThreeBrokers(Path(scratch, "kafka")) as brokers:
        outsider, should_stop = Outsider(brokers.address, "photos"), Event()
        with WorkerProcess(Path(scratch, "worker"), *outsider.options) as worker:
            worker.ready()
            Thread(target=keep_uploading, args=[outsider, should_stop], daemon=True).start()
            seconds_to_work(worker, brokers.nodes[0], "warm")
            print(f"no fault: {seconds_to_work(worker, brokers.nodes[0], 'sound'):.1f} s")
            for node in range(3):
                other = brokers.nodes[node - 1]
                with brokers.frozen(node):
                    began = time.monotonic()
                    while node in asyncio.run(listed_by(other)):
                        time.sleep(0.1)
                    failover = time.monotonic() - began
                    cost = seconds_to_work(worker, other, node)
                print(f"broker {node}: failover {failover:.1f} s, then {cost:.1f} s", flush=True)
                outsider.wait_for_replicas()
            should_stop.set()


if __name__ == "__main__":
    main()
