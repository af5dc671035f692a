"""Listening, and the one door that every request comes through."""

import asyncio
import errno
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError

from photolore.errors import PhotoloreError, UsageError
from photolore.system.network import is_loopback
from photolore.web.connections import BoundedServer
from photolore.web.exchange import Refusal, Routes
from photolore.web.guard import CHALLENGE, Guard
from photolore.web.sampling import RateLimit

log = logging.getLogger(__name__)
# The worker has drained by then, and Docker allows both together 10 seconds.
_SECONDS_TO_FINISH = 2.0
_ACCEPTED_AT_ONCE, _BACKLOG = 16, 1024
_log_lines = RateLimit(per_second=0.2, burst=20)


def check_address(host: str, token: str | None) -> None:
    """Raise `UsageError` unless it is safe to listen on `host`."""
    if not token and not is_loopback(host):
        raise UsageError(
            f"other machines could reach {host or 'every address'}, so it needs a token:"
            " set PHOTOLORE_TOKEN to a long random text, or listen on 127.0.0.1"
        )
    if token and not (token.isascii() and token.isprintable() and token == token.strip()):
        raise UsageError("the token must fit a header: printable ASCII, with no space at its ends")


class Router:
    """Every path is fixed, so a dictionary routes them. An application takes no `BoundedServer`."""

    def __init__(self, routes: Routes, guard: Guard, open_paths: Collection[str]) -> None:
        self._routes, self._guard, self._open_paths = routes, guard, open_paths

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path
        try:
            self._guard.check_site(request)
            if not (self._guard.admits(request) or path in self._open_paths):
                reason = "send the token, as the header Authorization: Bearer TOKEN"
                raise Refusal(401, "token", reason, headers=CHALLENGE)
            if path not in self._routes:
                raise Refusal(404, "path", "there is nothing here; /openapi.json lists the paths")
            method, handler = self._routes[path]
            if request.method != method and (request.method, method) != ("HEAD", "GET"):
                allowed = {"Allow": "GET, HEAD" if method == "GET" else method}
                raise Refusal(405, "method", f"{path} takes {method}", headers=allowed)
            return await handler(request)
        except Refusal as refusal:
            return refusal.response()
        except UsageError as error:
            return Refusal(400, "usage", str(error)).response()
        except PhotoloreError as error:
            log.warning("%s failed: %s", path, error)
            return Refusal(503, "unavailable", str(error)).response()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Malformed HTTP gets its 400. aiohttp would also log it, with a header that may be secret.

    Other failures tend to strike every request, and a few lines say as much as thousands.
    """
    error = record.exc_info and record.exc_info[1]
    is_malformed = isinstance(error, HttpProcessingError | web.RequestPayloadError)
    return not is_malformed and bool(_log_lines.take(1))


@asynccontextmanager
async def listening(door: Router, host: str, port: int) -> AsyncIterator[str]:
    """Serve until the block ends, and then let requests in hand finish. Yields the URL."""
    log.addFilter(_is_worth_logging)
    server = BoundedServer(door.handle, access_log=None, logger=log, read_bufsize=1 << 16)
    runner = web.ServerRunner(server, shutdown_timeout=_SECONDS_TO_FINISH)
    await runner.setup()
    listener = await _listen(server, host, port)
    dropping = asyncio.create_task(server.drop_overdue())
    try:
        shown = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        port = listener.sockets[0].getsockname()[1]
        yield f"http://{f'[{shown}]' if ':' in shown else shown}:{port}"
    finally:
        dropping.cancel()
        listener.close()
        await runner.cleanup()


async def _listen(server: web.Server, host: str, port: int) -> asyncio.Server:
    loop = asyncio.get_running_loop()
    try:
        listener = await loop.create_server(server, host, port, backlog=_ACCEPTED_AT_ONCE)
    except (OSError, OverflowError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise UsageError(
                f"port {port} on {host} is in use; choose another with --web-port"
            ) from None
        raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None
    # asyncio accepts a whole backlog before the server can drop any, which would use up the
    # process's files. So only the kernel is given the long one.
    for bound in listener.sockets:
        with bound.dup() as same:
            same.listen(_BACKLOG)
    return listener
