"""`erase` and `withdraw`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.ids import ids_argument, read_ids
from photolore.cli.kafka_options import client_options, kafka_options
from photolore.cli.options import state_option
from photolore.cli.reporting import Problems, say
from photolore.cli.topics import connected
from photolore.system.terminal import counted

if TYPE_CHECKING:
    from photolore.streams.connection import Connection


@click.command()
@ids_argument(required=True)
@state_option
@kafka_options()
def erase(ids: Sequence[str], state: Path, connection: "Connection | None") -> None:
    """Erase photos: their annotations, labels and every stored copy.

    It acts on the state or, with --broker, on all workers of a Kafka group. An ID of - reads ids
    from standard input, one a line.
    """
    ids = read_ids(ids)
    if connection:
        with connected(connection) as (client, run):
            run(client.erase(*ids))
        say(f"Asked the workers to erase {counted(len(ids), 'photo')}.")
        return

    from photolore.api import Annotator
    from photolore.state.database import require_state

    require_state(state)
    with Annotator(state) as annotator:
        unknown = annotator.erase(*ids)
        annotator.prepare()
    Problems().add(f"{photo_id!r} was not held" for photo_id in unknown)
    say(f"Erased {counted(len(ids) - len(unknown), 'photo')} from {state}.")


@click.command()
@ids_argument(required=True)
@client_options
def withdraw(ids: Sequence[str], connection: "Connection") -> None:
    """Withdraw uploads, and so their annotations. Their labels stay.

    An ID of - reads ids from standard input, one a line.
    """
    ids = read_ids(ids)
    with connected(connection) as (client, run):
        run(client.withdraw(*ids))
    say(f"Asked the workers to withdraw {counted(len(ids), 'photo')}.")
