"""Reads and checks a map: the file that says where a site's events have their fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from photolore.errors import UsageError
from photolore.events.field_names import OWN_FIELDS
from photolore.events.image_features import KEPT_EXIF
from photolore.events.paths import steps_of

MapSource = str | PathLike[str] | Mapping[str, Any]
"""A preset's name, a file, or what a file would hold."""
Conditions = dict[str, frozenset[str]]
"""By path, the values that count."""

EXIF_FIELD = "exif."
PRESETS = {file.stem: file for file in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}
_FIELDS = (OWN_FIELDS - {"kept"}) | {EXIF_FIELD + name for name in KEPT_EXIF}
_KEYS = sorted({*_FIELDS, "extends", "keep", "within", "only", "withdraw", "key"})


@dataclass(frozen=True)
class MapFile:
    fields: dict[str, list[str]] = field(default_factory=dict)
    """By field, its paths. Lists add up; of others, the first that has a value is used."""
    keep: list[str] = field(default_factory=list)
    within: list[str] = field(default_factory=list)
    """The first of these that holds an object is where the paths above start."""
    only: Conditions = field(default_factory=dict)
    withdraw: Conditions = field(default_factory=dict)
    key: list[str] = field(default_factory=list)
    """Where a Kafka key that is an object has the id."""


def read_map(source: MapSource) -> MapFile:
    try:
        entries = _entries(source)
        return MapFile(
            {name: _paths(entries, name) for name in entries if name in _FIELDS},
            keep=_paths(entries, "keep"),
            within=_paths(entries, "within"),
            only=_conditions(entries, "only"),
            withdraw=_conditions(entries, "withdraw"),
            key=_paths(entries, "key"),
        )
    except UsageError as error:
        where = "the map" if isinstance(source, Mapping) else f"--map {source}"
        raise UsageError(f"{where}: {error}") from None


def _entries(source: MapSource) -> dict[str, Any]:
    entries = source if isinstance(source, Mapping) else _load(source)
    if not isinstance(entries, Mapping) or not entries:
        raise UsageError("it must name fields and their paths, such as `id: asset.uuid`")
    entries = dict(entries)
    if isinstance(entries.get("exif"), Mapping):
        entries |= {f"{EXIF_FIELD}{name}": path for name, path in entries.pop("exif").items()}
    for name in map(str, entries.keys() - _KEYS):
        near = get_close_matches(name, _KEYS, 1)
        advice = f"did you mean {near[0]!r}?" if near else "our field goes left of the colon"
        raise UsageError(f"{name!r} is not a key of a map; {advice}")
    if "extends" not in entries:
        return entries
    if not isinstance(preset := entries["extends"], str) or preset not in PRESETS:
        raise UsageError(f"`extends` takes a preset: {', '.join(PRESETS)}")
    return _entries(preset) | entries


def _load(source: str | PathLike[str]) -> Any:
    try:
        # All values stay text, as a key may be called `no` or `2024`.
        return yaml.load(PRESETS.get(str(source), Path(source)).read_bytes(), yaml.BaseLoader)
    except FileNotFoundError:
        raise UsageError(
            f"there is no such file, and the presets are {', '.join(PRESETS)}"
        ) from None
    except OSError as error:
        raise UsageError(f"it cannot be read: {error.strerror}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(
            f"it is not valid YAML. Inside [ ] or {{ }}, a path with [] needs quotes.\n{error}"
        ) from None


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _paths(entries: dict[str, Any], name: str) -> list[str]:
    paths = _listed(entries.get(name, []))
    for path in paths:
        if not isinstance(path, str):
            raise UsageError(f"`{name}` takes a path, or a list of paths")
        steps_of(path)
    return paths


def _conditions(entries: dict[str, Any], name: str) -> Conditions:
    given = entries.get(name, {})
    if not isinstance(given, Mapping):
        raise UsageError(f"`{name}` takes a path and its value, such as {{type: photo.deleted}}")
    _paths({name: list(given)}, name)
    return {path: frozenset(map(comparable, _listed(values))) for path, values in given.items()}


def comparable(value: object) -> str:
    """So that 1 is "1", and true is "True"."""
    return str(value).lower()
