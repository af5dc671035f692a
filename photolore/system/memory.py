"""Tunes the interpreter, for a process that is ours alone."""

import ctypes
import gc
import sys

# A batch makes tens of thousands of objects, and no cycles.
_OBJECTS_PER_COLLECTION = 100_000
_SWITCH_SECONDS = 0.0005


def collect_rarely() -> None:
    """Call it once start-up is over: what exists by then is never looked at again."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def switch_promptly() -> None:
    """Keep a busy thread from holding up those that pass batches on. Python's default is 5 ms."""
    sys.setswitchinterval(_SWITCH_SECONDS)


def give_back_memory() -> None:
    """glibc keeps what each thread has freed: after a large fit, hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
