"""`photolore broker`, as a user runs it."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from photolore.errors import BrokerError
from photolore.streams.broker_java import kafka_jars
from photolore.system.cache import cache_folder
from tests.kafka_broker import Broker
from tests.support import PHOTOLORE, free_port, photolore

pytestmark = pytest.mark.kafka


@contextmanager
def running(port, data):
    command = [*PHOTOLORE, "broker", "--port", str(port), "--data", data]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("is ready" in line for line in process.stderr)
            yield process, psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()


def assert_ended(children):
    _, left = psutil.wait_procs(children, timeout=0)
    for _ in range(120):
        left = [child for child in left if child.status() != psutil.STATUS_ZOMBIE]
        _, left = psutil.wait_procs(left, timeout=0.5)
    assert not left


def test_it_stops_cleanly_keeps_its_data_and_leaves_nothing_behind(tmp_path):
    data, port = tmp_path / "my kafka, é", free_port()
    oversized = b"x" * (2 << 20)
    with running(port, data) as (process, children):
        producer = Producer(
            {
                "bootstrap.servers": f"127.0.0.1:{port}",
                "transactional.id": "test",
                "message.max.bytes": 4 << 20,
            }
        )
        producer.init_transactions(60)
        producer.begin_transaction()
        producer.produce("kept", oversized)
        producer.commit_transaction(60)
        del producer
        sockets = [one for child in children for one in child.net_connections()]
        assert [one.laddr.ip for one in sockets if one.status == "LISTEN"] == ["127.0.0.1"] * 2

        second = photolore("broker", "--port", free_port(), "--data", data, status=1)
        assert f"another broker is using {data}" in second.stderr

        process.send_signal(signal.SIGTERM)
        assert process.wait(90) == 0
        assert_ended(children)

    port = free_port()
    with running(port, data) as (process, children):
        consumer = Consumer({"bootstrap.servers": f"127.0.0.1:{port}", "group.id": "test"})
        consumer.assign([TopicPartition("kept", 0, 0)])
        assert consumer.poll(60).value() == oversized
        consumer.close()
        process.kill()
        assert_ended(children)

    with running(port, data) as (process, children):
        process.send_signal(signal.SIGINT)
        assert process.wait(90) == 0
        assert_ended(children)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = photolore("broker", "--port", port, "--data", tmp_path, status=1)
    assert f"port {port}: address already in use" in done.stderr


@pytest.mark.parametrize(
    ("says", "error"),
    [
        (None, "none was found"),
        ('java version "1.8.0_402"', "is Java 8, too old"),
        ('openjdk version "11.0.2" 2019-01-15', "is Java 11, too old"),
        ("Unable to locate a Java Runtime.", "does not run: Unable to locate"),
    ],
)
def test_an_unfit_java_is_named_when_no_other_can_be_downloaded(tmp_path, says, error):
    if says:
        (tmp_path / "java").write_text(f"#!/bin/sh\necho '{says}' >&2\n")
        (tmp_path / "java").chmod(0o755)
    environment = os.environ | {"PATH": str(tmp_path), "JAVA_HOME": ""}
    environment |= {"PHOTOLORE_CACHE": str(tmp_path / "cache"), "PIP_NO_INDEX": "1"}
    done = photolore("broker", "--data", tmp_path / "data", status=1, env=environment)
    assert error in done.stderr
    assert "Install Java 17" in done.stderr


def test_with_no_java_one_is_downloaded_and_runs_kafka(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with Broker(tmp_path / "data") as broker:
        assert cache_folder("kafka").resolve() in Path(psutil.Process(broker.pid).exe()).parents
        photolore("publish", "-", "--broker", broker.address, stdin='{"id": "a"}')
        broker.kill()


def test_a_failed_download_leaves_nothing_half_made(tmp_path, monkeypatch):
    monkeypatch.setenv("PHOTOLORE_CACHE", str(tmp_path))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        mirror = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr("jgo.maven._core.DEFAULT_REMOTE_REPOS", {"central": mirror})
        with pytest.raises(BrokerError, match="could not be downloaded"):
            kafka_jars()
    assert not [path for path in (tmp_path / "kafka").iterdir() if path.is_dir()]


def test_a_failed_start_gives_kafkas_reason(tmp_path):
    with pytest.raises(BrokerError, match=r"num\.partitions"):
        Broker(tmp_path, {"num.partitions": "many"}).start()
