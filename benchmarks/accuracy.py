"""The tables of docs/accuracy.md, as Markdown.

    python -m benchmarks.accuracy [SECTION...] [--write]
    python -m benchmarks.accuracy [tags] [pixels] --tune

The photos, tags and labels are MIRFLICKR-25000's, collected and labelled by Mark Huiskes, Michael
Lew and their annotators at LIACS, Leiden University.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace

from benchmarks import first_day, peers, siglip, teaching_tables
from benchmarks.mirflickr import (
    fitted,
    markdown,
    measured,
    numbered,
    photos,
    truth_of,
    vocabulary,
    without_tags,
)
from benchmarks.mirflickr_features import MIRFLICKR
from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.metrics import Answers, Truth, measure
from photolore.evaluation.text import figure
from photolore.evaluation.trials import answers_of
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example, label_matrices
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder
from photolore.vocabulary.model import Concept, Vocabulary

PAGE = Path(__file__).resolve().parents[1] / "docs" / "accuracy.md"
SIZES = (0, 200, 1000, peers.ALL)
TAG_PEERS = ("fastText", "River", "scikit-learn")
BARE = "`ridge`, with a bare list of the 24 names"
PRESETS = ("100", "101", "110", "120")
TUNED_UP_TO = 12_000
ADDED_AFTER = 10_000
_MEASURES = ("mAP", "F1 by photo", "calibration error")


def tags() -> str:
    """From tags alone: mAP by the photos learned, and the other measures from all of them."""
    train, test, ids = photos("train"), photos("test"), vocabulary().ids
    rows = [["guessing", *[figure(float(truth_of(test).shown.mean()))] * len(SIZES), "", ""]]
    bare = Vocabulary("names", tuple(Concept(one, (one.replace("_", " "),)) for one in ids))
    for name in ("ridge", BARE, "manzato", "naive-bayes", *TAG_PEERS):
        row = [name if name in (*TAG_PEERS, BARE) else f"`{name}`"]
        for size in SIZES:
            learn = numbered(train, size)
            if name == BARE:
                found = measured(answers_of(fitted("ridge", MemoryDataset(bare, learn)), test))
            elif name not in TAG_PEERS:
                found = measured(answers_of(fitted(name, learn), test))
            elif learn:
                found = measured(peers.answers(name, size, learn, test, ids))
            else:
                row.append("")
                continue
            row.append(figure(found.map))
        rows.append([*row, figure(found.f1_by_photo), figure(found.calibration_error)])
    sizes = ["mAP, no labels", *(f"up to {size:,}" for size in SIZES[1:-1]), "all"]
    return markdown(["method", *sizes, *_MEASURES[1:]], [*rows[1:], rows[0]])


def pixels() -> str:
    train, test = (photos(part, DEFAULT_IMAGE_MODEL) for part in ("train", "test"))
    image_encoder = open_image_encoder(Settings())
    ridge = fitted("ridge", train, image_encoder)
    rows = [
        _row("`ridge`, tags and pixels", answers_of(ridge, test)),
        _row("the same model, photos sent without images", answers_of(ridge, photos("test"))),
        _row("the same model, photos sent without tags", answers_of(ridge, without_tags(test))),
        _row(
            "scikit-learn, tags and the same embeddings",
            peers.answers(peers.WITH_PIXELS, peers.ALL, train, test, vocabulary().ids),
        ),
    ]
    return markdown(["method", *_MEASURES], rows)


def mufin() -> str:
    train, test = (photos(part, DEFAULT_IMAGE_MODEL) for part in ("train", "test"))
    image_encoder = open_image_encoder(Settings())
    rows = [
        _row(f"preset {name}", answers_of(fitted("mufin", train, image_encoder, preset=name), test))
        for name in PRESETS
    ]
    references = [Example(one.photo, features=one.features) for one in train]
    unlabeled = fitted("mufin", MemoryDataset(vocabulary(), references=references), image_encoder)
    rows.append(_row("training photos as references only", answers_of(unlabeled, test)))
    return markdown(["method", *_MEASURES], rows)


def late_concept() -> str:
    """Every fourth concept, in turn, joins the vocabulary after `ADDED_AFTER` photos."""
    whole, train, test = vocabulary(), photos("train"), photos("test")
    early, rest = numbered(train, ADDED_AFTER), numbered(train, peers.ALL, ADDED_AFTER)

    def precisions(pipeline: Pipeline) -> dict[str, float]:
        words = pipeline.vocabulary
        truth = Truth(*label_matrices(test, words, {whole.judged: whole.keys}))
        found = measure(truth, answers_of(pipeline, test), words.ids)
        return {one.concept: one.ap for one in found.concepts}

    alone, rows = precisions(fitted("ridge", rest)), []
    for late in sorted(whole.ids)[::4]:
        before = _without(whole, late)
        relabeled = [_labeled_with(before, example) for example in train]
        never = precisions(fitted("ridge", MemoryDataset(before, relabeled)))
        mixed = [*relabeled[: len(early)], *rest]
        dataset = MemoryDataset(whole, mixed, judged_sets={before.judged: before.keys})
        added = precisions(fitted("ridge", dataset))
        others = np.mean([added[name] - never[name] for name in never])
        rows.append((late, added[late], alone[late], added[late] - alone[late], others))
    rows.append(("**mean**", *np.mean([row[1:] for row in rows], axis=0)))
    header = ["concept added", "its AP", "from the rest alone", "difference", "others' mAP change"]
    cells = [
        [name, figure(added), figure(rest_alone), f"{gap:+z.3f}", f"{others:+z.4f}"]
        for name, added, rest_alone, gap, others in rows
    ]
    return markdown(header, cells)


def _without(whole: Vocabulary, name: str) -> Vocabulary:
    concepts = tuple(
        replace(concept, broader=tuple(above for above in concept.broader if above != name))
        for concept in whole.concepts
        if concept.id != name
    )
    groups = (tuple(one for one in group if one != name) for group in whole.exclusive)
    return Vocabulary(whole.name, concepts, tuple(group for group in groups if len(group) > 1))


def _labeled_with(words: Vocabulary, example: Example) -> Example:
    concepts = tuple(key for key in example.concepts if key in words.column_of_key)
    return replace(example, concepts=concepts, judged=words.judged)


def _row(name: str, answers: Answers) -> list[str]:
    found = measured(answers)
    return [name, *map(figure, (found.map, found.f1_by_photo, found.calibration_error))]


def tune(sections: Sequence[str]) -> None:
    """Search the peers' grids on the training file: its last photos judge, the others teach."""
    searches = [(peer, size) for peer in TAG_PEERS for size in SIZES[1:] if "tags" in sections]
    searches += [(peers.WITH_PIXELS, peers.ALL)] if "pixels" in sections else []
    for peer, size in searches:
        train = photos("train", DEFAULT_IMAGE_MODEL if peer == peers.WITH_PIXELS else None)
        learn = numbered(train, min(size, TUNED_UP_TO))
        ask = numbered(train, peers.ALL, TUNED_UP_TO)
        settings, best = peers.search(peer, learn, ask, truth_of(ask), vocabulary().ids)
        click.echo(f"{peer}, up to {size}: {settings}, mAP {best:.3f}")


