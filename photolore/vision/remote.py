"""Image roots on a web server or in an object store."""

import time
from collections.abc import Callable
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple
from urllib.parse import quote

import aiohttp
import fsspec
from fsspec.asyn import sync
from fsspec.implementations.local import LocalFileSystem
from yarl import URL

from photolore.errors import UsageError
from photolore.vision.image_paths import below_url, parts_of
from photolore.vision.limits import FORBIDDEN, MISSING, ImageError, SlowImageError, check_bytes

_CHUNK_BYTES = 1 << 20
_BYTES_IN_MEMORY = 8 << 20
_PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_DENIED_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class _ImageRequest(NamedTuple):
    url: URL
    is_signed: bool
    """By the event, and not by the root."""


class WebServer:
    """An HTTP prefix. Its user name, password and query go along with every request."""

    def __init__(self, root: str, seconds: float) -> None:
        try:
            url = URL(root)
        except ValueError:
            url = URL()
        if not url.host:
            raise UsageError("--images: the URL has no valid host and port")
        self._prefix = str(url.with_query(None).with_fragment(None)).rstrip("/")
        # As typed, since a signature covers the query's exact spelling.
        self._query = "".join(root.partition("#")[0].partition("?")[1:])
        self._root, self._seconds = root, seconds
        self._server = fsspec.filesystem("http", client_kwargs={"trust_env": True})
        self._session = sync(self._server.loop, self._server.set_session)

    def locate(self, image: str) -> _ImageRequest:
        if image.lower().startswith(("http://", "https://")):
            path, query = below_url(self._root, image)
        else:
            path, query = "/".join(quote(part, safe="") for part in parts_of(image)), ""
        # The root's own query may be what confines it, so no event replaces that.
        is_signed = bool(query) and not self._query
        query = f"?{query}" if is_signed else self._query
        return _ImageRequest(URL(f"{self._prefix}/{path}{query}", encoded=True), is_signed)

    def open(self, request: _ImageRequest) -> IO[bytes]:
        def download(file: IO[bytes]) -> None:
            sync(self._server.loop, self._download, request, file)

        return _downloaded(download, self._seconds)

    # fsspec's own calls follow redirects, and read a body of any length.
    async def _download(self, request: _ImageRequest, file: IO[bytes]) -> None:
        url, timeout = request.url, aiohttp.ClientTimeout(total=self._seconds)
        async with self._session.get(url, allow_redirects=False, timeout=timeout) as response:
            _check_status(response.status, request.is_signed)
            check_bytes(response.content_length or 0)
            async for chunk in response.content.iter_chunked(_CHUNK_BYTES):
                check_bytes(file.tell() + len(chunk))
                file.write(chunk)


class ObjectStore:
    """A prefix in any store that fsspec has a driver for."""

    def __init__(self, root: str, seconds: float) -> None:
        scheme = root.partition("://")[0]
        if "::" in root:
            raise UsageError("--images: give a folder or one URL, not a chain of file systems")
        try:
            self._store, prefix = fsspec.url_to_fs(root, use_listings_cache=False)
        except ImportError as error:
            raise UsageError(f"--images: {scheme}:// needs a driver. {error}") from None
        except Exception as error:
            raise UsageError(
                f"--images: cannot open this {scheme}:// URL ({type(error).__name__})"
            ) from None
        if isinstance(self._store, LocalFileSystem):
            raise UsageError("--images: give a local folder by its path")
        if not prefix:
            raise UsageError(f"--images: give a bucket or folder after {scheme}://")
        self._prefix, self._seconds = prefix.rstrip("/"), seconds
        self._url = root.rstrip("/") + "/"

    def locate(self, image: str) -> list[str]:
        return parts_of(image.removeprefix(self._url))

    def open(self, parts: list[str]) -> IO[bytes]:
        def download(file: IO[bytes]) -> None:
            # These two calls expand neither globs nor chains; `cat` and `fsspec.open` would.
            path, deadline = "/".join([self._prefix, *parts]), time.monotonic() + self._seconds
            info = self._store.info(path, **self._until(deadline))
            if info["type"] == "directory":
                raise IsADirectoryError
            check_bytes(size := info["size"])
            for start in range(0, size, _BYTES_IN_MEMORY):
                end = min(start + _BYTES_IN_MEMORY, size)
                file.write(
                    self._store.cat_file(path, start=start, end=end, **self._until(deadline))
                )

        return _downloaded(download, self._seconds)

    def _until(self, deadline: float) -> dict[str, float]:
        """fsspec can cut short the calls of an asynchronous driver, as all cloud drivers are."""
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return {"timeout": left} if self._store.async_impl else {}


def _check_status(status: int, is_signed: bool) -> None:
    if status == HTTPStatus.OK:
        return
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise ImageError(MISSING)
    if status // 100 == 3:
        raise ImageError(f"the image server redirects (HTTP {status}), which is never followed")
    # The root's credentials are renewed when they expire, and an event's signature is not.
    is_denied_for_now = status in _DENIED_STATUSES and not is_signed
    passing = is_denied_for_now or status in _PASSING_STATUSES or status >= 500
    raise ImageError(f"the image server answered HTTP {status}", passing=passing)


def _downloaded(download: Callable[[IO[bytes]], None], seconds: float) -> IO[bytes]:
    file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (the caller closes it)
    try:
        download(file)
    except Exception as error:
        file.close()
        raise _refusal(error, seconds) from None
    file.seek(0)
    return file


def _refusal(error: Exception, seconds: float) -> ImageError:
    """Never the error's own text, which may hold the root's URL and so its credentials."""
    match error:
        case ImageError():
            return error
        case TimeoutError():
            return SlowImageError(seconds)
        case FileNotFoundError() | IsADirectoryError() | NotADirectoryError() | UnicodeError():
            return ImageError(MISSING)
        case PermissionError():
            return ImageError(FORBIDDEN, passing=True)
    return ImageError(f"the image could not be fetched ({type(error).__name__})", passing=True)
