"""The names that other programs give a photo's fields, in a table's header or as JSON keys."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from photolore.events import LabeledPhoto
from photolore.events.cells import read_list
from photolore.events.image_features import KEPT_EXIF
from photolore.events.keywords import DIGIKAM, LIGHTROOM, ROOT, SEPARATORS, is_concept, owners_flat

OWN_FIELDS = frozenset(LabeledPhoto.__struct_fields__)
TEXT_FIELDS = ("id", "title", "description", "image", "batch")
LABEL_FIELDS = ("concepts", "confirmed", "rejected", "cleared", "judged_concepts")
LIST_FIELDS = ("tags", *LABEL_FIELDS)

_FILE = "image imagepath imagefile filepath path sourcefile filename file imagename photo"
# Names without case, spaces or punctuation. Of those that are there, the first is used.
_TEXT_NAMES = {
    "id": f"id photoid imageid pictureid assetid mediaid identifier uuid {_FILE}",
    "title": "title phototitle headline objectname",
    "description": "description caption captionabstract imagedescription desc",
    "image": _FILE,
    "batch": "batch",
    "exif": "exif",
}
_LIST_NAMES = {
    "tags": "tags tag keywords keyword usertags phototags taglist tagslist hashtags"
    " subject hierarchicalsubject",
    "concepts": "concepts concept labels label classes class categories category",
    "confirmed": "confirmed",
    "rejected": "rejected",
    "cleared": "cleared",
}
_EXIF_NAMES = {name: name.lower() for name in sorted(KEPT_EXIF)} | {
    "DateTimeOriginal": "datetimeoriginal datetaken taken takenat capturetime capturedate",
    "ExposureTime": "exposuretime shutterspeed",
    "FNumber": "fnumber aperture fstop",
    "ISO": "iso isospeed isospeedratings",
}
_HIERARCHIES = {"hierarchicalsubject": LIGHTROOM, "tagslist": DIGIKAM}
_GROUP = re.compile(r"^(?:exif|exififd|iptc|xmp(?:-\w+)?|dc)[\s.:/_-]+(?=\w)")
_REMARK = re.compile(r"\s*\(.*\)\s*$")
_MOST_CHARACTERS_REMEMBERED = 20_000


class FieldNames:
    """Which of some names, by position, stand for which field."""

    def __init__(self, names: Sequence[str]) -> None:
        self.plain = plain = list(map(_plain, names))
        self.texts, self.exif = _first_of(_TEXT_NAMES, plain), _first_of(_EXIF_NAMES, plain)
        # tag1, tag2 and so on are one list. All kinds of keywords add up; kinds of labels do not.
        stems = [name.rstrip("0123456789") for name in plain]
        self.lists = {
            field: [
                at
                for at, stem in enumerate(stems)
                if stem == stems[best] or (field == "tags" and stem in _LIST_NAMES[field].split())
            ]
            for field, best in _first_of(_LIST_NAMES, stems).items()
        }
        self.listed = {at for places in self.lists.values() for at in places}
        self.known = {*self.texts.values(), *self.exif.values(), *self.listed}

    def joined(self, field: str, lists: dict[int, list[Any]]) -> list[Any]:
        """One list of those at several positions. Concepts that Photolore wrote are no tags."""
        items = [item for some in lists.values() for item in some]
        if field != "tags" or not any(str(item).startswith(ROOT) for item in items):
            return items
        flat: list[str] = []
        paths: dict[str, list[str]] = {}
        for at, some in lists.items():
            name = _HIERARCHIES.get(self.plain[at])
            (paths.setdefault(name, []) if name else flat).extend(map(str, some))
        own = (
            one for name in paths for one in paths[name] if not is_concept(one, SEPARATORS[name])
        )
        return [*owners_flat(flat, paths), *own]


_remembered = lru_cache(1000)(FieldNames)


def under_own_names(event: dict[str, Any]) -> dict[str, Any]:
    """The fields of a JSON object that are known by any name. Our own names come first.

    A value under another name is taken only if its type fits: `photo` may be a path, or an object.
    """
    fields = {name: value for name, value in event.items() if name in OWN_FIELDS}
    if len(fields) == len(event):
        return fields
    keys, values = tuple(event), list(event.values())
    is_short = sum(map(len, keys)) < _MOST_CHARACTERS_REMEMBERED
    names = (_remembered if is_short else FieldNames)(keys)
    for field, at in names.texts.items():
        if keys[at] in OWN_FIELDS or fields.get(field) is not None:
            continue
        if _fits(values[at], is_object=field == "exif"):
            fields[field] = values[at]
    for field, places in names.lists.items():
        if fields.get(field):
            continue
        lists = {}
        for at in places:
            if values[at] is None:
                fields.setdefault(field, None)
            elif (items := as_list(values[at])) is not None and dict not in map(type, items):
                lists[at] = items
        if lists:
            fields[field] = names.joined(field, lists)
    if names.exif and not fields.get("exif"):
        fields["exif"] = {name: values[at] for name, at in names.exif.items()}
    return fields


def as_list(value: object) -> list[Any] | None:
    """Text is read as a table's cell is, and a number is one item. None if it can be no list."""
    if isinstance(value, str):
        return read_list(text) if (text := value.strip()) else []
    if isinstance(value, list):
        return value
    return None if isinstance(value, bool | dict) else [value]


def _fits(value: object, is_object: bool) -> bool:
    return isinstance(value, dict) if is_object else not isinstance(value, bool | list | dict)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", _REMARK.sub("", _GROUP.sub("", name[:200].strip().casefold())))


def _first_of(fields: dict[str, str], names: list[str]) -> dict[str, int]:
    found = {
        field: [names.index(name) for name in spellings.split() if name in names]
        for field, spellings in fields.items()
    }
    return {field: places[0] for field, places in found.items() if places}
