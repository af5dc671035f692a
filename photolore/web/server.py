"""Listening, and the one door that every request comes through."""

import errno
import logging
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError

from photolore.errors import PhotoloreError, UsageError
from photolore.web.exchange import Refusal, Routes
from photolore.web.guard import CHALLENGE, Guard, is_loopback

log = logging.getLogger(__name__)
# The worker has drained by then, and Docker allows both together 10 seconds.
_SECONDS_TO_FINISH = 2.0


def check_address(host: str, token: str | None) -> None:
    """Raise `UsageError` unless it is safe to listen on `host`."""
    if not token and not is_loopback(host):
        raise UsageError(
            f"other machines could reach {host or 'every address'}, so it needs a token:"
            " set PHOTOLORE_TOKEN to a long random text, or listen on 127.0.0.1"
        )
    if token and not (token.isascii() and token.isprintable() and token == token.strip()):
        raise UsageError("the token must fit a header: printable ASCII, with no space at its ends")


class Door:
    """Every path is fixed, so a dictionary routes them, in less time than an application would."""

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


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Malformed HTTP gets its 400. aiohttp would also log it, with a header that may be secret."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)


@asynccontextmanager
async def listening(door: Door, host: str, port: int) -> AsyncIterator[str]:
    """Serve until the block ends, and then let requests in hand finish. Yields the URL."""
    log.addFilter(_is_our_fault)
    server = web.Server(door.handle, access_log=None, logger=log)
    runner = web.ServerRunner(server, shutdown_timeout=_SECONDS_TO_FINISH)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port, backlog=1024).start()
        except (OSError, OverflowError, UnicodeError) as error:
            if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
                raise UsageError(
                    f"port {port} on {host} is in use; choose another with --web-port"
                ) from None
            raise UsageError(f"cannot listen on {host}, port {port}: {error}") from None
        shown = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        yield f"http://{f'[{shown}]' if ':' in shown else shown}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
