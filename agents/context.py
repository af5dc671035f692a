"""What the agents need of the worker that they run in."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Protocol, TypeVar

from msgspec import msgpack

from photolore.agents.service import Observer
from photolore.annotating.pipeline import Pipeline
from photolore.events.image_features import ImageEncoder
from photolore.learning.facts import PhotoFact, SampleFact, digest_of, fact_key
from photolore.settings import Settings
from photolore.streams.records import Output
from photolore.streams.topics import Topics
from photolore.vocabulary.model import Vocabulary

T = TypeVar("T")
F = TypeVar("F", bound=PhotoFact | SampleFact)
_FEWEST_RECORDS = 16
_encode = msgpack.Encoder().encode
log = logging.getLogger(__name__)


class Context(Protocol):
    names: Topics
    settings: Settings
    image_encoder: ImageEncoder | None
    observers: list[Observer]

    @property
    def pipeline(self) -> Pipeline | None: ...

    @property
    def vocabulary(self) -> Vocabulary:
        """Today's."""

    def vocabulary_at(self, source: str, offset: int) -> Vocabulary:
        """The one that was in force when an event was sent."""

    def source(self, topic: str, partition: int) -> str:
        """Names the ordered log that a record came from."""

    def max_bytes(self, topic: str) -> int:
        """The most bytes that a record may have on a topic."""


def tell(context: Context, news: Callable[[Observer], None]) -> None:
    """Tell each observer. One that fails does not stop the stream."""
    for observer in context.observers:
        try:
            news(observer)
        except Exception:
            log.exception("an observer failed")


def facts_output(context: Context, facts: Iterable[F], shrink: Callable[[F], F | None]) -> Output:
    """Facts as records. One that is too large gives way to what `shrink` returns, if anything."""
    topic, keys, values, digests = context.names.examples, [], [], []
    max_bytes = context.max_bytes(topic)
    for fact in facts:
        key, value = fact_key(digest := digest_of(fact), fact.version), _encode(fact)
        if len(key) + len(value) > max_bytes:
            if (smaller := shrink(fact)) is None:
                continue
            value = _encode(smaller)
        keys.append(key)
        values.append(value)
        digests.append(digest)
    return Output(topic, keys, values, routes=digests)


class Thread:
    """One thread for blocking work, which is done in the order that it was asked for."""

    def __init__(self, name: str) -> None:
        self._executor = ThreadPoolExecutor(1, name)

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._executor, work)


class BatchSizer:
    """Sizes an agent's batches by how long the last one took, so that none holds up a rebalance."""

    def __init__(self, seconds: float = 0.25, most_records: int = 10_000) -> None:
        self._seconds, self._ceiling = seconds, most_records
        self._records = _FEWEST_RECORDS

    @classmethod
    def for_images(cls) -> "BatchSizer":
        return cls(most_records=128)

    def most_records(self) -> int:
        return self._records

    def timed(self, records: int, work: Callable[[], T]) -> T:
        started = perf_counter()
        result = work()
        self.note(records, perf_counter() - started)
        return result

    def note(self, records: int, seconds: float) -> None:
        fitting = int(records * self._seconds / seconds)
        # A small batch is mostly overhead, and says little of what a large one would take.
        if fitting > self._records or seconds > self._seconds:
            self._records = max(_FEWEST_RECORDS, min(fitting, self._ceiling))
