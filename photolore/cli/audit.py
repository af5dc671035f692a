"""`audit`."""

from collections.abc import Sequence
from pathlib import Path

import click

from photolore.cli.inputs import FileReader, open_dataset, reading_options
from photolore.cli.options import image_options, option, state_option, vocabulary_option
from photolore.cli.reporting import Problems
from photolore.errors import UsageError
from photolore.settings import Settings
from photolore.system.memory import collect_rarely


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@reading_options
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
    read: FileReader,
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

    from photolore.decoding import encode
    from photolore.evaluation.audit import audit_labels
    from photolore.evaluation.labeled import read_examples
    from photolore.learning.dataset import MemoryDataset
    from photolore.state.database import holds_state
    from photolore.vision import open_image_encoder

    if not files and not holds_state(state):
        raise UsageError(f"there is no state in {state}; name one with --state, or give a FILE")
    problems, uses_state = Problems(), holds_state(state) and not (files and vocabulary)
    collect_rarely()
    with open_dataset(state if uses_state else None, vocabulary) as dataset:
        if files:
            settings = Settings(images=images, image_model=image_model)
            image_encoder = open_image_encoder(settings) if images else None
            labeled = read_examples(files, dataset.vocabulary, image_encoder, read)
            problems.add(labeled.problems())
            if not labeled.examples:
                problems.finish()
            dataset = MemoryDataset(dataset.vocabulary, labeled.examples)
        with tqdm(total=dataset.photos, unit=" photos", disable=None, leave=False) as bar:
            found = audit_labels(dataset, top, advance=bar.update)
    click.echo(encode(found) if as_json else "\n".join(found.lines()))
    problems.finish()
