"""A second process that annotates, as Python keeps a process to one core.

It holds nothing but a copy of the pipeline, and ends when its socket closes.
"""

import pickle
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from photolore.annotating.pipeline import Pipeline
from photolore.system.memory import collect_rarely

T = TypeVar("T")
Events = Sequence[bytes]
_SIZE_BYTES = 8


class ScoringProcess:
    """Ask it from one thread. It answers in the order that it was asked."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that Ctrl-C leaves it to finish the batches in hand.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=theirs.fileno(),
                start_new_session=True,
            )
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._held: Pipeline | None = None

    def takes(self, pipeline: Pipeline) -> bool:
        return pipeline.is_portable and self._process.poll() is None

    def submit(
        self, work: Callable[[Pipeline, Events], T], pipeline: Pipeline, events: Events
    ) -> Future[T]:
        """`work` is a module's function. The future fails if it does, or the process has gone."""
        new = None if pipeline is self._held else pickle.dumps(pipeline)
        self._held = pipeline
        sent = self._sender.submit(_send, self._socket, (work, new, events))
        return self._receiver.submit(self._reply_to, sent)

    def _reply_to(self, sent: Future[None]) -> Any:
        try:
            sent.result()
            reply = _receive(self._socket)
        except Exception:
            self._end()  # or a later answer could be taken for this one
            raise
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _end(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self._end()
        self._sender.shutdown()
        self._receiver.shutdown()
        self._socket.close()


def _send(link: socket.socket, message: object) -> None:
    packed = pickle.dumps(message)
    link.sendall(len(packed).to_bytes(_SIZE_BYTES))
    link.sendall(packed)


def _receive(link: socket.socket) -> Any:
    return pickle.loads(_read(link, int.from_bytes(_read(link, _SIZE_BYTES))))


def _read(link: socket.socket, size: int) -> bytes:
    """In one call, unless a signal cuts it short: each call waits for the GIL."""
    content = b""
    while len(content) < size:
        if not (more := link.recv(size - len(content), socket.MSG_WAITALL)):
            raise EOFError("the other process has gone")
        content += more
    return content


def _assist(link: socket.socket) -> None:
    collect_rarely()
    while True:
        work, new, events = _receive(link)
        if new:
            pipeline = pickle.loads(new)
        try:
            reply = work(pipeline, events)
        except Exception as error:
            reply = RuntimeError(repr(error))
        _send(link, reply)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _assist(socket.socket(fileno=0))
