"""Opens each input, and hands it to the reader of its format."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from photolore.errors import UsageError
from photolore.files.chunk import Chunk
from photolore.files.jsonlines import read_json_lines


def read_events(
    paths: Sequence[str], images_root: str | None = None, progress: bool = False
) -> Iterator[Chunk]:
    """The events of all `paths` in order. `-` is standard input."""
    for path in paths:
        if path != "-" and not Path(path).exists():
            raise UsageError(f"there is no file {path}")
    return (chunk for path in paths for chunk in _read(str(path)))


def _read(path: str) -> Iterator[Chunk]:
    name = "standard input" if path == "-" else path
    with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
        yield from read_json_lines(name, iter(lambda: stream.read1(1 << 20), b""))
