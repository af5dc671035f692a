"""The page's files, served as they are."""

from functools import partial
from pathlib import Path

from aiohttp import web

from photolore.web.exchange import PRIVATE_HEADERS, Routes
from photolore.web.guard import CHALLENGE, Guard

_FOLDER = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # The browser then refuses to parse any string as HTML, so users' text can only be text.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    **PRIVATE_HEADERS,
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "DENY",
}


def routes(guard: Guard) -> Routes:
    files = {f"/static/{file.name}": file for file in _FOLDER.iterdir() if file.suffix in _TYPES}
    files["/"] = files.pop("/static/index.html")
    return {
        path: ("GET", partial(_respond, guard, file.read_bytes(), _TYPES[file.suffix]))
        for path, file in files.items()
    }


async def _respond(guard: Guard, body: bytes, kind: str, request: web.BaseRequest) -> web.Response:
    response = web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)
    if request.path == "/" and not guard.admits(request):
        response.set_status(401)
        response.headers.update(CHALLENGE)
    return response
