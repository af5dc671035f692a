"""`audit`."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from photolore.cli.options import (
    encoding_option,
    image_options,
    map_option,
    option,
    state_option,
    vocabulary_option,
)
from photolore.cli.reporting import Problems
from photolore.system.memory import collect_rarely

if TYPE_CHECKING:
    from photolore.events.mapping import EventMap


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@encoding_option
@map_option
@option(
    "--top",
    type=click.IntRange(min=0),
    default=20,
    metavar="N",
    help="How many of the photos that are most likely mislabeled to list.",
)
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object, with every photo id.")
@state_option
@vocabulary_option
@image_options
def audit(
    files: Sequence[str],
    encoding: str | None,
    event_map: "EventMap | None",
    top: int,
    as_json: bool,
    state: Path,
    vocabulary: str | None,
    images: str | None,
    image_model: str,
) -> None:
    """Find faults in labels, and the photos that are most likely mislabeled.

    It audits the labeled photos in the FILEs, or else those in the state. It changes nothing.
    """
    from tqdm import tqdm

    from photolore.api import Annotator
    from photolore.decoding import encode
    from photolore.errors import UsageError
    from photolore.evaluation.audit import audit_labels
    from photolore.evaluation.labeled import read_examples
    from photolore.learning.dataset import MemoryDataset
    from photolore.settings import DEFAULT_VOCABULARY, Settings
    from photolore.state.database import holds_state
    from photolore.vision import open_image_encoder
    from photolore.vocabulary.loading import load_vocabulary

    problems = Problems()
    collect_rarely()
    with ExitStack() as stack:
        dataset = None
        if holds_state(state) and not (files and vocabulary):
            dataset = stack.enter_context(Annotator(state, vocabulary, read_only=True)).dataset()
        if files:
            concepts = (
                dataset.vocabulary if dataset else load_vocabulary(vocabulary or DEFAULT_VOCABULARY)
            )
            image_encoder = (
                open_image_encoder(Settings(images=images, image_model=image_model))
                if images
                else None
            )
            labeled = read_examples(
                files,
                concepts,
                image_encoder,
                images,
                progress=True,
                encoding=encoding,
                event_map=event_map,
            )
            problems.add(labeled.problems())
            if not labeled.examples:
                problems.finish()
            dataset = MemoryDataset(concepts, labeled.examples)
        if dataset is None:
            raise UsageError(f"there is no state in {state}; name one with --state, or give a FILE")
        with tqdm(total=dataset.photos, unit=" photos", disable=None, leave=False) as bar:
            found = audit_labels(dataset, top, advance=bar.update)
    click.echo(encode(found) if as_json else "\n".join(found.lines()))
    problems.finish()
