"""Image roots on a web server or in an object store."""

import time
from collections.abc import Callable
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from urllib.parse import quote

import aiohttp
import fsspec
from fsspec.asyn import sync
from fsspec.implementations.local import LocalFileSystem
from yarl import URL

from photolore.errors import UsageError
from photolore.vision.limits import ImageError, SlowImageError, check_bytes
from photolore.vision.roots import FORBIDDEN, MISSING

_CHUNK_BYTES = 1 << 20
_BYTES_IN_MEMORY = 8 << 20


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
        self._seconds = seconds
        self._server = fsspec.filesystem("http", client_kwargs={"trust_env": True})
        self._session = sync(self._server.loop, self._server.set_session)

    def open(self, parts: list[str]) -> IO[bytes]:
        def download(file: IO[bytes]) -> None:
            path = "/".join(quote(part, safe="") for part in parts)
            url = URL(f"{self._prefix}/{path}{self._query}", encoded=True)
            sync(self._server.loop, self._download, url, file)

        return _downloaded(download, self._seconds)

    # fsspec's own calls follow redirects, and read a body of any length.
    async def _download(self, url: URL, file: IO[bytes]) -> None:
        timeout = aiohttp.ClientTimeout(total=self._seconds)
        async with self._session.get(url, allow_redirects=False, timeout=timeout) as response:
            _check_status(response.status)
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
            self._store, prefix = fsspec.url_to_fs(root)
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

    def open(self, parts: list[str]) -> IO[bytes]:
        def download(file: IO[bytes]) -> None:
            deadline = time.monotonic() + self._seconds
            # A file system's own `open` expands neither globs nor chains; `fsspec.open` would.
            with self._store.open("/".join([self._prefix, *parts]), "rb") as source:
                check_bytes(getattr(source, "size", None) or 0)
                while chunk := source.read(_CHUNK_BYTES):
                    check_bytes(file.tell() + len(chunk))
                    file.write(chunk)
                    if time.monotonic() > deadline:
                        raise TimeoutError

        return _downloaded(download, self._seconds)


def _check_status(status: int) -> None:
    if status == HTTPStatus.OK:
        return
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        raise ImageError(MISSING)
    if status // 100 == 3:
        raise ImageError(f"the image server redirects (HTTP {status}), which is never followed")
    busy = status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    raise ImageError(f"the image server answered HTTP {status}", passing=busy or status >= 500)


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
            return ImageError(FORBIDDEN)
    return ImageError(f"the image could not be fetched ({type(error).__name__})", passing=True)
