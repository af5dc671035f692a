"""Reads the rejected topic, and works out which rejected events may be sent again."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from aiokafka import TopicPartition

from photolore.decoding import Decoder, encode, labeled_decoder, photo_decoder
from photolore.errors import EventError
from photolore.events import LabeledPhoto, Photo, Place, Rejection
from photolore.events.mapping import through
from photolore.streams.cluster import Cluster
from photolore.streams.forgetting import ForgetScope
from photolore.streams.records import Record
from photolore.streams.topic_reader import identified, open_reader
from photolore.streams.topics import Kind

_CONTENT = ("content", "")
_decode = msgspec.json.Decoder(Rejection).decode
log = logging.getLogger(__name__)


async def read_rejections(cluster: Cluster) -> AsyncIterator[Rejection]:
    """Those that Kafka holds now, each once: a worker that crashed may have written one twice."""
    seen: set[tuple[Place, int]] = set()
    async with open_reader(cluster, cluster.names.rejected) as reader:
        async for records in reader.until():
            for record in records:
                try:
                    rejection = _decode(record.value or b"")
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    log.warning("%s is not a rejection, and was skipped", record.place)
                    continue
                if (mark := (rejection.source, hash(rejection.original))) not in seen:
                    seen.add(mark)
                    yield rejection


def mended_rejection(line: bytes) -> Rejection:
    """A rejection from a file, whose `original` may have been replaced by the event itself."""
    try:
        fields = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
        if bytes(original := fields.get("original", b"")).startswith(b"{"):
            fields["original"] = msgspec.Raw(encode(bytes(original).decode()))
            fields.pop("base64", None)
        return _decode(encode(fields))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise EventError(
            "type",
            f"this is not a line of `photolore rejections list --json` ({error})."
            " Send plain events with `photolore publish`",
        ) from None


@dataclass
class Candidate:
    """A rejected event that can be read now."""

    kind: Kind
    source: Place
    event: bytes
    photo: Photo


async def read_again(cluster: Cluster, rejections: Sequence[Rejection]) -> dict[Place, Record]:
    """The events that rejections hold no copy of, as today's map and registry read them."""
    wanted = {one.source for one in rejections if not one.original}
    found: dict[Place, Record] = {}
    for topic in set(cluster.names.inputs).intersection(place.topic for place in wanted):
        ends, starts = await cluster.ends(topic), await cluster.beginnings(topic)
        offsets: dict[TopicPartition, list[int]] = defaultdict(list)
        for place in wanted:
            if (partition := TopicPartition(place.topic, place.partition)) in ends:
                offsets[partition].append(min(place.offset or 0, ends[partition]))
        starts = {one: max(starts[one], min(some)) for one, some in offsets.items()}
        ends = {one: min(ends[one], max(some) + 1) for one, some in offsets.items()}
        async with open_reader(cluster, topic, starts) as reader:
            async for records in reader.until(ends):
                found |= {place: one for one in records if (place := one.place) in wanted}
    return found


def candidate(rejection: Rejection, cluster: Cluster, again: Mapping[Place, Record]) -> Candidate:
    """Raises `EventError` if the event is still bad. `again` is from `read_again`."""
    source = rejection.source
    kind = cluster.names.kind_of(source.topic)
    if kind is None or source.partition is None or source.offset is None:
        prefix = cluster.connection.prefix
        raise EventError(
            "type", f"it did not come from an input topic of the prefix {prefix!r}, or from --topic"
        )
    try:
        event = rejection.original_bytes()
    except ValueError:
        raise EventError("type", '"base64" is true, and the original is not base64') from None
    if event:
        [event] = through(cluster.connection.event_map, [event])
    elif source not in again:
        raise EventError("expired", f"{source.topic} no longer holds it, or --map leaves it out")
    elif (record := again[source]).value is None:
        raise EventError("withdrawal", "it is a withdrawal; send it with `photolore withdraw`")
    else:
        event = record.value
    try:
        return Candidate(kind, source, event, _decoder(kind).decode(event))
    except EventError as error:
        if rejection.truncated and error.code == "json":
            raise EventError("limit", "only the start of this event was kept") from None
        raise


async def outdated(cluster: Cluster, kind: Kind, candidates: Sequence[Candidate]) -> set[Place]:
    """Those that a later event has replaced, forgotten or withdrawn. They must stay out."""
    topics, ids = cluster.names.of_kind(kind), {one.photo.id for one in candidates}
    # One that has expired is older than all that is left.
    sent_at = {one.source: -1 for one in candidates}
    # An event that was itself rejected has replaced nothing, unless it is being sent again too.
    void = {one.source async for one in read_rejections(cluster)}
    void -= {one.source for one in candidates}
    history: dict[str, list[tuple[Record, Photo | None]]] = defaultdict(list)
    async with open_reader(cluster, topics[0], await cluster.beginnings(*topics)) as reader:
        async for records in reader.until(await cluster.ends(*topics)):
            sent_at |= {place: one.timestamp for one in records if (place := one.place) in sent_at}
            for photo_id, record, photo in identified(records, _decoder(kind)):
                if photo_id in ids and record.place not in void:
                    history[photo_id].append((record, photo))

    def precedes(source: Place, record: Record) -> bool:
        if (source.topic, source.partition) == (record.topic, record.partition):
            return (source.offset or 0) < record.offset
        with suppress(EventError):
            if ends := ForgetScope.of(record).ends.get(cluster.topics[source.topic or ""].id):
                return (source.offset or 0) < dict(enumerate(ends)).get(source.partition or 0, 0)
        return sent_at[source] < record.timestamp

    return await _in_forgotten_batches(cluster, candidates) | {
        one.source
        for one in candidates
        for record, photo in history[one.photo.id]
        if precedes(one.source, record)
        and (photo is None or _subjects(photo) & _subjects(one.photo))
    }


async def _in_forgotten_batches(cluster: Cluster, candidates: Sequence[Candidate]) -> set[Place]:
    # These bring in SciPy, which would double the start-up of every client.
    from photolore.learning.facts import ForgetBatch
    from photolore.streams.group import open_group

    batched = [
        (one.photo.batch, one.source)
        for one in candidates
        if isinstance(one.photo, LabeledPhoto) and one.photo.batch
    ]
    if not batched:
        return set()
    async with open_group(cluster.connection) as group:
        ends = {
            (rule.batch, rule.version.source): rule.version.offset
            for rule in group.rules_from(0)
            if isinstance(rule, ForgetBatch)
        }
    return {
        source
        for batch, source in batched
        if (source.offset or 0)
        < ends.get((batch, cluster.topics[source.topic or ""].source(source.partition or 0)), 0)
    }


def _subjects(photo: Photo) -> set[tuple[str, str]]:
    """The questions that an event answers. A verdict does not replace a list, nor a list it."""
    if not isinstance(photo, LabeledPhoto):
        return {_CONTENT}
    verdicts = {
        ("verdict", name.casefold()) for name in (*photo.confirmed, *photo.rejected, *photo.cleared)
    }
    return verdicts if photo.concepts is None else verdicts | {_CONTENT}


def _decoder(kind: Kind) -> Decoder[Any]:
    return labeled_decoder if kind == "labeled" else photo_decoder
