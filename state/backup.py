"""Snapshots: a whole state in one file, which can be taken beside a running worker."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import closing
from io import BufferedIOBase, BufferedReader, BufferedWriter
from pathlib import Path
from tempfile import TemporaryDirectory

from photolore.errors import StateError
from photolore.state.database import FORMAT_VERSION, Database
from photolore.system.atomic_files import replacing

_HEADER = b"photolore snapshot "
_BYTES_PER_WRITE = 16 << 20
# Entries are small, and each call to `gzip` is slow.
_BUFFER_BYTES = 1 << 20


def write_snapshot(folder: Path, file: Path) -> None:
    """Gzip of a header line with the format version, then each key and value behind its length."""
    with closing(Database(folder, read_only=True)) as database:
        try:
            with (
                replacing(file) as pending,
                BufferedWriter(gzip.open(pending, "wb", compresslevel=1), _BUFFER_BYTES) as packed,
            ):
                packed.write(b"%s%d\n" % (_HEADER, FORMAT_VERSION))
                for key, value in database.snapshot().scan(b""):
                    packed.write(len(key).to_bytes(4) + key + len(value).to_bytes(4) + value)
        except OSError as error:
            raise StateError(f"cannot write {file}: {error.strerror}") from None


def restore_snapshot(file: Path, folder: Path) -> None:
    """Make a new state from a snapshot. It appears whole or not at all."""
    if folder.exists() and any(folder.iterdir()):
        raise StateError(f"{folder} is not empty; restore into a new folder, with --state")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            BufferedReader(gzip.open(file), _BUFFER_BYTES) as packed,
            TemporaryDirectory(dir=folder) as pending,
        ):
            _check_header(packed.readline(100), file)
            with closing(Database(Path(pending), read_only=False)) as database:
                for changes in _entries(packed):
                    database.write(changes)
            # The format file makes a folder a state, so it moves last.
            for part in sorted(Path(pending).iterdir(), key=lambda part: part.name == "FORMAT"):
                part.rename(folder / part.name)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise StateError(f"{file} is damaged, or is not a snapshot: {error}") from None
    except OSError as error:
        raise StateError(f"cannot restore {file} into {folder}: {error.strerror}") from None


def _check_header(line: bytes, file: Path) -> None:
    version = line.removeprefix(_HEADER).strip()
    if not line.startswith(_HEADER) or not version.isdigit():
        raise StateError(f"{file} is not a Photolore snapshot")
    if int(version) > FORMAT_VERSION:
        raise StateError(
            f"{file} has format version {int(version)}, and this Photolore reads up to"
            f" {FORMAT_VERSION}. Upgrade Photolore"
        )


def _entries(packed: BufferedIOBase) -> Iterator[dict[bytes, bytes | None]]:
    changes: dict[bytes, bytes | None] = {}
    size = 0
    while length := packed.read(4):
        key = packed.read(int.from_bytes(length))
        changes[key] = value = packed.read(int.from_bytes(packed.read(4)))
        if (size := size + len(key) + len(value)) > _BYTES_PER_WRITE:
            yield changes
            changes, size = {}, 0
    yield changes
