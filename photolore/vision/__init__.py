"""Pixels, EXIF and faces: the extra `photolore[vision]`. Importing this package needs none of it."""

from importlib import import_module

from photolore.settings import Settings
from photolore.sight import Eyes


def open_eyes(settings: Settings) -> Eyes:
    """Load the image model, to read below `settings.images` (with None, only given bytes)."""
    return import_module("photolore.vision.eyes").open_eyes(settings)
