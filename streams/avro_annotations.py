"""Annotations as Avro: their schema, derived from the event's, and their bytes."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import msgspec
from fastavro import parse_schema, schemaless_writer
from msgspec import inspect

from photolore.events import Annotation

_PLAIN = {
    inspect.StrType: "string",
    inspect.FloatType: "double",
    inspect.NoneType: "null",
    inspect.AnyType: ["null", "boolean", "long", "double", "string"],
}


def avro_schema(kind: inspect.Type | None = None) -> Any:
    match kind := kind or inspect.type_info(Annotation):
        case inspect.StructType():
            fields = list(map(_field, kind.fields))
            name = kind.cls.__name__
            return {"type": "record", "name": name, "namespace": "photolore", "fields": fields}
        case inspect.UnionType():
            return sorted(map(avro_schema, kind.types), key=lambda one: one != "null")
        case inspect.ListType():
            return {"type": "array", "items": avro_schema(kind.item_type)}
        case inspect.TupleType():
            return {"type": "array", "items": list(map(avro_schema, kind.item_types))}
        case inspect.DictType():
            return {"type": "map", "values": avro_schema(kind.value_type)}
    return _PLAIN[type(kind)]


def _field(field: inspect.Field) -> dict[str, Any]:
    schema = {"name": field.name, "type": avro_schema(field.type)}
    if field.required:
        return schema
    return schema | {"default": None if field.default is None else []}


def avro_writer() -> Callable[[bytes], bytes]:
    """From an annotation's JSON."""
    schema = parse_schema(avro_schema())

    def write(value: bytes) -> bytes:
        annotation = msgspec.json.decode(value)
        if kept := annotation.get("kept"):
            annotation["kept"] = {path: _flat(one) for path, one in kept.items()}
        schemaless_writer(written := BytesIO(), schema, annotation)
        return written.getvalue()

    return write


def _flat(value: object) -> object:
    """What Avro's plain types cannot hold is written as JSON text."""
    is_huge = isinstance(value, int) and abs(value) >= 2**63
    fits = not (is_huge or isinstance(value, list | dict))
    return value if fits else msgspec.json.encode(value).decode()
