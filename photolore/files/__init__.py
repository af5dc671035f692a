"""Files as users have them, read into JSON events."""

from photolore.files.chunk import Chunk
from photolore.files.reading import read_events

__all__ = ["Chunk", "read_events"]
