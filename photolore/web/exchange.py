"""Reading requests and writing answers."""

import codecs
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, TypeVar

import msgspec
from aiohttp import web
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
SWITCH_VALUES = {"true": True, "false": False, "1": True, "0": False, "": True}

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
JSON_HEADERS = CIMultiDict({"Content-Type": "application/json", **PRIVATE_HEADERS})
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


async def read_body(request: web.BaseRequest, limit: int = MAX_BODY_BYTES) -> bytes:
    """The body, whatever its content type says: `curl -d` calls JSON a form."""
    size = request.content_length or 0
    if size <= limit:
        if "Expect" in request.headers:
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0
        content, chunks, size = request.content, [], 0
        try:
            while size <= limit and not content.at_eof():
                chunks.append(await content.readany())
                size += len(chunks[-1])
        except (web.RequestPayloadError, ConnectionError):
            raise Refusal(400, "body", "the body is cut short, or not encoded as it says") from None
        if size <= limit:
            return b"".join(chunks)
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


def read_switches(request: web.BaseRequest, known: Sequence[str]) -> dict[str, bool]:
    """The switches that the query sets. A misspelt one is refused, as it would go unnoticed."""
    switches: dict[str, bool] = {}
    if "?" not in request.raw_path:
        return switches
    for spelt, value in request.query.items():
        name = spelt.replace("-", "_")
        if name not in known:
            offered = " and ".join(known) or "none"
            raise Refusal(400, "query", f"there is no switch {spelt!r} here; it takes {offered}")
        if name in switches or value.lower() not in SWITCH_VALUES:
            raise Refusal(400, "query", f"give {name} once, as true or false")
        switches[name] = SWITCH_VALUES[value.lower()]
    return switches
