"""What passes between the agents and their transport, be it Kafka or this process."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from photolore.events import Place

Header = tuple[str, bytes]
Then = Callable[[], None]


class Record(Struct, frozen=True, gc=False):
    """One event."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[Header] = ()

    @property
    def place(self) -> Place:
        return Place(self.topic, self.partition, self.offset)


@dataclass
class Output:
    """Records to send to one topic, in order, as columns."""

    topic: str
    keys: Sequence[bytes | None]
    values: Sequence[bytes | None]
    headers: Sequence[list[Header]] | None = None
    routes: Sequence[bytes] | None = None
    """What decides each one's partition, if not its key."""


class Batch(ABC):
    """Records for an agent, with the way back to where they came from."""

    records: Sequence[Record]
    offsets: Mapping[int, int] | None = None
    """For the learner: how far its state has read, once it has applied these."""
    ends_in_order = False
    """Whether finishing it counts all earlier batches as handled too."""

    @property
    def is_void(self) -> bool:
        """True once these records are another's to handle, or will be read again."""
        return False

    def late_send(self, outputs: Sequence[Output]) -> None:  # noqa: B027
        """Its outputs may have arrived late, and so out of order."""

    async def send_ahead(self, outputs: Sequence[Output], then: Then | None) -> None:
        """Hand over what some of its uploads led to. None counts as handled until `finish`."""
        raise NotImplementedError

    @abstractmethod
    async def finish(self, outputs: Sequence[Output] = (), then: Then | None = None) -> None:
        """Hand over what the records led to. Waits only while too much is unsent.

        Once the outputs are durable the records count as handled, and `then` is called.
        """


Put = Callable[[Batch], Awaitable[None]]
"""Gives a batch to an agent, and waits while that is behind."""
