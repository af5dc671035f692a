"""JSON Schemas of the events. `python -m photolore.schemas DIR` writes them."""

import json
from pathlib import Path
from typing import Any

import click
import msgspec

from photolore.events import Annotation, LabeledPhoto, Photo, Rejection

Schema = dict[str, Any]

EVENTS = {
    "photo": Photo,
    "labeled-photo": LabeledPhoto,
    "annotation": Annotation,
    "rejection": Rejection,
}


def schemas() -> dict[str, Schema]:
    """The schema of each event, by name."""
    return {name: _schema(kind) for name, kind in EVENTS.items()}


def _schema(kind: type) -> Schema:
    _, parts = msgspec.json.schema_components([kind])
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **as_accepted(kind, parts.pop(kind.__name__)),
    }
    return schema | ({"$defs": parts} if parts else {})


def as_accepted(kind: type, schema: Schema) -> Schema:
    """An event's schema from msgspec, changed to say what `Decoder` really takes."""
    if issubclass(kind, Photo):
        schema["properties"] = {
            name: _widened(field, nulls=name not in schema["required"])
            for name, field in schema["properties"].items()
        }
    if kind is LabeledPhoto:
        verdicts = {"type": "array", "contains": {"not": {"type": "null"}}}
        labels: dict[str, Schema] = {"concepts": {"type": "array"}}
        labels |= dict.fromkeys(("confirmed", "rejected", "cleared"), verdicts)
        schema["anyOf"] = [
            {"required": [name], "properties": {name: given}} for name, given in labels.items()
        ]
    return schema


def _widened(field: Schema, nulls: bool) -> Schema:
    """Widen a field to what `Decoder` takes: a number for its text, and null for nothing."""
    field = dict(field.get("anyOf", [field])[0])
    field.pop("default", None)
    if "items" in field:
        field["items"] = _widened(field["items"], nulls=True)
    types = [field["type"]]
    if types == ["string"]:
        types.append("number")
    return field | {"type": [*types, "null"] if nulls else types}


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def write_schemas(folder: Path) -> None:
    """Write the JSON Schema of each event into FOLDER."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, schema in schemas().items():
        (folder / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n")


if __name__ == "__main__":
    write_schemas()
