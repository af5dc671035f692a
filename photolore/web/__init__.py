"""The HTTP API, the page and the metrics of a running worker."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from photolore.service import Service
from photolore.web.annotating import Threads
from photolore.web.api import Api
from photolore.web.guard import Guard
from photolore.web.server import Door, check_address, listening

__all__ = ["check_address", "serve_web"]


@asynccontextmanager
async def serve_web(
    service: Service, *, host: str, port: int, token: str | None
) -> AsyncIterator[str]:
    """Serve `service` for as long as the block runs, and yield the URL. Port 0 takes a free one."""
    check_address(host, token)
    with Threads() as threads:
        routes = Api(service, threads, [], lambda *_: None).routes()
        async with listening(Door(routes, Guard(token), {"/ready"}), host, port) as url:
            yield url
