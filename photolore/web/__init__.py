"""The HTTP API, the page and the metrics of a running worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from photolore.agents.service import Observer, Service
from photolore.events.mapping import EventMap
from photolore.web import assets, openapi
from photolore.web.accuracy import Accuracy
from photolore.web.annotating import Threads
from photolore.web.api import Api
from photolore.web.guard import Guard
from photolore.web.history import History
from photolore.web.metrics import Meter
from photolore.web.page import PageApi
from photolore.web.recent_photos import RecentPhotos
from photolore.web.server import Router, check_address, listening

__all__ = ["check_address", "serve_web"]


@asynccontextmanager
async def serve_web(
    service: Service, *, host: str, port: int, token: str | None, event_map: EventMap | None = None
) -> AsyncIterator[str]:
    """Serve `service` for as long as the block runs, and yield the URL. Port 0 takes a free one."""
    check_address(host, token)
    guard, board = Guard(token), RecentPhotos()
    api_threads, page_threads = Threads(), Threads()
    meter = Meter(service, Accuracy(page_threads))
    history = History(service, meter)
    # The page's own files hold no data, and it is they that ask for the token.
    files = assets.routes(guard)
    routes = (
        files
        | Api(service, api_threads, meter, board, event_map).routes()
        | PageApi(service, page_threads, meter, board, history).routes()
        | openapi.routes(service, needs_token=bool(token))
    )
    observers: list[Observer] = [meter, board]
    service.observers.extend(observers)
    tasks = [asyncio.create_task(history.run()), asyncio.create_task(meter.accuracy.run())]
    try:
        async with listening(Router(routes, guard, {"/ready", *files}), host, port) as url:
            yield url
    finally:
        for observer in observers:
            service.observers.remove(observer)
        for task in tasks:
            task.cancel()
        for threads in (api_threads, page_threads):
            threads.shutdown(wait=False, cancel_futures=True)
