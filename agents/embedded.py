"""The worker with no broker: the same agents, joined to each other in this process."""

import asyncio
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import count, repeat
from time import time

from photolore.agents.app import Agents
from photolore.agents.saved_settings import resume_settings, save_settings
from photolore.agents.worker import Worker
from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.annotating.hands import Hand, Hands
from photolore.annotating.pipeline import check_settings
from photolore.errors import StateError, UsageError
from photolore.events.image_features import ImageEncoder
from photolore.learning.facts import LOCAL, ImageFact
from photolore.settings import DEFAULT_ERASE_WITHIN, Settings
from photolore.state import teaching
from photolore.state.store import State
from photolore.streams.forgetting import ForgetScope
from photolore.streams.records import Batch, Output, Put, Record, Then
from photolore.streams.topics import Topics
from photolore.vocabulary.model import Vocabulary


class _Local(Batch):
    """Facts go on to the learner. Other outputs have no topic, and reach only the observers."""

    def __init__(self, records: list[Record], worker: "EmbeddedWorker", handled: Then) -> None:
        self.records, self._worker, self._handled = records, worker, handled

    async def send_ahead(self, outputs: Sequence[Output], then: Then | None) -> None:
        await _Local([], self._worker, lambda: None).finish(outputs, then)

    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        examples = self._worker.names.examples
        facts = [one for output in outputs if output.topic == examples for one in _records(output)]
        if then:
            then()
        if facts:
            async with self._worker.facts_in_order:
                await self._worker.agents.learner(_Local(facts, self._worker, self._handled))
        else:
            self._handled()


def _records(output: Output, first: int = 0, timestamp: int = 0) -> list[Record]:
    return [
        Record(output.topic, 0, offset, timestamp, key, value, headers)
        for offset, key, value, headers in zip(
            count(first), output.keys, output.values, output.headers or repeat(())
        )
    ]


class EmbeddedWorker(Worker):
    agents: Agents

    def __init__(
        self,
        state: State,
        settings: Settings,
        vocabulary: Vocabulary | None = None,
        image_encoder: ImageEncoder | None = None,
        *,
        erase_within: float = DEFAULT_ERASE_WITHIN,
    ) -> None:
        if state.summary.stream:
            raise UsageError(
                f"the state {state.folder} follows Kafka. Serve it with --broker, or name another"
                " folder with --state"
            )
        check_settings(settings, teaching.resolve_vocabulary(state.vocabulary, vocabulary))
        self._vocabulary = teaching.adopt_vocabulary(state, vocabulary)
        super().__init__(
            state, resume_settings(state.folder, settings), image_encoder, Topics(), erase_within
        )
        self._started_with, self._hands = settings, Hands()
        self._waiting: Counter[str] = Counter()
        self._unhandled: set[asyncio.Future[None]] = set()
        self._labels_in_order = asyncio.Lock()
        self.facts_in_order = asyncio.Lock()
        self._is_closed = False

    async def _transport(self, agents: Agents) -> None:
        self.agents = agents
        try:
            await self._trim_sample()
            await self._model.refreshed()
            self._announce_ready()
            await asyncio.Event().wait()
        finally:
            self._is_closed = True
            for future in self._unhandled:
                if not future.done():
                    future.set_exception(StateError("the service stopped before it was done"))

    async def _drain(self) -> None:
        self._is_closed = True
        if self._unhandled:
            await asyncio.wait(self._unhandled)

    async def _submit(self, events: Output) -> None:
        await self.is_ready.wait()
        if events.topic == self.names.examples:
            return await (
                await self._dispatch(lambda batch: batch.finish([events]), events.topic, [])
            )
        if events.topic == self.names.unlabeled:
            records = _records(events, timestamp=int(time() * 1000))
            return await (await self._dispatch(self.agents.annotator, events.topic, records))
        # A local forget is not kept, so no label that it erases may reach the learner after it.
        async with self._labels_in_order:
            versions = await self._learner.thread.run(
                partial(self.state.local_versions, len(events.keys))
            )
            records = _records(events, versions[0].offset) if versions else []
            handled = await self._dispatch(self.agents.intake, events.topic, records)
        await handled

    async def _forget(self, ids: Sequence[str], *, erase: bool) -> None:
        if erase:
            await self.withdraw(ids)
        await self._submit(ForgetScope(erases=erase).nulls(self.names.labeled, ids))

    async def forget_batch(self, batch: str) -> None:
        await self.is_ready.wait()
        await self._learner.thread.run(partial(teaching.forget_batch, self.state, batch))
        self._model.changed()

    async def _dispatch(self, put: Put, topic: str, records: list[Record]) -> asyncio.Future[None]:
        """Give an agent records. The future is done once they, and their facts, are handled."""
        if self._is_closed:
            raise StateError("the service is stopping")
        future = asyncio.get_running_loop().create_future()

        def handled() -> None:
            if not future.done():
                future.set_result(None)

        def count_out(future: asyncio.Future[None]) -> None:
            self._unhandled.remove(future)
            self._waiting[topic] -= len(records)

        self._unhandled.add(future)
        self._waiting[topic] += len(records)
        future.add_done_callback(count_out)
        try:
            await put(_Local(records, self, handled))
        except asyncio.CancelledError:
            future.cancel()
            raise
        return future

    async def _add_late_images(self, facts: list[ImageFact]) -> None:
        await self._learner.thread.run(partial(self.state.add_late_images, facts))
        self._model.changed()

    async def change_settings(self, change: SettingsChange) -> GroupSettings:
        now = GroupSettings.of(self.settings)
        changed = change.applied_to(now, self.settings.method, self.vocabulary)
        if changed != now:
            save_settings(self.state.folder, self._started_with, changed)
            self._use(changed.over(self.settings))
        return changed

    async def reannotate(self, ids: Sequence[str] | None) -> int:
        return 0

    def prepare_reannotating(self) -> None:
        """There are no topics to publish to."""

    @property
    def hands(self) -> Hands:
        return self._hands

    async def hold(self, hand: Hand) -> None:
        self.hands.note(hand, self.hands.position)

    async def synced(self) -> None:
        """What is durable is in the state."""

    async def refreshed(self) -> None:
        await self._model.refreshed()

    def lag(self) -> dict[str, int]:
        names = self.names
        return {
            one: self._waiting[one] for one in (names.labeled, names.unlabeled, names.reference)
        }

    @property
    def vocabulary(self) -> Vocabulary:
        return self._vocabulary

    def vocabulary_at(self, source: str, offset: int) -> Vocabulary:
        return self._vocabulary

    def source(self, topic: str, partition: int) -> str:
        return LOCAL

    def max_bytes(self, topic: str) -> int:
        return sys.maxsize

    async def _sync_vocabulary(self) -> None:
        """It changes only with a restart."""
