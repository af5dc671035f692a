"""The three kinds of metadata inside an image file. A damaged kind counts as absent."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PIL import ExifTags, Image, TiffImagePlugin, TiffTags

from photolore.vision.limits import MAX_XMP_BYTES
from photolore.vision.xmp import Xmp, read_xmp

_PHOTOSHOP_IPTC = 0x0404
_IPTC_MARKER = 0x1C
_IPTC_APPLICATION_RECORD = 2


@dataclass
class FileMetadata:
    exif: dict[int, Any] = field(default_factory=dict)
    """By tag number. The GPS directory is never read."""
    iptc: dict[int, list[str]] = field(default_factory=dict)
    """The application record, by data set number."""
    xmp: Xmp = field(default_factory=dict)


def embedded_in(image: Image.Image, encoding: str | None = None) -> FileMetadata:
    found = FileMetadata()
    with suppress(Exception):
        exif = image.getexif()
        found.exif.update(exif)
        found.exif.update(exif.get_ifd(ExifTags.IFD.Exif))
    with suppress(Exception):
        found.iptc = _read_iptc(_iptc_block(image), encoding)
    with suppress(Exception):
        packet = image.info.get("xmp") or _png_profile(image, "xmp")
        found.xmp = read_xmp(packet[:MAX_XMP_BYTES])
    return found


def legacy_text(raw: bytes, encoding: str | None = None) -> str:
    """IPTC and EXIF text is UTF-8 today and was mostly Windows-1252 before, with no marker."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode(encoding or "cp1252", errors="replace")


def _png_profile(image: Image.Image, kind: str) -> bytes:
    """ImageMagick's and Exiv2's text chunks: a line of name, one of length, then hexadecimal."""
    lines = image.info.get(f"Raw profile type {kind}", "").strip().splitlines()
    return bytes.fromhex("".join(lines[2:]))


def _iptc_block(image: Image.Image) -> bytes:
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        # The raw bytes, as Photoshop declares them to be numbers.
        image.tag_v2.tagtype[ExifTags.Base.IPTCNAA] = TiffTags.UNDEFINED
        return image.tag_v2.get(ExifTags.Base.IPTCNAA, b"")
    if image.format == "PNG":
        profile = _png_profile(image, "iptc")
        if profile.startswith(b"8BIM"):  # wrapped in a nameless Photoshop resource
            return profile.partition(b"8BIM\x04\x04\0\0")[2][4:]
        return profile
    return image.info.get("photoshop", {}).get(_PHOTOSHOP_IPTC, b"")


def _read_iptc(block: bytes, encoding: str | None) -> dict[int, list[str]]:
    """Pillow's own reader takes only JPEG and TIFF files, not a bare block."""
    texts: dict[int, list[str]] = {}
    at = 0
    while at + 5 <= len(block) and block[at] == _IPTC_MARKER:
        record, number, length = (
            block[at + 1],
            block[at + 2],
            int.from_bytes(block[at + 3 : at + 5]),
        )
        at += 5 + length
        if record == _IPTC_APPLICATION_RECORD:
            texts.setdefault(number, []).append(legacy_text(block[at - length : at], encoding))
    return texts
