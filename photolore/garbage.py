"""Tunes the garbage collector, for a process that is ours alone."""

import gc

# A batch makes tens of thousands of objects, and no cycles.
_OBJECTS_PER_COLLECTION = 100_000


def collect_rarely() -> None:
    """Call it once start-up is over: what exists by then is never looked at again."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
