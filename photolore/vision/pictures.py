"""From an image file to a small upright RGB picture."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache
from math import isclose
from typing import IO

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.MpoImagePlugin import MpoImageFile

from photolore.vision.limits import (
    CORES,
    MAX_IMAGE_PIXELS,
    MAX_JPEG_SCANS,
    ImageError,
    too_many_pixels,
)

# Pillow knows many more, some by running other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "GIF", "BMP")
_START_OF_SCAN = b"\xff\xda"
_PICTURE_ENTRIES, _MAX_PREVIEW_SIDE = 0xB002, 2048
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Decoded pixels are what takes memory, so the whole process shares these turns.
_HUGE_PIXELS = 30_000_000
_huge_turn = threading.Lock()
_decoding_turns = threading.Semaphore(min(CORES, 8))


@cache
def _prepare_pillow() -> None:
    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_IMAGE_PIXELS)
    # A flaw that matters becomes an ImageError; the rest would only fill the log.
    warnings.filterwarnings("ignore", module=r"PIL\.")


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Image.Image]:
    """The image with its header read. Whatever its content makes fail becomes an ImageError."""
    _prepare_pillow()
    try:
        with _decoding_turns, closing(Image.open(file, formats=_FORMATS)) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_many_pixels()
            if image.info.get("progressive"):
                _check_scans(file)
            yield image
    except ImageError:
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels() from None
    except UnidentifiedImageError:
        raise ImageError(
            "the file is not a JPEG, HEIC, AVIF, PNG, WebP, TIFF, GIF or BMP image"
        ) from None
    except MemoryError:
        raise ImageError("there was no memory to decode the image", passing=True) from None
    except Exception as error:  # decoders raise every kind
        raise ImageError(f"the image is broken: {str(error).strip()[:200]}") from None


def _check_scans(file: IO[bytes]) -> None:
    """Each scan is a pass over all pixels, so a small file could keep a decoder busy for hours."""
    file.seek(0)
    chunks = iter(lambda: file.read(1 << 20), b"")
    if sum(chunk.count(_START_OF_SCAN) for chunk in chunks) > MAX_JPEG_SCANS:
        raise ImageError(f"the image is past the limit of {MAX_JPEG_SCANS} progressive scans")


def small_picture(image: Image.Image, side: int, preview_side: int | None = None) -> Image.Image:
    """Upright RGB pixels, cheaply reduced, but to no less than `side` either way.

    A camera's own preview is taken instead if it has `preview_side`, by default `side`, both ways.
    """
    least = preview_side or side
    preview = _jpeg_preview(image, least) if isinstance(image, MpoImageFile) else None
    # A JPEG then decodes at down to an eighth of its size, and a HEIC file gives its preview.
    draft_side = least if image.format == "HEIF" else side
    picture = _reduced(preview or image, side, draft_side)
    turn = _UPRIGHT.get(_orientation(image))
    picture.info.clear()
    return picture if turn is None else picture.transpose(turn)


def _jpeg_preview(image: MpoImageFile, side: int) -> Image.Image | None:
    """Many cameras append a screen-sized copy. It may have bars, or have been cut off."""
    shape = image.width / image.height
    for frame, entry in enumerate(image.mpinfo[_PICTURE_ENTRIES]):  # type: ignore[index]
        if frame and entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
            try:
                with suppress(Exception):
                    image.seek(frame)
                    fits = min(image.size) >= side and max(image.size) <= _MAX_PREVIEW_SIDE
                    is_plain = not image.info.get("progressive")
                    if (
                        fits
                        and is_plain
                        and isclose(image.width / image.height, shape, rel_tol=0.01)
                    ):
                        return image.copy()
            finally:
                image.seek(0)
    return None


def _reduced(image: Image.Image, side: int, draft_side: int) -> Image.Image:
    pixels = image.width * image.height
    image.draft("RGB", (draft_side, draft_side))
    if not image.info.get("progressive"):  # those need their full memory all the same
        pixels = image.width * image.height
    with _huge_turn if pixels > _HUGE_PIXELS else nullcontext():
        image.load()
        factor = max(1, min(image.size) // side)
        return _opaque(_averageable(image).reduce(factor))


def _orientation(image: Image.Image) -> int:
    """Read after loading: the TIFF and HEIC decoders turn the pixels and drop the tag."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged EXIF does not spoil the pixels
        return 1


def _averageable(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.mode in ("I", "F"):  # these have no fixed white
        white = image.getextrema()[1] or 1
        return image.point(lambda value: value * 255 / white).convert("L")
    opaque = "L" if image.mode in ("1", "L") else "RGB"
    mode = "RGBA" if image.has_transparency_data else opaque
    return image if image.mode in (mode, "CMYK") else image.convert(mode)


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")
