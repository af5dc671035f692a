"""What `annotate` writes in place of JSON Lines, or beside them."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from photolore.errors import EventError, UsageError
from photolore.events import Annotation, Place
from photolore.events.mapping import EventMap
from photolore.files.csv_output import AnnotationTable
from photolore.files.images import is_image
from photolore.files.mirflickr import find_collection
from photolore.settings import Settings
from photolore.system.terminal import counted
from photolore.vocabulary.model import Vocabulary


def check_outputs(
    files: Sequence[str], settings: Settings, *, as_table: bool, write_xmp: bool
) -> None:
    if as_table and settings.explain:
        raise UsageError("a table has no place for explanations; leave out --explain or --format")
    if write_xmp and settings.all_scores:
        raise UsageError("--all-scores lists every concept, so it cannot go with --write-xmp")
    for path in map(Path, files if write_xmp else ()):
        # An event could name any path, so only the images that were read get sidecars.
        if not holds_images(path) and (path.exists() or str(path) == "-"):
            raise UsageError(f"--write-xmp takes images and folders of them, and not {path}")


def holds_images(path: Path) -> bool:
    return not find_collection(path) if path.is_dir() else is_image(path)


def table_writer(
    settings: Settings, event_map: EventMap | None
) -> Callable[[Iterable[Annotation]], None]:
    """Writes the header at once."""

    def write(annotations: Iterable[Annotation]) -> None:
        sys.stdout.buffer.write(table.rows(annotations))
        sys.stdout.buffer.flush()

    table = AnnotationTable.fitting(settings, event_map)
    sys.stdout.buffer.write(table.header())
    return write


class Sidecars:
    """Writes sidecars, and counts the photos by what became of them."""

    def __init__(self, vocabulary: Vocabulary, encoding: str | None) -> None:
        from photolore.files.xmp_output import SidecarWriter

        self._writer = SidecarWriter(vocabulary, encoding)
        self._photos = Counter[str]()

    def write(self, places: Iterable[Place], annotations: Iterable[Annotation]) -> Iterator[str]:
        """Yields a line for each photo whose sidecar cannot be written."""
        for place, annotation in zip(places, annotations, strict=True):
            try:
                if self._writer.write(str(place.file), annotation):
                    self._photos["written"] += 1
                else:
                    self._photos["up to date" if annotation.concepts else "with no concept"] += 1
            except EventError as error:
                self._photos["failed"] += 1
                yield f"{place}: {error}"

    def summary(self) -> str:
        written = counted(self._photos["written"], "photo")
        others = [f"{n:,} {what}" for what, n in sorted(self._photos.items()) if what != "written"]
        return "; ".join([f"Wrote the sidecars of {written}", *others]) + "."
