"""Image files and folders of them, as photos that carry their own keywords and EXIF."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from photolore.decoding import encode
from photolore.errors import EventError, UsageError
from photolore.events import Place
from photolore.files.chunk import Record, refusal
from photolore.vision import IMAGE_SUFFIXES, require_extra
from photolore.vision.sidecars import is_raw, takeout_sidecar, xmp_sidecars

log = logging.getLogger(__name__)
_KINDS_SHOWN = 8


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES or is_raw(path)


def find_images(path: Path) -> list[Path]:
    """The image itself, or those anywhere below a folder by name. The rest there is counted."""
    found, others = _below(path) if path.is_dir() else ([path], Counter[str]())
    if not found:
        holds = f" ({_listed(others)})" if others else ""
        raise UsageError(
            f"the folder {path} holds no images and no meta/tags{holds}; name the files to read"
        )
    if others:
        log.warning(
            "%s: passed over %s in all, as neither images nor their sidecars: %s",
            *(path, f"{others.total():,}", _listed(others)),
        )
    require_extra()
    return found


def _below(top: Path) -> tuple[list[Path], Counter[str]]:
    """The images, and by kind how many other things there are."""

    def refuse(error: OSError) -> None:
        raise UsageError(f"{error.filename} cannot be read: {error.strerror}")

    found: list[Path] = []
    others = Counter[str]()
    for folder, folders, files in os.walk(top, onerror=refuse):
        # Such names hold thumbnails and resource forks, not the user's photos.
        hidden = {name for name in folders if name.startswith((".", "@", "__MACOSX"))}
        folders[:] = sorted(set(folders) - hidden)
        others.update("hidden folder" for _ in hidden)
        others.update("link to a folder" for name in folders if Path(folder, name).is_symlink())
        paths = [Path(folder, name) for name in sorted(files)]
        images = [path for path in paths if is_image(path) and not path.name.startswith(".")]
        exists, used = set(files).__contains__, set[Path | None](images)
        for image in images:
            used.update(xmp_sidecars(image, exists), [takeout_sidecar(image, exists)])
        others.update(_kind(path) for path in paths if path not in used)
        found += images
    return found, others


def _kind(path: Path) -> str:
    if path.name.startswith("."):
        return "hidden"
    return path.suffix.lower() if re.fullmatch(r"\.\w{1,10}", path.suffix) else "other"


def _listed(others: Counter[str]) -> str:
    kinds = [f"{count:,} {kind}" for kind, count in others.most_common(_KINDS_SHOWN)]
    return ", ".join(kinds + ["and more"] * (len(others) > _KINDS_SHOWN))


def read_images(paths: Iterable[Path], root: str | None, encoding: str | None) -> Iterator[Record]:
    from photolore.vision.metadata import photo_of_file

    for path in paths:
        try:
            photo = photo_of_file(path, Path(root) if root else None, encoding)
            yield Place(file=str(path)), encode(photo)
        except EventError as error:
            yield refusal(error.code, str(error), str(path), None, b"")
