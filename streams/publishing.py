"""Checks, strips, keys and sizes users' events, whichever way they come in."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import Any

from photolore.decoding import (
    NO_LABELS,
    Decoder,
    either_decoder,
    encode,
    labeled_decoder,
    photo_decoder,
)
from photolore.errors import EventError, UsageError
from photolore.events import MAX_EVENT_BYTES, MAX_ID_CHARACTERS, LabeledPhoto
from photolore.events.image_features import kept_exif
from photolore.events.mapping import Skipped, Withdrawal
from photolore.streams.records import Header, Output
from photolore.streams.topics import KINDS, Kind, Topics

Sorted = tuple[dict[Kind, Output], dict[int, EventError]]
"""A batch's good events by kind, and the errors of the others by position."""


def sort_events(
    events: Sequence[bytes],
    topics: Topics,
    max_bytes: Callable[[str], int],
    kind: Kind | None = None,
    batch: str = "",
    headers: Sequence[Header] = (),
    refused: Mapping[int, EventError] | None = None,
) -> Sorted:
    """Key each event by its id. With no `kind`, those with labels are labeled, and others not.

    Events are written anew from the fields that Photolore knows, so nothing else is sent.
    `refused` are the errors that the caller has found, by position.
    """
    _check_call(kind, batch)
    decoder: Decoder[Any] = {None: either_decoder, "labeled": labeled_decoder}.get(
        kind, photo_decoder
    )
    photos, errors = decoder.decode_batch(events)
    following = iter(photos)
    header_bytes = sum(len(name) + len(value) for name, value in headers)
    # Only for the topics in use, as a producer may have no right to the others.
    room_for = cache(lambda kind: max_bytes(getattr(topics, kind)) - header_bytes)
    columns: dict[Kind, tuple[list[bytes], list[bytes | None]]] = {one: ([], []) for one in KINDS}
    for place, event in enumerate(events):
        if place in errors:
            if isinstance(event, Withdrawal) and event.id:
                keys, values = columns[kind or "unlabeled"]
                keys.append(event.id.encode())
                values.append(None)
                del errors[place]
            elif isinstance(event, Skipped):
                del errors[place]
            continue
        photo = next(following)
        if refused and place in refused:
            errors[place] = refused[place]
            continue
        if photo.exif is not None:
            photo.exif = kept_exif(photo.exif)
        to = kind or "unlabeled"
        if isinstance(photo, LabeledPhoto) and photo.has_labels:
            to, photo.batch = "labeled", photo.batch or batch
        elif kind == "labeled":
            errors[place] = EventError("no_labels", NO_LABELS)
            continue
        key, value = photo.id.encode(), encode(photo)
        if len(value) > MAX_EVENT_BYTES or len(key) + len(value) > room_for(to):
            errors[place] = _too_large(len(value), getattr(topics, to))
            continue
        keys, values = columns[to]
        keys.append(key)
        values.append(value)
    outputs = {
        one: Output(getattr(topics, one), keys, values, [list(headers)] * len(keys))
        for one, (keys, values) in columns.items()
        if keys
    }
    return outputs, errors


def accepted_ids(events: Sequence[bytes], refused: Collection[int]) -> list[str]:
    """The ids of the events but for those at the `refused` positions."""
    photos, _ = photo_decoder.decode_batch(
        [one for at, one in enumerate(events) if at not in refused]
    )
    return [photo.id for photo in photos]


def _check_call(kind: Kind | None, batch: str) -> None:
    if kind not in (None, *KINDS):
        raise UsageError(f"the kind is one of {', '.join(KINDS)}, not {kind!r}")
    if batch and kind not in (None, "labeled"):
        raise UsageError(f"only labels have a batch, and {kind} photos have no labels")
    if len(batch) > MAX_ID_CHARACTERS:
        raise UsageError(f"a batch's name has at most {MAX_ID_CHARACTERS:,} characters")


def _too_large(size: int, topic: str) -> EventError:
    limit = "the limit of 1 MiB" if size > MAX_EVENT_BYTES else f"max.message.bytes of {topic}"
    return EventError("limit", f"the event has {size:,} bytes as sent, past {limit}")
