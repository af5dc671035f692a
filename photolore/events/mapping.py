"""Rewrites a site's own events as Photolore's, for Kafka, HTTP, files and Python alike."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET

from photolore.decoding import (
    NO_ID,
    USE_A_MAP,
    Unusable,
    as_text,
    check_something_is_read,
    either_decoder,
    encode_spelt,
    json_object,
    too_large,
)
from photolore.errors import EventError
from photolore.events import MAX_EVENT_BYTES, MAX_ID_CHARACTERS
from photolore.events.assembling import assembled, first_of, merged
from photolore.events.envelopes import ATTRIBUTE, Attributes, may_be_wrapped, unwrapped
from photolore.events.field_names import OWN_FIELDS, under_own_names
from photolore.events.keeping import without_positions
from photolore.events.map_files import MapFile, MapSource, comparable, read_map
from photolore.events.paths import Column, Paths, places, steps_of

KEY = "kafka_key"
"""The path of the id in a record's key."""

# Their objects then stay in the CPU's cache.
_EVENTS_PER_STEP = 250
_Errors = dict[int, EventError]


class Withdrawal(Unusable):
    """An event that takes a photo back. With no id of its own, it needs a Kafka key."""

    id: str | None = None


class Skipped(Unusable):
    """An event that the map's `only` leaves out."""


class Mapped(NamedTuple):
    events: list[bytes]
    """One for each that was given: ours, with no field but the map's, or else an `Unusable`."""
    ids: list[str | None]


class EventMap:
    """With no source, it reads the names that a table's header may have."""

    def __init__(self, source: MapSource | None = None) -> None:
        self.file = file = MapFile() if source is None else read_map(source)
        self._by_names = file.fields.keys() <= {"id"}
        self._fields = file.fields if self._by_names else {"id": ["id"]} | file.fields
        inner = [*chain(*self._fields.values()), *file.keep]
        outer = [*file.within, *file.only, *file.withdraw]
        self._inner, self._outer = Paths(inner), Paths(outer)
        self._starts = {steps_of(path)[0] for path in (outer if file.within else inner + outer)}
        self.attributes = {one for one in self._starts if one == KEY or one.startswith(ATTRIBUTE)}
        """Those that it reads, of what comes beside an event."""
        self._foreign = [path for path in inner if steps_of(path)[0] not in OWN_FIELDS]

    def apply(
        self, events: Sequence[bytes], attributes: Sequence[Attributes] | None = None
    ) -> Mapped:
        """`attributes` has for each event what came beside it: headers, and its key."""
        mapped = Mapped([], [])
        for start in range(0, len(events), _EVENTS_PER_STEP):
            some = slice(start, start + _EVENTS_PER_STEP)
            step = self._step(events[some], attributes and attributes[some])
            mapped.events.extend(step.events)
            mapped.ids.extend(step.ids)
        return mapped

    def _step(self, events: Sequence[bytes], attributes: Sequence[Attributes] | None) -> Mapped:
        errors: _Errors = {}
        events = self._opened(events, attributes, errors)
        rows, withdrawn, skipped = self._chosen(events, errors)
        found = self._inner.read(rows, errors)
        columns = _named_columns(rows, errors) if self._by_names else {}
        for name, paths in self._fields.items():
            columns[name] = merged(name, [found[path] for path in paths], len(rows))
        empty = {} if self._by_names else self._nothing_found(columns)
        kept = {path: without_positions(path, found[path]) for path in self.file.keep}
        mapped = Mapped(*assembled(columns, kept, len(rows)))
        errors = empty | dict.fromkeys(places(mapped.ids, None), self._no_id()) | errors
        for at, error in errors.items():
            mapped.events[at] = Unusable.of(error)
        for at in withdrawn:
            mapped.events[at] = _withdrawal(mapped.ids[at])
        for at in skipped:
            mapped.events[at] = Skipped.of(EventError("skipped", "the map's `only` leaves it out"))
        if self is not PLAIN:
            for at in {*errors, *self._nothing_foreign(found, len(rows))} - {*withdrawn, *skipped}:
                if _is_our_own(events[at]):
                    [mapped.events[at]], [mapped.ids[at]] = PLAIN.apply([events[at]])
        return mapped

    def id_in_key(self, key: bytes) -> str:
        """A key is the id, as text or as JSON, or it is a JSON object that holds the id."""
        value: Any = None
        try:
            key, _ = unwrapped(key)
            if key.startswith(b"{"):
                value = self._id_in_object(key)
            else:
                value = msgspec.json.decode(key) if key.startswith(b'"') else key.decode()
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise EventError("type", "the key is neither UTF-8 text nor JSON") from None
        if not isinstance(value := as_text(value), str) or not value:
            raise EventError("no_id", "the key holds no id; give its path as `key` in --map")
        if "\0" in value:
            raise EventError("type", "the key is binary. If it is Avro, give --schema-registry")
        if len(value) > MAX_ID_CHARACTERS:
            raise EventError(
                "limit", f"the key is past the limit of {MAX_ID_CHARACTERS:,} characters"
            )
        return value

    def _id_in_object(self, key: bytes) -> Any:
        # A key that names another column than the id's would withdraw another photo.
        if self.file.key:
            return merged("id", list(Paths(self.file.key).read([key], {}).values()), 1)[0]
        members = json_object(key, quotes=False)
        names = [steps_of(path)[-1] for path in self._fields.get("id", ()) if path != KEY]
        if names:
            return next((members[name] for name in names if name in members), None)
        return under_own_names(members).get("id")

    def _opened(
        self, events: Sequence[bytes], attributes: Sequence[Attributes] | None, errors: _Errors
    ) -> Sequence[bytes]:
        """Out of their envelopes, and with the attributes that the map reads as members."""
        sizes = set(map(len, events))
        is_odd = max(sizes, default=0) > MAX_EVENT_BYTES or 0 in sizes
        if not (is_odd or self.attributes or may_be_wrapped(events)):
            return events
        opened = []
        for at, event in enumerate(events):
            try:
                if isinstance(event, Unusable):
                    raise event.error
                if len(event) > MAX_EVENT_BYTES:
                    raise too_large(event)
                event, beside = unwrapped(event, self._starts)
                if attributes:
                    beside |= {
                        name: attributes[at][name] for name in self.attributes & {*attributes[at]}
                    }
                event = _with(event, beside) if beside else event
            except EventError as error:
                errors[at], event = error, b"{}"
            opened.append(event)
        return opened

    def _chosen(
        self, events: Sequence[bytes], errors: _Errors
    ) -> tuple[Sequence[bytes], set[int], list[int]]:
        """The objects that hold the fields, the places of withdrawals, and of events to skip."""
        file, found = self.file, self._outer.read(events, errors)
        withdrawn, skipped = set[int](), []
        for path, values in file.withdraw.items():
            withdrawn |= {at for at, one in enumerate(found[path]) if comparable(one) in values}
        for path, values in file.only.items():
            for at, one in enumerate(found[path]):
                if one is UNSET:
                    errors.setdefault(at, _missing(f'no "{path}"'))
                elif comparable(one) not in values and at not in withdrawn:
                    skipped.append(at)
        if file.within:
            rows = first_of([found[path] for path in file.within])
            for at in (*places(rows, UNSET), *places(rows, None)):
                errors.setdefault(at, _missing(f"none of {_listed(file.within)}"))
            # Debezium gives a MongoDB document as JSON text.
            events = [row.encode() if type(row) is str else encode_spelt(row or {}) for row in rows]
        return events, withdrawn, skipped

    def _nothing_found(self, columns: dict[str, Column]) -> _Errors:
        others = [name for name in self._fields if name != "id"]
        paths = list(chain(*(self._fields[name] for name in others)))
        empty = _unset_in_all([columns[name] for name in others])
        return dict.fromkeys(empty, _missing(f"none of {_listed(paths)}"))

    def _nothing_foreign(self, found: dict[str, Column], count: int) -> Sequence[int]:
        if self.file.within or (self._by_names and not self._fields):
            return ()
        return _unset_in_all([found[path] for path in self._foreign] or [[UNSET] * count])

    def _no_id(self) -> EventError:
        if paths := self._fields.get("id"):
            return EventError(
                "no_id", f"the event has no id at {_listed(paths)}, where --map looks"
            )
        return EventError("no_id", f"{NO_ID}. {USE_A_MAP}")


