"""Paths into JSON events, read for a whole batch at a time.

The paths become a typed decoder, so what they do not lead to is skipped and never built.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

import msgspec
from msgspec import UNSET

from photolore.decoding import Spelt, json_object
from photolore.errors import EventError, UsageError

Column = list[Any]
"""For each event its value: None for a null, and `UNSET` where the path leads nowhere."""

_EACH = "[]"
_PATH = re.compile(r"[^.\[\]]+(\[\])*(\.[^.\[\]]+(\[\])*)*")
_Tree = dict[str, "_Tree"]


def steps_of(path: str) -> list[str]:
    """Its keys, and `[]` wherever it goes through a list."""
    if not _PATH.fullmatch(path):
        raise UsageError(
            f"{path!r} is not a path. Join keys with dots, and go through a list with [], as in"
            " asset.keywords[].name"
        )
    return re.findall(r"\[\]|[^.\[\]]+", path.rstrip(_EACH))


def places(column: Column, value: object) -> list[int]:
    """Where a column holds None, or `UNSET`."""
    if type(value) not in set(map(type, column)):
        return []
    return [at for at, one in enumerate(column) if one is value]


class Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        # One decoder cannot both take a value whole and go into it.
        groups: list[dict[str, list[str]]] = []
        for path in dict.fromkeys(paths):
            steps = steps_of(path)
            for group in groups:
                if all(_agree(steps, other) for other in group.values()):
                    break
            else:
                groups.append(group := {})
            group[path] = steps
        self._readers = list(map(_PathDecoder, groups))

    def read(self, events: Sequence[bytes], errors: dict[int, EventError]) -> dict[str, Column]:
        """A column for each path. Events that cannot be read are added to `errors`."""
        columns: dict[str, Column] = {}
        for reader in self._readers:
            columns |= reader.read(events, errors)
        return columns


def _agree(first: list[str], second: list[str]) -> bool:
    for one, other in zip(first, second, strict=False):
        if one != other:
            return _EACH not in (one, other)
    return len(first) == len(second)


class _PathDecoder:
    def __init__(self, paths: dict[str, list[str]]) -> None:
        tree: _Tree = {}
        for steps in paths.values():
            branch = tree
            for step in steps:
                branch = branch.setdefault(step, {})
        # Keys may be any text, so each gets a name that an attribute can have.
        self._names = {key: f"_{at}" for at, key in enumerate(set(chain(*paths.values())))}
        self._paths = paths
        self._decode = msgspec.json.Decoder(self._type(tree), float_hook=Spelt.of).decode

    def _type(self, tree: _Tree) -> Any:
        if _EACH in tree:
            return list[self._member(tree[_EACH])]  # type: ignore[misc]
        fields = [(self._names[key], self._member(tree[key]), UNSET) for key in tree]
        keys = {self._names[key]: key for key in tree}
        return msgspec.defstruct("Object", fields, rename=keys, gc=False)

    def _member(self, tree: _Tree) -> Any:
        return self._type(tree) | None if tree else Any

    def read(self, events: Sequence[bytes], errors: dict[int, EventError]) -> dict[str, Column]:
        rows: Column = []
        remaining = iter(events)
        while len(rows) < len(events):
            try:
                rows.extend(map(self._decode, remaining))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                errors.setdefault(len(rows), _in_words(events[len(rows)], error))
                rows.append(UNSET)
        return {
            path: self._follow(rows, steps, path.endswith(_EACH))
            for path, steps in self._paths.items()
        }

    def _follow(self, values: Column, steps: list[str], ends_in_list: bool) -> Column:
        for at, step in enumerate(steps):
            if step == _EACH:
                return self._through_lists(values, steps[at + 1 :], ends_in_list)
            values = list(map(getattr, values, repeat(self._names[step]), repeat(UNSET)))
        return values

    def _through_lists(self, lists: Column, steps: list[str], ends_in_list: bool) -> Column:
        filled = [items or () for items in lists]
        found = self._follow(list(chain.from_iterable(filled)), steps, ends_in_list)
        spans = pairwise(accumulate(map(len, filled), initial=0))
        is_last = not (ends_in_list or _EACH in steps)
        if set(map(type, found)) <= {str} and is_last:
            return [items and found[a:b] for items, (a, b) in zip(lists, spans, strict=True)]
        # No annotations at all say nothing of a photo, while an empty list of choices does.
        return [
            _joined(found[a:b]) if items or (items == [] and not is_last) else items
            for items, (a, b) in zip(lists, spans, strict=True)
        ]


def _joined(group: Column) -> Any:
    found = [value for value in group if value is not UNSET]
    items = (value if isinstance(value, list) else [value] for value in found)
    return [item for item in chain(*items) if item is not None] if found else UNSET


def _in_words(event: bytes, error: Exception) -> EventError:
    try:
        json_object(event, quotes=False)
    except EventError as refusal:
        return refusal
    problem, _, path = str(error).partition(" - at `$.")
    problem = problem.replace("Exp", "exp").replace(" | null", "")
    return EventError("shape", f'"{path.rstrip("`")}" does not fit --map: {problem}')
