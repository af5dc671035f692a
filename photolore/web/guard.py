"""Who may ask: programs on this machine or with the token, and never another site's page."""

from functools import lru_cache
from hmac import compare_digest

from aiohttp import web

from photolore.system.network import is_loopback
from photolore.web.exchange import Refusal

CHALLENGE = {"WWW-Authenticate": 'Bearer realm="Photolore"'}


@lru_cache(maxsize=64)
def _names_loopback(authority: str) -> bool:
    if authority.startswith("["):
        return is_loopback(authority[1:].partition("]")[0])
    return is_loopback(authority.partition(":")[0])


class Guard:
    """The token is never a cookie, so a browser sends it only where our own page asks it to."""

    def __init__(self, token: str | None) -> None:
        self._token = token.encode() if token else None

    def check_site(self, request: web.BaseRequest) -> None:
        """Refuse what a page of another site made the user's browser send."""
        headers = request.headers
        host = headers.get("Host", "localhost")
        # A site can point its own name at 127.0.0.1, and so be its own origin here.
        if self._token is None and not _names_loopback(host):
            raise Refusal(
                403, "host", "ask for localhost or 127.0.0.1; to use another name, set a token"
            )
        site = headers.get("Sec-Fetch-Site")
        if site is None:
            origin = headers.get("Origin")
            if origin is None or origin.partition("://")[2] == host:
                return
        elif site in ("same-origin", "none") or _follows_link_to_page(request):
            return
        raise Refusal(403, "origin", "pages of other sites may not use this service")

    def admits(self, request: web.BaseRequest) -> bool:
        if self._token is None:
            return True
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        offered = given.strip().encode(errors="replace")
        return scheme.lower() == "bearer" and compare_digest(offered, self._token)


def _follows_link_to_page(request: web.BaseRequest) -> bool:
    asked = (request.method, request.path, request.headers.get("Sec-Fetch-Dest"))
    return asked == ("GET", "/", "document")
