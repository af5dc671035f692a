"""`evaluate`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from photolore.cli.inputs import FileReader, open_dataset, reading_options
from photolore.cli.options import (
    files_argument,
    image_options,
    option,
    set_option,
    state_option,
    threshold_options,
    vocabulary_option,
)
from photolore.cli.reporting import Problems
from photolore.errors import PhotoloreError, UsageError
from photolore.methods import METHOD_MODULES, find_method
from photolore.settings import DEFAULT_METHOD, Settings
from photolore.system.memory import collect_rarely


@click.command()
@files_argument
@reading_options
@option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME[:PARAMETER=VALUE]",
    help=f"One of {', '.join(METHOD_MODULES)}. May be repeated. By default all, but mufin only"
    " with --images.",
)
@click.option(
    "--train",
    multiple=True,
    metavar="FILE",
    help="Learn from these labeled photos, not from the state. May be repeated.",
)
@click.option("--stream", is_flag=True, help="Answer the photos in order, and learn each after.")
@click.option("--by-concept", is_flag=True, help="Add a row for each concept.")
@click.option("--json", "as_json", is_flag=True, help="Write all figures as JSON.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Also write one HTML page, with plots.",
)
@state_option
@vocabulary_option
@set_option
@threshold_options
@image_options
def evaluate(
    files: Sequence[str],
    read: FileReader,
    methods: Sequence[str],
    train: Sequence[str],
    stream: bool,
    by_concept: bool,
    as_json: bool,
    report: Path | None,
    state: Path,
    vocabulary: str | None,
    options: Mapping[str, str],
    **shared: Any,
) -> None:
    """Score methods against labeled photos, side by side.

    The methods learn from the state, or from --train, and the state is not changed. No photo is
    ever scored by a model that has learned it.
    """
    import msgspec
    from tqdm import tqdm

    from photolore.annotating.pipeline import check_settings
    from photolore.evaluation.comparison import compare
    from photolore.evaluation.labeled import read_examples
    from photolore.evaluation.report import as_html
    from photolore.evaluation.text import as_text
    from photolore.files.reading import check_paths
    from photolore.learning.dataset import MemoryDataset
    from photolore.learning.examples import Example
    from photolore.state.database import holds_state
    from photolore.vision import open_image_encoder

    common, problems = Settings(**shared), Problems()
    compared = _methods(methods, options, common)
    if [*files, *train].count("-") > 1:
        raise UsageError("standard input can be read only once")
    if report:
        _check_report(report)
    check_paths([*files, *train])  # A wrong one is named before any long work.
    # A missing state is worth a warning only if there is nothing else to learn from.
    uses_state = holds_state(state) or not (train or stream)
    with open_dataset(state if uses_state else None, vocabulary) as dataset:
        for settings in compared.values():
            check_settings(settings, dataset.vocabulary)
        image_encoder = open_image_encoder(common) if common.images else None

        def examples_in(paths: Sequence[str]) -> list[Example]:
            labeled = read_examples(paths, dataset.vocabulary, image_encoder, read)
            problems.add(labeled.problems())
            if not labeled.examples:
                raise PhotoloreError(
                    f"{', '.join(paths)} holds no photo that is labeled with the vocabulary"
                    f" {dataset.vocabulary.name!r}"
                )
            return labeled.examples

        collect_rarely()
        examples = examples_in(files)
        if train:
            dataset = MemoryDataset(dataset.vocabulary, examples_in(train))
        with tqdm(desc="Fitting", unit=" models", leave=False, disable=None) as bar:
            comparison = compare(
                dataset,
                examples,
                compared,
                image_encoder,
                stream=stream,
                curves=report is not None,
                folder=None if isinstance(dataset, MemoryDataset) else state,
                on_fit=bar.update,
            )
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(comparison)))
        for note in comparison.notes():
            click.echo(note, err=True)
    else:
        click.echo(as_text(comparison, by_concept))
    if report:
        title = ", ".join("standard input" if one == "-" else Path(one).name for one in files[:3])
        try:
            report.write_text(as_html(comparison, title), "utf-8", "replace")
        except OSError as error:
            raise PhotoloreError(f"{report} cannot be written: {error.strerror}") from None
    problems.finish()


def _methods(
    asked: Sequence[str], options: Mapping[str, str], common: Settings
) -> dict[str, Settings]:
    """Each method's settings, under the name that was typed. `options` go to all that know them."""
    from msgspec.structs import replace

    if not asked and common.precision is not None:
        asked = [DEFAULT_METHOD]
    elif not asked:
        asked = [name for name in METHOD_MODULES if name != "mufin" or common.images]
    compared, unused = {}, set(options)
    for typed in (one.strip() for several in asked for one in several.split(",")):
        name, *pairs = typed.split(":")
        if not all("=" in pair for pair in pairs):
            raise UsageError(f"write a parameter as {name}:NAME=VALUE, not {typed!r}")
        known = find_method(name).options.__struct_fields__
        given = {key: options[key] for key in options if key.replace("-", "_") in known}
        unused -= given.keys()
        given |= dict(pair.split("=", 1) for pair in pairs)
        compared[typed] = replace(common, method=name, options=given)
    if unused:
        raise UsageError(f"none of {', '.join(compared)} has a parameter {min(unused)!r}")
    return compared


def _check_report(report: Path) -> None:
    if not os.access(report.parent, os.W_OK):
        raise UsageError(f"the report cannot be written: {report.parent} is no writable folder")
    # As in `evaluate --report a.jsonl b.jsonl`, typed in the belief that --report is a flag.
    if (
        report.is_file()
        and report.suffix.lower() not in (".html", ".htm")
        and report.stat().st_size
    ):
        raise UsageError(f"the report would overwrite {report}; give it a name that ends in .html")
