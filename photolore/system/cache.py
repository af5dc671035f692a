"""The folder for what can always be made again: compiled word lists, Kafka's jars, models."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("PHOTOLORE_CACHE") or user_cache_path("photolore")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
