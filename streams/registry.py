"""Reads and writes the values that a schema registry frames: Avro, and JSON."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from io import BytesIO
from typing import Any

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError
from fastavro import parse_schema, schemaless_reader

from photolore.decoding import FRAME_BYTES, encode
from photolore.errors import BrokerError, EventError
from photolore.schemas import schemas
from photolore.streams.avro_annotations import avro_schema, avro_writer
from photolore.streams.connection import RegistryUnavailable

Convert = Callable[[bytes], bytes]
_SECONDS_TO_ANSWER = 5
# Confluent's codes for a subject, a version and a schema. A bare 404 means a wrong URL.
_NOT_FOUND = (40401, 40402, 40403)
_REFUSED = (HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY)


class Registry:
    """Its calls block. They raise `RegistryUnavailable` where trying again may work."""

    def __init__(self, url: str) -> None:
        self._name = "the schema registry at " + re.sub(r"//[^,]*@", "//", url)
        self._client = SchemaRegistryClient(
            {"url": url, "timeout": _SECONDS_TO_ANSWER, "max.retries": 0}
        )
        self._readers: dict[bytes, Convert] = {}

    def as_json(self, value: bytes) -> bytes:
        """Raises `EventError` if the value is at fault."""
        frame = value[:FRAME_BYTES]
        if frame not in self._readers:
            self._readers[frame] = self._reader(int.from_bytes(frame))
        return self._readers[frame](value[FRAME_BYTES:])

    def _reader(self, schema_id: int) -> Convert:
        with self._asking():
            schema = self._client.get_schema(schema_id)
            if schema.schema_type == "JSON":
                return bytes
            if schema.schema_type not in (None, "AVRO"):
                kind = schema.schema_type
                raise EventError("schema", f"the event is {kind}; only Avro and JSON are read")
            texts = list(dict.fromkeys(self._with_references(schema)))
        try:
            named: dict[str, Any] = {}
            *_, parsed = [parse_schema(json.loads(text), named) for text in texts]
        except Exception as error:
            raise EventError("schema", f"the schema {schema_id} is not Avro: {error}") from None

        def read(value: bytes) -> bytes:
            try:
                return encode(schemaless_reader(BytesIO(value), parsed))
            except Exception:  # fastavro raises whatever it runs into
                raise EventError(
                    "schema", f"the event does not fit its schema {schema_id}"
                ) from None

        return read

    def _with_references(self, schema: Schema) -> Iterator[str]:
        """Each schema after those that it needs."""
        for reference in schema.references or ():
            version = self._client.get_version(
                reference.subject or "", reference.version or 0, True
            )
            yield from self._with_references(version.schema)
        yield schema.schema_str or ""

    def annotation_writer(self, topic: str, annotation_format: str) -> Convert:
        """Register the annotations' schema. The result frames an annotation's JSON."""
        if annotation_format == "avro":
            schema, write = Schema(json.dumps(avro_schema()), "AVRO"), avro_writer()
        else:
            schema, write = Schema(json.dumps(schemas()["annotation"]), "JSON"), bytes
        with self._asking(subject := f"{topic}-value"):
            frame = self._client.register_schema(subject, schema).to_bytes(FRAME_BYTES)
        return lambda value: frame + write(value)

    @contextmanager
    def _asking(self, subject: str | None = None) -> Iterator[None]:
        try:
            yield
        except EventError:
            raise
        except SchemaRegistryError as error:
            if subject and error.http_status_code in _REFUSED:
                raise BrokerError(
                    f"{self._name} refuses the schema of {subject}: {error}"
                ) from None
            if not subject and error.error_code in _NOT_FOUND:
                raise EventError("schema", f"{self._name} lacks the event's schema") from None
            status = error.http_status_code
            raise RegistryUnavailable(f"{self._name} answers HTTP {status}") from None
        except Exception as error:  # its text may hold the login
            raise RegistryUnavailable(
                f"cannot reach {self._name} ({type(error).__name__})"
            ) from None
