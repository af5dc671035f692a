"""Runs a worker as the whole of a process."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from photolore.agents.worker import Worker

# How long a fit may keep the interpreter from an annotation. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0005
# A batch makes tens of thousands of objects, and no cycles.
_OBJECTS_PER_COLLECTION = 100_000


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
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    async with running(worker):
        await worker.is_ready.wait()
        gc.freeze()
        await asyncio.Event().wait()


def stop_on_signals(worker: Worker) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, worker.stop)
