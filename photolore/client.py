"""An async client for services that send photos to Photolore's topics, or follow its answers."""

import logging
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec
from msgspec import Struct

from photolore.decoding import Event, as_events, id_texts, is_framed
from photolore.errors import EventError, UsageError
from photolore.events import Annotation, Place, Rejection
from photolore.events.mapping import through
from photolore.streams import rejections as rejected
from photolore.streams.cluster import Cluster, open_cluster
from photolore.streams.connection import Connection
from photolore.streams.forgetting import forgetting, nulls
from photolore.streams.publishing import accepted_ids, sort_events
from photolore.streams.reannotating import labels_taken_in, reannotate
from photolore.streams.records import Header, Output, Record
from photolore.streams.sending import Sender, open_sender
from photolore.streams.topic_reader import Offsets, PositionLost, lost, open_reader
from photolore.streams.topics import KINDS, Kind

if TYPE_CHECKING:
    from photolore.annotating.group_settings import GroupSettings
    from photolore.streams.group import Group
    from photolore.vocabulary.model import Vocabulary

__all__ = ["Client", "Connection", "Page", "PositionLost", "Published", "Update"]

Position = Mapping[str, int]
Start = Position | Literal["beginning", "end"]

_EVENTS_PER_SEND = 10_000
_decode_annotation = msgspec.json.Decoder(Annotation).decode
log = logging.getLogger(__name__)


@dataclass
class Published:
    """What became of some events."""

    sent: Counter[Kind] = field(default_factory=Counter)
    """How many Kafka has acknowledged, by kind."""
    rejections: list[Rejection] = field(default_factory=list)
    """Those that were not sent, as they are bad."""
    outdated: int = 0
    """How many `resend` left out, as later events have replaced them."""


class Update(Struct, gc=False):
    """A photo's annotation, which replaces any before it. None if the photo was withdrawn."""

    id: str
    annotation: Annotation | None
    headers: dict[str, str]


class Page(Struct):
    """Some updates, in order for each photo, and the position to resume from after them."""

    updates: list[Update]
    position: dict[str, int]