SECTIONS: dict[str, Callable[[], str]] = {
    "tags": tags,
    "self-teaching": first_day.self_teaching,
    "uploads-only": first_day.uploads_only,
    "review": first_day.review,
    "albums": teaching_tables.albums,
    "verdicts": teaching_tables.verdicts,
    "pixels": pixels,
    "mufin": mufin,
    "siglip": siglip.table,
    "late-concept": late_concept,
}


def with_section(page: str, section: str, table: str) -> str:
    start, end = f"<!-- {section} -->", f"<!-- /{section} -->"
    page, found = re.subn(f"(?s){start}.*?{end}", lambda _: f"{start}\n{table}\n{end}", page)
    if not found:
        raise click.ClickException(f"{PAGE} lacks the markers {start} and {end}")
    return page


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--write", is_flag=True, help="Also put the tables into docs/accuracy.md.")
@click.option("--tune", "tuning", is_flag=True, help="Repeat the search for the peers' settings.")
def main(sections: Sequence[str], write: bool, tuning: bool) -> None:
    """Measure accuracy on MIRFLICKR's test photos: all sections, or those named."""
    if not MIRFLICKR.is_dir():
        raise click.ClickException(f"the data is not in {MIRFLICKR}; see docs/accuracy.md")
    if tuning:
        tune(sections or list(SECTIONS))
        return
    for section in sections or SECTIONS:
        table = SECTIONS[section]()
        click.echo(f"## {section}\n\n{table}\n")
        if write:
            PAGE.write_text(with_section(PAGE.read_text("utf-8"), section, table), "utf-8")


if __name__ == "__main__":
    main()
