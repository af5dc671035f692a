"""`settings`: show, set and unset what all workers of a Kafka group answer with."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from photolore.cli.kafka_options import client_options
from photolore.cli.options import read_pairs, read_thresholds
from photolore.cli.reporting import say
from photolore.cli.topics import connected
from photolore.errors import UsageError

if TYPE_CHECKING:
    from photolore.streams.connection import Connection


@click.group()
def settings() -> None:
    """Show and change a Kafka group's settings, with no restart."""


@settings.command()
@client_options
def show(connection: "Connection") -> None:
    """Write the group's thresholds, denials and other settings, as JSON."""
    _change(connection, {})


# These read no PHOTOLORE_* variables: beside a worker, those hold the settings it started with.
@settings.command("set")
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    callback=read_thresholds,
    metavar="[CONCEPT=]SCORE",
    help="The score from which a concept, or every concept, is given.",
)
@click.option("--precision", type=float, metavar="SHARE", help="The share to get right.")
@click.option("--deny", multiple=True, metavar="CONCEPT", help="Never output this concept.")
@click.option(
    "--set",
    "options",
    multiple=True,
    callback=read_pairs,
    metavar="NAME=VALUE",
    help="A parameter of the method.",
)
@click.option("--sample", type=int, metavar="N", help="Keep up to N uploads. 0 drops all.")
@client_options
def set_some(connection: "Connection", **given: Any) -> None:
    """Change settings on all workers. Those that are not named stay as they are."""
    _change_some(
        connection, {name: one for name, one in given.items() if one not in (None, (), {})}
    )


@settings.command()
@click.option(
    "--threshold",
    "thresholds",
    multiple=True,
    metavar="CONCEPT",
    help="Drop this concept's threshold, or with '*' the one for every concept.",
)
@click.option("--precision", is_flag=True, help="Drop the precision.")
@click.option("--deny", multiple=True, metavar="CONCEPT", help="Output this concept again.")
@click.option("--set", "options", multiple=True, metavar="NAME", help="Drop this parameter.")
@click.option("--sample", is_flag=True, help="Bring back the sample's usual size.")
@client_options
def unset(
    connection: "Connection",
    thresholds: Sequence[str],
    deny: Sequence[str],
    options: Sequence[str],
    **flags: bool,
) -> None:
    """Bring back the defaults of some settings, on all workers."""
    named = {
        "thresholds": dict.fromkeys(thresholds),
        "allow": deny,
        "options": dict.fromkeys(options),
    }
    change = {name: one for name, one in named.items() if one}
    _change_some(connection, change | {name: None for name in flags if flags[name]})


def _change_some(connection: "Connection", change: Mapping[str, Any]) -> None:
    if not change:
        raise UsageError("name a setting to change; --help lists them")
    _change(connection, change)
    say("The workers take up these settings within seconds.")


def _change(connection: "Connection", change: Mapping[str, Any]) -> None:
    from photolore.decoding import encode

    with connected(connection) as (client, run):
        click.echo(encode(run(client.change_settings(**change))))
