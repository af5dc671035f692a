"""`publish`, `watch`, `rejections` and `reannotate`: the client, from the command line."""

import signal
import sys
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import AsyncExitStack, aclosing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from photolore.cli.ids import ids_argument, read_ids
from photolore.cli.inputs import FileReader
from photolore.cli.kafka_options import client_options
from photolore.cli.options import encoding_option, files_argument, option
from photolore.cli.reporting import Problems, say
from photolore.errors import BrokerError, EventError, UsageError
from photolore.system.terminal import counted

if TYPE_CHECKING:
    from photolore.client import Client, Connection
    from photolore.events import Rejection
    from photolore.streams.topics import Kind

Run = Callable[[Coroutine[Any, Any, Any]], Any]

_SECONDS_BEFORE_HINT = 5
_code_option = click.option(
    "--code", "codes", multiple=True, help="Only those with this code. May be repeated."
)


@contextmanager
def connected(connection: "Connection") -> Iterator[tuple["Client", Run]]:
    """A client, and a way to run its coroutines. Between them, Ctrl-C ends a wait for input."""
    import asyncio

    from photolore.client import Client

    stack = AsyncExitStack()
    with asyncio.Runner() as runner:
        try:
            yield runner.run(stack.enter_async_context(Client(connection))), runner.run
        finally:
            runner.run(stack.aclose())


@click.command()
@files_argument
@encoding_option
@click.option("--reference", is_flag=True, help="These are keyworded photos with no labels.")
@click.option("--unlabeled", is_flag=True, help="Have all annotated, whatever labels they carry.")
@click.option("--batch", default="", metavar="NAME", help="The batch of labels that name none.")
@option("--images", metavar="ROOT", help="The workers' --images, for FILEs that are images.")
@client_options
def publish(
    files: Sequence[str],
    encoding: str | None,
    reference: bool,
    unlabeled: bool,
    batch: str,
    images: str | None,
    connection: "Connection",
) -> None:
    """Send photos to Kafka: to be learned if labeled, else annotated.

    A FILE is JSON Lines, a JSON array, CSV or TSV (gzipped or not), an image, a folder, or - for
    standard input. GPS positions, author names and unknown fields are left out.
    """
    import gc

    if reference + unlabeled + bool(batch) > 1:
        raise UsageError("give only one of --reference, --unlabeled and --batch")
    kind: Kind | None = "reference" if reference else "unlabeled" if unlabeled else None
    chunks = FileReader(encoding, connection.event_map, images)(files)
    problems = Problems()
    sent: Counter[Kind] = Counter()
    with connected(connection) as (client, run):
        gc.freeze()
        for chunk in chunks:
            try:
                counts, errors = run(client.publish_events(chunk.events, kind, batch))
            except BrokerError:
                say(f"{_summary(sent, connection)} From {chunk.place(0)} on, send again.")
                raise
            sent += counts
            problems.add(chunk.rejected(errors))
    say(_summary(sent, connection))
    if sent["labeled"]:
        say("Labels outside the workers' vocabulary will show in `photolore rejections list`.")
    problems.finish()


def _summary(sent: "Counter[Kind]", connection: "Connection") -> str:
    parts = [
        f"{counted(count, 'photo')} to {getattr(connection.topics, kind)}"
        for kind, count in sorted(sent.items())
    ]
    return f"Sent {' and '.join(parts) or 'nothing'}."


@click.command()
@click.option("--new", is_flag=True, help="Skip the annotations that are already there.")
@click.option("--to-end", is_flag=True, help="Stop after those that are already there.")
@click.option("-n", "--count", type=click.IntRange(min=1), metavar="N", help="Stop after N lines.")
@client_options
def watch(new: bool, to_end: bool, count: int | None, connection: "Connection") -> None:
    """Follow the annotations as JSON Lines, until Ctrl-C.

    It starts with the oldest that Kafka holds. A withdrawn photo shows as
    {"id": "p1", "withdrawn": true}.
    """
    if new and to_end:
        raise UsageError("--new with --to-end would show nothing; give one of them")
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt), connected(connection) as (client, run):
        run(_watch(client, new, to_end, count or sys.maxsize))


