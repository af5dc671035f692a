"""Bytes to events, with a reason in words for each one that is refused."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, Generic, Self, TypeVar

import msgspec

from photolore.errors import EventError, UsageError
from photolore.events import MAX_EVENT_BYTES, MAX_TAG_CHARACTERS, MAX_TAGS, LabeledPhoto, Photo
from photolore.events.envelopes import unwrapped
from photolore.events.field_names import (
    LABEL_FIELDS,
    LIST_FIELDS,
    OWN_FIELDS,
    TEXT_FIELDS,
    under_own_names,
)

P = TypeVar("P", bound=Photo)
Event = Photo | Mapping[str, Any]

NO_LABELS = (
    'a labeled photo needs "concepts" ([] if it shows none), "confirmed", "rejected" or "cleared"'
)
NO_ID = 'the event has no "id"'
USE_A_MAP = "If the event has a shape of its own, say where its fields are with --map"
FRAME_BYTES = 5
_WORDS = re.compile(r"[^\W\d]{2}[\s,;|]+[^\W\d]{2}")


class Spelt(float):
    """A number that keeps its spelling: the tag 1.80 is not the tag 1.8."""

    text: str

    @classmethod
    def of(cls, text: str) -> "Spelt":
        number = cls(text)
        number.text = text
        return number


_spelt = msgspec.json.Decoder(float_hook=Spelt.of)
_untyped = msgspec.json.Decoder()
_keys = msgspec.json.Decoder(dict[str, msgspec.Raw])


class Unusable(bytes):
    """Stands in the place of an event that a map made no photo of. Decoding it raises `error`.

    It is empty: an event in a site's own shape may hold anything, and must not be copied.
    """

    error: EventError

    @classmethod
    def of(cls, error: EventError) -> Self:
        unusable = cls()
        unusable.error = error
        return unusable

    def __bool__(self) -> bool:
        """So that `value or b""` does not lose it."""
        return True


class Decoder(Generic[P]):
    """Reads one kind of event."""

    def __init__(self, kind: type[P], *, needs_labels: bool = False) -> None:
        """Unless it `needs_labels`, a `category` or a `label` is not taken for one."""
        self._kind, self._needs_labels = kind, needs_labels
        self._typed = msgspec.json.Decoder(kind)

    def decode(self, event: bytes) -> P:
        """Read one event, or raise `EventError`."""
        photos, errors = self.decode_batch([event])
        if errors:
            raise errors[0]
        return photos[0]

    def decode_batch(self, events: Sequence[bytes]) -> tuple[list[P], dict[int, EventError]]:
        """The good events in order, and the errors of the others by position."""
        photos: list[P] = []
        errors: dict[int, EventError] = {}
        decode, keep, needs_labels = self._typed.decode, photos.append, self._needs_labels
        for event in events:
            try:
                if len(event) > MAX_EVENT_BYTES:
                    raise too_large(event)
                try:
                    photo: Any = decode(event)
                    is_whole = photo.tags and (not needs_labels or photo.has_labels)
                    if not (is_whole or _keys.decode(event).keys() <= OWN_FIELDS):
                        photo = self._mend(event)
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    photo = self._mend(event)
                keep(photo)
            except EventError as error:
                errors[len(photos) + len(errors)] = error
        return photos, errors

    def _mend(self, event: bytes) -> P:
        """Read envelopes, other names, numbers as text and nulls as absent, or say why not."""
        if isinstance(event, Unusable):
            raise event.error
        event, _ = unwrapped(bytes(event))
        given = json_object(event)
        fields = under_own_names(given)
        if not self._needs_labels:
            for name in fields.keys() & LABEL_FIELDS - given.keys():
                del fields[name]
        check_something_is_read(given, fields)
        fields = {name: value for name, value in fields.items() if value is not None}
        for name in fields.keys() & TEXT_FIELDS:
            fields[name] = as_text(fields[name])
        for name in fields.keys() & LIST_FIELDS:
            if isinstance(fields[name], list) and (name != "tags" or len(fields[name]) <= MAX_TAGS):
                fields[name] = [as_text(item) for item in fields[name] if item is not None]
        for name in fields.keys() & {"exif", "kept"}:
            fields[name] = _untyped.decode(encode_spelt(fields[name]))
        if fields.get("id", "") == "":
            raise EventError(
                "no_id", NO_ID if given.keys() <= OWN_FIELDS else f"{NO_ID}. {USE_A_MAP}"
            )
        try:
            return msgspec.convert(fields, self._kind)
        except msgspec.ValidationError as error:
            raise _in_words(str(error), fields) from None


def too_large(event: bytes) -> EventError:
    return EventError("limit", f"the event has {len(event):,} bytes, past the limit of 1 MiB")


def json_object(event: bytes, *, quotes: bool = True) -> dict[str, Any]:
    """Its floats are `Spelt`. If it `quotes`, an error shows the bytes at fault."""
    if is_framed(event):
        raise EventError(
            "json",
            "the event starts with a schema's id, as Avro does. Workers read such events from"
            " Kafka with --schema-registry",
        )
    try:
        fields = _spelt.decode(event)
    except UnicodeDecodeError:
        raise EventError("json", "the event is not UTF-8 text") from None
    except RecursionError:
        raise EventError("json", "the event's JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        detail = str(error).removeprefix("JSON is malformed: ")
        if quotes and (at := re.search(r"\(byte (\d+)\)", detail)):
            detail += f", at {event[int(at[1]) :][:20].decode(errors='replace')!r}"
        raise EventError("json", f"the event is not valid JSON: {detail}") from None
    if not isinstance(fields, dict):
        raise EventError("type", 'the event must be a JSON object, such as {"id": "p1"}')
    return fields


def is_framed(value: bytes) -> bool:
    """Whether it starts as a schema registry's serializers write: a zero, and an id of 4 bytes."""
    return len(value) > FRAME_BYTES and value[0] == 0


