"""Publishes an object as a file that several processes map, so that its arrays are never copied.

The file has no name. It goes when the last process lets go of it, however that process ends.
"""

import mmap
import os
import pickle
import sys
import weakref
from itertools import accumulate
from tempfile import TemporaryFile
from typing import Generic, TypeVar

T = TypeVar("T")
_ALIGNMENT, _SIZE_BYTES = 64, 8


class SharedFile(Generic[T]):
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        weakref.finalize(self, os.close, descriptor)

    @classmethod
    def of(cls, value: T) -> "SharedFile[T]":
        """The file holds each array's bytes, then the pickle of the rest, then that one's size."""
        shared = cls(_nameless_file())
        arrays: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
        index = pickle.dumps((rest, [array.raw().nbytes for array in arrays]))
        with os.fdopen(shared.descriptor, "wb", closefd=False) as file:
            for array in arrays:
                file.write(bytes(-file.write(array.raw()) % _ALIGNMENT))
            file.write(index + len(index).to_bytes(_SIZE_BYTES))
        return shared

    def load(self) -> T:
        """What one process writes to the arrays, no other sees."""
        whole = memoryview(mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_COPY))
        rest, sizes = pickle.loads(whole[-_SIZE_BYTES - int.from_bytes(whole[-_SIZE_BYTES:]) :])
        starts = accumulate((size + -size % _ALIGNMENT for size in sizes), initial=0)
        arrays = [whole[start : start + size] for start, size in zip(starts, sizes, strict=False)]
        return pickle.loads(rest, buffers=arrays)


def _nameless_file() -> int:
    if sys.platform == "linux":
        return os.memfd_create("photolore")
    with TemporaryFile() as file:
        return os.dup(file.fileno())
