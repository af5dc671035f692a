"""What commands read: files of photos, and the state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from photolore.cli.options import Command, encoding_option, map_option
from photolore.settings import DEFAULT_VOCABULARY

if TYPE_CHECKING:
    from photolore.events.mapping import EventMap
    from photolore.files import Chunk
    from photolore.learning.dataset import Dataset


@dataclass(frozen=True)
class FileReader:
    encoding: str | None
    event_map: "EventMap | None"
    images: str | None = None

    def __call__(self, paths: Sequence[str], *, progress: bool = True) -> Iterator["Chunk"]:
        from photolore.files import read_events

        return read_events(
            paths, self.images, progress, encoding=self.encoding, event_map=self.event_map
        )


def reading_options(command: Command) -> Command:
    """Add --encoding and --map, and pass them on as `read`, with the command's --images."""

    @wraps(command)
    def with_reader(encoding: str | None, event_map: "EventMap | None", **given: Any) -> Any:
        return command(read=FileReader(encoding, event_map, given.get("images")), **given)

    return encoding_option(map_option(with_reader))


@contextmanager
def open_dataset(state: Path | None, vocabulary: str | None) -> Iterator["Dataset"]:
    """What the state holds. With none, it has only a vocabulary."""
    from photolore.api import Annotator
    from photolore.learning.dataset import MemoryDataset
    from photolore.vocabulary.loading import load_vocabulary

    if state is None:
        yield MemoryDataset(load_vocabulary(vocabulary or DEFAULT_VOCABULARY))
    else:
        with Annotator(state, vocabulary, read_only=True) as annotator:
            yield annotator.dataset()
