"""The cells of a table: lists and camera settings, as people and programs write them."""

import ast
import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from unicodedata import normalize

import msgspec

from photolore.errors import EventError
from photolore.events.keywords import is_concept

# The first that a cell holds separates it, so `Paris, France; Places|Europe` is two items.
_SEPARATORS = "\n;,|\t"
_QUOTED = re.compile(r'(?:^|[\s;,|])"[^"]*"(?:$|[\s;,|])')
_HASHTAGS = re.compile(r"#[^\s#]+(?:\s*#[^\s#]+)+")
_NUMBER = re.compile(r"[+-]?(?:\d{0,15}[.,])?\d{1,18}(?:[eE][+-]?\d\d?)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,\s']\d{3}")
# A spreadsheet's unformatted date counts days. These are those from 1927 to 2091.
_SERIAL_EPOCH, _SERIAL_DAYS = datetime(1899, 12, 30), (10_000, 70_000)
_json = msgspec.json.Decoder(float_hook=str)


def read_list(cell: str, by_spaces: bool = False) -> list[Any]:
    if cell[0] + cell[-1] in ("[]", "{}"):
        if (items := _literal_list(cell)) is not None:
            return items
        cell = cell[1:-1]
    separator = next((mark for mark in _SEPARATORS if mark in cell), " " if by_spaces else "")
    if not separator or (separator == "|" and is_concept(cell, "|")):
        return cell.replace("#", " #").split() if _HASHTAGS.fullmatch(cell) else _tidy([cell])
    if separator != "\n" and _QUOTED.search(cell):
        return _tidy(next(csv.reader([cell], delimiter=separator, skipinitialspace=True)))
    return _tidy(cell.split(separator))


def _tidy(items: Iterable[str]) -> list[str]:
    return [item for item in (item.strip().strip(";,").strip() for item in items) if item]


def _literal_list(cell: str) -> list[Any] | None:
    """A list as JSON or Python prints it."""
    with suppress(msgspec.DecodeError, RecursionError):
        if isinstance(items := _json.decode(cell), list):
            return items
    if cell.startswith(("['", '["')):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            items = ast.literal_eval(cell)
            if isinstance(items, list) and all(isinstance(item, str | int) for item in items):
                return items
    return None


def is_separated_by_spaces(column: Iterable[str]) -> bool:
    """Whether a column is written as Flickr writes tags: many words, and never a separator."""
    cells = [cell for cell in column if cell and cell != "[]"]
    if any(mark in cell for cell in cells for mark in _SEPARATORS):
        return False
    wordy = sum(len(cell.split()) >= 3 for cell in cells)
    return wordy >= max(3, len(cells) / 4)


def read_exif(cell: str) -> dict[str, Any]:
    """A cell that holds all of a photo's EXIF."""
    try:
        return msgspec.json.decode(cell, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        raise EventError("type", 'the "exif" cell is not a JSON object') from None


def read_exif_field(name: str, cell: str) -> str | int | float:
    """A plain number as a number. Units, fractions and dates stay text, which the cues read."""
    if name == "ISO" and _THOUSANDS.fullmatch(cell):
        return int(re.sub(r"\D", "", cell))
    if not _NUMBER.fullmatch(text := normalize("NFKC", cell).replace("−", "-")):
        return cell
    number = int(text) if text.lstrip("+-").isdigit() else float(text.replace(",", "."))
    if name == "DateTimeOriginal" and _SERIAL_DAYS[0] < number < _SERIAL_DAYS[1]:
        return f"{_SERIAL_EPOCH + timedelta(seconds=round(number * 86_400)):%Y:%m:%d %H:%M:%S}"
    return number
