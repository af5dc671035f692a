"""Taking a few of many, so that watching a stream costs the same at any rate."""

from time import monotonic


class RateLimit:
    """Lets through everything up to `burst`, and from then on `per_second`."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._per_second, self._burst = per_second, burst
        self._left, self._filled_at = float(burst), monotonic()

    def take(self, offered: int) -> list[int]:
        """The positions to keep, spread evenly over `offered` items and ending with the last."""
        now = monotonic()
        self._left = min(self._burst, self._left + (now - self._filled_at) * self._per_second)
        self._filled_at = now
        count = min(offered, int(self._left))
        self._left -= count
        return [(step + 1) * offered // count - 1 for step in range(count)]
