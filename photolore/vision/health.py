"""Whether the image store and the image model work, judged by what was last asked of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from photolore.vision.limits import ImageError

# With no new failure for this long, nothing is known to be wrong.
_SECONDS_TO_FORGET = 60


class Health:
    """Watches the calls to one service, from any number of threads."""

    def __init__(self, name: str, slow_seconds: float) -> None:
        self._name, self._slow_seconds = name, slow_seconds
        self._running: dict[object, float] = {}
        self._failure: str | None = None
        self._was_slow, self._ended_at = False, 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        call, failure = object(), None
        self._running[call] = monotonic()
        try:
            yield
        except ImageError as error:
            failure = str(error) if error.passing else None
            raise
        finally:
            self._failure, self._ended_at = failure, monotonic()
            self._was_slow = self._ended_at - self._running.pop(call) > self._slow_seconds

    @property
    def _is_recent(self) -> bool:
        return monotonic() - self._ended_at < _SECONDS_TO_FORGET

    @property
    def is_slow(self) -> bool:
        now = monotonic()
        longest = now - min(self._running.copy().values(), default=now)
        return longest > self._slow_seconds or (self._was_slow and self._is_recent)

    @property
    def problem(self) -> str | None:
        if self._failure and self._is_recent:
            return f"{self._name} is failing: {self._failure}"
        if self.is_slow:
            return f"{self._name} takes more than {self._slow_seconds:g} s to answer"
        return None
