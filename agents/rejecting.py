"""Turns bad records into rejections, even those that make our own code fail."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from photolore.agents.context import Context
from photolore.decoding import encode
from photolore.errors import EventError
from photolore.events import MAX_ID_CHARACTERS, Rejection
from photolore.streams.records import Output, Record

T = TypeVar("T")
Refused = list[tuple[Record, EventError]]
_MOST_KEY_BYTES = 4 * MAX_ID_CHARACTERS
_HARMLESS = b'{"id": "harmless", "tags": ["sky"], "concepts": []}'
log = logging.getLogger(__name__)


def id_of_null(record: Record) -> str:
    """The photo that a null value is about."""
    if not record.key:
        raise EventError("no_id", "a null value needs the photo's id as its key")
    try:
        photo_id = record.key.decode()
    except UnicodeDecodeError:
        raise EventError("type", "the key of a null value is not UTF-8 text") from None
    if len(photo_id) > MAX_ID_CHARACTERS:
        raise EventError("limit", f"the key is past the limit of {MAX_ID_CHARACTERS:,} characters")
    return photo_id


def isolating(
    handle: Callable[[Sequence[Record]], T], records: Sequence[Record], refused: Refused
) -> Iterator[T]:
    """Handle the records, in parts if need be. One that fails on its own is added to `refused`.

    If a harmless photo fails too, the fault is not in the events, and it is raised.
    """
    try:
        yield handle(records)
    except Exception as error:
        if len(records) > 1:
            for part in (records[: len(records) // 2], records[len(records) // 2 :]):
                yield from isolating(handle, part, refused)
            return
        [record] = records
        handle([Record(record.topic, record.partition, record.offset, 0, None, _HARMLESS)])
        log.exception("failed on the event at %s", record.place)
        refused.append((record, EventError("failed", f"Photolore failed on this event: {error!r}")))


def rejections_of(context: Context, refused: Refused) -> tuple[list[Rejection], Output]:
    max_bytes = context.max_bytes(context.names.rejected)
    rejections, keys, values = [], [], []
    for record, error in refused:
        key = record.key and record.key[:_MOST_KEY_BYTES]
        original = record.value or b""
        rejection = Rejection.of(error.code, str(error), record.place, original)
        while len(value := encode(rejection)) + len(key or b"") > max_bytes and original:
            original = rejection.original_bytes()[: len(rejection.original) // 2]
            rejection = Rejection.of(error.code, str(error), record.place, original)
            rejection.truncated = True
        rejections.append(rejection)
        keys.append(key)
        values.append(value)
    return rejections, Output(context.names.rejected, keys, values)
