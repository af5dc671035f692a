"""`annotate` and `explain`."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.inputs import FileReader, reading_options
from photolore.cli.options import (
    files_argument,
    option,
    settings_options,
    state_option,
    vocabulary_option,
)
from photolore.cli.reporting import Problems, say
from photolore.errors import EventError
from photolore.settings import Settings
from photolore.system.memory import collect_rarely, switch_promptly
from photolore.system.terminal import printable

if TYPE_CHECKING:
    from photolore.annotating.pipeline import Pipeline
    from photolore.annotating.rendering import Annotations
    from photolore.cli.outputs import Sidecars
    from photolore.events import Annotation
    from photolore.files import Chunk

_CUES_SHOWN = 5


@click.command()
@files_argument
@reading_options
@option(
    "--format",
    "output_format",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    help="JSON Lines, or a table for a spreadsheet.",
)
@option(
    "--write-xmp",
    is_flag=True,
    help="Also write the concepts into the images' XMP sidecars, as keywords below `Photolore`.",
)
@state_option
@vocabulary_option
@settings_options
def annotate(
    files: Sequence[str],
    read: FileReader,
    output_format: str,
    write_xmp: bool,
    state: Path,
    vocabulary: str | None,
    settings: Settings,
) -> None:
    """Write photos' annotations as JSON Lines or CSV, in input order.

    A FILE is JSON Lines, a JSON array, CSV or TSV (gzipped or not), an image, a folder, or - for
    standard input.
    """
    from photolore.cli.outputs import Sidecars, check_outputs, holds_images, table_writer

    check_outputs(files, settings, as_table=output_format == "csv", write_xmp=write_xmp)
    chunks, problems = read(files, progress=not sys.stdout.isatty()), Problems()
    if not settings.images and any(holds_images(Path(file)) for file in files):
        say("Only the images' keywords and EXIF count. To use their pixels, add --images FOLDER.")
    with _pipeline(state, vocabulary, settings) as pipeline:
        write = table_writer(settings, read.event_map) if output_format == "csv" else _write_lines
        sidecars = Sidecars(pipeline.vocabulary, read.encoding) if write_xmp else None
        _annotate_chunks(pipeline, chunks, write, problems, sidecars)
    if sidecars:
        say(sidecars.summary())
    problems.finish()


@click.command()
@click.argument("photos", nargs=-1, required=True, metavar="TAG...|FILE...")
@click.option("--title", default="", help="The photo's title, to go with its tags.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines, as `annotate --explain`.")
@reading_options
@state_option
@vocabulary_option
@settings_options
def explain(
    photos: Sequence[str],
    title: str,
    as_json: bool,
    read: FileReader,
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
        chunks, problems = read(photos, progress=not sys.stdout.isatty()), Problems()
        with _pipeline(state, vocabulary, settings) as pipeline:
            _annotate_chunks(pipeline, chunks, write, problems)
        return problems.finish()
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


def _annotate_chunks(
    pipeline: "Pipeline",
    chunks: Iterator["Chunk"],
    write: Callable[["Annotations"], None],
    problems: Problems,
    sidecars: "Sidecars | None" = None,
) -> None:
    from photolore.cli.bulk import annotate_chunks

    def report(annotations: "Annotations", step: "Chunk", errors: Mapping[int, EventError]) -> None:
        problems.add(step.rejected(errors))
        if sidecars:
            places = (step.place(at) for at in range(len(step.events)) if at not in errors)
            problems.add(sidecars.write(places, annotations))
        write(annotations)

    if pipeline.images_unused:
        say(pipeline.images_unused)
    collect_rarely()
    switch_promptly()
    annotate_chunks(pipeline, chunks, report)


def _write_lines(annotations: "Annotations") -> None:
    sys.stdout.buffer.write(annotations.lines)
    sys.stdout.buffer.flush()


def _write_stories(annotations: "Annotations") -> None:
    for annotation in annotations:
        click.echo(_story(annotation))


def _story(annotation: "Annotation") -> str:
    assert annotation.explanation
    lines = [click.style(printable(annotation.id), bold=True) + f"  ({annotation.model})"]
    if annotation.image_error:
        lines.append(f"  image: {printable(annotation.image_error)}")
    for stage in annotation.explanation.stages:
        lines.append(f"  {stage.name}")
        lines += [f"    {printable(note)}" for note in stage.notes or ["nothing to do"]]
    given = {concept.id: concept for concept in annotation.concepts}
    evidence = {one.concept: one for one in annotation.explanation.evidence}
    lines.append("  concepts" if given else "  no concepts")
    for name in given | evidence:
        outcome = f"{given[name].score:.2f}, {given[name].source}" if name in given else "not given"
        lines.append(f"    {click.style(name, bold=name in given)} ({outcome})")
        if one := evidence.get(name):
            for side, cues in (("for", one.speaks_for), ("against", one.speaks_against)):
                listed = [f"{printable(cue)} {weight:+.2f}" for cue, weight in cues[:_CUES_SHOWN]]
                if listed:
                    lines.append(f"      {side}: {', '.join(listed)}")
    return "\n".join(lines) + "\n"
