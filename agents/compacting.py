"""Compacts a worker's state some time after a photo was forgotten, or when asked to."""

import logging
import time

from photolore.agents.context import Thread
from photolore.errors import StateError
from photolore.state.compacting import request_file
from photolore.state.store import State

log = logging.getLogger(__name__)


class Compactor:
    def __init__(self, state: State, fits: Thread, erase_within: float) -> None:
        """It shares the thread of the fits. One under way would keep the old files, and then save
        a model made from them."""
        self._state, self._fits, self._erase_within = state, fits, erase_within
        self._request, self._retry_at = request_file(state.folder), 0.0
        self.problem: str | None = None

    async def compact_if_due(self) -> None:
        # Half of the time gathers more photos, and half is left for the work.
        since = self._state.summary.forgotten_at
        is_due = since and abs(time.time() - since) > self._erase_within / 2
        if (is_due or self._request.exists()) and time.monotonic() > self._retry_at:
            try:
                await self.compact()
            except StateError as error:
                log.error("forgotten photos are still on the disk: %s", error)
                self._retry_at = time.monotonic() + self._erase_within / 60

    async def compact(self) -> None:
        """Return once nothing that was forgotten so far is in the state's folder."""

        def work() -> None:
            is_asked = self._request.exists()
            if is_asked or self._state.summary.forgotten_at:
                self._state.compact()
            if is_asked:
                self._request.unlink(missing_ok=True)

        try:
            await self._fits.run(work)
        except StateError as error:
            self.problem = str(error)
            raise
        self.problem = None
