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
from photolore.web.concepts import ConceptApi
from photolore.web.guard import Guard
from photolore.web.history import History
from photolore.web.metrics import Meter
from photolore.web.page import PageApi
from photolore.web.photos import PhotoFinder
from photolore.web.pulse import PulseApi
from photolore.web.recent_photos import RecentPhotos
from photolore.web.review import Dealer
from photolore.web.server import Router, check_address, listening
from photolore.web.trials import TrialApi
from photolore.web.verdicts import VerdictApi

__all__ = ["check_address", "serve_web"]


@asynccontextmanager
async def serve_web(
    service: Service,
    *,
    host: str,
    port: int,
    token: str | None,
    event_map: EventMap | None = None,
    note: str = "",
) -> AsyncIterator[str]:
    """Serve `service` for as long as the block runs, and yield the URL. Port 0 takes a free one.

    The page shows `note` above the stream.
    """
    check_address(host, token)
    guard = Guard(token)
    recent = RecentPhotos(lambda: bool(service.pipeline and service.pipeline.settings.all_scores))
    api_threads, page_threads = Threads(), Threads()
    meter = Meter(service, Accuracy(page_threads))
    history, dealer = History(service, meter), Dealer(service, page_threads)
    finder = PhotoFinder(service, page_threads, recent)
    concepts = ConceptApi(service, page_threads, finder)
    # The page's own files hold no data, and it is they that ask for the token.
    files = assets.routes(guard)
    routes = (
        files
        | Api(service, api_threads, meter, recent, event_map).routes()
        | dealer.routes()
        | PulseApi(service, meter, history, finder, concepts.want, note).routes()
        | PageApi(service, page_threads, finder, dealer).routes()
        | VerdictApi(service, finder).routes()
        | concepts.routes()
        | TrialApi(service, page_threads).routes()
        | openapi.routes(service, needs_token=bool(token))
    )
    observers: list[Observer] = [meter, recent]
    service.observers.extend(observers)
    tasks = [asyncio.create_task(one.run()) for one in (history, meter.accuracy, concepts)]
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
