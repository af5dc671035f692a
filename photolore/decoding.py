"""Bytes to events, with a reason in words for each one that is refused."""

import codecs
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, Generic, TypeVar

import msgspec

from photolore.errors import EventError, UsageError
from photolore.events import (
    MAX_EVENT_BYTES,
    MAX_TAG_CHARACTERS,
    MAX_TAGS,
    LabeledPhoto,
    Photo,
)

P = TypeVar("P", bound=Photo)

NO_LABELS = (
    'a labeled photo needs "concepts" ([] if it shows none), "confirmed", "rejected" or "cleared"'
)
_TEXT_FIELDS = ("id", "title", "description", "image", "batch")
_LIST_FIELDS = ("tags", "concepts", "confirmed", "rejected", "cleared", "judged_concepts")
_untyped = msgspec.json.Decoder()
# As text, a number keeps its spelling: the tag 1.80 is not the tag 1.8.
_floats_as_text = msgspec.json.Decoder(float_hook=str)


class Decoder(Generic[P]):
    """Reads one kind of event."""

    def __init__(self, kind: type[P]) -> None:
        self._kind = kind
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
        decode, keep = self._typed.decode, photos.append
        for event in events:
            try:
                if len(event) > MAX_EVENT_BYTES:
                    raise EventError(
                        "limit", f"the event has {len(event):,} bytes, past the limit of 1 MiB"
                    )
                try:
                    keep(decode(event))
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    keep(self._mend(event))
            except EventError as error:
                errors[len(photos) + len(errors)] = error
        return photos, errors

    def _mend(self, event: bytes) -> P:
        """Read numbers as their text and nulls as absent, or say what is wrong."""
        try:
            event = bytes(event).removeprefix(codecs.BOM_UTF8)
            fields = _floats_as_text.decode(event)
            if isinstance(fields, dict) and "exif" in fields:
                fields["exif"] = _untyped.decode(event)["exif"]
        except UnicodeDecodeError:
            raise EventError("json", "the event is not UTF-8 text") from None
        except RecursionError:
            raise EventError("json", "the event's JSON is nested too deeply") from None
        except msgspec.DecodeError as error:
            detail = str(error).removeprefix("JSON is malformed: ")
            if at := re.search(r"\(byte (\d+)\)", detail):
                detail += f", at {event[int(at[1]) :][:20].decode(errors='replace')!r}"
            raise EventError("json", f"the event is not valid JSON: {detail}") from None
        if not isinstance(fields, dict):
            raise EventError("type", 'the event must be a JSON object, such as {"id": "p1"}')
        fields = {name: value for name, value in fields.items() if value is not None}
        for name in fields.keys() & _TEXT_FIELDS:
            fields[name] = _as_text(fields[name])
        for name in fields.keys() & _LIST_FIELDS:
            if isinstance(fields[name], list):
                fields[name] = [_as_text(item) for item in fields[name] if item is not None]
        if fields.get("id", "") == "":
            raise EventError("no_id", 'the event has no "id"')
        try:
            return msgspec.convert(fields, self._kind)
        except msgspec.ValidationError as error:
            raise _in_words(str(error), fields) from None


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _in_words(message: str, fields: dict[str, Any]) -> EventError:
    problem, _, path = message.partition(" - at `$.")
    path = path.rstrip("`")
    if "of length <=" not in problem:
        return EventError("type", f'"{path}" has the wrong type: {problem.replace("Exp", "exp")}')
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
labeled_decoder = Decoder(LabeledPhoto)
encode = msgspec.json.Encoder().encode


class EncodedPhotos(Sequence[Photo]):
    """Good events, each decoded when it is asked for: observers look at few of them."""

    def __init__(self, events: Sequence[bytes]) -> None:
        self._events = events

    def __len__(self) -> int:
        return len(self._events)

    def __getitem__(self, at: Any) -> Any:
        picked = self._events[at]
        return EncodedPhotos(picked) if isinstance(at, slice) else photo_decoder.decode(picked)


def as_event(photo: object) -> bytes:
    """Python's photos go through the same checks as all others."""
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
