"""One stretch of a worker's life on Kafka: all its clients, from connecting to the next upset.

Nothing in a session is needed by the next. That one starts from the committed offsets and the
state, as a new process would, so every failure is mended in the one way that crashes are.
"""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

from photolore.streams.connection import BrokerUnavailable, Connection
from photolore.streams.correcting import Corrector
from photolore.streams.examples_reader import ExamplesReader
from photolore.streams.group import Group, open_group
from photolore.streams.group_consumer import GroupConsumer
from photolore.streams.lease import Lease
from photolore.streams.outbox import Outbox
from photolore.streams.sending import Sender, open_sender
from photolore.streams.topic_reader import PositionLost

T = TypeVar("T")


class Session:
    def __init__(self, group: Group, answers: Sender) -> None:
        """Annotations have a sender of their own, so that they never wait behind facts."""
        cluster, sender = group.cluster, group.sender
        self.cluster, self.group, self.sender, self.lease = cluster, group, sender, Lease()
        answers.fence(self.lease)
        answers.partitions = sender.partitions
        names = cluster.names
        self.labels = GroupConsumer(
            cluster,
            names.intake_group,
            names.of_kind("labeled", "reference"),
            Outbox(sender),
            self.lease,
            # Others wait for these commits, to know that a label has been taken in.
            seconds_between_commits=0.02,
            into=names.examples,
        )
        uploads = partial(
            GroupConsumer,
            cluster,
            outbox=Outbox(answers),
            lease=self.lease,
            seconds_between_commits=0.5,
        )
        self.uploads = uploads(names.annotator_group, [names.unlabeled])
        # In a group of its own, so that it goes on while a withdrawal of ours waits for it.
        site = names.site.get("unlabeled")
        self.site_uploads = uploads(names.site_annotator_group, [site]) if site else None
        self.consumers = [one for one in (self.labels, self.uploads, self.site_uploads) if one]
        self.examples = ExamplesReader(cluster, group, self.lease)
        self.corrector = Corrector(cluster)
        self._calls: set[asyncio.Task[Any]] = set()

    @property
    def stream(self) -> str:
        """Changes when an internal topic is made anew."""
        return "+".join(self.cluster.topics[name].id for name in self.cluster.names.internal)

    async def call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine for an outside caller, who gets a `BrokerError` if the session ends."""
        self._calls.add(task := asyncio.create_task(coroutine))
        try:
            await asyncio.wait([task])
        finally:
            self._calls.remove(task)
            task.cancel()
        if task.cancelled():
            raise BrokerUnavailable("the connection to Kafka was lost; try again")
        async with self.cluster.connection.explained():
            return task.result()

    def end_calls(self) -> None:
        for task in self._calls:
            task.cancel()


@asynccontextmanager
async def open_session(connection: Connection) -> AsyncIterator[Session]:
    async with open_group(connection) as group, open_sender(group.cluster) as answers:
        await group.cluster.formats.prepare_output()
        session = Session(group, answers)
        try:
            yield session
        except PositionLost as error:
            raise BrokerUnavailable("Kafka has lost events that this worker had read") from error
        finally:
            session.end_calls()
            await session.corrector.aclose()
