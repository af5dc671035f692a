"""A real `photolore serve`, and a client for it."""

import http.client
import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

from tests.support import PHOTOLORE, free_port


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Served:
    def __init__(self, port, log, token=None):
        self.port, self.log, self.url = port, log, f"http://127.0.0.1:{port}"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def ask(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, self._headers if headers is None else headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, status=200, headers=None):
        reply = self.ask("GET", path, headers=headers)
        assert reply.status == status, reply.body
        return reply

    def post(self, path, content, status=200, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        reply = self.ask("POST", path, body, headers)
        assert reply.status == status, reply.body
        return reply.json if reply.body else None

    def concepts(self, photo):
        return {one["id"]: one for one in self.post("/annotate", photo)["concepts"]}

    def learned(self):
        return self.get("/status").json["photos"]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").body.decode())
        samples = [sample for family in families for sample in family.samples]
        return next((s.value for s in samples if (s.name, s.labels) == (name, labels)), None)


def eventually(check, seconds=60):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


@contextmanager
def serving(folder, *arguments, token=None):
    port, log = free_port(), folder / "serve.log"
    variables = {name: value for name, value in os.environ.items() if "PHOTOLORE_" not in name}
    variables |= {name: os.environ[name] for name in os.environ.keys() & {"PHOTOLORE_CACHE"}}
    command = [*PHOTOLORE, "serve", "--state", folder / "state", "--web-port", port, *arguments]
    with log.open("wb") as stderr:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env=variables | ({"PHOTOLORE_TOKEN": token} if token else {}),
        )
    served = Served(port, log, token)
    served.process = process

    def is_ready():
        assert process.poll() is None, log.read_text()
        with suppress(ConnectionError):
            return served.ask("GET", "/ready").status == 200

    try:
        eventually(is_ready, 300)
        yield served
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
    assert process.returncode == 0, log.read_text()
    assert "Traceback" not in log.read_text(), log.read_text()
