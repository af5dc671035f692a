"""`vocabulary`: list, show, draft, check and apply."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.inputs import FileReader, reading_options
from photolore.cli.kafka_options import kafka_options
from photolore.cli.options import files_argument, state_option
from photolore.cli.reporting import Problems, say
from photolore.cli.topics import connected
from photolore.errors import UsageError, VocabularyError
from photolore.system.terminal import counted, first_few

if TYPE_CHECKING:
    from photolore.streams.connection import Connection
    from photolore.vocabulary.changes import VocabularyChanges
    from photolore.vocabulary.model import Vocabulary
    from photolore.vocabulary.source import Mistake, Source

_NAMES_SHOWN = 20


@click.group()
def vocabulary() -> None:
    """List, show, draft, check and apply vocabularies."""


@vocabulary.command("list")
def list_bundled() -> None:
    """List the bundled vocabularies."""
    from photolore.vocabulary.loading import BUNDLED, load_vocabulary

    for name, about in BUNDLED.items():
        click.echo(f"{name:<15}{len(load_vocabulary(name)):>4} concepts  {about}")


@vocabulary.command()
@click.argument("name", required=False, metavar="[NAME|FILE]")
@state_option
@kafka_options()
def show(name: str | None, state: Path, connection: "Connection | None") -> None:
    """Write a vocabulary as YAML, to read or to start your own from.

    With no NAME or FILE it is the state's or, with --broker, the Kafka group's.
    """
    from photolore.vocabulary.loading import load_vocabulary
    from photolore.vocabulary.writing import as_yaml

    shown = load_vocabulary(name) if name else _in_use(state, connection)
    click.echo(as_yaml(shown).encode(), nl=False)


@vocabulary.command()
@files_argument
@reading_options
@click.option("--name", default="draft", show_default=True, help="The vocabulary's name.")
def draft(files: Sequence[str], read: FileReader, name: str) -> None:
    """Write a vocabulary, as YAML, from labeled photos.

    It holds their concepts, the tags that tell of each, and the broader and exclusive relations
    that the labels bear out. Read it before you use it.
    """
    from photolore.decoding import labeled_decoder
    from photolore.vocabulary.drafting import ListedPhoto, draft_vocabulary
    from photolore.vocabulary.writing import as_yaml
    from photolore.words.spelling import normalise
    from photolore.words.stopwords import STOP_WORDS

    problems = Problems()
    samples: dict[str, ListedPhoto] = {}
    reviewed: dict[str, None] = {}
    for chunk in read(files):
        photos, errors = labeled_decoder.decode_batch(chunk.events)
        problems.add(chunk.rejected(errors))
        for photo in photos:
            reviewed |= dict.fromkeys((*photo.confirmed, *photo.rejected))
            if photo.concepts is not None:
                tags = {tag for tag in map(normalise, photo.tags) if tag and tag not in STOP_WORDS}
                concepts = {*photo.concepts, *photo.confirmed}.difference(photo.rejected)
                samples[photo.id] = ListedPhoto(tuple(tags), sorted(concepts))
    drafted = draft_vocabulary(name, list(samples.values()), reviewed)
    if not drafted.concepts:
        raise UsageError(f'no photo in {", ".join(files)} has "concepts" to draft from')
    click.echo(as_yaml(drafted).encode(), nl=False)
    say(f"Drafted {counted(len(drafted), 'concept')} from {counted(len(samples), 'photo')}.")
    problems.finish()


@vocabulary.command()
@click.argument("file", metavar="FILE")
def check(file: str) -> None:
    """Find the mistakes in a vocabulary. The exit status is 1 if there are any."""
    from photolore.vocabulary.checking import MOST_MISTAKES
    from photolore.vocabulary.loading import read_source

    source = read_source(file)
    mistakes = _mistakes(source)
    for mistake in mistakes:
        click.echo(mistake.told(file))
    if mistakes:
        more = " or more" if len(mistakes) == MOST_MISTAKES else ""
        say(f"Found {counted(len(mistakes), 'mistake')}{more}.")
        sys.exit(1)
    say(f"No mistakes in {counted(len(source.vocabulary), 'concept')}.")


@vocabulary.command()
@click.argument("file", metavar="NAME|FILE")
@state_option
@kafka_options()
def apply(file: str, state: Path, connection: "Connection | None") -> None:
    """Change the vocabulary of the state or, with --broker, of a Kafka group.

    All that was learned is kept. A concept keeps its labels under a new id if it names the old
    one under `formerly`, and a removed concept has them again when it is put back.
    """
    from photolore.vocabulary.changes import changes_between
    from photolore.vocabulary.loading import load_vocabulary, read_source

    asked = load_vocabulary(file)
    for mistake in _mistakes(read_source(file)):
        say(f"Warning: {mistake.told(file)}")
    if connection:
        with connected(connection) as (client, run):
            before = run(client.change_vocabulary(asked))
    else:
        from photolore.state.store import State
        from photolore.state.teaching import adopt_vocabulary

        with closing(State(state)) as store:
            before = store.vocabulary
            adopt_vocabulary(store, asked)
    _tell(changes_between(before, asked))
    say(f"The vocabulary is {asked.name!r}, with {counted(len(asked), 'concept')}.")


def _in_use(state: Path, connection: "Connection | None") -> "Vocabulary":
    if connection:
        with connected(connection) as (client, run):
            found = run(client.vocabulary())
    else:
        from photolore.state.store import State

        with closing(State(state, read_only=True)) as store:
            found = store.vocabulary
    if found is None:
        holder = "the group" if connection else f"the state {state}"
        raise VocabularyError(f"{holder} has no vocabulary yet; name one, such as everyday")
    return found


def _mistakes(source: "Source") -> "list[Mistake]":
    from photolore.vocabulary.checking import find_mistakes
    from photolore.words.lexicon import lexicon

    return find_mistakes(source, lambda name: lexicon().sense_named(name) is not None)


def _tell(changes: "VocabularyChanges") -> None:
    listed = {
        "Added": changes.added,
        "Renamed": [f"{was} to {now}" for was, now in changes.renamed],
        "Removed": changes.removed,
        "Edited": changes.edited,
    }
    for verb, names in listed.items():
        if names:
            click.echo(f"{verb}: {first_few(names, _NAMES_SHOWN)}")
    if changes.added and changes.removed:
        say(
            "If that was meant as a rename, apply the old vocabulary again, and then this one"
            " with the old id under `formerly`."
        )
    if not any(listed.values()):
        click.echo("The concepts are the same." if changes.rearranged else "Nothing changed.")
