"""Pixels, EXIF and faces: the extra `photolore[vision]`. This file needs none of the extra."""

from importlib.util import find_spec

from photolore.errors import UsageError
from photolore.events.image_features import ImageEncoder
from photolore.settings import Settings

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".heic", ".heif", ".avif", ".png", ".webp", ".tif", ".tiff", ".gif", ".bmp"}
)
_EXTRA = (
    "PIL",
    "pillow_heif",
    "defusedxml",
    "pikepdf",
    "fsspec",
    "cv2",
    "onnx",
    "onnxruntime",
)


def require_extra() -> None:
    """Raise a UsageError that says what to install, unless images can be read."""
    if not all(map(find_spec, _EXTRA)):
        raise UsageError("images need the vision extra: pip install 'photolore[vision]'")


def open_image_encoder(settings: Settings) -> ImageEncoder:
    """Load the image model, to read below `settings.images` (with None, only given bytes)."""
    require_extra()
    from photolore.vision import encoding

    return encoding.open_image_encoder(settings)