PLAIN = EventMap()


def open_map(source: MapSource | EventMap | None) -> EventMap | None:
    return source if source is None or isinstance(source, EventMap) else EventMap(source)


def through(event_map: EventMap | None, events: list[bytes]) -> list[bytes]:
    """Events as a map rewrites them, if there is one."""
    return event_map.apply(events).events if event_map else events


def _is_our_own(event: bytes) -> bool:
    """The page, `publish` and the client send our own shape, whatever the site's is."""
    try:
        return json_object(event).keys() <= OWN_FIELDS and bool(either_decoder.decode(event))
    except EventError:
        return False


def _with(event: bytes, members: Attributes) -> bytes:
    start, rest = event.lstrip()[:1], event.lstrip()[1:]
    if start != b"{":
        return event
    return encode_spelt(members)[:-1] + (b"" if rest.lstrip().startswith(b"}") else b",") + rest


def _named_columns(rows: Sequence[bytes], errors: _Errors) -> dict[str, Column]:
    named = []
    for at, row in enumerate(rows):
        fields: dict[str, Any] = {}
        try:
            fields = under_own_names(given := json_object(row, quotes=False))
            check_something_is_read(given, fields)
        except EventError as error:
            errors.setdefault(at, error)
        named.append(fields)
    return {name: [fields.get(name, UNSET) for fields in named] for name in set(chain(*named))}


def _unset_in_all(columns: list[Column]) -> list[int]:
    return [at for at in places(columns[0], UNSET) if all(one[at] is UNSET for one in columns)]


def _withdrawal(photo_id: str | None) -> Withdrawal:
    reason = "the event withdraws a photo, which only Kafka, `publish` and /upload pass on"
    withdrawal = Withdrawal.of(EventError("withdrawal", reason))
    withdrawal.id = photo_id if len(photo_id or "") <= MAX_ID_CHARACTERS else None
    return withdrawal


def _missing(what: str) -> EventError:
    return EventError("shape", f"the event has {what}, where --map looks")


def _listed(paths: Sequence[str]) -> str:
    return ", ".join(f'"{path}"' for path in paths)
