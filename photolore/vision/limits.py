"""What an image may cost, and how one is refused."""

import os

from photolore.errors import PhotoloreError

MAX_IMAGE_BYTES = 200_000_000
MAX_IMAGE_PIXELS = 250_000_000
MAX_JPEG_SCANS = 500  # encoders write about ten
MAX_XMP_BYTES = 16_000_000
FETCH_SECONDS = 15.0
READ_SECONDS = 60.0  # fetching, waiting for a turn and decoding
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MISSING = "the image does not exist"
FORBIDDEN = "there is no permission to read the image"


class ImageError(PhotoloreError):
    """One image that cannot be used. Users' clients see the message, so it never names the root."""

    def __init__(self, reason: str, *, passing: bool = False) -> None:
        super().__init__(reason)
        self.passing = passing


class SlowImageError(ImageError):
    """An image that used up its time."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"the image took longer than {seconds:.3g} s to read", passing=True)


def check_bytes(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise ImageError(f"the image is past the limit of {MAX_IMAGE_BYTES // 10**6} MB")


def too_many_pixels() -> ImageError:
    return ImageError(f"the image is past the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels")
