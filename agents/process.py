"""Runs a worker as the whole of a process."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiokafka.errors import KafkaError

from photolore.agents.worker import Worker
from photolore.system.memory import collect_rarely, switch_promptly


@asynccontextmanager
async def running(worker: Worker) -> AsyncIterator[None]:
    """Run a worker beside the block, and drain it afterwards. If it stops, so does the block."""
    block, task = asyncio.current_task(), asyncio.create_task(worker.run())
    assert block is not None

    def interrupt(task: asyncio.Task[None]) -> None:
        block.cancel()

    task.add_done_callback(interrupt)
    try:
        yield
    except asyncio.CancelledError:
        if not task.done() or block.uncancel():
            raise
    finally:
        task.remove_done_callback(interrupt)
        worker.stop()
        await task


async def run_until_signalled(worker: Worker) -> None:
    """Run a worker until SIGTERM or Ctrl-C, which drain it."""
    stop_on_signals(worker)
    asyncio.get_running_loop().set_exception_handler(_log_unless_kafkas)
    switch_promptly()
    async with running(worker):
        await worker.is_ready.wait()
        collect_rarely()
        await asyncio.Event().wait()


def _log_unless_kafkas(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A request that was given up with its session may still fail, and that means nothing."""
    if not isinstance(context.get("exception"), KafkaError):
        loop.default_exception_handler(context)


def stop_on_signals(worker: Worker) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, worker.stop)
