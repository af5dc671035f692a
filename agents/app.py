"""The Faust app: three agents, each reading whole batches from a channel of its own.

Faust's own Kafka transport and web server are off: services feed the channels.
"""

import asyncio
import logging
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable
from typing import NamedTuple

import faust
from faust.transport.base import Transport
from mode import Service

from photolore.streams.records import Batch, Put


class Agents(NamedTuple):
    """For each agent, a coroutine that takes a batch."""

    intake: Put
    learner: Put
    annotator: Put


Job = Callable[[Agents], Awaitable[None]]
Failed = Callable[[Exception], None]
_faust_log = logging.getLogger("faust")


class _NoTransport(Transport):
    """Faust builds a consumer even with Kafka off, and its driver fails on aiokafka 0.15."""

    class Consumer(Service):
        def __init__(self, *arguments: object, **more: object) -> None:
            super().__init__()
            self.unacked = self._unacked_messages = set[object]()


class _App(faust.App):
    logger = _faust_log

    class BootStrategy(faust.App.BootStrategy):
        enable_kafka = enable_web = enable_sensors = False

    def _new_transport(self) -> Transport:
        return _NoTransport([], self, loop=self.loop)

    async def on_first_start(self) -> None:
        """Faust would make a folder for its tables, and there are none."""

    async def on_stop(self) -> None:
        """Faust would flush its own consumer and producer."""

    async def _wait_for_table_recovery_completed(self) -> bool:
        return False


def build_app(handlers: Agents, jobs: Iterable[Job], failed: Failed) -> faust.App:
    """Each job runs as a service, and is given the way into each agent's channel.

    Any error goes to `failed`. Faust would restart the agent, and lose the batch in its hands.
    """
    app = _App("photolore", loop=asyncio.get_running_loop(), web_enabled=False)
    channels = Agents(*(_add_agent(app, *named, failed) for named in handlers._asdict().items()))
    for job in jobs:
        _add_service(app, job, channels, failed)
    app.flow_control.resume()
    return app


def _add_agent(app: faust.App, name: str, handle: Put, failed: Failed) -> Put:
    channel = app.channel(maxsize=1)

    @app.agent(channel, name=name)
    async def agent(batches: AsyncIterable[Batch]) -> None:
        try:
            async for batch in batches:
                await (batch.finish() if batch.is_void else handle(batch))
        except Exception as error:
            failed(error)

    return channel.put


def _add_service(app: faust.App, job: Job, channels: Agents, failed: Failed) -> None:
    @app.service
    class Feeding(Service):
        logger = _faust_log

        @Service.task
        async def work(self) -> None:
            try:
                await job(channels)
            except Exception as error:
                failed(error)
