"""`POST /annotate`, one photo a request."""

import selectors
import socket
import time
from contextlib import ExitStack
from itertools import cycle

import msgspec

from benchmarks.speed import workload
from benchmarks.speed.bench import Bench, Row
from benchmarks.speed.processes import RIVALS, free_port, is_ready, running, serving, wait_until

_CLIENTS = 32
# A million would take minutes a turn. Fewer count against us, as more of their tags are new.
_SHARE_OF_PHOTOS = 0.2
_HEAD = (
    b"POST /annotate HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
)


def annotating(bench: Bench) -> list[Row]:
    row = Row(f"`POST /annotate`, {_CLIENTS} clients", "fastText behind aiohttp", "photos/s", 1)
    bodies = list(map(msgspec.json.encode, workload.uploads(int(bench.photos * _SHARE_OF_PHOTOS))))
    for _ in range(bench.repeats):
        with serving("--state", bench.state) as (_, port):
            row.ours.append(requests_a_second(port, bodies))
        port = free_port()
        with running(*RIVALS, "http", port, *bench.rival_model) as rival:
            wait_until(lambda port=port: is_ready(port), rival)
            row.theirs.append(requests_a_second(port, bodies))
    return [row]


def requests_a_second(port: int, bodies: list[bytes]) -> float:
    """On bare sockets, as an HTTP library would be slower than the servers."""
    requests = cycle([_HEAD % (port, len(body)) + body for body in bodies])
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for _ in range(_CLIENTS):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(client, selectors.EVENT_READ, bytearray())
            client.sendall(next(requests))
        answered, started = 0, time.perf_counter()
        while answered < len(bodies):
            for key, _ in selector.select(1):
                key.data.extend(key.fileobj.recv(65536))
                if key.data.endswith(b'"}'):  # an annotation ends with its model
                    assert key.data.startswith(b"HTTP/1.1 200"), key.data
                    key.data.clear()
                    key.fileobj.sendall(next(requests))
                    answered += 1
    return answered / (time.perf_counter() - started)
