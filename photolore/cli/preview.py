"""`preview`: a dry run of a map."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import click

from photolore.cli.inputs import FileReader
from photolore.cli.kafka_options import kafka_options
from photolore.cli.options import encoding_option
from photolore.cli.reporting import say
from photolore.errors import EventError, UsageError
from photolore.system.terminal import counted

if TYPE_CHECKING:
    from photolore.events.mapping import EventMap
    from photolore.streams.connection import Connection

Outcome = tuple[object, str | EventError]
"""Where an event is, and what becomes of it."""


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "-n", "--count", type=click.IntRange(min=1), default=5, show_default=True, help="Show so many."
)
@encoding_option
@kafka_options(passes_map=True)
def preview(
    files: Sequence[str],
    count: int,
    encoding: str | None,
    event_map: "EventMap | None",
    connection: "Connection | None",
) -> None:
    """Show what is read from a few events, to try out a map.

    It takes the first events of FILEs or else, with --broker, the newest of each topic from
    --topic. Nothing is annotated, sent, created or committed.
    """
    if files:
        outcomes = list(islice(_of_files(files, FileReader(encoding, event_map)), count))
    elif connection:
        outcomes = list(_of_topics(connection, count))
    else:
        raise UsageError("name a file of events, or a topic with --broker and --topic")
    for place, outcome in outcomes:
        shown = f"rejected: {outcome}" if isinstance(outcome, EventError) else outcome
        click.echo(f"{place}: {shown}")
    rejected = sum(isinstance(outcome, EventError) for _, outcome in outcomes)
    say(f"{counted(len(outcomes), 'event')}, of which {rejected} would be rejected.")
    if rejected or not outcomes:
        raise SystemExit(1)


def _of_files(files: Sequence[str], read: FileReader) -> Iterator[Outcome]:
    from photolore.events.mapping import Withdrawal

    for chunk in read(files, progress=False):
        for one in chunk.rejections:
            yield one.source, EventError(one.code, one.reason)
        for at, event in enumerate(chunk.events):
            withdrawn = isinstance(event, Withdrawal) and event.id
            yield chunk.place(at), f"withdraws {withdrawn!r}" if withdrawn else _photo(event)


def _of_topics(connection: "Connection", count: int) -> Iterator[Outcome]:
    import asyncio

    from photolore.streams.previewing import recent_records

    for sent, seen in asyncio.run(recent_records(connection, count)):
        if seen is None:
            yield sent.place, "left out by `only`"
        elif seen.value is None:
            yield sent.place, f"withdraws {(seen.key or b'').decode(errors='replace')!r}"
        else:
            yield sent.place, _photo(seen.value)


def _photo(event: bytes) -> str | EventError:
    from photolore.decoding import either_decoder, encode
    from photolore.events.image_features import kept_exif

    try:
        photo = either_decoder.decode(event)
    except EventError as error:
        return error
    photo.exif = kept_exif(photo.exif)
    return encode(photo).decode()
