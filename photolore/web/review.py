"""Deals questions about the sample and the references, so that no two callers get one photo."""

import asyncio
from collections.abc import Callable
from functools import cache, partial
from secrets import token_hex
from time import monotonic, time
from typing import Annotated, NamedTuple

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from photolore.agents.service import Service
from photolore.annotating.hands import SECONDS_OUT, Claim, Hand
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.questions import Question, QuestionPool, is_answered, offered_concept
from photolore.errors import EventError
from photolore.learning.dataset import photo_digest
from photolore.web.annotating import Threads, ready_pipeline
from photolore.web.exchange import Refusal, Routes, answer
from photolore.web.held import HeldPhoto, look_up

MOST_QUESTIONS = 1000
# Scoring the photos again takes this share of the time, unless a program asks after a new model.
_SHARE_OF_TIME = 0.1
Pairs = Annotated[list[tuple[str, str]], Meta(max_length=MOST_QUESTIONS)]


class ReviewQuery(Struct, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=0, le=MOST_QUESTIONS)] = 10
    concept: str | None = None


class Asking(ReviewQuery, forbid_unknown_fields=True):
    """Pairs are of a photo's id and a concept."""

    holder: Annotated[str, Meta(max_length=64)] = ""
    """Names a caller that comes back. Its questions are freed, but for those that it `keeps`."""
    keeps: Pairs = []
    passed: Pairs = []


class _ScoredPool(NamedTuple):
    pool: QuestionPool
    pipeline: Pipeline
    references_fingerprint: str
    fresh_until: float

    def serves(self, now: Pipeline, references_fingerprint: str, may_lag: bool) -> bool:
        then, is_fresh = self.pipeline, monotonic() < self.fresh_until
        if then.name == now.name:
            return is_fresh or references_fingerprint == self.references_fingerprint
        is_alike = (then.vocabulary, then.settings) == (now.vocabulary, now.settings)
        return may_lag and is_fresh and is_alike


class Dealer:
    def __init__(self, service: Service, threads: Threads) -> None:
        self._service, self._threads = service, threads
        self._scored: _ScoredPool | None = None
        self._dropping: asyncio.TimerHandle | None = None
        self._dealing = asyncio.Lock()

    def routes(self) -> Routes:
        return {"/review": ("GET", self._respond)}

    async def _respond(self, request: web.BaseRequest) -> web.Response:
        try:
            query = msgspec.convert(dict(request.query), ReviewQuery, strict=False)
        except msgspec.ValidationError as error:
            reason = f"/review takes a limit of up to {MOST_QUESTIONS:,} and a concept: {error}"
            raise Refusal(400, "query", reason) from None
        if request.method == "HEAD":
            return answer([])
        questions, _ = await self.deal(Asking(query.limit, query.concept))
        return answer(questions)

    async def deal(self, asking: Asking) -> tuple[list[Question], list[tuple[str, str]]]:
        """New questions, and those of `keeps` that another caller has meanwhile."""
        service, holder = self._service, asking.holder or token_hex(8)
        concept = asking.concept and concept_named(asking.concept, ready_pipeline(service))
        async with self._dealing:
            await service.synced()
            pipeline = ready_pipeline(service).fitted
            # A page asks again after every few verdicts, and each of them makes a new model.
            pool = await self._pool(pipeline, may_lag=bool(asking.holder)) if asking.limit else None
            while True:
                seen, out = service.hands.position, service.hands.out(time())
                others = {digest: one for digest, one in out.items() if one.holder != holder}
                choose = partial(self._choose, pool, pipeline, asking, concept, others)
                kept, questions = await self._threads.run(choose)
                pairs = [*kept, *((one.photo.id, one.concept) for one in questions)]
                hand = [(photo_digest(photo_id), asked) for photo_id, asked in pairs]
                if hand or len(others) < len(out):
                    await service.hold(Hand(holder, time(), seen, hand))
                out = service.hands.out(time())
                # Another worker may have dealt some of them at the same moment.
                if all(digest in out and out[digest].holder == holder for digest, _ in hand):
                    return questions, [one for one in asking.keeps if one not in kept]

    def _choose(
        self,
        pool: QuestionPool | None,
        pipeline: Pipeline,
        asking: Asking,
        concept: str | None,
        others: dict[bytes, Claim],
    ) -> tuple[list[tuple[str, str]], list[Question]]:
        state = self._service.state
        held: Callable[[str], HeldPhoto] = cache(lambda one: look_up(state, [one])[0])
        is_done = partial(is_answered, vocabulary=pipeline.vocabulary, labels=state.labels)

        @cache
        def is_out(photo_id: str) -> bool:
            claim = others.get(photo_digest(photo_id))
            return bool(claim and not all(is_done(photo_id, one) for one in claim.concepts))

        kept = [one for one in asking.keeps if not is_out(one[0])]
        in_hand, passed = {photo_id for photo_id, _ in asking.keeps}, set(asking.passed)

        def skip(photo_id: str, asked: str) -> bool:
            return (
                photo_id in in_hand
                or (photo_id, asked) in passed
                or held(photo_id).unlabeled is None
                or is_out(photo_id)
            )

        questions = pool.best(asking.limit, concept, skip) if pool else []
        # The photo may have been sent again since the pool was scored.
        return kept, [
            msgspec.structs.replace(one, photo=now.photo)
            for one in questions
            if (now := held(one.photo.id).unlabeled)
        ]

    async def _pool(self, pipeline: Pipeline, may_lag: bool) -> QuestionPool:
        state, last, started = self._service.state, self._scored, monotonic()
        held = state.summary.references_fingerprint
        if last is None or not last.serves(pipeline, held, may_lag):
            pool = await self._threads.run(
                lambda: QuestionPool.of(state.view(pipeline.vocabulary), pipeline, state.labels)
            )
            fresh_until = started + (monotonic() - started) / _SHARE_OF_TIME
            last = self._scored = _ScoredPool(pool, pipeline, held, fresh_until)
            if self._dropping:
                self._dropping.cancel()
            self._dropping = asyncio.get_running_loop().call_later(SECONDS_OUT, self._drop)
        return last.pool

    def _drop(self) -> None:
        """It holds a model, and the words of photos that may since have been erased."""
        self._scored = None


def concept_named(name: str, pipeline: Pipeline) -> str:
    try:
        return offered_concept(name, pipeline)
    except EventError as error:
        raise Refusal(409, error.code, str(error)) from None
