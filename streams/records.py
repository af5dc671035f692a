"""What passes between the agents and their transport, be it Kafka or this process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

Headers = Sequence[tuple[str, bytes]]


class Record(NamedTuple):
    """One event. aiokafka's records have the same fields."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers = ()


@dataclass
class Output:
    """Records to send to one topic, in order, as columns."""

    topic: str
    keys: Sequence[bytes | None]
    values: Sequence[bytes | None]
    headers: Sequence[Headers] | None = None
    routes: Sequence[bytes] | None = None
    """What decides each one's partition, if not its key."""


class Batch(Protocol):
    """Records for an agent, with the way back to where they came from."""

    records: Sequence[Record]
    offsets: Mapping[int, int] | None
    """For the learner: how far its state has read, once it has applied these."""

    @property
    def is_void(self) -> bool:
        """True once these records are another's to handle, or will be read again."""

    def source(self, topic: str, partition: int) -> str:
        """Names the ordered log that a record came from."""

    def room(self, topic: str) -> int:
        """The most bytes that a record may have on a topic."""

    async def finish(self, outputs: Sequence[Output], then: "Callback | None" = None) -> None:
        """Hand over what the records led to. Waits only while too much is unsent.

        Once the outputs are durable the records count as handled, and `then` is called.
        """


class Callback(Protocol):
    def __call__(self) -> None: ...
