"""`photolore broker`."""

import signal
from contextlib import suppress
from pathlib import Path

import click

from photolore.cli.options import option


@click.command()
@option("--port", type=click.IntRange(1, 65535), default=9092, help="The port, on loopback.")
@option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default="photolore-kafka",
    metavar="DIR",
    help="The folder that holds the topics. They are still there after a restart.",
)
def broker(port: int, data: Path) -> None:
    """Run a local one-node Apache Kafka, until Ctrl-C.

    It needs no Docker. The first run downloads Kafka, and Java if there is no Java 17 or newer.
    """
    from photolore.streams.local_broker import LocalBroker

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), LocalBroker(data, port) as kafka:
        click.echo(f"Kafka is ready on {kafka.address}, with its data in {data}.", err=True)
        kafka.wait()
    click.echo("Kafka has stopped.", err=True)
