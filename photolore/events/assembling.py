"""Puts the values that a map found together as our own events."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, repeat
from typing import Any

import msgspec
from msgspec import UNSET

from photolore.decoding import as_text, encode_spelt
from photolore.events import LabeledPhoto
from photolore.events.field_names import LIST_FIELDS, as_list
from photolore.events.image_features import kept_exif
from photolore.events.map_files import EXIF_FIELD
from photolore.events.paths import Column

_WRONG: dict[str, Any] = {}
"""In place of an object where text belongs. Its content must not reach the event's rejection."""


def first_of(columns: list[Column]) -> Column:
    """For each event the first value that is not null or empty, or else the last that is there."""
    values = columns[0]
    for column in columns[1:]:
        values = [
            other if one in (UNSET, None, "") and other is not UNSET else one
            for one, other in zip(values, column, strict=True)
        ]
    return values


def merged(name: str, columns: list[Column], count: int) -> Column:
    if len(columns) <= 1:
        return columns[0] if columns else [UNSET] * count
    return list(map(_added_up, *columns)) if name in LIST_FIELDS else first_of(columns)


def _added_up(*values: Any) -> Any:
    there = [value for value in values if value is not UNSET]
    lists = [as_list(value) for value in there if value is not None]
    if not lists:
        return None if there else UNSET
    return [item for items in lists for item in ([_WRONG] if items is None else items)]


def assembled(
    columns: dict[str, Column], kept: dict[str, Column], count: int
) -> tuple[list[bytes], list[str | None]]:
    """The events, and their ids. `columns` are by field, and `kept` by path."""
    for name in [name for name in columns if name.startswith(EXIF_FIELD)]:
        field, wholes = name.removeprefix(EXIF_FIELD), columns.get("exif") or repeat(None, count)
        columns["exif"] = [
            (whole if isinstance(whole, dict) else {}) | {field: one} if one or one == 0 else whole
            for whole, one in zip(wholes, columns.pop(name), strict=True)
        ]
    ids = _settled("id", columns.pop("id", []) or [UNSET] * count)
    fields = {"id": ids} | {
        name: _settled(name, columns[name])
        for name in LabeledPhoto.__struct_fields__
        if name in columns
    }
    if kept:
        fields["kept"] = list(_objects(kept))
    events = list(map(encode_spelt, _objects(fields)))
    return events, [one or None if type(one) is str else None for one in ids]


def _objects(columns: dict[str, Column]) -> Iterator[object]:
    """For each event, what is encoded as an object of the values that it has."""
    return map(_object_type(tuple(columns)), *columns.values())


@cache
def _object_type(keys: tuple[str, ...]) -> type:
    names = {f"_{at}": key for at, key in enumerate(keys)}
    return msgspec.defstruct("Object", names, rename=names, gc=False)


def _settled(name: str, column: Column) -> Column:
    """Without numbers and nulls, which spares the decoder a second look."""
    kinds = set(map(type, column)) - {type(UNSET)}
    if name in LIST_FIELDS:
        items = chain.from_iterable(filter(None, column))
        is_plain = kinds <= {list} and set(map(type, items)) <= {str}
    else:
        is_plain = kinds <= ({str} if name != "exif" else set())
    return column if is_plain else [_settled_value(name, value) for value in column]


def _settled_value(name: str, value: Any) -> Any:
    if value is None or value is UNSET:
        return UNSET
    if name == "exif":
        return (isinstance(value, dict) and kept_exif(value)) or UNSET
    if name == "kept":
        return value
    if name in LIST_FIELDS:
        items = as_list(value)
        return _WRONG if items is None else [_text(item) for item in items if item is not None]
    return _text(value)


def _text(value: Any) -> Any:
    return _WRONG if isinstance(value, dict | list) else as_text(value)
