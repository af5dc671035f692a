"""Opens each input, and hands it to the reader of its kind."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from photolore.errors import UsageError
from photolore.events.mapping import EventMap
from photolore.files import images, mirflickr
from photolore.files.blocks import READ_ERRORS, read_blocks
from photolore.files.chunk import Chunk, in_chunks, refusal
from photolore.files.formats import read_stream

STANDARD_INPUT = "standard input"
# Each photo of a folder costs a file or more, so its chunks are small enough to show progress.
_FILES_PER_CHUNK = 500


def read_events(
    paths: Sequence[str],
    images_root: str | None = None,
    progress: bool = False,
    *,
    encoding: str | None = None,
    event_map: EventMap | None = None,
) -> Iterator[Chunk]:
    """The events of all `paths` in order. `-` is standard input.

    Raises `UsageError` at once for a path that cannot be read. What goes wrong later becomes a
    rejection. With `progress`, a terminal shows a bar. `encoding` is that of text files, and of
    IPTC that is not UTF-8. `event_map` is for JSON and tables.
    """
    paths = list(map(os.fspath, paths))
    check_paths(paths)
    _check_encoding(encoding)
    inputs = list(
        _inputs(paths, images_root, encoding, event_map, progress and sys.stderr.isatty())
    )
    return (chunk for chunks in inputs for chunk in chunks)


def check_paths(paths: Sequence[str]) -> None:
    for path in paths:
        if path == "-":
            continue
        if not path or not os.access(path, os.F_OK):
            raise UsageError(f"there is no file {path}")
        if not os.access(path, os.R_OK):
            raise UsageError(f"{path} cannot be read: permission denied")


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UsageError(
            f"there is no encoding {encoding!r}; --encoding takes a name such as cp1252,"
            " mac-roman, shift-jis or utf-16"
        ) from None


def _inputs(
    paths: Sequence[str],
    root: str | None,
    encoding: str | None,
    event_map: EventMap | None,
    shown: bool,
) -> Iterator[Iterator[Chunk]]:
    folders = [Path(path) for path in paths if path != "-" and Path(path).is_dir()]
    collections = {one: found for one in folders if (found := mirflickr.find_collection(one))}
    # MIRFLICKR's labels are a download of their own, so any folder given may hold them.
    lists = {one: mirflickr.concept_files(one) if collections else [] for one in folders}
    labels = [file for files in lists.values() for file in files]

    def holds_images(path: str) -> bool:
        return Path(path) not in collections and (
            Path(path) in lists or images.is_image(Path(path))
        )

    for are_images, run in groupby(paths, holds_images):
        if are_images:
            tops = [top for top in map(Path, run) if not lists.get(top)]
            if pictures := [image for top in tops for image in images.find_images(top)]:
                records = images.read_images(pictures, root, encoding)
                chunks = in_chunks(str(pictures[0].parent), records, _FILES_PER_CHUNK)
                yield _with_progress(chunks, shown, len(pictures))
            continue
        for path in run:
            if collection := collections.get(Path(path)):
                records = mirflickr.read_collection(collection, labels, root, encoding)
                yield _with_progress(in_chunks(path, records, _FILES_PER_CHUNK), shown)
            else:
                yield _read_file(path, encoding, event_map, shown)


def _read_file(
    path: str, encoding: str | None, event_map: EventMap | None, shown: bool
) -> Iterator[Chunk]:
    name = STANDARD_INPUT if path == "-" else path
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as source:
            chunks = read_stream(name, read_blocks(source, encoding), event_map)
            if source.seekable():
                size = os.fstat(source.fileno()).st_size
                yield from _with_progress(chunks, shown, size, source.tell)
            else:
                yield from _with_progress(chunks, shown and not source.isatty())
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or str(error)
        reason = f"the rest of the file cannot be read: {cause}"
        yield Chunk([], name, [], [refusal("file", reason, name, None, b"")])


def _with_progress(
    chunks: Iterator[Chunk],
    shown: bool,
    total: int | None = None,
    bytes_read: Callable[[], int] | None = None,
) -> Iterator[Chunk]:
    if not shown:
        yield from chunks
        return
    from tqdm import tqdm  # It takes longer to import than a small file takes to read.

    unit = "B" if bytes_read else " photos"
    with tqdm(total=total, unit=unit, unit_scale=True, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            photos = len(chunk.events) + len(chunk.rejections)
            bar.update(bytes_read() - bar.n if bytes_read else photos)
