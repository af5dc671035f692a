"""Tunes the interpreter, for a process that is ours alone."""

import ctypes
import gc
import sys

# A batch makes tens of thousands of objects, and no cycles.
_OBJECTS_PER_COLLECTION = 100_000
_SWITCH_SECONDS = 0.0005
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def collect_rarely() -> None:
    """Call it once start-up is over: what exists by then is never looked at again."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def switch_promptly() -> None:
    """Keep a busy thread from holding up those that pass batches on. Python's default is 5 ms."""
    sys.setswitchinterval(_SWITCH_SECONDS)


def free_large_arrays_at_once() -> None:
    """glibc would keep those of up to 32 MB for reuse, and so raise the peak."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_MMAP_THRESHOLD, 4 << 20)
        set_option(_M_TRIM_THRESHOLD, 32 << 20)


def give_back_memory() -> None:
    """glibc keeps what each thread has freed: after a large fit, hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
