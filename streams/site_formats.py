"""Turns records in a site's shape and encoding into Photolore's, as they are fetched.

Whoever reads a topic then sees our JSON under the photo's id, and a null for a withdrawal.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter
from time import monotonic
from typing import TYPE_CHECKING

from msgspec.structs import replace

from photolore.decoding import Unusable, is_framed, too_large
from photolore.errors import EventError, UsageError
from photolore.events import MAX_EVENT_BYTES
from photolore.events.envelopes import Attributes, header_attributes
from photolore.events.mapping import KEY, PLAIN, Skipped, Withdrawal
from photolore.streams.connection import Connection, RegistryUnavailable
from photolore.streams.records import Output, Record

if TYPE_CHECKING:
    from photolore.streams.registry import Registry

_SECONDS_BETWEEN_ATTEMPTS, _SECONDS_BETWEEN_WARNINGS = 1, 30
log = logging.getLogger(__name__)


class SiteFormats:
    def __init__(self, connection: Connection) -> None:
        self._connection, names = connection, connection.topics
        self._map = connection.event_map or PLAIN
        self._registry = _open_registry(connection.schema_registry)
        self.mapped = {*names.site.values()} or ({*names.inputs} if connection.event_map else set())
        """The topics that the map is for."""
        self._framed = {*names.inputs, names.annotations} if self._registry else set()
        self._write: Callable[[bytes], bytes] | None = None
        self.problem: str | None = None

    async def read(self, records: list[Record]) -> list[Record]:
        """Of records from like topics. While the registry is away, it waits."""
        if not records or records[0].topic not in self._framed:
            return self._translated(records) if self.mapped else records
        warned_at = None
        while True:
            try:
                records = await asyncio.to_thread(self.read_now, records)
            except RegistryUnavailable as error:
                self.problem = str(error)
            else:
                self.problem = None if warned_at else self.problem
                return records
            if warned_at is None or monotonic() - warned_at > _SECONDS_BETWEEN_WARNINGS:
                log.warning("%s. Trying again; nothing is lost", self.problem)
                warned_at = monotonic()
            await asyncio.sleep(_SECONDS_BETWEEN_ATTEMPTS)

    def read_now(self, records: list[Record]) -> list[Record]:
        """Blocks, and raises `RegistryUnavailable` in place of waiting."""
        if self._registry:
            records = [replace(one, value=self._unframed(one.value)) for one in records]
        return self._translated(records)

    def _unframed(self, value: bytes | None) -> bytes | None:
        if not (self._registry and value and is_framed(value)):
            return value
        try:
            if len(value) > MAX_EVENT_BYTES:
                raise too_large(value)
            return self._registry.as_json(value)
        except EventError as error:
            return Unusable.of(error)

    def _translated(self, records: list[Record]) -> list[Record]:
        translated: list[Record] = []
        for topic, run in groupby(records, attrgetter("topic")):
            some = list(run)
            translated += self._mapped(some) if topic in self.mapped else some
        return translated

    def _mapped(self, records: list[Record]) -> list[Record]:
        attributes = list(map(self._attributes, records)) if self._map.attributes else None
        events, ids = self._map.apply([one.value or b"{}" for one in records], attributes)
        mapped = []
        for one, event, photo_id in zip(records, events, ids, strict=True):
            value: bytes | None = event
            if one.value is None or type(event) is not bytes:
                if one.value is None or isinstance(event, Withdrawal):
                    value, photo_id = self._withdrawal(one, event)
                elif isinstance(event, Skipped):
                    continue
            key = photo_id.encode() if photo_id else None
            mapped.append(
                Record(one.topic, one.partition, one.offset, one.timestamp, key, value, one.headers)
            )
        return mapped

    def _withdrawal(self, record: Record, event: bytes) -> tuple[Unusable | None, str | None]:
        try:
            return None, (isinstance(event, Withdrawal) and event.id) or self._id_in_key(record)
        except EventError as error:
            return Unusable.of(error), None

    def _id_in_key(self, record: Record) -> str:
        if isinstance(key := self._unframed(record.key), Unusable):
            raise key.error
        if not key:
            raise EventError("no_id", "a withdrawal needs the photo's id, in its value or its key")
        return self._map.id_in_key(key)

    def _attributes(self, record: Record) -> Attributes:
        attributes = header_attributes(record.headers)
        if KEY in self._map.attributes:
            try:
                attributes[KEY] = self._id_in_key(record)
            except EventError:
                attributes[KEY] = None
        return attributes

    async def prepare_output(self) -> None:
        """Register the annotations' schema, if they are to have one."""
        wanted, topic = self._connection.annotation_format, self._connection.topics.annotations
        if self._registry and wanted != "json":
            register = self._registry.annotation_writer
            self._write = await asyncio.to_thread(register, topic, wanted)

    def written(self, output: Output) -> Sequence[bytes | None]:
        """Its values, as their topic takes them."""
        if self._write is None or output.topic != self._connection.topics.annotations:
            return output.values
        return [value and self._write(value) for value in output.values]


def _open_registry(url: str | None) -> "Registry | None":
    if url is None:
        return None
    try:
        from photolore.streams.registry import Registry
    except ImportError as error:
        raise UsageError(
            f"--schema-registry needs an extra: pip install 'photolore[registry]' ({error})"
        ) from None
    return Registry(url)