async def _watch(client: "Client", new: bool, to_end: bool, left: int) -> None:
    import asyncio

    from photolore.decoding import encode

    hint = asyncio.get_running_loop().call_later(
        _SECONDS_BEFORE_HINT,
        say,
        f"Nothing yet on {client.connection.topics.annotations}. Annotations come once"
        " `photolore serve --broker` runs and photos without labels are published.",
    )
    async with aclosing(client.pages("end" if new else "beginning", to_end=to_end)) as pages:
        async for page in pages:
            hint.cancel()
            lines = [
                encode(update.annotation or {"id": update.id, "withdrawn": True}) + b"\n"
                for update in page.updates[:left]
            ]
            click.echo(b"".join(lines), nl=False)
            if not (left := left - len(lines)):
                break


@click.group()
def rejections() -> None:
    """List the events that workers rejected, or send them again."""


@rejections.command("list")
@click.option("--json", "as_json", is_flag=True, help="JSON Lines, with the original events.")
@_code_option
@client_options
def list_rejections(as_json: bool, codes: Sequence[str], connection: "Connection") -> None:
    """List the rejections of the last 7 days."""
    from photolore.decoding import encode

    async def show(client: "Client") -> int:
        shown = 0
        async for one in client.rejections():
            if not codes or one.code in codes:
                click.echo(encode(one) if as_json else f"{one} [{one.code}]")
                shown += 1
        return shown

    with connected(connection) as (client, run):
        say(f"{counted(run(show(client)), 'rejection')}.")


@rejections.command()
@click.argument("file", type=click.File("rb"), required=False)
@_code_option
@client_options
def resend(file: BinaryIO | None, codes: Sequence[str], connection: "Connection") -> None:
    """Send rejected events again, to the topics that they came from.

    FILE is the output of `rejections list --json`, with each "original" mended. With no FILE the
    originals go as they are, which helps after a change of vocabulary. An event is left out if a
    later one has replaced, forgotten or withdrawn it.
    """

    async def held(client: "Client") -> "list[Rejection]":
        return [one async for one in client.rejections()]

    problems = Problems()
    mended = list(_mended(file, problems)) if file else None
    with connected(connection) as (client, run):
        found = run(held(client)) if mended is None else mended
        published = run(client.resend(one for one in found if not codes or one.code in codes))
    problems.add(published.rejections)
    say(_summary(published.sent, connection))
    if published.outdated:
        say(f"Left out {counted(published.outdated, 'event')} that later ones have outdated.")
    problems.finish()


def _mended(file: BinaryIO, problems: Problems) -> "Iterator[Rejection]":
    import codecs

    from photolore.streams.rejections import mended_rejection

    for number, line in enumerate(file, 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                yield mended_rejection(line)
        except EventError as error:
            problems.add([f"{file.name}, line {number}: {error}"])


@click.command()
@ids_argument()
@client_options
def reannotate(ids: Sequence[str], connection: "Connection") -> None:
    """Annotate the uploads that Kafka holds again, with today's model.

    The workers must be running, and go on with new uploads meanwhile. Withdrawn uploads and older
    versions of a photo stay out. With IDs, only those photos are annotated; - reads them from
    standard input, one a line.
    """
    from tqdm import tqdm

    chosen = read_ids(ids) if ids else None
    with (
        connected(connection) as (client, run),
        tqdm(disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining}") as bar,
    ):

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        count = run(client.reannotate(progress, ids=chosen))
    say(f"Annotated {counted(count, 'photo')} again.")
    if chosen and count < len(chosen):
        say(f"Kafka holds no current upload of {counted(len(chosen) - count, 'photo')}.")
