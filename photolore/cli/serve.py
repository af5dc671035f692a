"""`photolore serve`."""

import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from photolore.cli.kafka_options import kafka_options
from photolore.cli.options import option, settings_options, state_option, vocabulary_option
from photolore.errors import StateInUse
from photolore.settings import DEFAULT_ERASE_WITHIN, DEFAULT_SAMPLE, Settings

if TYPE_CHECKING:
    from photolore.agents.worker import Worker
    from photolore.events.mapping import EventMap
    from photolore.state.store import State
    from photolore.streams.connection import Connection

web_port_option = option(
    "--web-port",
    type=click.IntRange(0, 65535),
    default=6066,
    help="The port of the page and the HTTP API. 0 takes any free one.",
)


@click.command()
@state_option
@vocabulary_option
@settings_options
@option(
    "--sample",
    type=click.IntRange(0),
    default=DEFAULT_SAMPLE,
    metavar="N",
    help="Keep up to N uploads of the last 30 days to learn from. 0 keeps none, and drops all.",
)
@option(
    "--erase-within",
    type=click.IntRange(1),
    default=DEFAULT_ERASE_WITHIN,
    metavar="SECONDS",
    help="How soon an erased or forgotten photo leaves the state's folder.",
)
@web_port_option
@option("--web-host", default="127.0.0.1", help="Their address. All but loopback need --token.")
@option(
    "--token", help="What HTTP clients must send. Prefer the variable, which `ps` does not show."
)
@option("--log-format", type=click.Choice(["text", "json"]), default="text", help="Of the logs.")
@kafka_options(passes_map=True)
@click.option(
    "--change-group",
    is_flag=True,
    help="Make this worker's vocabulary, method, image model and settings those of its group.",
)
def serve(
    state: Path,
    vocabulary: str | None,
    settings: Settings,
    erase_within: int,
    web_port: int,
    web_host: str,
    token: str | None,
    log_format: str,
    connection: "Connection | None",
    event_map: "EventMap | None",
    change_group: bool,
) -> None:
    """Run the service: on Kafka with --broker, else embedded.

    Workers with one --prefix share the uploads, and each needs a --state and a --web-port of its
    own. SIGTERM or Ctrl-C finishes the work in hand, and exits with status 0.
    """
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    import asyncio

    from photolore.agents.embedded import EmbeddedWorker
    from photolore.agents.on_kafka import KafkaWorker
    from photolore.vision import open_image_encoder
    from photolore.vocabulary.loading import load_vocabulary
    from photolore.web import check_address
    from photolore.web.logs import configure_logging

    configure_logging(log_format)
    check_address(web_host, token)
    asked = load_vocabulary(vocabulary) if vocabulary else None
    with closing(_open_state(state, settings, connection is not None)) as held:
        image_encoder = open_image_encoder(settings) if settings.images else None
        worker = (
            KafkaWorker(
                held,
                settings,
                connection,
                asked,
                image_encoder,
                change_group=change_group,
                erase_within=erase_within,
            )
            if connection
            else EmbeddedWorker(held, settings, asked, image_encoder, erase_within=erase_within)
        )
        asyncio.run(_serve(worker, host=web_host, port=web_port, token=token, event_map=event_map))


def _open_state(folder: Path, settings: Settings, is_on_kafka: bool) -> "State":
    from photolore.state.store import State

    try:
        return State(folder, method=settings.method)
    except StateInUse:
        if is_on_kafka:
            raise StateInUse(
                f"the state {folder} is in use by another process. Each worker on a machine needs"
                " a --state folder of its own, and a --web-port"
            ) from None
        raise


async def _serve(worker: "Worker", **web_options: Any) -> None:
    import logging

    from photolore.agents.process import run_until_signalled
    from photolore.web import serve_web

    async with serve_web(worker, **web_options) as url:
        logging.getLogger(__name__).info("the page and the HTTP API are at %s", url)
        await run_until_signalled(worker)
