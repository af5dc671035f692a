"""Sends what an agent made, in order and until it is acknowledged, while the agent goes on."""

import asyncio
import logging
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from aiokafka.errors import KafkaError, MessageSizeTooLargeError

from photolore.streams.connection import BrokerUnavailable, described
from photolore.streams.lease import SESSION_SECONDS
from photolore.streams.records import Batch, Output, Then
from photolore.streams.sending import Sender

_MOST_PENDING = 16
_MOST_BYTES = 16 << 20
_SECONDS_BETWEEN_ATTEMPTS = 1
_SECONDS_OF_ATTEMPTS = 60
log = logging.getLogger(__name__)


class _Pending(NamedTuple):
    batch: Batch
    outputs: Sequence[Output]
    then: Then
    size: int


class Outbox:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender
        self._pending: list[_Pending] = []
        self._filled, self._emptied = asyncio.Event(), asyncio.Event()
        self._is_closed = False
        self.problem: str | None = None

    async def put(self, batch: Batch, outputs: Sequence[Output], then: Then) -> None:
        """Call `then` once the outputs are acknowledged, or were dropped as the batch is void."""
        size = sum(sum(map(len, filter(None, output.values))) for output in outputs)
        self._pending.append(_Pending(batch, outputs, then, size))
        self._filled.set()
        while not self._is_closed and (
            len(self._pending) >= _MOST_PENDING
            or sum(send.size for send in self._pending) > _MOST_BYTES
        ):
            self._emptied.clear()
            await self._emptied.wait()

    async def run(self) -> None:
        try:
            while True:
                await self._filled.wait()
                self._filled.clear()
                sends = self._pending.copy()
                await self._deliver(sends)
                del self._pending[: len(sends)]
                self._emptied.set()
                for send in sends:
                    send.then()
        finally:
            self._is_closed = True
            self._emptied.set()

    async def _deliver(self, sends: list[_Pending]) -> None:
        started = monotonic()
        while True:
            valid = [send for send in sends if not send.batch.is_void]
            try:
                await self._attempt(valid)
            except KafkaError as error:
                topics = " or ".join(sorted({one.topic for send in valid for one in send.outputs}))
                problem = f"Kafka did not take a send to {topics}: {described(error)}"
                # A lowered limit needs smaller outputs, so their events must be handled anew.
                if isinstance(error, MessageSizeTooLargeError) or (
                    monotonic() - started > _SECONDS_OF_ATTEMPTS
                ):
                    raise BrokerUnavailable(problem) from error
                if self.problem is None:
                    log.warning("%s. Trying again; nothing is lost", problem)
                self.problem = problem
                await asyncio.sleep(_SECONDS_BETWEEN_ATTEMPTS)
            else:
                self.problem = None
                return

    async def _attempt(self, sends: list[_Pending]) -> None:
        started, was_prompt = monotonic(), False
        try:
            await self._sender.send(output for send in sends for output in send.outputs)
            was_prompt = monotonic() - started < SESSION_SECONDS / 2
        finally:
            for send in sends:
                if not was_prompt or send.batch.is_void:
                    send.batch.late_send(send.outputs)
