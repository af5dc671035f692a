"""Keeps an embedded worker's changed settings in its state folder, as it has no control topic."""

import logging
from pathlib import Path

import msgspec
from msgspec import Struct

from photolore.annotating.group_settings import GroupSettings
from photolore.errors import StateError
from photolore.settings import Settings
from photolore.system.atomic_files import replacing

_FILE = "settings.json"
log = logging.getLogger(__name__)


class _Saved(Struct):
    method: str
    started_with: GroupSettings
    now: GroupSettings


def save_settings(folder: Path, started_with: Settings, now: GroupSettings) -> None:
    saved = _Saved(started_with.method, GroupSettings.of(started_with), now)
    try:
        with replacing(folder / _FILE) as file:
            file.write(msgspec.json.encode(saved))
    except OSError as error:
        raise StateError(f"cannot write {folder / _FILE}: {error.strerror}") from None


def resume_settings(folder: Path, asked: Settings) -> Settings:
    """The changes hold while the worker is started with the same options. Others replace them."""
    file = folder / _FILE
    if not file.exists():
        return asked
    try:
        saved = msgspec.json.decode(file.read_bytes(), type=_Saved)
    except msgspec.DecodeError as error:
        raise StateError(f"cannot read {file} ({error}); delete it to start afresh") from None
    if (saved.method, saved.started_with) == (asked.method, GroupSettings.of(asked)):
        log.info("resuming with the changed settings: %s", saved.now.in_words())
        return saved.now.over(asked)
    log.warning(
        "the new options replace the changed settings, which were: %s", saved.now.in_words()
    )
    file.unlink()
    return asked
