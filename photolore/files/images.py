"""Image files and folders of them, as photos that carry their own keywords and EXIF."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from photolore.decoding import encode
from photolore.errors import EventError, UsageError
from photolore.events import Place
from photolore.files.chunk import Record, refusal
from photolore.vision import IMAGE_SUFFIXES, require_extra


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def find_images(path: Path) -> list[Path]:
    """The image itself, or those anywhere below a folder by name, hidden ones aside."""
    found = list(_below(path)) if path.is_dir() else [path]
    if not found:
        raise UsageError(
            f"the folder {path} holds no images and no meta/tags; name the files to read"
        )
    require_extra()
    return found


def _below(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename} cannot be read: {error.strerror}")

    for folder, folders, files in os.walk(top, onerror=refuse):
        # Such names hold thumbnails and resource forks, not the user's photos.
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@", "__MACOSX")))
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(is_image, paths)


def read_images(paths: Iterable[Path], root: str | None) -> Iterator[Record]:
    from photolore.vision.metadata import photo_of_file

    for path in paths:
        try:
            yield Place(file=str(path)), encode(photo_of_file(path, Path(root) if root else None))
        except EventError as error:
            yield refusal(error.code, str(error), str(path), None, b"")
