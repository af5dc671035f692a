"""An image file as a photo event: its keywords, captions and exposure, and nothing personal."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL.ExifTags import Base as Tag

from photolore.errors import EventError
from photolore.vision.exposure import exposure_of
from photolore.vision.file_metadata import FileMetadata, embedded_in, legacy_text
from photolore.vision.limits import MAX_XMP_BYTES, ImageError
from photolore.vision.pictures import opened, small_picture
from photolore.vision.roots import check_file
from photolore.vision.xmp import Xmp, read_xmp

_IPTC_TITLE, _IPTC_KEYWORDS, _IPTC_HEADLINE, _IPTC_CAPTION = 5, 25, 105, 120
_SEPARATORS = {
    "lr:hierarchicalSubject": "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
}


def photo_of_file(path: Path, root: Path | None) -> dict[str, Any]:
    """The event for one image file. Its id is the path below `root`, or else the path as given."""
    try:
        embedded = _embedded(path)
        sidecar = _sidecar(path)
    except ImageError as error:
        raise EventError("bad_image", str(error)) from None
    except OSError as error:
        raise EventError("bad_image", f"cannot read {error.filename}: {error.strerror}") from None
    # A photo manager writes its edits to the sidecar, so that speaks first.
    embedded.xmp = {
        name: sidecar.get(name, []) + embedded.xmp.get(name, []) for name in sidecar | embedded.xmp
    }
    image = _below(path, root)
    event = {
        "id": image or legacy_text(os.fsencode(path.as_posix())),
        "tags": _keywords(embedded),
        "title": _title(embedded),
        "description": _description(embedded),
        "exif": exposure_of(embedded),
        "image": image,
    }
    return {name: value for name, value in event.items() if value}


def _embedded(path: Path) -> FileMetadata:
    check_file(path.stat())
    with path.open("rb") as file, opened(file) as image:
        if image.format == "PNG":  # its text may follow the pixels, and is read along with them
            small_picture(image, 1)
        return embedded_in(image)


def _sidecar(path: Path) -> Xmp:
    """`a.jpg.xmp`, as digiKam and darktable name it, or `a.xmp`, as Lightroom does."""
    for name in (path.name, path.stem):
        for sidecar in (path.with_name(f"{name}.xmp"), path.with_name(f"{name}.XMP")):
            # A name too long to exist is simply no sidecar, which `Path.is_file` would raise for.
            if not os.path.isfile(sidecar):  # noqa: PTH113
                continue
            size = sidecar.stat().st_size
            if size > MAX_XMP_BYTES:
                limit = MAX_XMP_BYTES // 10**6
                raise ImageError(f"the sidecar {sidecar.name} is past the limit of {limit} MB")
            try:
                return read_xmp(sidecar.read_bytes()) if size else {}
            except (LookupError, SyntaxError, ValueError) as error:
                raise ImageError(f"the sidecar {sidecar.name} is not valid XMP: {error}") from None
    return {}


def _below(path: Path, root: Path | None) -> str | None:
    if root is None:
        return None
    root = root.expanduser().resolve()
    if not path.resolve().is_relative_to(root):
        return None
    # A link inside the root keeps its own name, since it is a photo of its own.
    named = path.parent.resolve() / path.name
    below = (named if named.is_relative_to(root) else path.resolve()).relative_to(root).as_posix()
    if legacy_text(os.fsencode(below)) != below:
        raise EventError("bad_image", "the file's name is not UTF-8, so no event can name it")
    return below


def _keywords(embedded: FileMetadata) -> list[str]:
    """Flat keywords, then hierarchical ones, each as `Animals|Dog`."""
    paths = [
        "|".join(_cleaned(text.split(separator)))
        for name, separator in _SEPARATORS.items()
        for text in embedded.xmp.get(name, ())
    ]
    flat = [
        *embedded.xmp.get("dc:subject", ()),
        *embedded.iptc.get(_IPTC_KEYWORDS, ()),
        *_windows_text(embedded, Tag.XPKeywords).split(";"),
    ]
    return list(dict.fromkeys(_cleaned(flat + paths)))


def _title(embedded: FileMetadata) -> str:
    return _first(
        *embedded.xmp.get("dc:title", ()),
        *embedded.iptc.get(_IPTC_TITLE, ()),
        _windows_text(embedded, Tag.XPTitle),
        *embedded.xmp.get("photoshop:Headline", ()),
        *embedded.iptc.get(_IPTC_HEADLINE, ()),
    )


def _description(embedded: FileMetadata) -> str:
    written = embedded.exif.get(Tag.ImageDescription)
    # Pillow gives EXIF's bytes as Latin-1.
    raw = written.encode("latin-1", "replace") if isinstance(written, str) else b""
    return _first(
        *embedded.xmp.get("dc:description", ()),
        *embedded.iptc.get(_IPTC_CAPTION, ()),
        legacy_text(raw).partition("\0")[0],
    )


def _windows_text(embedded: FileMetadata, tag: Tag) -> str:
    raw = embedded.exif.get(tag)
    return raw.decode("utf-16-le", "ignore") if isinstance(raw, bytes) else ""


def _cleaned(texts: Iterable[str]) -> list[str]:
    return [cleaned for text in texts if (cleaned := text.replace("\0", "").strip())]


def _first(*texts: str) -> str:
    return next(iter(_cleaned(texts)), "")
