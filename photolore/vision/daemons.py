"""Threads for reading images. This file needs none of the extra."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Semaphore, Thread
from typing import TypeVar

T = TypeVar("T")


def in_daemon(turns: Semaphore, work: Callable[[], T]) -> Future[T]:
    """Python waits for an executor's threads at exit, and so would for a store that hangs."""
    future = Future[T]()

    def run() -> None:
        with turns:
            try:
                if future.set_running_or_notify_cancel():
                    future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    Thread(target=run, name="image-reader", daemon=True).start()
    return future
