"""The Faust app, which starts a worker's agents, tasks and timers, and stops all if one fails.

Each agent reads whole batches from a channel of its own. Faust's Kafka driver, which handles one
event at a time, and its web server are off.
"""

import asyncio
import logging
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import NamedTuple

import faust

from photolore.errors import PhotoloreError
from photolore.streams.records import Batch, Put


class Agents(NamedTuple):
    """For each agent, the way into its channel."""

    intake: Put
    learner: Put
    annotator: Put


# Faust logs the traceback of a crash. Our own errors need none, and the command reports them.
_log = logging.getLogger("faust.photolore")
_log.addFilter(lambda line: not (line.exc_info and isinstance(line.exc_info[1], PhotoloreError)))
# A timer's work, such as a compaction, may well take longer than its interval.
logging.getLogger("mode.timers").setLevel(logging.ERROR)


class App(faust.App):
    logger = _log

    class BootStrategy(faust.App.BootStrategy):
        enable_kafka = enable_web = enable_sensors = False

    def __init__(self) -> None:
        # With no prefix, Faust would read variables such as BROKER_URL, which are other programs'.
        super().__init__("photolore", loop=asyncio.get_running_loop(), env_prefix="PHOTOLORE_FAUST")
        self.flow_control.resume()

    async def on_first_start(self) -> None:
        """Faust would make a folder for its tables, and there are none."""

    def add_agent(self, name: str, handle: Put) -> Put:
        channel = self.channel(maxsize=1)

        @self.agent(channel, name=name)
        async def agent(batches: AsyncIterable[Batch]) -> None:
            try:
                async for batch in batches:
                    await (batch.finish() if batch.is_void else handle(batch))
            except Exception as error:
                await self.crash(error)  # A restart of the agent alone would lose its batch.

        return channel.put

    def add_source(self, feed_agents: Callable[[], Awaitable[None]]) -> None:
        """Run it as a service, as Faust stops those before the agents, and tasks after them."""

        @self.service
        class Transport(faust.Service):
            logger = _log

            @faust.Service.task
            async def feed(self) -> None:
                await feed_agents()
