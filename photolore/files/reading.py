"""Opens each input, and hands it to the reader of its kind."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from photolore.errors import UsageError
from photolore.files import images, mirflickr
from photolore.files.blocks import READ_ERRORS, read_blocks
from photolore.files.chunk import Chunk, in_chunks, refusal
from photolore.files.formats import read_stream

STANDARD_INPUT = "standard input"
# Each photo of a folder costs a file or more, so its chunks are small enough to show progress.
_FILES_PER_CHUNK = 500


def read_events(
    paths: Sequence[str], images_root: str | None = None, progress: bool = False
) -> Iterator[Chunk]:
    """The events of all `paths` in order. `-` is standard input.

    Raises `UsageError` at once for a path that cannot be read. What goes wrong later becomes a
    rejection. With `progress`, a terminal shows a bar.
    """
    paths = list(map(os.fspath, paths))
    for path in paths:
        _check(path)
    inputs = list(_inputs(paths, images_root, progress and sys.stderr.isatty()))
    return (chunk for chunks in inputs for chunk in chunks)


def _check(path: str) -> None:
    if path == "-":
        return
    if not path or not os.access(path, os.F_OK):
        raise UsageError(f"there is no file {path}")
    if not os.access(path, os.R_OK):
        raise UsageError(f"{path} cannot be read: permission denied")


def _inputs(paths: Sequence[str], root: str | None, shown: bool) -> Iterator[Iterator[Chunk]]:
    folders = [Path(path) for path in paths if path != "-" and Path(path).is_dir()]
    collections = {one: found for one in folders if (found := mirflickr.find_collection(one))}
    # MIRFLICKR's labels are a download of their own, so any folder given may hold them.
    lists = {one: mirflickr.concept_files(one) if collections else [] for one in folders}
    pictures: list[Path] = []
    for path in paths:
        folder = Path(path)
        if folder in collections or (folder not in lists and not images.is_image(folder)):
            if pictures:
                yield _read_images(pictures, root, shown)
                pictures = []
            if folder in collections:
                labels = [one for files in lists.values() for one in files]
                records = mirflickr.read_collection(collections[folder], labels, root)
                yield _counted(in_chunks(path, records, _FILES_PER_CHUNK), None, shown)
            else:
                yield _read_file(path, shown)
        elif not lists.get(folder):
            pictures += images.find_images(folder)
    if pictures:
        yield _read_images(pictures, root, shown)


def _read_images(paths: Sequence[Path], root: str | None, shown: bool) -> Iterator[Chunk]:
    chunks = in_chunks(str(paths[0].parent), images.read_images(paths, root), _FILES_PER_CHUNK)
    return _counted(chunks, len(paths), shown)


def _read_file(path: str, shown: bool) -> Iterator[Chunk]:
    name = STANDARD_INPUT if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as source:
            chunks = read_stream(name, read_blocks(source))
            if not source.seekable():
                yield from _counted(chunks, None, shown and not source.isatty())
                return
            with _bar(os.fstat(source.fileno()).st_size, "B", shown) as advance:
                done = 0
                for chunk in chunks:
                    yield chunk
                    advance(source.tell() - done)
                    done = source.tell()
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or str(error)
        reason = f"the rest of the file cannot be read: {cause}"
        yield Chunk([], name, [], [refusal("file", reason, name, None, b"")])


def _counted(chunks: Iterator[Chunk], total: int | None, shown: bool) -> Iterator[Chunk]:
    with _bar(total, " photos", shown) as advance:
        for chunk in chunks:
            yield chunk
            advance(len(chunk.events) + len(chunk.rejections))


@contextmanager
def _bar(total: int | None, unit: str, shown: bool) -> Iterator[Callable[[int], object]]:
    if not shown:
        yield lambda amount: None
        return
    from tqdm import tqdm  # It takes longer to import than a small file takes to read.

    with tqdm(total=total, unit=unit, unit_scale=True, leave=False) as bar:
        yield bar.update
