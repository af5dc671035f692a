"""Photolore: a streaming photo annotator."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from photolore.api import Annotator, Learned
    from photolore.errors import PhotoloreError
    from photolore.events import Annotation, LabeledPhoto, Photo, Rejection

__all__ = [
    "Annotation",
    "Annotator",
    "LabeledPhoto",
    "Learned",
    "Photo",
    "PhotoloreError",
    "Rejection",
]
_MODULES = {"Annotator": "api", "Learned": "api", "PhotoloreError": "errors"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without NumPy or RocksDB.
    if name not in __all__:
        raise AttributeError(f"module 'photolore' has no attribute {name!r}")
    return getattr(import_module(f"photolore.{_MODULES.get(name, 'events')}"), name)
