"""Takes events out of the envelopes that CloudEvents and Kafka Connect put around them."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from msgspec import Raw

from photolore.errors import EventError

ATTRIBUTE = "ce_"
"""Starts the name of a CloudEvent's attribute, in Kafka's headers and in a map's paths."""
Attributes = dict[str, Any]

_CLOUD_EVENT, _CONNECT = b"specversion", b"payload"
_DATA = ("data", "data_base64")
_members = msgspec.json.Decoder(dict[str, Raw]).decode


def may_be_wrapped(events: Iterable[bytes]) -> bool:
    joined = b"".join(events)
    return (
        _CLOUD_EVENT in joined or _CONNECT in joined or (b"\xbf" in joined and BOM_UTF8 in joined)
    )


def unwrapped(event: bytes, wanted: Collection[str] = ()) -> tuple[bytes, Attributes]:
    """What an event holds, and the CloudEvent's attributes that are `wanted`.

    An envelope stays on if its content, `data` or `payload`, is itself among the wanted names.
    """
    attributes: Attributes = {}
    event = event.removeprefix(BOM_UTF8)
    if _CLOUD_EVENT in event and "data" not in wanted:
        members = _members_of(event)
        if "specversion" in members and not members.keys().isdisjoint(("type", *_DATA)):
            event = _data(members)
            for name in wanted:
                if name.startswith(ATTRIBUTE) and name[len(ATTRIBUTE) :] in members:
                    attributes[name] = members[name[len(ATTRIBUTE) :]]
    if _CONNECT in event and "payload" not in wanted:
        members = _members_of(event)
        if members.keys() == {"schema", "payload"}:
            event = bytes(members["payload"])
    return event, attributes


def header_attributes(headers: Iterable[tuple[str, bytes | None]]) -> Attributes:
    """Those of a CloudEvent in binary mode, whose value is its data alone."""
    return {
        ATTRIBUTE + name[len(ATTRIBUTE) :].lower(): (value or b"").decode(errors="replace")
        for name, value in headers
        if name.lower().startswith((ATTRIBUTE, "ce-"))
    }


def _members_of(event: bytes) -> dict[str, Raw]:
    try:
        return _members(event)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return {}


def _data(members: dict[str, Raw]) -> bytes:
    data = bytes(members.get("data", b"null"))
    try:
        if data.startswith(b'"'):  # JSON that its producer had already turned into text
            return msgspec.json.decode(data).encode()
        if data == b"null" and "data_base64" in members:
            return msgspec.json.decode(members["data_base64"], type=bytes | None) or b"{}"
    except (msgspec.DecodeError, UnicodeError):
        raise EventError("json", "the CloudEvent's data is not UTF-8 text, or not Base64") from None
    return b"{}" if data == b"null" else data
