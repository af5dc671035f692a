"""Stores what the page's outbox sends. It may send a thing many times, and it is stored once."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from typing import Annotated, Literal

from aiohttp import web
from msgspec import DecodeError, Meta, Struct, json

from photolore.agents.service import Service
from photolore.decoding import encode
from photolore.errors import PhotoloreError
from photolore.web.annotating import ready_pipeline
from photolore.web.exchange import Refusal, Routes, answer, read_as
from photolore.web.held import Statement
from photolore.web.photos import FoundPhoto, PhotoFinder

_SECONDS_TO_STORE, _SECONDS_TO_PUBLISH = 8, 3
_REMEMBERED = 10_000
_FIELDS = {True: "confirmed", False: "rejected", None: "cleared"}


class Judgement(Struct):
    """A reviewer's step on one photo, or its undoing. A request has at most one for each photo."""

    key: Annotated[str, Meta(max_length=64)]
    id: str
    batch: str
    statements: Annotated[list[Statement], Meta(min_length=1, max_length=1000)]
    before: bool | None
    """What was last said of the first statement's concept, as far as the reviewer knew."""
    is_upload: bool
    overrules: bool = False

    @property
    def attempt(self) -> tuple[str, bool]:
        return self.key, self.overrules


class Fate(Struct):
    kind: Literal["saved", "conflict", "withdrawn", "refused"]
    reason: str = ""


class VerdictApi:
    def __init__(self, service: Service, finder: PhotoFinder) -> None:
        self._service, self._finder = service, finder
        self._storing: OrderedDict[tuple[str, bool], asyncio.Task[dict[str, Fate]]] = OrderedDict()

    def routes(self) -> Routes:
        return {"/page/verdicts": ("POST", self._respond)}

    async def _respond(self, request: web.BaseRequest) -> web.Response:
        judgements = await read_as(request, list[Judgement])
        fates = await self._store_once(judgements)
        uploads = [one.id for one in judgements if one.is_upload and fates[one.key].kind == "saved"]
        try:
            async with asyncio.timeout(_SECONDS_TO_PUBLISH):
                await self._service.reannotate(uploads)
            unpublished = []
        except (TimeoutError, PhotoloreError):
            unpublished = uploads
        return answer({"fates": fates, "unpublished": unpublished})

    async def _store_once(self, judgements: list[Judgement]) -> dict[str, Fate]:
        """A write outlives its request, and a repeat waits for that write."""
        storing = self._storing
        if new := [one for one in judgements if _needs_a_try(storing.get(one.attempt))]:
            task = asyncio.create_task(self._store(new))
            task.add_done_callback(_needs_a_try)  # which marks its error as seen
            storing.update(dict.fromkeys((one.attempt for one in new), task))
        tasks = {one.key: storing[one.attempt] for one in judgements}
        while len(storing) > _REMEMBERED:
            storing.popitem(last=False)
        if tasks and (await asyncio.wait({*tasks.values()}, timeout=_SECONDS_TO_STORE))[1]:
            problem = self._service.status()["problem"] or "storing it is taking too long"
            raise Refusal(503, "unavailable", problem)
        return {key: task.result()[key] for key, task in tasks.items()}

    async def _store(self, judgements: Sequence[Judgement]) -> dict[str, Fate]:
        await self._service.synced()
        fates, events, keys = {}, [], []
        found = self._finder.find([one.id for one in judgements])
        for judgement, photo in zip(judgements, found, strict=True):
            fate = self._without_storing(judgement, photo)
            fates[judgement.key] = fate or Fate("saved")
            for one in () if fate else judgement.statements:
                # Taking a verdict back never brings a withdrawn photo's words with it.
                if one.shown is None or not photo.is_withdrawn or photo.held.labeled:
                    events.append(_event(one, judgement))
                    keys.append(judgement.key)
        if events:
            for rejection in await self._service.learn(events):
                fates[keys[(rejection.source.line or 1) - 1]] = Fate("refused", rejection.reason)
            await self._service.synced()
        return fates

    def _without_storing(self, judgement: Judgement, photo: FoundPhoto) -> Fate | None:
        """It goes by what was last said, as a page cannot tell which verdicts overrule others."""
        said = photo.held.statements(ready_pipeline(self._service).vocabulary)
        first, held = judgement.statements[0], {one.concept: one.shown for one in said}
        wanted = {one.concept: one.shown for one in judgement.statements}
        # An earlier try may have got through to another worker, or before a restart.
        is_held = all(held.get(concept) == shown for concept, shown in wanted.items())
        if is_held and wanted[first.concept] != judgement.before:
            return Fate("saved")
        if photo.is_withdrawn and first.shown is not None:
            return Fate("withdrawn", "The photo was withdrawn meanwhile.")
        if not judgement.overrules and held.get(first.concept) not in (None, judgement.before):
            return Fate(
                "conflict", f"Someone else has {_FIELDS[held[first.concept]]} it meanwhile."
            )
        return None


def _needs_a_try(task: asyncio.Task[dict[str, Fate]] | None) -> bool:
    return task is None or task.cancelled() or (task.done() and task.exception() is not None)


def _event(statement: Statement, judgement: Judgement) -> bytes:
    try:
        photo = json.decode("{}" if statement.shown is None else statement.event, type=dict)
    except DecodeError as error:
        raise Refusal(400, "json", f"the photo cannot be read: {error}") from None
    verdict = {_FIELDS[statement.shown]: [statement.concept], "batch": judgement.batch}
    return encode(photo | {"id": judgement.id} | verdict)
