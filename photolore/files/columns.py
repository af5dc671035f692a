"""What a table's columns mean, and the event that a row makes."""

import re
from collections.abc import Sequence
from typing import Any

from photolore.errors import EventError
from photolore.events.cells import is_separated_by_spaces, read_exif, read_exif_field, read_list
from photolore.events.field_names import LIST_FIELDS, FieldNames
from photolore.events.map_files import EXIF_FIELD, MapFile

_ONE_A_ROW = {"tag", "keyword", "concept", "label", "class", "category"}
_NO_VALUE = {"NULL", "\\N", "N/A", "n/a", "#N/A", "NaN", "NA", "#REF!", "#VALUE!", "#NAME?"}
_TOTAL = re.compile(r"(?:grand |sub)?totals?\b[\s:\d,.]*|sum:?", re.IGNORECASE)
_ASIDE = re.compile(r"#\s|```|\(\d+ rows?\)")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class Columns(FieldNames):
    """A row, read as a header."""

    def __init__(self, header: Sequence[str], map_file: MapFile | None = None) -> None:
        super().__init__(header)
        self.header = header
        self._kept: dict[str, int] = {}
        if map_file:
            self._follow(map_file)
        self.has_item_a_row = any(self.plain[at] in _ONE_A_ROW for at in self.listed)
        self.by_spaces: list[int] = []

    def _follow(self, map_file: MapFile) -> None:
        """A path that is a column's name takes that column, in place of the usual names."""
        for name, paths in map_file.fields.items():
            if not (places := [at for path in paths for at in self._named(path)]):
                continue
            if name in LIST_FIELDS:
                self.lists[name] = places
            elif name.startswith(EXIF_FIELD):
                self.exif[name.removeprefix(EXIF_FIELD)] = places[0]
            else:
                self.texts[name] = places[0]
            self.known.update(places)
        self._kept = {path: at for path in map_file.keep for at in self._named(path)}
        self.known.update(self._kept.values())

    def _named(self, path: str) -> list[int]:
        name = path.removesuffix("[]").casefold()
        return [at for at, cell in enumerate(self.header) if cell.casefold() == name]

    @property
    def unknown(self) -> list[str]:
        return [name for at, name in enumerate(self.header) if name and at not in self.known]

    @property
    def describe_photos(self) -> bool:
        return bool(self.exif or {*self.texts, *self.lists} - {"id", "batch", "concepts"})

    def note_spacing(self, rows: Sequence[Sequence[str]]) -> None:
        """Find from some rows the list columns whose items are separated by spaces."""
        self.by_spaces = [
            columns[0]
            for columns in self.lists.values()
            if len(columns) == 1
            and is_separated_by_spaces(row[columns[0]] for row in rows if len(row) > columns[0])
        ]

    def is_photo(self, row: Sequence[str]) -> bool:
        """False for an empty row, the header again, a remark, and a row of totals."""
        first = next(filter(None, row), None)
        if first is None or row == self.header:
            return False
        if len(row) == 1 and _ASIDE.match(first):
            return False
        return not (first == row[0] and _TOTAL.fullmatch(first) and _only_figures(row[1:]))

    def event(self, row: Sequence[str]) -> dict[str, Any]:
        """An empty cell says nothing: a photo that shows no concept has `[]` in its cell."""
        width = len(self.header)
        if len(row) == 1 < width and re.search(r"[\s,;|]", row[0]):
            raise EventError("table", f"the row is one cell, but the header has {width}")
        if any(row[width:]):
            raise EventError(
                "table",
                f"the row has {len(row)} cells, but the header has {width};"
                " put quotes around a cell that holds the separator",
            )
        cells = {at: cell for at, cell in enumerate(row) if cell and cell not in _NO_VALUE}
        event: dict[str, Any] = {name: cells[at] for name, at in self.texts.items() if at in cells}
        if "id" in event:
            event["id"] = _photo_id(event["id"])
        for name, columns in self.lists.items():
            lists = {
                at: read_list(cells[at], at in self.by_spaces) for at in columns if at in cells
            }
            if lists:
                event[name] = self.joined(name, lists)
        exif = read_exif(event.pop("exif")) if "exif" in event else {}
        for name, at in self.exif.items():
            if at in cells:
                exif[name] = read_exif_field(name, cells[at])
        if exif:
            event["exif"] = exif
        if kept := {path: cells[at] for path, at in self._kept.items() if at in cells}:
            event["kept"] = kept
        return event


def _only_figures(cells: Sequence[str]) -> bool:
    return not any(map(str.isalpha, "".join(cells)))


def _photo_id(cell: str) -> str:
    if _ROUNDED.fullmatch(cell):
        raise EventError(
            "table", f"a spreadsheet has rounded the id to {cell}; format the id column as text"
        )
    # Exports write ="007" to stop a spreadsheet from making a number of it.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell
