"""Writes a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """What is written takes the file's place once the block has ended without an error."""
    pending = file.with_name(f".{file.name}.{uuid4().hex}")
    try:
        with pending.open("xb") as written:
            yield written
            written.flush()
            os.fsync(written.fileno())
        pending.replace(file)
    finally:
        pending.unlink(missing_ok=True)


def clear_pending(folder: Path, pattern: str) -> None:
    """Remove what a killed process left of files whose names fit the glob `pattern`."""
    for pending in folder.glob(f".{pattern}.{'[0-9a-f]' * 32}"):
        pending.unlink(missing_ok=True)
