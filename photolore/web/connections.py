"""Bounds on HTTP connections, so that stalled clients neither pile up nor shut others out."""

import asyncio
import resource
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

from aiohttp import web

from photolore.web.exchange import SECONDS_OF_SILENCE

Connection = web.RequestHandler
_MOST_CONNECTIONS = 1024
# Longer than the minute for which proxies commonly keep a connection for its next request.
_SECONDS_IDLE = 75


class BoundedServer(web.Server):
    """aiohttp would take any number of connections, and wait an hour for each one's headers."""

    def __init__(
        self, handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]], **options: Any
    ) -> None:
        super().__init__(self._track, **options)
        self._handle = handle
        # The other half of the process's files are for RocksDB and Kafka.
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._most = min(_MOST_CONNECTIONS, files // 2)
        self._open: dict[Connection, tuple[asyncio.Transport, web.BaseRequest | float]] = {}
        """Longest quiet first: each one's request in hand, or else the time that one is due by."""

    def connection_made(self, handler: Connection, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._open[handler] = transport, monotonic() + SECONDS_OF_SILENCE
        if len(self._open) > self._most:
            self._drop(next(filter(self._waits_for_client, self._open)))

    def connection_lost(self, handler: Connection, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._open.pop(handler, None)

    async def _track(self, request: web.BaseRequest) -> web.StreamResponse:
        self._note(request.protocol, request)
        try:
            return await self._handle(request)
        finally:
            self._note(request.protocol, monotonic() + _SECONDS_IDLE)

    def _note(self, connection: Connection, doing: web.BaseRequest | float) -> None:
        if known := self._open.pop(connection, None):
            self._open[connection] = known[0], doing

    def _waits_for_client(self, connection: Connection) -> bool:
        transport, doing = self._open[connection]
        if isinstance(doing, float):
            return True
        return not doing.content.is_eof() or transport.get_write_buffer_size() > 0

    def _drop(self, connection: Connection) -> None:
        """Closing it would wait for the client to read."""
        self._open.pop(connection)[0].abort()

    async def drop_overdue(self) -> None:
        while True:
            await asyncio.sleep(1)
            now = monotonic()
            for connection, (_, due) in list(self._open.items()):
                if isinstance(due, float) and due < now:
                    self._drop(connection)
