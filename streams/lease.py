"""Notices that this process stood still for so long that its group may have gone on without it."""

import asyncio
from time import monotonic

from photolore.streams.connection import BrokerUnavailable

SESSION_SECONDS = 8
"""After this long without a heartbeat, Kafka gives a worker's partitions to the others."""
HEARTBEAT_SECONDS = 1
_LONGEST_GAP = SESSION_SECONDS - HEARTBEAT_SECONDS


class Lease:
    """The right to act on what was read. Once over, it stays so."""

    def __init__(self) -> None:
        self._renewed: float | None = None
        self._has_ended = False

    @property
    def is_over(self) -> bool:
        return self._has_ended or bool(self._renewed and monotonic() - self._renewed > _LONGEST_GAP)

    async def run(self) -> None:
        try:
            while not self.is_over:
                self._renewed = monotonic()
                await asyncio.sleep(0.25)
            raise BrokerUnavailable("this worker was paused, and may have lost its partitions")
        finally:
            self._has_ended = True
