"""What a map's `keep` copies to annotations."""

import re
from itertools import repeat
from typing import Any

from msgspec import UNSET

from photolore.events.image_features import kept_exif
from photolore.events.paths import Column, places, steps_of

_POSITION = re.compile(
    r"(?i:gps|latitude|longitude|coord|location|position|geo(?:json|hash|data|tag|point|metry)"
    r"|(?<![a-z])(?:geo|lat|lon|lng|long|latlng|latlon)(?![a-z]))|(?:Geo|Lat|Lon|Lng)(?![a-z])"
)


def kept_column(columns: dict[str, Column]) -> Column:
    """For each event, an object of the paths that it has."""
    for path, column in columns.items():
        if not set(map(type, column)).isdisjoint((dict, list)):
            columns[path] = [_without_positions(steps_of(path)[-1], value) for value in column]
    kept = list(map(dict, map(zip, repeat(columns), zip(*columns.values(), strict=True))))
    for path, column in columns.items():
        for at in places(column, UNSET):
            del kept[at][path]
    return kept


def _without_positions(name: str, value: Any) -> Any:
    """An object that is kept whole may hold more than the map's author thought of."""
    if isinstance(value, list):
        return [_without_positions(name, item) for item in value]
    if not isinstance(value, dict):
        return value
    if "exif" in name.lower():
        return kept_exif(value) or {}
    return {
        key: _without_positions(key, member)
        for key, member in value.items()
        if not _POSITION.search(key)
    }
