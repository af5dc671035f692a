"""The events that withdraw, forget and erase photos: nulls, keyed by the photos' ids."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from photolore.errors import EventError, UsageError
from photolore.events import MAX_ID_CHARACTERS
from photolore.streams.cluster import Cluster
from photolore.streams.records import Header, Output, Record
from photolore.streams.topics import routes_to_all

_HEADER = "photolore-forget"


class ForgetScope(Struct, omit_defaults=True):
    """What a forget removes. It travels in a header, so that a replay removes the same."""

    ends: dict[str, list[int]] = {}
    """By topic id: where each partition ended when it was sent. Offsets need no clock."""
    erases: bool = False

    @classmethod
    def of(cls, record: Record) -> "ForgetScope":
        try:
            return msgspec.json.decode(dict(record.headers).get(_HEADER) or b"{}", type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise EventError("type", f"the header {_HEADER} cannot be read: {error}") from None

    def nulls(self, topic: str, ids: Sequence[str]) -> Output:
        return nulls(topic, ids, [(_HEADER, msgspec.json.encode(self))])


def nulls(topic: str, ids: Sequence[str], headers: Sequence[Header] = ()) -> Output:
    for photo_id in ids:
        if not 0 < len(photo_id) <= MAX_ID_CHARACTERS:
            raise UsageError(f"an id has 1 to {MAX_ID_CHARACTERS:,} characters: {photo_id[:50]!r}")
    try:
        keys = [photo_id.encode() for photo_id in ids]
    except UnicodeEncodeError as error:
        raise UsageError(f"an id must be UTF-8 text: {error.object[:50]!a}") from None
    return Output(topic, keys, [None] * len(keys), [list(headers)] * len(keys))


async def forgetting(cluster: Cluster, ids: Sequence[str], *, erase: bool = False) -> list[Output]:
    """The events that forget all that was sent about photos so far, or that erase it."""
    names = cluster.names
    topics = [names.labeled]
    if erase:
        topics += [names.reference, names.unlabeled]
    elif names.reference in cluster.topics:  # a producer of labels may have no right to it
        topics.append(names.reference)
    topics += [
        name
        for kind, name in names.site.items()
        if getattr(names, kind) in topics and name in cluster.topics
    ]
    scope = ForgetScope(erases=erase)
    for place, end in sorted((await cluster.ends(*topics)).items()):
        scope.ends.setdefault(cluster.topics[place.topic].id, []).append(end)
    outputs = [scope.nulls(names.labeled, ids)]
    if erase:
        # So that no rejected reference is sent again, and for a topic that is compacted.
        outputs.append(ForgetScope(scope.ends).nulls(names.reference, ids))
        # An upload may wait in any partition, and only a withdrawal behind it there comes after it.
        for route in routes_to_all(cluster.topics[names.unlabeled].partitions):
            outputs.append(nulls(names.unlabeled, ids))
            outputs[-1].routes = [route] * len(ids)
    return outputs
