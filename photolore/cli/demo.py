"""`photolore demo`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.serve import web_port_option
from photolore.settings import Settings

if TYPE_CHECKING:
    from photolore.agents.embedded import EmbeddedWorker

_NOTE = "This is the demo: a few model-written photos go round and round under new ids."


@click.command()
@click.option("--web", is_flag=True, help="Then keep photos flowing, and serve the page.")
@web_port_option
def demo(web: bool, web_port: int) -> None:
    """See it learn and annotate, with no broker.

    Streams a small model-written sample through the real agents and a temporary state.
    """
    import asyncio
    from tempfile import TemporaryDirectory

    from photolore.agents.embedded import EmbeddedWorker
    from photolore.state.store import State

    click.echo("Streaming a model-written sample through the agents, with no broker.\n")
    with (
        TemporaryDirectory(prefix="photolore-demo-") as folder,
        closing(State(Path(folder))) as state,
    ):
        asyncio.run(_run(EmbeddedWorker(state, Settings()), web_port if web else None))


async def _run(worker: "EmbeddedWorker", web_port: int | None) -> None:
    from photolore.agents.demo import Demo
    from photolore.agents.process import running, stop_on_signals
    from photolore.web import serve_web

    story = Demo(worker, click.echo)
    if web_port is None:
        async with running(worker):
            await story.tell_story()
            click.echo(
                "\nNext: `photolore demo --web`, or `photolore annotate FILE` on your own photos."
            )
        return
    stop_on_signals(worker)
    async with (
        serve_web(worker, host="127.0.0.1", port=web_port, token=None, note=_NOTE) as url,
        running(worker),
    ):
        await story.tell_story()
        click.echo(f"\nPhotos keep flowing. Open {url} to see and correct them; Ctrl-C ends it.")
        await story.keep_flowing()
