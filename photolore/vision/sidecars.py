"""The files beside an image that describe it: XMP sidecars, and those of Google Takeout."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from photolore.vision import IMAGE_SUFFIXES

RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .kdc .mef .mos .mrw .nef .nrw .orf"  # noqa: SIM905
    " .ori .pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f".split()
)
_TAKEOUT_ENDING = ".supplemental-metadata"
# Takeout clips a name to about 46 characters before `.json`, wherever that falls.
_SHORTEST_CLIPPED = 40
_COPY_MARKS = re.compile(r"(?:-edited)?(\(\d+\))?(?:-edited)?$")

Exists = Callable[[str], bool]
"""Whether the image's folder holds a file of this name."""


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def beside(image: Path) -> Exists:
    # A name too long to exist is simply no sidecar, which `Path.is_file` would raise for.
    folder = os.fspath(image.parent)
    return lambda name: os.path.isfile(f"{folder}/{name}")  # noqa: PTH113


def xmp_sidecars(image: Path, exists: Exists) -> list[Path]:
    """`a.jpg.xmp`, as digiKam and darktable name it, and `a.xmp`, as Lightroom does."""
    found = (
        next(filter(exists, (f"{name}.xmp", f"{name}.XMP")), None)
        for name in (image.name, image.stem)
    )
    return [image.with_name(name) for name in found if name]


def sidecars_to_write(image: Path) -> list[Path]:
    """Those that are this image's own, or else the one to create.

    Of `a.nef` and `a.jpg`, the RAW file owns `a.xmp`, so neither overwrites the other's concepts.
    """
    exists = beside(image)
    suffixes = (*sorted(RAW_SUFFIXES), *sorted(IMAGE_SUFFIXES))
    owner = next(
        suffix
        for suffix in suffixes
        if suffix == image.suffix.lower()
        or exists(image.stem + suffix)
        or exists(image.stem + suffix.upper())
    )
    owns_stem = owner == image.suffix.lower()
    own = [one for one in xmp_sidecars(image, exists) if owns_stem or one.stem == image.name]
    name = image.stem if owns_stem and is_raw(image) else image.name
    return own or [image.with_name(f"{name}.xmp")]


def original_stem(image: Path) -> str:
    """Without the marks that Takeout gives a namesake or an edited copy."""
    return _COPY_MARKS.sub("", image.stem)


def takeout_sidecar(image: Path, exists: Exists) -> Path | None:
    """That of `a(1).jpg` is `a.jpg(1).json`, and `a-edited.jpg` shares that of `a.jpg`."""
    copy = "".join(_COPY_MARKS.findall(image.stem))
    for stem, number in dict.fromkeys([(image.stem, ""), (original_stem(image), copy)]):
        name = stem + image.suffix
        whole = name + _TAKEOUT_ENDING
        for length in range(len(whole), min(len(name), _SHORTEST_CLIPPED) - 1, -1):
            if exists(found := f"{whole[:length]}{number}.json"):
                return image.with_name(found)
    return None
