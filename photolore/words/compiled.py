"""Folders in the cache that are made once, however many processes ask at the same moment."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from photolore.errors import PhotoloreError
from photolore.system.cache import cache_folder


def compiled_folder(name: str, fill: Callable[[Path], None]) -> Path:
    """The folder of that name, which exists only once `fill` has finished with it."""
    try:
        folder = cache_folder("words") / name
        if not folder.is_dir():
            _make(folder, fill)
    except OSError as error:
        raise PhotoloreError(
            f"Cannot write the word lists to the cache folder: {error}. "
            "Set PHOTOLORE_CACHE to a writable folder with 200 MB free."
        ) from error
    return folder


def _make(folder: Path, fill: Callable[[Path], None]) -> None:
    from filelock import FileLock

    with FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return
        for abandoned in folder.parent.glob(f"{folder.name}.unfinished*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        unfinished = Path(f"{folder}.unfinished-{os.getpid()}")
        unfinished.mkdir()
        fill(unfinished)
        unfinished.rename(folder)
