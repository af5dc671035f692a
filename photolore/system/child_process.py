"""Calls functions in another process, as Python keeps a process to one core.

A `ProcessPoolExecutor` would run the user's main script again in the child, leave the child behind
when its parent is killed, and not pass a `SharedFile`.
"""

import logging
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from queue import SimpleQueue
from threading import Thread, main_thread
from typing import Any, TypeVar

from photolore.errors import PhotoloreError
from photolore.system.memory import collect_rarely
from photolore.system.sharing import SharedFile

T = TypeVar("T")
_SECONDS_TO_END = 1
_START = f"import sys, {__name__} as child; child.serve(*map(int, sys.argv[2:]))"


class ProcessDied(Exception):
    """The child ended before it answered."""


class ChildProcess:
    """It answers in the order that it was asked, and its logs appear as this process's."""

    def __init__(self, name: str) -> None:
        """`name` shows in the list of processes."""
        (self._requests, requests), (self._replies, replies) = Pipe(), Pipe()
        with requests, replies:
            theirs = requests.fileno(), replies.fileno()
            # In a group of its own, so that Ctrl-C leaves it to finish the work in hand.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, f"photolore-{name}", *map(str, theirs)],
                stdin=subprocess.PIPE,
                pass_fds=theirs,
                process_group=0,
            )
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self.pid = self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, work: Callable[..., T], *arguments: object) -> Future[T]:
        """`work` is a module's function. An argument, or its result, may be a `SharedFile`.

        Do not cancel the future, as its answer would go to the next one.
        """
        sent = self._sender.submit(_send, self._requests, work, *arguments)
        return self._receiver.submit(self._reply_to, sent)

    def _reply_to(self, sent: Future[None]) -> Any:
        try:
            sent.result()
            reply, records = _receive(self._replies)
        except Exception as error:
            self._process.kill()  # or a later answer could be taken for this one
            raise ProcessDied(f"status {self._process.wait()}") from error
        for record in records:
            logging.getLogger(record.name).handle(record)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        """Interrupt its work, and wait for it to end."""
        with suppress(subprocess.TimeoutExpired, ValueError):
            self._process.communicate(timeout=_SECONDS_TO_END)
        self._process.kill()
        self._process.wait()
        self._sender.shutdown()
        self._receiver.shutdown()
        self._requests.close()
        self._replies.close()


def _send(link: Connection, *parts: object) -> None:
    files = {at: part for at, part in enumerate(parts) if isinstance(part, SharedFile)}
    link.send(([None if at in files else part for at, part in enumerate(parts)], list(files)))
    for file in files.values():
        send_handle(link, file.descriptor, 0)


def _receive(link: Connection) -> list[Any]:
    parts, files = link.recv()
    for at in files:
        parts[at] = SharedFile(recv_handle(link))
    return parts


def serve(requests_descriptor: int, replies_descriptor: int) -> None:
    """The child's side."""
    requests, replies = Connection(requests_descriptor), Connection(replies_descriptor)
    logs = SimpleQueue[logging.LogRecord]()
    logging.basicConfig(format="%(message)s", handlers=[QueueHandler(logs)])
    # As an exception, so that unfinished files are removed on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        Thread(target=_end_with_parent, daemon=True).start()
        collect_rarely()
        while True:
            reply = _outcome(*_receive(requests))
            _send(replies, reply, [logs.get() for _ in range(logs.qsize())])
    os._exit(0)  # Freeing a large model object by object takes long.


def _outcome(work: Callable[..., object], *arguments: object) -> object:
    try:
        return work(*arguments)
    except PhotoloreError as error:
        return error
    except Exception:
        return RuntimeError(traceback.format_exc())


def _end_with_parent() -> None:
    """Standard input ends when the parent closes it, or dies."""
    os.read(0, 1)
    signal.pthread_kill(main_thread().ident or 0, signal.SIGTERM)
