"""MIRFLICKR's photos as examples, and what the accuracy tables share."""

from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace

from benchmarks.mirflickr_features import MIRFLICKR, image_features
from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.labeled import read_examples
from photolore.evaluation.metrics import Answers, Measures, Truth, measure
from photolore.events.image_features import ImageEncoder
from photolore.learning.dataset import Dataset, MemoryDataset
from photolore.learning.examples import Example, label_matrices
from photolore.settings import Settings
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Vocabulary


@cache
def vocabulary() -> Vocabulary:
    return load_vocabulary("mirflickr")


@cache
def photos(part: str, image_model: str | None = None) -> list[Example]:
    if image_model:
        return with_features(photos(part), image_model)
    labeled = read_examples([str(MIRFLICKR / f"{part}.jsonl")], vocabulary())
    assert not labeled.rejections, labeled.rejections[0]
    return labeled.examples


def with_features(examples: Sequence[Example], image_model: str) -> list[Example]:
    seen = image_features(image_model, [example.photo.id for example in examples])
    return [replace(example, features=seen[example.photo.id]) for example in examples]


def without_tags(examples: Sequence[Example]) -> list[Example]:
    return [replace(example, photo=replace(example.photo, tags=())) for example in examples]


def numbered(examples: Iterable[Example], up_to: int, above: int = 0) -> list[Example]:
    return [one for one in examples if above < int(one.photo.id.removeprefix("im")) <= up_to]


def truth_of(examples: Sequence[Example]) -> Truth:
    words = vocabulary()
    return Truth(*label_matrices(examples, words, {words.judged: words.keys}))


def measured(answers: Answers) -> Measures:
    """Against as many of the first test photos as were answered."""
    return measure(truth_of(photos("test")[: len(answers.values)]), answers, vocabulary().ids)


def fitted(
    method: str,
    dataset: Dataset | Sequence[Example],
    image_encoder: ImageEncoder | None = None,
    **options: str,
) -> Pipeline:
    if not isinstance(dataset, Dataset):
        dataset = MemoryDataset(vocabulary(), dataset)
    return Pipeline(dataset, Settings(method=method, options=options), image_encoder)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
