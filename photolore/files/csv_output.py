"""Annotations as a table that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Self

from photolore.decoding import encode
from photolore.events import Annotation
from photolore.events.mapping import EventMap
from photolore.settings import Settings

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


class AnnotationTable:
    """A row for each photo. `names` adds a column for the concepts' names, and `kept` one for
    the values that a map keeps."""

    def __init__(self, *, names: bool = False, kept: bool = False) -> None:
        self._names, self._kept = names, kept

    @classmethod
    def fitting(cls, settings: Settings, event_map: EventMap | None) -> Self:
        return cls(names=bool(settings.language), kept=bool(event_map and event_map.file.keep))

    def header(self) -> bytes:
        """With a byte-order mark, without which Excel does not read UTF-8."""
        names, kept = ["names"] * self._names, ["kept"] * self._kept
        columns = ["id", "concepts", *names, "scores", "model", "image_error", *kept]
        return _written([columns], csv.QUOTE_MINIMAL).encode("utf-8-sig")

    def rows(self, annotations: Iterable[Annotation]) -> bytes:
        # Every cell is quoted, as some locales' spreadsheets split at semicolons.
        return _written(map(self._cells, annotations), csv.QUOTE_ALL).encode()

    def _cells(self, annotation: Annotation) -> Iterator[str]:
        concepts = annotation.concepts
        yield annotation.id
        yield _listed([concept.id for concept in concepts])
        if self._names:
            yield _listed([concept.name or concept.id for concept in concepts])
        yield "; ".join(f"{concept.score:.4f}" for concept in concepts)
        yield annotation.model
        yield annotation.image_error or ""
        if self._kept:
            yield encode(annotation.kept or {}).decode()


def _listed(items: list[str]) -> str:
    """As JSON where an item holds a separator, which would pass for two."""
    return encode(items).decode() if re.search('[;,|"]', "".join(items)) else "; ".join(items)


def _written(rows: Iterable[Iterable[str]], quoting: int) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=quoting)  # type: ignore[arg-type]
    writer.writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    return text.getvalue()
