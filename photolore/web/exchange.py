"""Reading requests and writing answers."""

import asyncio
import codecs
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, TypeVar

import msgspec
from aiohttp import StreamReader, web
from msgspec import Meta, Raw, Struct
from multidict import CIMultiDict

from photolore.decoding import encode
from photolore.errors import PhotoloreError
from photolore.events import Rejection

T = TypeVar("T")
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]
Routes = dict[str, tuple[str, Handler]]
"""By path: the method that it takes, and its handler."""

MAX_BODY_BYTES = 16 << 20
MAX_LISTED = 50_000
SECONDS_OF_SILENCE = 20
"""What a client gets for its headers, and for each further part of a body or of an answer."""
_PART_BYTES, _MOST_ARRIVING_BYTES = 64 << 10, 10 * MAX_BODY_BYTES
SWITCH_VALUES = {"true": True, "false": False, "1": True, "0": False, "": True}

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
JSON_HEADERS = CIMultiDict({"Content-Type": "application/json", **PRIVATE_HEADERS})
CSV_HEADERS = {"Content-Type": "text/csv; charset=utf-8", **PRIVATE_HEADERS}
_lists = msgspec.json.Decoder(Annotated[list[Raw], Meta(max_length=MAX_LISTED)])


class Problem(Struct, omit_defaults=True):
    """Why nothing of a request was done."""

    code: str
    reason: str
    rejections: list[Rejection] = []


class Refusal(PhotoloreError):
    """Ends a request with a `Problem`."""

    def __init__(
        self,
        status: int,
        code: str,
        reason: str,
        rejections: Sequence[Rejection] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}
        self.problem = Problem(code, reason, list(rejections))

    def response(self) -> web.Response:
        response = answer(self.problem, self.status)
        response.headers.update(self.headers)
        return response


def answer(content: object, status: int = 200) -> web.Response:
    return web.Response(body=encode(content), status=status, headers=JSON_HEADERS)


class _Arriving:
    """Bounds the memory and the time that unfinished bodies take, all together."""

    def __init__(self) -> None:
        self._bytes = 0

    async def read_rest(self, content: StreamReader, start: bytes, limit: int) -> bytes:
        """Stops once the body is past `limit`."""
        body = bytearray(start)
        self._bytes += len(body)
        try:
            while len(body) <= limit and not content.at_eof():
                if len(body) > _PART_BYTES and self._bytes > _MOST_ARRIVING_BYTES:
                    reason = "too many large bodies are arriving at once; send it again"
                    raise Refusal(503, "busy", reason, headers={"Retry-After": "1"})
                due = len(body) + _PART_BYTES
                async with asyncio.timeout(SECONDS_OF_SILENCE):
                    while len(body) < due and (chunk := await content.readany()):
                        body += chunk
                        self._bytes += len(chunk)
            return bytes(body)
        except TimeoutError:
            reason = f"the body stalled for {SECONDS_OF_SILENCE} seconds"
            raise Refusal(408, "timeout", reason) from None
        finally:
            self._bytes -= len(body)


_arriving = _Arriving()


async def write_part(request: web.BaseRequest, response: web.StreamResponse, part: bytes) -> None:
    """Raises `ConnectionError` if the client has gone, or has stopped reading."""
    await response.prepare(request)
    try:
        for start in range(0, len(part), _PART_BYTES):
            async with asyncio.timeout(SECONDS_OF_SILENCE):
                await response.write(part[start : start + _PART_BYTES])
    except TimeoutError:
        if request.transport:
            request.transport.abort()
        raise ConnectionAbortedError from None


async def read_body(request: web.BaseRequest, limit: int = MAX_BODY_BYTES) -> bytes:
    """The body, whatever its content type says: `curl -d` calls JSON a form."""
    if (request.content_length or 0) <= limit:
        if "Expect" in request.headers:
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        content = request.content
        try:
            body = content.read_nowait()
            if not content.at_eof():
                body = await _arriving.read_rest(content, body, limit)
        except (web.RequestPayloadError, ConnectionError):
            raise Refusal(400, "body", "the body is cut short, or not encoded as it says") from None
        if len(body) <= limit:
            return body
    raise Refusal(413, "limit", f"the body is past the limit of {limit:,} bytes")


async def read_events(request: web.BaseRequest) -> tuple[list[bytes], bool]:
    """The events of a body, not yet checked, and whether they came as a list."""
    body = (await read_body(request)).removeprefix(codecs.BOM_UTF8).lstrip()
    if not body.startswith(b"["):
        return [body], False
    try:
        return list(map(bytes, _lists.decode(body))), True
    except msgspec.ValidationError:
        raise Refusal(413, "limit", f"the list is past the limit of {MAX_LISTED:,}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Refusal(400, "json", f"the list cannot be read: {error}") from None


async def read_as(request: web.BaseRequest, kind: type[T]) -> T:
    body = (await read_body(request)).removeprefix(codecs.BOM_UTF8)
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.ValidationError as error:
        raise Refusal(400, "type", f"the body is wrong: {error}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(400, "json", f"the body cannot be read: {error}") from None


def read_switches(
    request: web.BaseRequest, known: Sequence[str], texts: Sequence[str] = ()
) -> dict[str, bool]:
    """The switches that the query sets. A misspelt one is refused, as it would go unnoticed.
    `texts` are parameters that the caller reads itself."""
    switches: dict[str, bool] = {}
    if "?" not in request.raw_path:
        return switches
    for spelt, value in request.query.items():
        name = spelt.replace("-", "_")
        if name in texts:
            if len(request.query.getall(spelt)) > 1:
                raise Refusal(400, "query", f"give {name} once")
            continue
        if name not in known:
            offered = " and ".join([*known, *texts]) or "none"
            raise Refusal(400, "query", f"there is no switch {spelt!r} here; it takes {offered}")
        if name in switches or value.lower() not in SWITCH_VALUES:
            raise Refusal(400, "query", f"give {name} once, as true or false")
        switches[name] = SWITCH_VALUES[value.lower()]
    return switches
