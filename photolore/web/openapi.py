"""The OpenAPI document, generated from the types that the API reads and writes."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import msgspec
from aiohttp import web

from photolore.agents.service import Service
from photolore.annotating.drift import Drift
from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.annotating.questions import Question
from photolore.events import Annotation, LabeledPhoto, Photo, Rejection
from photolore.schemas import as_accepted
from photolore.state.status import Status
from photolore.web.accuracy import RecentAccuracy
from photolore.web.api import (
    Concepts,
    Erasing,
    Forgetting,
    Readiness,
    Reannotated,
    Reannotating,
    Receipt,
    Withdrawing,
)
from photolore.web.exchange import MAX_LISTED, SWITCH_VALUES, Problem, Routes, answer
from photolore.web.review import MOST_QUESTIONS, ReviewQuery

Schema = dict[str, Any]
_REFERENCE = "#/components/schemas/{name}"
_SWITCHES = {
    "explain": "Add what each stage did, and which tags spoke for and against each concept.",
    "all_scores": "List every concept of the vocabulary, whatever its score.",
    "reannotate": "Publish new annotations for the uploads with these ids, with their labels.",
    "wait": "Answer only once the model reflects the change, and an erased photo is off the disk.",
}
_LANGUAGE = {
    "name": "language",
    "in": "query",
    "description": "Name each concept in this language, such as `fr`.",
    "schema": {"type": "string"},
}
_REFUSALS = {
    400: "The request is malformed, or none of its photos is good.",
    401: "The token is missing or wrong.",
    403: "The request came from another site's page, or for another host's name.",
    409: "Nothing is good: a name does not exist, labels conflict, or an event needs a map.",
    413: "The body is past a limit.",
    503: "The worker is not ready, or cannot write now. Send the request again.",
}
_PHOTO = {"id": "p1", "tags": ["pittsburgh", "sky", "clouds"], "title": "Over the bridge"}


class ServiceStatus(Status, kw_only=True):
    """What is held, and what the model now answering was made from."""

    model_fingerprint: str | None
    model: str | None
    ready: bool
    settings: GroupSettings
    accuracy: RecentAccuracy
    drift: Drift
    problem: str | None = None
    images_unused: str | None = None


def routes(service: Service, *, needs_token: bool) -> Routes:
    async def respond(request: web.BaseRequest) -> web.Response:
        pipeline = service.pipeline
        return answer(document(pipeline.vocabulary.ids[:2] if pipeline else (), needs_token))

    return {"/openapi.json": ("GET", respond)}


def document(concepts: Sequence[str], needs_token: bool) -> Schema:
    """`concepts` are for its examples."""
    described: Schema = {
        "openapi": "3.1.0",
        "info": {
            "title": "Photolore",
            "version": version("photolore"),
            "description": "Annotates photos with concepts, and learns from labeled ones.",
        },
        "paths": _paths(concepts),
        "components": {"schemas": _schemas()},
    }
    if needs_token:
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{"token": []}]
        described["paths"]["/ready"]["get"]["security"] = []
    return described


def _paths(concepts: Sequence[str]) -> Schema:
    annotations = {"type": "array", "items": _of(Annotation)}
    mixed = {"type": "array", "items": {"anyOf": [_of(Annotation), _of(Rejection)]}}
    annotated = {
        200: _json("An annotation for each photo.", {"anyOf": [_of(Annotation), annotations]}),
        207: _json("In the list's order: an annotation, or for a bad photo a rejection.", mixed),
    }
    received = {
        200: _json("All photos were accepted.", _of(Receipt)),
        207: _json("The good photos were accepted, and the others rejected.", _of(Receipt)),
    }
    done = {204: {"description": "Done, durably. An id or batch that is not held is no error."}}
    text = {"description": "Prometheus text.", "content": {"text/plain": {"schema": {}}}}
    photos = _json("A photo, or a list of them.", _one_or_many(Photo), _PHOTO)
    labeled = _json(
        "A labeled photo, or a list. Each needs `concepts`, `confirmed`, `rejected` or `cleared`.",
        _one_or_many(LabeledPhoto),
        _PHOTO | {"concepts": concepts},
    )
    forgetting = _json("What to unlearn.", _of(Forgetting), {"ids": ["p1"]})
    erasing = _json("The photos' ids.", _of(Erasing), {"ids": ["p1"]})
    withdrawing = _json("The uploads' ids.", _of(Withdrawing), {"ids": ["p1"]})
    change = _json("What to change.", _of(SettingsChange), {"deny": concepts[:1]})
    changed = {200: _json("All the settings, as they now are.", _of(GroupSettings))}
    reannotating = _json("The uploads' ids.", _of(Reannotating), {"ids": ["p1"]})
    reannotated = {200: _json("Their copies are on the stream of uploads.", _of(Reannotated))}
    operations = (
        _get("ready", "Is it annotating?", _json("It is.", _of(Readiness))),
        _get("status", "What is held", _json("The status.", _of(ServiceStatus))),
        _get("vocabulary", "The concepts", _json("Their ids, names and URIs.", _of(Concepts))),
        _get("metrics", "Metrics", text),
        _post("annotate", "Annotate photos", photos, annotated, ("explain", "all_scores")),
        _post("explain", "Annotate photos, and say why", photos, annotated, ("all_scores",)),
        _post("learn", "Learn labeled photos", labeled, received, ("wait", "reannotate"), 409),
        _post("reference", "Keep keyworded photos, for `mufin`", photos, received, ("wait",), 409),
        _post("forget", "Unlearn photos or a batch", forgetting, done, ("wait",)),
        _post("erase", "Erase photos from every worker", erasing, done, ("wait",)),
        _post("compact", "Take forgotten photos off this worker's disk now", None, done, ()),
        _post("upload", "Put photos on the stream of uploads", photos, received, (), 409),
        _post("withdraw", "Withdraw uploads", withdrawing, done, ()),
        _post("reannotate", "Annotate uploads again", reannotating, reannotated, ()),
        _review(concepts),
        _post("settings", "Change the group's settings", change, changed, ("wait",), 409),
    )
    paths = dict(operations)
    for operation in (
        paths["/vocabulary"]["get"],
        paths["/annotate"]["post"],
        paths["/explain"]["post"],
    ):
        operation.setdefault("parameters", []).append(_LANGUAGE)
        operation["responses"]["409"] = _json(
            "No names in this language, or no map fits.", _of(Problem)
        )
    as_table = {"content": annotated[200]["content"] | {"text/csv": {"schema": {}}}}
    paths["/annotate"]["post"]["responses"]["200"] = annotated[200] | as_table
    return paths


def _get(name: str, summary: str, success: Schema) -> tuple[str, Schema]:
    responses = _responses({200: success}, 401, 403, 503)
    return f"/{name}", {"get": {"operationId": name, "summary": summary, "responses": responses}}


def _review(concepts: Sequence[str]) -> tuple[str, Schema]:
    questions = _json("Best first.", {"type": "array", "items": _of(Question)})
    limit = {"type": "integer", "minimum": 0, "maximum": MOST_QUESTIONS}
    parameters = (
        ("limit", "How many at most.", limit | {"default": ReviewQuery().limit}),
        ("concept", "Ask about this one only.", {"type": "string", "examples": list(concepts)}),
    )
    operation = {
        "operationId": "review",
        "summary": "Take the questions that teach the most",
        "parameters": [
            {"name": name, "in": "query", "description": meaning, "schema": schema}
            for name, meaning, schema in parameters
        ],
        "responses": _responses({200: questions}, 400, 401, 403, 409, 503),
    }
    return "/review", {"get": operation}


def _post(
    name: str,
    summary: str,
    body: Schema | None,
    successes: Mapping[int, Schema],
    switches: Sequence[str],
    *refusals: int,
) -> tuple[str, Schema]:
    values = {"type": "string", "enum": list(SWITCH_VALUES)}
    operation = {
        "operationId": name,
        "summary": summary,
        "parameters": [
            {"name": switch, "in": "query", "description": _SWITCHES[switch], "schema": values}
            for switch in switches
        ],
        **({"requestBody": body | {"required": True}} if body else {}),
        "responses": _responses(successes, 400, 401, 403, 413, 503, *refusals),
    }
    return f"/{name}", {"post": operation}


def _responses(successes: Mapping[int, Schema], *refusals: int) -> Schema:
    responses = {**successes} | {code: _json(_REFUSALS[code], _of(Problem)) for code in refusals}
    return {str(status): responses[status] for status in sorted(responses)}


def _json(description: str, schema: Schema, example: object = None) -> Schema:
    media = {"schema": schema} | ({"example": example} if example else {})
    return {"description": description, "content": {"application/json": media}}


def _of(kind: type) -> Schema:
    return {"$ref": _REFERENCE.format(name=kind.__name__)}


def _one_or_many(kind: type) -> Schema:
    some_good = {
        "type": "array",
        "description": "One good photo is enough: the other items are rejected one by one.",
        "contains": _of(kind),
        "items": {"anyOf": [_of(kind), {}]},
        "maxItems": MAX_LISTED,
    }
    return {"anyOf": [_of(kind), some_good, {"type": "array", "maxItems": 0}]}


def _schemas() -> dict[str, Schema]:
    bodies = (Photo, LabeledPhoto, Erasing, Forgetting, Withdrawing, Reannotating, SettingsChange)
    answers = (
        Annotation,
        Receipt,
        Problem,
        Readiness,
        ServiceStatus,
        Concepts,
        Question,
        Reannotated,
    )
    _, schemas = msgspec.json.schema_components(bodies + answers, ref_template=_REFERENCE)
    for kind in (Photo, LabeledPhoto):
        schemas[kind.__name__] = as_accepted(kind, schemas[kind.__name__])
    schemas["Forgetting"]["minProperties"] = 1
    return schemas