def check_something_is_read(given: dict[str, Any], fields: dict[str, Any]) -> None:
    """Refuse an event that is only an id to us, though it seems to tell more."""
    if fields.keys() - {"id", "batch", "kept"}:
        return
    unread = [
        name[:50]
        for name, value in given.items()
        if name not in fields and value is not fields.get("id") and _seems_to_tell(value)
    ]
    if unread:
        listed = ", ".join(map(repr, unread[:5]))
        raise EventError(
            "shape", f"no tags, title, description or image was found, only {listed}. {USE_A_MAP}"
        )


def _seems_to_tell(value: object) -> bool:
    if isinstance(value, str):
        return bool(_WORDS.search(value))
    return isinstance(value, list | dict) and bool(value)


def as_text(value: Any) -> Any:
    """A number as its text. Anything else is left as it is."""
    if isinstance(value, Spelt):
        return value.text
    return str(value) if type(value) is int else value


def _in_words(message: str, fields: dict[str, Any]) -> EventError:
    problem, _, path = message.partition(" - at `$.")
    path = path.rstrip("`")
    if "of length <=" not in problem:
        reason = f'"{path}" has the wrong type: {problem.replace("Exp", "exp")}'
        return EventError("type", f"{reason}. {USE_A_MAP}" if "got `object`" in problem else reason)
    if path == "tags":
        count = len(fields["tags"])
        return EventError("limit", f"the photo has {count:,} tags, past the limit of {MAX_TAGS:,}")
    if path.startswith("tags["):
        return EventError(
            "limit", f'"{path}" is past the limit of {MAX_TAG_CHARACTERS} characters a tag'
        )
    limit = int(re.findall(r"\d+", problem)[-1])
    return EventError("limit", f'"{path}" is past the limit of {limit:,} characters')


photo_decoder = Decoder(Photo)
labeled_decoder = Decoder(LabeledPhoto, needs_labels=True)
either_decoder = Decoder(LabeledPhoto)
"""For photos that may have labels or not."""
encode = msgspec.json.Encoder().encode
encode_spelt = msgspec.json.Encoder(enc_hook=lambda number: msgspec.Raw(number.text)).encode


class EncodedPhotos(Sequence[Photo]):
    """Good events, each decoded when it is asked for: observers look at few of them."""

    def __init__(self, events: Sequence[bytes]) -> None:
        self._events = events

    def __len__(self) -> int:
        return len(self._events)

    def __getitem__(self, at: Any) -> Any:
        picked = self._events[at]
        return EncodedPhotos(picked) if isinstance(at, slice) else photo_decoder.decode(picked)


def as_events(photos: Iterable[Event]) -> Iterator[bytes]:
    """Python's photos go through the same checks as all others."""
    if isinstance(photos, Mapping | Photo | str | bytes):
        raise UsageError("pass a list of photos; put a single photo in a list of one")
    return map(_as_event, photos)


def _as_event(photo: object) -> bytes:
    try:
        return _encode_python(photo)
    except (TypeError, UnicodeEncodeError, RecursionError):
        # No JSON, so it is refused in its place, with this as its original.
        return ascii(photo).encode()


def id_texts(ids: Sequence[str | int]) -> list[str]:
    """Python's ids, which may be numbers."""
    if any(isinstance(one, Iterable) and not isinstance(one, str) for one in ids):
        raise UsageError("pass each id as an argument of its own, as in forget(*ids)")
    return list(map(str, ids))


def _plain(value: Any) -> object:
    """NumPy's and pandas' numbers and arrays, and paths."""
    if isinstance(value, PurePath):
        return value.as_posix()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError


_encode_python = msgspec.json.Encoder(enc_hook=_plain).encode
