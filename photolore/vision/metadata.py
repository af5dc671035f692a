"""An image file as a photo event: its keywords, captions and exposure, and nothing personal."""

import codecs
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from PIL.ExifTags import Base as Tag

from photolore.errors import EventError
from photolore.events.keywords import FLAT, SEPARATORS, owners_flat, owners_paths
from photolore.vision.exposure import exposure_of
from photolore.vision.file_metadata import FileMetadata, embedded_in, legacy_text
from photolore.vision.limits import MAX_XMP_BYTES, ImageError
from photolore.vision.pictures import opened, small_picture
from photolore.vision.roots import check_file
from photolore.vision.sidecars import beside, is_raw, original_stem, takeout_sidecar, xmp_sidecars
from photolore.vision.xmp import Xmp, read_xmp, unpadded
from photolore.words.camera_captions import is_camera_caption

_IPTC_TITLE, _IPTC_KEYWORDS, _IPTC_HEADLINE, _IPTC_CAPTION = 5, 25, 105, 120


class _Takeout(msgspec.Struct):
    title: str | None = None
    """The image's file name."""
    description: str | None = None


def photo_of_file(path: Path, root: Path | None, encoding: str | None = None) -> dict[str, Any]:
    """The event for one image file. Its id is the path below `root`, or else the path as given.

    `encoding` is that of IPTC and EXIF text which is not UTF-8.
    """
    exists = beside(path)
    try:
        sidecars = [read_sidecar(one)[1] for one in xmp_sidecars(path, exists)]
        embedded = _embedded(path, encoding, is_optional=is_raw(path) and bool(sidecars))
        if takeout := takeout_sidecar(path, exists):
            sidecars.append(_read_takeout(takeout, path))
    except ImageError as error:
        raise EventError("bad_image", str(error)) from None
    except OSError as error:
        raise EventError("bad_image", f"cannot read {error.filename}: {error.strerror}") from None
    # A photo manager writes its edits to the sidecar, so that speaks first.
    sources = [*(FileMetadata(xmp=sidecar) for sidecar in sidecars), embedded]
    merged = FileMetadata(embedded.exif, embedded.iptc)
    for source in sources:
        for name, texts in source.xmp.items():
            merged.xmp.setdefault(name, []).extend(texts)
    flat = [word for source in sources for word in _flat_keywords(source)]
    image = _below(path, root)
    event = {
        "id": image or legacy_text(os.fsencode(path.as_posix())),
        "tags": list(dict.fromkeys(_cleaned([*flat, *map("|".join, owners_paths(merged.xmp))]))),
        "title": _title(merged),
        "description": _description(merged, encoding),
        "exif": exposure_of(merged),
        "image": image,
    }
    return {name: value for name, value in event.items() if value}


def embedded_keywords(path: Path, encoding: str | None) -> Xmp:
    """The keyword lists inside an image, with the flat keywords of every kind as one."""
    embedded = _embedded(path, encoding, is_optional=is_raw(path))
    lists = {name: embedded.xmp[name] for name in SEPARATORS if name in embedded.xmp}
    return lists | {FLAT: list(dict.fromkeys(_flat_keywords(embedded)))}


def read_sidecar(sidecar: Path) -> tuple[bytes, Xmp]:
    """An XMP file's packet, and the values in it."""
    packet = unpadded(_content(sidecar))
    try:
        return packet, read_xmp(packet) if packet else {}
    except (LookupError, SyntaxError, ValueError) as error:
        raise ImageError(f"the sidecar {sidecar.name} is not valid XMP: {error}") from None


def _embedded(path: Path, encoding: str | None, *, is_optional: bool) -> FileMetadata:
    """Most RAW files are TIFF inside. The others' metadata is known only from a sidecar."""
    try:
        check_file(path.stat())
        with path.open("rb") as file, opened(file) as image:
            if image.format == "PNG":  # its text may follow the pixels, and is read with them
                small_picture(image, 1)
            return embedded_in(image, encoding)
    except ImageError:
        if is_optional:
            return FileMetadata()
        if is_raw(path):
            raise ImageError(
                "this RAW file's metadata cannot be read, and it has no XMP sidecar;"
                " have your catalogue save one"
            ) from None
        raise


def _read_takeout(sidecar: Path, image: Path) -> Xmp:
    try:
        content = _content(sidecar).removeprefix(codecs.BOM_UTF8)
        said = msgspec.json.decode(content, type=_Takeout)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ImageError(f"the sidecar {sidecar.name} cannot be read: {error}") from None
    # Long names that begin alike are clipped to the same one.
    stem = original_stem(image)
    is_clipped = not sidecar.name.startswith(stem)
    if is_clipped and said.title and not said.title.startswith(stem):
        return {}
    return {"dc:description": [said.description or ""]}


def _content(sidecar: Path) -> bytes:
    if sidecar.stat().st_size > MAX_XMP_BYTES:
        limit = MAX_XMP_BYTES // 10**6
        raise ImageError(f"the sidecar {sidecar.name} is past the limit of {limit} MB")
    return sidecar.read_bytes()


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


def _flat_keywords(source: FileMetadata) -> list[str]:
    flat = [
        *source.xmp.get(FLAT, ()),
        *source.iptc.get(_IPTC_KEYWORDS, ()),
        *_windows_text(source, Tag.XPKeywords).split(";"),
    ]
    return owners_flat(_cleaned(flat), source.xmp)


def _title(embedded: FileMetadata) -> str:
    return _first(
        *embedded.xmp.get("dc:title", ()),
        *embedded.iptc.get(_IPTC_TITLE, ()),
        _windows_text(embedded, Tag.XPTitle),
        *embedded.xmp.get("photoshop:Headline", ()),
        *embedded.iptc.get(_IPTC_HEADLINE, ()),
    )


def _description(embedded: FileMetadata, encoding: str | None) -> str:
    written = embedded.exif.get(Tag.ImageDescription)
    # Pillow gives EXIF's bytes as Latin-1.
    raw = written.encode("latin-1", "replace") if isinstance(written, str) else b""
    return _first(
        *embedded.xmp.get("dc:description", ()),
        *embedded.iptc.get(_IPTC_CAPTION, ()),
        legacy_text(raw, encoding).partition("\0")[0],
    )


def _windows_text(embedded: FileMetadata, tag: Tag) -> str:
    raw = embedded.exif.get(tag)
    return raw.decode("utf-16-le", "ignore") if isinstance(raw, bytes) else ""


def _cleaned(texts: Iterable[str]) -> list[str]:
    return [cleaned for text in texts if (cleaned := text.replace("\0", "").strip())]


def _first(*texts: str) -> str:
    return next((text for text in _cleaned(texts) if not is_camera_caption(text)), "")