class Client:
    """Use it in `async with`, which creates missing topics. Its errors are `PhotoloreError`s.

    For TLS, SASL, a map or a site's own topics, pass a `Connection` as `broker`. It then names the
    prefix itself.
    """

    _cluster: Cluster
    _sender: Sender

    def __init__(self, broker: str | Connection = "127.0.0.1:9092", prefix: str = "photos") -> None:
        self.connection = Connection(broker, prefix) if isinstance(broker, str) else broker
        self._topics = self.connection.topics

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._cluster = await stack.enter_async_context(
                open_cluster(self.connection, self._topics.public)
            )
            self._sender = await stack.enter_async_context(open_sender(self._cluster))
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def publish(
        self,
        photos: Iterable[Event],
        *,
        kind: Kind | None = None,
        batch: str = "",
        headers: Mapping[str, str] | None = None,
        reannotate: bool = False,
    ) -> Published:
        """Send photos, and return once Kafka has the good ones.

        With no `kind`, photos with labels are learned, and others annotated. `batch` is for
        labels that name none. A rejection's line is its photo's position, from 1. With
        `reannotate`, the uploads with these ids are annotated again once the labels are learned.
        """
        published, remaining, first = Published(), as_events(photos), 1
        ids: list[str] = []
        while events := list(islice(remaining, _EVENTS_PER_SEND)):
            ours = through(self.connection.event_map, events)
            sent, errors = await self.publish_events(ours, kind, batch, headers)
            published.sent += sent
            published.rejections += Rejection.of_input(errors, events, first)
            first += len(events)
            ids += accepted_ids(ours, errors) if reannotate else ()
        if ids:
            async with self.connection.explained():
                await labels_taken_in(self._cluster)
            await self.reannotate(ids=ids)
        return published

    async def publish_events(
        self,
        events: Sequence[bytes],
        kind: Kind | None = None,
        batch: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> tuple[Counter[Kind], dict[int, EventError]]:
        """The same for a batch of our JSON events: the counts sent, and the errors by position."""
        max_bytes, extra = self._sender.max_bytes, _headers(headers)
        outputs, errors = sort_events(events, self._topics, max_bytes, kind, batch, extra)
        await self._send(outputs.values())
        return Counter({one: len(output.keys) for one, output in outputs.items()}), errors

    async def withdraw(self, *ids: str | int, headers: Mapping[str, str] | None = None) -> None:
        """Withdraw uploads. Followers get an update with no annotation for each."""
        await self._send([nulls(self._topics.unlabeled, id_texts(ids), _headers(headers))])

    async def forget(self, *ids: str | int) -> None:
        """Have the workers unlearn labeled and reference photos."""
        await self._forget(id_texts(ids), erase=False)

    async def erase(self, *ids: str | int) -> None:
        """Withdraw and forget photos, and have every worker remove its copies of them."""
        await self._forget(id_texts(ids), erase=True)

    async def _forget(self, ids: list[str], *, erase: bool) -> None:
        async with self.connection.explained():
            # A topic may have gained partitions.
            await self._cluster.ensure_topics(self._topics.public)
            await self._sender.send(await forgetting(self._cluster, ids, erase=erase))

    async def forget_batch(self, batch: str) -> None:
        """Have the workers take out the labels that a batch has sent so far."""
        async with self._group() as group:
            await group.forget_batch(batch)

    async def vocabulary(self) -> "Vocabulary | None":
        """The workers' vocabulary, or None if they have none yet."""
        return await self.change_vocabulary(None)

    async def change_vocabulary(self, vocabulary: "Vocabulary | None") -> "Vocabulary | None":
        """Give the workers a vocabulary, which they take up at once. Returns the one before."""
        async with self._group() as group:
            before = group.vocabulary
            if vocabulary is not None:
                await group.revise(vocabulary)
            return before

    async def settings(self) -> "GroupSettings":
        """The thresholds, denials and other settings that all workers answer with."""
        return await self.change_settings()

    async def change_settings(self, **change: Any) -> "GroupSettings":
        """Change them on all workers, and return them. It takes the fields of `POST /settings`."""
        from photolore.annotating.group_settings import SettingsChange
        from photolore.streams import shared_settings

        asked = SettingsChange.read(change)
        async with self._group() as group:
            return await shared_settings.change(group, asked)

    def _group(self) -> AbstractAsyncContextManager["Group"]:
        from photolore.streams.group import open_group  # slow to import, and few clients need it

        return open_group(self.connection)

    async def _send(self, outputs: Iterable[Output]) -> None:
        async with self.connection.explained():
            await self._sender.send(outputs)

    async def position(self) -> dict[str, int]:
        """The present end of the annotations. Take it before publishing, to follow from there."""
        async with self.connection.explained():
            return self._position(await self._cluster.ends(self._topics.annotations))

    async def follow(
        self, start: Start = "beginning", *, to_end: bool = False
    ) -> AsyncGenerator[Update, None]:
        """Annotations and withdrawals, for ever or up to the present end."""
        async with aclosing(self.pages(start, to_end=to_end)) as pages:
            async for page in pages:
                for update in page.updates:
                    yield update

    async def pages(
        self, start: Start = "beginning", *, to_end: bool = False
    ) -> AsyncGenerator[Page, None]:
        """The same in batches. Raises `PositionLost` rather than skip anything after `start`."""
        async with self.connection.explained():
            offsets = await self._offsets(start)
        async with open_reader(self._cluster, self._topics.annotations, offsets) as reader:
            async for records in reader.until() if to_end else reader.forever():
                updates = [update for update in map(_update, records) if update]
                yield Page(updates, self._position(reader.offsets))

    def _position(self, offsets: Offsets) -> dict[str, int]:
        topic = self._cluster.topics[self._topics.annotations]
        return {topic.source(place.partition): offset for place, offset in offsets.items()}

    async def _offsets(self, start: Start) -> Offsets:
        name = self._topics.annotations
        await self._cluster.ensure_topics(self._topics.public)
        if start == "end":
            return await self._cluster.ends(name)
        beginnings = await self._cluster.beginnings(name)
        if start == "beginning":
            return beginnings
        if not isinstance(start, Mapping):
            raise UsageError(f'start at "beginning", "end" or a position, not {start!r}')
        places = {self._cluster.topics[name].source(one.partition): one for one in beginnings}
        if start.keys() - places.keys():
            raise lost(name)
        return beginnings | {places[source]: offset for source, offset in start.items()}

    def rejections(self) -> AsyncIterator[Rejection]:
        """The events that workers have rejected, as far as Kafka still holds them."""
        return rejected.read_rejections(self._cluster)

    async def resend(self, rejections: Iterable[Rejection]) -> Published:
        """Send originals, mended or not, to the prefix's topics for their kinds.

        One that a later event has replaced, forgotten or withdrawn is left out.
        """
        published, candidates = Published(), []
        rejections = list(rejections)
        async with self.connection.explained():
            again = await rejected.read_again(self._cluster, rejections)
        for one in rejections:
            try:
                candidates.append(rejected.candidate(one, self._cluster, again))
            except EventError as error:
                published.rejections.append(_refusal(error, one.source, one.original.encode()))
        for kind in KINDS:
            if some := [one for one in candidates if one.kind == kind]:
                await self._resend(kind, some, published)
        return published

    async def _resend(
        self, kind: Kind, candidates: list[rejected.Candidate], published: Published
    ) -> None:
        outdated = await rejected.outdated(self._cluster, kind, candidates)
        current = [one for one in candidates if one.source not in outdated]
        sent, errors = await self.publish_events([one.event for one in current], kind)
        published.sent += sent
        published.outdated += len(candidates) - len(current)
        published.rejections += [
            _refusal(error, current[at].source, current[at].event) for at, error in errors.items()
        ]

    async def reannotate(
        self,
        progress: Callable[[int, int], object] | None = None,
        *,
        ids: Iterable[str | int] | None = None,
    ) -> int:
        """Have the workers annotate the uploads that Kafka holds again, or only those with these
        `ids`. Returns how many."""
        if isinstance(ids, str):
            raise UsageError("pass a list of ids; put a single id in a list of one")
        chosen = None if ids is None else set(id_texts(list(ids)))
        async with self.connection.explained():
            await self._cluster.ensure_topics(self._topics.public)
            return await reannotate(self._cluster, progress or (lambda done, total: None), chosen)


def _refusal(error: EventError, place: Place, event: bytes) -> Rejection:
    return Rejection.of(error.code, str(error), place, event)


def _headers(headers: Mapping[str, str] | None) -> list[Header]:
    return [(name, value.encode()) for name, value in (headers or {}).items()]


def _update(record: Record) -> Update | None:
    headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
    if record.value is None and record.key:
        return Update(record.key.decode(errors="replace"), None, headers)
    try:
        annotation = _decode_annotation(record.value or b"")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        advice = ". It needs --schema-registry" if is_framed(record.value or b"") else ""
        log.warning("%s is not an annotation, and was skipped%s", record.place, advice)
        return None
    return Update(annotation.id, annotation, headers)
