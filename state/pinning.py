"""Holds a database's files as they are at one moment, for a reader beside its writer.

RocksDB does not define a read-only open of files that are changing, opens blob files only when they
are needed, and under rocksdict writes to the folder. So a reader opens a folder of its own instead.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from photolore.errors import StateError

_DATA = (".sst", ".blob", ".log")
_SECONDS_OF_ATTEMPTS = 30


@contextmanager
def pinned(folder: Path) -> Iterator[Path]:
    """A temporary folder of links to open files, which outlive their deletion by the writer."""
    give_up_at = time.monotonic() + _SECONDS_OF_ATTEMPTS
    while time.monotonic() < give_up_at:
        with ExitStack() as stack:
            links = Path(stack.enter_context(TemporaryDirectory(prefix="photolore-")))
            if _pin(folder, links, stack):
                yield links
                return
        time.sleep(0.01)
    raise StateError(f"the files in {folder} change too fast to be read; try again")


def _pin(folder: Path, links: Path, stack: ExitStack) -> bool:
    """False if the writer changed its set of files meanwhile."""
    files = sorted(folder.iterdir())
    with suppress(FileNotFoundError):
        # A manifest lists the files that count, and only ever grows.
        manifests = {one: one.stat().st_size for one in files if one.name.startswith("MANIFEST")}
        for file in files:
            if file.suffix in _DATA:
                descriptor = stack.enter_context(file.open("rb", buffering=0)).fileno()
                (links / file.name).symlink_to(f"/dev/fd/{descriptor}")
            elif file in manifests or file.name == "CURRENT":
                shutil.copyfile(file, links / file.name)
        is_same = all(file.stat().st_size == size for file, size in manifests.items())
        return is_same and sorted(folder.iterdir()) == files
    return False
