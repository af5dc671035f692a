"""Photolore: a streaming photo annotator."""

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photolore.errors import UsageError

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

# In a checkout that has lost its symlinks, agents/, state/ and streams/ are found where they lie.
if not (Path(__file__).parent / "state").is_dir():
    __path__.append(str(Path(__file__).parents[1]))


def check_platform() -> None:
    if sys.platform == "win32":
        raise UsageError("Photolore does not run on Windows itself. Use it in WSL 2 or in Docker")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts without NumPy or RocksDB.
    if name not in __all__:
        raise AttributeError(f"module 'photolore' has no attribute {name!r}")
    if name == "Annotator":
        check_platform()
    return getattr(import_module(f"photolore.{_MODULES.get(name, 'events')}"), name)
