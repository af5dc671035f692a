"""`annotate` and `explain`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.options import (
    files_argument,
    settings_options,
    state_option,
    vocabulary_option,
)
from photolore.cli.reporting import Problems, say
from photolore.settings import Settings
from photolore.system.memory import collect_rarely, switch_promptly

if TYPE_CHECKING:
    from photolore.annotating.pipeline import Pipeline
    from photolore.annotating.rendering import Annotations
    from photolore.events import Annotation, Rejection

_CUES_SHOWN = 5


@click.command()
@files_argument
@state_option
@vocabulary_option
@settings_options
def annotate(files: Sequence[str], state: Path, vocabulary: str | None, settings: Settings) -> None:
    """Write photos' annotations as JSON Lines, in input order.

    A FILE is JSON Lines, a JSON array, CSV or TSV (gzipped or not), an image, a folder, or - for
    standard input.
    """
    _annotate_files(files, state, vocabulary, settings, _write_lines)


@click.command()
@click.argument("photos", nargs=-1, required=True, metavar="TAG...|FILE...")
@click.option("--title", default="", help="The photo's title, to go with its tags.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines, as `annotate --explain`.")
@state_option
@vocabulary_option
@settings_options
def explain(
    photos: Sequence[str],
    title: str,
    as_json: bool,
    state: Path,
    vocabulary: str | None,
    settings: Settings,
) -> None:
    """Show what each stage does to a photo, and which tags speak for and against.

    Give one photo's tags, one photo as JSON, or files of photos.
    """
    from msgspec.structs import replace

    from photolore.decoding import encode, photo_decoder

    settings, write = replace(settings, explain=True), _write_lines if as_json else _write_stories
    if all(map(_names_file, photos)):
        return _annotate_files(photos, state, vocabulary, settings, write)
    event = {"id": ", ".join(photos)[:100], "tags": photos, "title": title}
    is_json = len(photos) == 1 and photos[0].lstrip().startswith("{")
    photo = photo_decoder.decode(photos[0].encode() if is_json else encode(event))
    with _pipeline(state, vocabulary, settings) as pipeline:
        write(pipeline.annotate([photo]))


def _names_file(argument: str) -> bool:
    """A tag may share its name with a folder, so a bare word is a file only if it is one."""
    if argument == "-" or argument.lower().endswith((".jsonl", ".json", ".csv", ".tsv", ".gz")):
        return True
    # Unlike `Path`, these say no to text that is too long for a name.
    return os.path.exists(argument) if "/" in argument else os.path.isfile(argument)  # noqa: PTH110, PTH113


@contextmanager
def _pipeline(state: Path, vocabulary: str | None, settings: Settings) -> Iterator["Pipeline"]:
    from msgspec.structs import asdict

    from photolore.api import Annotator

    with Annotator(state, vocabulary, read_only=True, **asdict(settings)) as annotator:
        yield annotator.pipeline()


def _annotate_files(
    files: Sequence[str],
    state: Path,
    vocabulary: str | None,
    settings: Settings,
    write: Callable[["Annotations"], None],
) -> None:
    from photolore.cli.bulk import annotate_chunks
    from photolore.files import read_events

    def report(annotations: "Annotations", rejections: list["Rejection"]) -> None:
        problems.add(rejections)
        write(annotations)

    chunks = read_events(files, settings.images, progress=not sys.stdout.isatty())
    problems = Problems()
    with _pipeline(state, vocabulary, settings) as pipeline:
        if pipeline.images_unused:
            say(pipeline.images_unused)
        collect_rarely()
        switch_promptly()
        annotate_chunks(pipeline, chunks, report)
    problems.finish()


def _write_lines(annotations: "Annotations") -> None:
    sys.stdout.buffer.write(annotations.lines)
    sys.stdout.buffer.flush()


def _write_stories(annotations: "Annotations") -> None:
    for annotation in annotations:
        click.echo(_story(annotation))


def _story(annotation: "Annotation") -> str:
    assert annotation.explanation
    lines = [click.style(_plain(annotation.id), bold=True) + f"  ({annotation.model})"]
    if annotation.image_error:
        lines.append(f"  image: {_plain(annotation.image_error)}")
    for stage in annotation.explanation.stages:
        lines.append(f"  {stage.name}")
        lines += [f"    {_plain(note)}" for note in stage.notes or ["nothing to do"]]
    given = {concept.id: concept for concept in annotation.concepts}
    evidence = {one.concept: one for one in annotation.explanation.evidence}
    lines.append("  concepts" if given else "  no concepts")
    for name in given | evidence:
        outcome = f"{given[name].score:.2f}, {given[name].source}" if name in given else "not given"
        lines.append(f"    {click.style(name, bold=name in given)} ({outcome})")
        if one := evidence.get(name):
            for side, cues in (("for", one.speaks_for), ("against", one.speaks_against)):
                if cues:
                    listed = (f"{_plain(cue)} {weight:+.2f}" for cue, weight in cues[:_CUES_SHOWN])
                    lines.append(f"      {side}: {', '.join(listed)}")
    return "\n".join(lines) + "\n"


def _plain(text: str) -> str:
    """Users' text must not steer the terminal."""
    return text if text.isprintable() else repr(text)[1:-1]
