"""When and how a photo was taken: the `KEPT_EXIF` fields, as plain values."""

import math
import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from PIL.ExifTags import Base as Tag

from photolore.events.image_features import kept_exif
from photolore.vision.file_metadata import FileMetadata
from photolore.vision.xmp import Xmp

# XMP spells each field as EXIF does.
_NUMBERS = {
    "ExposureTime": Tag.ExposureTime,
    "FNumber": Tag.FNumber,
    "ISO": Tag.ISOSpeedRatings,
    "ExposureCompensation": Tag.ExposureBiasValue,
    "BrightnessValue": Tag.BrightnessValue,
    "Flash": Tag.Flash,
    "FocalLength": Tag.FocalLength,
    "FocalLengthIn35mmFormat": Tag.FocalLengthIn35mmFilm,
    "SubjectDistance": Tag.SubjectDistance,
    "SubjectDistanceRange": Tag.SubjectDistanceRange,
}
_NEWER_NAMES = {Tag.ISOSpeedRatings: ("PhotographicSensitivity", "RecommendedExposureIndex")}
# Some cameras give only a logarithm: the field is 2 to the power of this factor times that.
_LOGARITHMS = {"ExposureTime": (Tag.ShutterSpeedValue, -1), "FNumber": (Tag.ApertureValue, 0.5)}
_FLASH_BITS = {"Fired": 1, "Return": 2, "Mode": 8, "Function": 32, "RedEyeMode": 64}
_IPTC_DATE, _IPTC_TIME = 55, 60
# A time zone is dropped, never applied: it is the clock on the spot that tells day from night.
_LOCAL_TIME = re.compile(r"\s*(\d{4})\D?(\d\d)\D?(\d\d)[ T](\d\d):?(\d\d)(?::?(\d\d))?")


def exposure_of(embedded: FileMetadata) -> dict[str, Any] | None:
    """EXIF comes first; XMP and IPTC fill in what an export has stripped from it."""

    def number(tag: Tag) -> float | None:
        names = (tag.name, *_NEWER_NAMES.get(tag, ()))
        written = [value for name in names for value in embedded.xmp.get(f"exif:{name}", ())]
        for value in (embedded.exif.get(tag), *written):
            with suppress(ArithmeticError, LookupError, TypeError, ValueError):
                return _plain(value)
        return None

    fields: dict[str, Any] = {name: number(tag) for name, tag in _NUMBERS.items()}
    for name, (tag, factor) in _LOGARITHMS.items():
        if not fields[name] and (logarithm := number(tag)) and abs(logarithm) < 50:
            fields[name] = _plain(2 ** (factor * logarithm))
    if fields["Flash"] is None:
        fields["Flash"] = _xmp_flash(embedded.xmp)
    fields["DateTimeOriginal"] = _local_time(embedded)
    return kept_exif(fields)


def _plain(value: Any) -> float:
    if isinstance(value, tuple):
        value = value[0]
    if isinstance(value, str):
        numerator, _, denominator = value.partition("/")
        value = float(numerator) / float(denominator or 1)
    number = float(f"{float(value):.6g}")
    if not math.isfinite(number):
        raise ValueError(value)
    return int(number) if number.is_integer() else number


def _xmp_flash(xmp: Xmp) -> int | None:
    if "exif:Flash/exif:Fired" not in xmp:
        return None
    values = {"true": 1, "1": 1, "2": 2, "3": 3}
    return sum(
        bit * values.get(xmp.get(f"exif:Flash/exif:{name}", [""])[0].lower(), 0)
        for name, bit in _FLASH_BITS.items()
    )


def _local_time(embedded: FileMetadata) -> str | None:
    iptc = [*embedded.iptc.get(_IPTC_DATE, ())][:1] + embedded.iptc.get(_IPTC_TIME, [])[:1]
    for text in (
        embedded.exif.get(Tag.DateTimeOriginal),
        *embedded.xmp.get("exif:DateTimeOriginal", ()),
        *embedded.xmp.get("photoshop:DateCreated", ()),
        " ".join(iptc),
    ):
        if found := _LOCAL_TIME.match(str(text)):
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            with suppress(ValueError):  # a clock that was never set gives zeros
                return f"{datetime(year, month, day, hour, minute, second):%Y:%m:%d %H:%M:%S}"
    return None
