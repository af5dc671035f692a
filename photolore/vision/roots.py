"""The place below which images are read."""

import errno
import os
import stat
from pathlib import Path
from typing import IO, Any, Protocol
from urllib.parse import unquote

from photolore.errors import UsageError
from photolore.vision.image_paths import OUTSIDE, parts_of
from photolore.vision.limits import FETCH_SECONDS, FORBIDDEN, MISSING, ImageError, check_bytes


class Root(Protocol):
    def locate(self, image: str) -> Any:
        """Where an event's path or URL leads. An ImageError if that is not below the root."""

    def open(self, location: Any, /) -> IO[bytes]:
        """A seekable file of allowed size, or an ImageError."""


def open_root(root: str, seconds: float = FETCH_SECONDS) -> Root:
    """A folder, an HTTP prefix or an object store's prefix. `seconds` bounds one download."""
    if "://" not in root or root.startswith("file://"):
        return Folder(Path(root.removeprefix("file://")).expanduser())
    from photolore.vision.remote import ObjectStore, WebServer

    if root.lower().startswith(("http://", "https://")):
        return WebServer(root, seconds)
    return ObjectStore(root, seconds)


class Folder:
    """A local folder. Links are followed as long as they end inside it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise UsageError(f"--images: {folder} is not a folder")
        self._folder = folder.absolute()

    def locate(self, image: str) -> list[str]:
        if image.startswith("file://"):
            image = unquote(image).removeprefix(f"file://{self._folder}/")
        return parts_of(image)

    def open(self, parts: list[str]) -> IO[bytes]:
        try:
            folder = self._folder.resolve()
            path = Path(os.path.realpath(folder.joinpath(*parts)))
            if folder not in path.parents:
                raise ImageError(OUTSIDE)
            return _open_without_links(folder, path.relative_to(folder).parts)
        except (OSError, UnicodeError) as error:
            refusal = _refusal(error)
        if not refusal.passing and self._looks_unmounted():
            raise ImageError("the image folder is empty or gone", passing=True)
        raise refusal

    def _looks_unmounted(self) -> bool:
        try:
            with os.scandir(self._folder) as entries:
                return not any(entries)
        except OSError as error:
            return not isinstance(error, PermissionError)


def _open_without_links(folder: Path, parts: tuple[str, ...]) -> IO[bytes]:
    """Go down step by step, so that a link made since the path was checked leads nowhere."""
    here = os.open(folder, os.O_DIRECTORY)
    try:
        for part in parts[:-1]:
            above, here = here, os.open(part, os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=here)
            os.close(above)
        check_file(os.stat(parts[-1], dir_fd=here, follow_symlinks=False))
        return os.fdopen(os.open(parts[-1], os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=here), "rb")
    finally:
        os.close(here)


def check_file(status: os.stat_result) -> None:
    """Refuse, before it is opened, a file that is too big or that could block or never end."""
    if not stat.S_ISREG(status.st_mode):
        raise ImageError("the image is not a regular file")
    check_bytes(status.st_size)


def _refusal(error: OSError | UnicodeError) -> ImageError:
    no_such_file = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)
    if isinstance(error, UnicodeError) or error.errno in no_such_file:
        return ImageError(MISSING)
    if isinstance(error, PermissionError):
        return ImageError(FORBIDDEN, passing=True)
    return ImageError(f"the image could not be read: {error.strerror}", passing=True)
