"""What a map's `keep` copies to annotations."""

import re
from typing import Any

from photolore.events.image_features import kept_exif
from photolore.events.paths import Column, steps_of

_POSITION = re.compile(
    r"(?i:gps|latitude|longitude|coord|location|position|geo(?:json|hash|data|tag|point|metry)"
    r"|(?<![a-z])(?:geo|lat|lon|lng|long|latlng|latlon)(?![a-z]))|(?:Geo|Lat|Lon|Lng)(?![a-z])"
)


def without_positions(path: str, column: Column) -> Column:
    """An object that is kept whole may hold more than the map's author thought of."""
    if set(map(type, column)).isdisjoint((dict, list)):
        return column
    name = steps_of(path)[-1]
    return [_without_positions(name, value) for value in column]


def _without_positions(name: str, value: Any) -> Any:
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
