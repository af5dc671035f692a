"""Compacts a state from outside, whether or not a worker has it open."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from photolore.errors import StateInUse
from photolore.state.database import require_state
from photolore.state.store import State


def request_file(folder: Path) -> Path:
    """A worker that finds this file compacts its state, and then deletes the file."""
    return folder / "COMPACT"


def compact_folder(folder: Path, waiting: Callable[[], object]) -> None:
    """`waiting` is called if another process writes the state, and is asked to do it."""
    require_state(folder)
    request = request_file(folder)
    if not _compact_here(folder):
        request.touch()
        waiting()
        while request.exists() and not _compact_here(folder):
            time.sleep(0.2)
    request.unlink(missing_ok=True)


def _compact_here(folder: Path) -> bool:
    try:
        state = State(folder)
    except StateInUse:
        return False
    with closing(state):
        state.compact()
    return True
