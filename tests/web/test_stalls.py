"""Clients that stall are dropped, and hold up nobody meanwhile."""

import json
import resource
import socket
from contextlib import ExitStack, suppress

import pytest

from tests.workers import WorkerProcess, eventually

HEAD = b"POST /annotate%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
FILES = 256


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (FILES, FILES))

    with WorkerProcess(tmp_path_factory.mktemp("stalls"), preexec_fn=few_files) as running:
        yield running.ready()
        assert "Traceback" not in running.log


@pytest.fixture
def send(worker):
    """Opens a connection, sends some bytes, and leaves it open."""
    with ExitStack() as stack:

        def connect(start):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", worker.port), 60))
            with suppress(ConnectionError):
                client.sendall(start)
            return client

        yield connect


def answer_to(client):
    """All that comes before the connection ends."""
    received = bytearray()
    with suppress(ConnectionError):
        while more := client.recv(1 << 20):
            received += more
    return received


def worker_has_closed(client):
    """Found out without reading, which would let the worker go on."""
    try:
        client.send(b"\r\n")
    except ConnectionError:
        return True


@pytest.mark.parametrize("start", [b"GET /ready HTTP/1.1\r\nHo", HEAD % (b"", 100) + b"{"])
def test_more_half_sent_requests_than_open_files_shut_nobody_out(worker, send, start):
    for _ in range(FILES + 40):
        send(start)
    assert worker.ask("/ready", timeout=15)[0] == 200
    assert worker.ask("/learn?wait", {"id": "a", "concepts": []})[0] == 200
    assert len(worker.log) < 10_000


def test_stalled_clients_hold_bounded_memory_and_are_dropped(worker, send):
    photos = json.dumps([{"id": "p"}] * 5000).encode()
    never_reads = send(HEAD % (b"?all_scores", len(photos)) + photos)
    headers = send(b"GET /ready HTTP/1.1\r\nHo")
    bodies = [send(HEAD % (b"", 16 << 20) + b" " * (15 << 20)) for _ in range(14)]
    assert worker.ask("/annotate", {"id": "small"})[0] == 200

    statuses = [int(body.recv(12)[-3:]) for body in bodies]
    assert set(statuses) == {408, 503} and statuses.count(408) <= 10
    assert answer_to(headers) == b""
    eventually(lambda: worker_has_closed(never_reads), 60)
    assert not answer_to(never_reads).endswith(b"]\r\n0\r\n\r\n")
    assert worker.ask("/annotate", [{"id": "p", "title": "x" * 500}] * 1000)[0] == 200


def test_a_failure_that_strikes_every_request_does_not_flood_the_log(tmp_path):
    with socket.socket() as no_broker:
        no_broker.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{no_broker.getsockname()[1]}"
        with WorkerProcess(tmp_path, "--broker", address) as worker:
            eventually(worker.status)
            for _ in range(200):
                assert worker.ask("/forget", {"ids": ["a"]})[0] == 503
            assert 0 < worker.log.count("/forget failed") < 50
