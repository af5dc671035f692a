"""`learn` and `forget`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from photolore.cli.ids import ids_argument, read_ids
from photolore.cli.inputs import FileReader, reading_options
from photolore.cli.kafka_options import kafka_options
from photolore.cli.options import (
    files_argument,
    image_options,
    option,
    state_option,
    vocabulary_option,
)
from photolore.cli.reporting import Problems, say
from photolore.cli.topics import connected
from photolore.errors import EventError, UsageError
from photolore.methods import METHOD_MODULES
from photolore.system.memory import collect_rarely
from photolore.system.terminal import counted

if TYPE_CHECKING:
    from photolore.api import Annotator
    from photolore.events import Rejection
    from photolore.files.chunk import Chunk
    from photolore.streams.connection import Connection

# The more photos are counted together, the more of their tags and pairs they share.
_BYTES_PER_WRITE = 2_000_000
_BYTES_PER_PHOTO = 150
_kept_method_option = option(
    "--method",
    type=click.Choice(list(METHOD_MODULES)),
    help="The method to keep tables for, so that it starts quickest; by default, the same as"
    " last time. A state serves every method anyway.",
)


@click.command()
@files_argument
@reading_options
@click.option("--reference", is_flag=True, help="These are keyworded photos with no labels.")
@click.option("--batch", default="", metavar="NAME", help="The batch of labels that name none.")
@state_option
@vocabulary_option
@_kept_method_option
@image_options
def learn(
    files: Sequence[str],
    read: FileReader,
    reference: bool,
    batch: str,
    state: Path,
    vocabulary: str | None,
    **settings: Any,
) -> None:
    """Learn labeled photos into the state.

    A FILE is JSON Lines, a JSON array, CSV or TSV (gzipped or not), an image, a folder, or - for
    standard input. A photo that was learned before has its labels replaced.
    """
    from photolore.api import Annotator

    chunks, problems, accepted = read(files), Problems(), 0
    with Annotator(state, vocabulary, **settings) as annotator:
        collect_rarely()
        # A pipe's photos, and those with images to look at, are learned as they come.
        is_bulk = not read.images and all(name != "-" and Path(name).is_file() for name in files)
        size = sum(Path(name).stat().st_size for name in files) if is_bulk else 0
        with annotator.learning_many(0 if reference else size // _BYTES_PER_PHOTO):
            for group in _grouped(chunks, _BYTES_PER_WRITE if is_bulk else 0):
                events = [event for chunk in group for event in chunk.events]
                admitted = annotator.learn_events(events, reference=reference, batch=batch)
                accepted += len(admitted.facts)
                problems.add(_rejected(group, admitted.errors))
                problems.add(
                    f"{photo_id!r} was learned without its image: {reason}"
                    for photo_id, reason in admitted.unseen.items()
                )
        if waiting := annotator.fetch_images():
            say(
                f"Still waiting for {counted(waiting, 'image')}. The next `learn` or `serve` with"
                " --images tries again."
            )
        _finish(annotator, f"Learned {counted(accepted, 'reference' if reference else 'photo')}")
    problems.finish()


def _grouped(chunks: Iterable["Chunk"], least_bytes: int) -> Iterator[list["Chunk"]]:
    group, size = [], 0
    for chunk in chunks:
        group.append(chunk)
        size += sum(map(len, chunk.events))
        if size >= least_bytes or chunk.rejections:
            yield group
            group, size = [], 0
    if group:
        yield group


def _rejected(group: list["Chunk"], errors: dict[int, EventError]) -> Iterator["Rejection"]:
    """`errors` are by position among all of the group's events."""
    start = 0
    for chunk in group:
        end = start + len(chunk.events)
        yield from chunk.rejected({at - start: errors[at] for at in errors if start <= at < end})
        start = end


@click.command()
@ids_argument()
@click.option("--batch", metavar="NAME", help="Forget a batch, and bring back what it replaced.")
@state_option
@vocabulary_option
@_kept_method_option
@kafka_options()
def forget(
    ids: Sequence[str],
    batch: str | None,
    state: Path,
    vocabulary: str | None,
    method: str | None,
    connection: "Connection | None",
) -> None:
    """Unlearn photos, or forget a batch of labels.

    It acts on the state or, with --broker, on all workers of a Kafka group. An ID of - reads ids
    from standard input, one a line.
    """
    if not ids and not batch:
        raise UsageError("name the photos to forget, or a batch with --batch")
    ids = read_ids(ids)
    if connection:
        _forget_through_kafka(connection, ids, batch)
        return

    from photolore.api import Annotator
    from photolore.state.database import require_state

    require_state(state)
    with Annotator(state, vocabulary, method=method) as annotator:
        done = []
        if ids:
            unknown = annotator.forget(*ids)
            Problems().add(f"{photo_id!r} was not held" for photo_id in unknown)
            done.append(f"Forgot {counted(len(ids) - len(unknown), 'photo')}")
        if batch:
            photos = annotator.forget_batch(batch)
            forgot = f"Forgot the labels that {batch!r} gave {counted(photos, 'photo')}"
            done.append(forgot if photos else f"No photo has a label from a batch {batch!r}")
        _finish(annotator, ". ".join(done))


def _forget_through_kafka(connection: "Connection", ids: Sequence[str], batch: str | None) -> None:
    with connected(connection) as (client, run):
        if ids:
            run(client.forget(*ids))
            say(f"Asked the workers to forget {counted(len(ids), 'photo')}.")
        if batch:
            run(client.forget_batch(batch))
            say(f"Asked the workers to forget the batch {batch!r}.")


def _finish(annotator: "Annotator", done: str) -> None:
    annotator.prepare()
    say(f"{done}; the state holds {counted(annotator.status().photos, 'labeled photo')}.")
