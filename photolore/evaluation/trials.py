"""Ways to get a method's answers for labeled photos, never from a model that learned them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from math import ceil

import numpy as np

from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.derived import CachedDataset, ChangedDataset
from photolore.evaluation.metrics import Answers
from photolore.learning.dataset import Dataset, MemoryDataset
from photolore.learning.examples import Example

Fit = Callable[[Dataset], Pipeline]
FOLDS = 5
_CELLS_PER_STEP = 100_000
_SHORTEST_STEP = 10
_STEP_GROWTH = 0.25


def answers_of(pipeline: Pipeline, examples: Sequence[Example]) -> Answers:
    answers = _blank(len(examples), len(pipeline.vocabulary))
    step = max(1, _CELLS_PER_STEP // len(pipeline.vocabulary))
    for start in range(0, len(examples), step):
        rows = slice(start, start + step)
        image_features = [example.features for example in examples[rows]]
        photos = [example.photo for example in examples[rows]]
        scores = pipeline.score(photos, image_features if any(image_features) else None)
        answers.values[rows], answers.chosen[rows] = scores.values, scores.chosen
    return answers


def already_learned(dataset: Dataset, examples: Sequence[Example]) -> list[Example]:
    """What the dataset holds of these photos, in its own order."""
    ids = {example.photo.id for example in examples}
    return [held for held in dataset.examples() if held.photo.id in ids]


def held_out(
    fit: Fit, dataset: Dataset, examples: Sequence[Example], learned: Sequence[Example]
) -> Answers:
    """Answers from `dataset`. Those of `examples` that it has `learned` are cross-validated."""
    answers = _blank(len(examples), len(dataset.vocabulary))

    def answer(source: Dataset, ids: Collection[str]) -> None:
        rows = [row for row, example in enumerate(examples) if example.photo.id in ids]
        if rows:
            found = answers_of(fit(source), [examples[row] for row in rows])
            answers.values[rows], answers.chosen[rows] = found

    answer(dataset, _ids(examples) - _ids(learned))
    # As few folds as leave each model four fifths of the photos.
    folds = ceil(FOLDS * len(learned) / max(1, dataset.photos))
    for fold in range(min(folds, len(learned))):
        left_out = learned[fold::folds]
        answer(ChangedDataset(dataset, removed=left_out), _ids(left_out))
    return answers


def predict_then_learn(fit: Fit, start: Dataset, examples: Sequence[Example]) -> Answers:
    """Answer a few photos, learn them, and go on. `start` must hold none of them.

    A step is a quarter of the photos gone by, which keeps the whole run linear in their number.
    """
    answers = _blank(len(examples), len(start.vocabulary))
    done = 0
    while done < len(examples):
        pipeline = fit(ChangedDataset(start, added=examples[:done]))
        rows = slice(done, done + max(_SHORTEST_STEP, int(done * _STEP_GROWTH)))
        answers.values[rows], answers.chosen[rows] = answers_of(pipeline, examples[rows])
        done = rows.stop
    return answers


def without(dataset: Dataset, learned: Sequence[Example]) -> Dataset:
    """A copy, which is quicker than a difference where many fits follow."""
    ids = _ids(learned)
    return _holding(dataset, (one for one in dataset.examples() if one.photo.id not in ids))


def samples(dataset: Dataset) -> Iterator[Dataset]:
    """Fair samples of 0, 10, 30, 100, 300... labeled photos, each within the next."""
    for size in (0, *(first * 10**power for power in range(1, 6) for first in (1, 3))):
        if 1.4 * size < dataset.photos:
            yield _holding(dataset, islice(dataset.examples(), size))


def _holding(dataset: Dataset, examples: Iterable[Example]) -> Dataset:
    references, sampled = dataset.reference_examples(), dataset.sampled_examples()
    held = MemoryDataset(dataset.vocabulary, examples, references, dataset.judged_sets, sampled)
    return CachedDataset(held)


def _ids(examples: Iterable[Example]) -> set[str]:
    return {example.photo.id for example in examples}


def _blank(photos: int, concepts: int) -> Answers:
    return Answers(np.zeros((photos, concepts), np.float32), np.zeros((photos, concepts), bool))
