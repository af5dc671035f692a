"""Commands that look after a state."""

import sys
from contextlib import closing, nullcontext
from pathlib import Path

import click

from photolore.cli.options import state_option, vocabulary_option
from photolore.cli.reporting import say
from photolore.system.terminal import counted


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
@state_option
@vocabulary_option
def status(as_json: bool, state: Path, vocabulary: str | None) -> None:
    """Show what the state holds.

    The fingerprint is equal exactly when the same labeled photos are held.
    """
    from msgspec.structs import asdict

    from photolore.api import Annotator
    from photolore.decoding import encode

    with Annotator(state, vocabulary, read_only=True) as annotator:
        held = annotator.status()
    if as_json:
        click.echo(encode(held))
    else:
        for name, value in asdict(held).items():
            click.echo(f"{name.replace('_', ' '):<24}{value}")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option("--references", is_flag=True, help="Write the reference photos instead.")
@state_option
def export(file: str, references: bool, state: Path) -> None:
    """Write the labeled photos as JSON Lines, for `publish` or `learn`.

    They go to FILE, or else to standard output.
    """
    from photolore.decoding import encode
    from photolore.state.export import labeled_events, reference_events
    from photolore.state.store import State
    from photolore.system.atomic_files import replacing

    with closing(State(state, read_only=True)) as store:
        events = (reference_events if references else labeled_events)(store.view())
        with nullcontext(sys.stdout.buffer) if file == "-" else replacing(Path(file)) as lines:
            lines.writelines(encode(event) + b"\n" for event in events)
            lines.flush()
        if store.summary.references and not references:
            say("The state holds reference photos too, which `export --references` writes.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@state_option
def snapshot(file: Path, state: Path) -> None:
    """Back up the state into one FILE. This works beside a running `serve`."""
    from photolore.state.backup import write_snapshot

    write_snapshot(state, file)
    say(f"Wrote {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@state_option
def restore(file: Path, state: Path) -> None:
    """Make a new state from a snapshot FILE."""
    from photolore.state.backup import restore_snapshot
    from photolore.state.store import State

    restore_snapshot(file, state)
    with closing(State(state, read_only=True)) as store:
        say(f"Restored {counted(store.summary.photos, 'labeled photo')} into {state}.")


@click.command()
@state_option
def compact(state: Path) -> None:
    """Rewrite the state, so that no trace of forgotten photos stays in it.

    This works beside a running `serve`, which is then asked to do it.
    """
    from photolore.state.compacting import compact_folder

    compact_folder(state, lambda: say("Waiting for the process that writes the state."))
    say(f"Compacted {state}.")
