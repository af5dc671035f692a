"""JSON files in a site's own shape: read through a map, or recognised as needing one."""

import logging
from collections.abc import Iterator

from photolore.decoding import USE_A_MAP, either_decoder, json_object
from photolore.errors import EventError
from photolore.events.envelopes import unwrapped
from photolore.events.field_names import OWN_FIELDS, FieldNames
from photolore.events.mapping import EventMap, Skipped
from photolore.files.chunk import Chunk, refusal

_MOST_NAMES = 200
log = logging.getLogger(__name__)


def mapped(chunks: Iterator[Chunk], event_map: EventMap) -> Iterator[Chunk]:
    for chunk in chunks:
        events, origins = event_map.apply(chunk.events).events, chunk.origins
        if event_map.file.only:
            places = [at for at, event in enumerate(events) if not isinstance(event, Skipped)]
            events, origins = [events[at] for at in places], [origins[at] for at in places]
        yield Chunk(events, chunk.file, origins, chunk.rejections)


def unmapped(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """One photo with no words is nothing odd. A file of them, with text in other fields, is."""
    if (first := next(chunks, None)) is None:
        return
    unread, has_more = _unread_fields(first.events) if len(first.events) > 1 else ([], True)
    if unread:
        names = ", ".join(repr(name[:40]) for name in unread[:5])
        reason = f"no photo has tags, a title or a description, and these are not read: {names}"
        if not has_more:
            refused = refusal("shape", f"{reason}. {USE_A_MAP}", first.file, None, b"")
            yield Chunk([], first.file, [], [*first.rejections, refused])
            return
        log.warning("%s: %s. %s", first.file, reason, USE_A_MAP)
    yield first
    yield from chunks


def _unread_fields(events: list[bytes]) -> tuple[list[str], bool]:
    """None if any photo has words. Also says whether any has an image or EXIF to go by."""
    unread: set[str] = set()
    has_more = False
    for event in events:
        try:
            photo, given = either_decoder.decode(event), json_object(unwrapped(event)[0])
        except EventError:
            continue
        if photo.tags or photo.title or photo.description or "tags" in given or photo.has_labels:
            return [], True
        has_more |= bool(photo.image or photo.exif)
        for name in given.keys() - OWN_FIELDS - unread:
            if given[name] and isinstance(given[name], str | list | dict):
                unread.add(name)
    known = {name: FieldNames([name]) for name in sorted(unread)[:_MOST_NAMES]}
    if any(names.lists for names in known.values()):  # labels, under another name
        return [], True
    return [name for name, names in known.items() if not names.known], has_more
