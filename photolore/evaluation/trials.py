"""Ways to get a method's answers for labeled photos, never from a model that learned them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import ceil

import numpy as np

from photolore.counts import Counts
from photolore.evaluation.metrics import Answers
from photolore.examples import Example
from photolore.knowledge import (
    HeldInMemory,
    Knowledge,
    Tally,
    example_hash,
    fingerprint_text,
    photo_digest,
)
from photolore.pipeline import Pipeline

Fit = Callable[[Knowledge], Pipeline]
FOLDS = 5
_CELLS_PER_STEP = 100_000
_SHORTEST_STEP = 10
_STEP_GROWTH = 0.25


def answers_of(pipeline: Pipeline, examples: Sequence[Example]) -> Answers:
    answers = _blank(len(examples), len(pipeline.vocabulary))
    step = max(1, _CELLS_PER_STEP // len(pipeline.vocabulary))
    for start in range(0, len(examples), step):
        rows = slice(start, start + step)
        sights = [example.sight for example in examples[rows]]
        photos = [example.photo for example in examples[rows]]
        scores = pipeline.score(photos, sights if any(sights) else None)
        answers.values[rows], answers.chosen[rows] = scores.values, scores.chosen
    return answers


def already_learned(knowledge: Knowledge, examples: Sequence[Example]) -> set[str]:
    ids = {example.photo.id for example in examples}
    return {held.photo.id for held in knowledge.examples() if held.photo.id in ids}


def held_out(
    fit: Fit, knowledge: Knowledge, examples: Sequence[Example], learned: Collection[str]
) -> Answers:
    """Answers from `knowledge`. Those of `examples` that it has `learned` are cross-validated."""
    answers = _blank(len(examples), len(knowledge.vocabulary))

    def answer(source: Knowledge, ids: Collection[str]) -> None:
        rows = [row for row, example in enumerate(examples) if example.photo.id in ids]
        if rows:
            found = answers_of(fit(source), [examples[row] for row in rows])
            answers.values[rows], answers.chosen[rows] = found

    answer(knowledge, {example.photo.id for example in examples}.difference(learned))
    # As few folds as leave each model four fifths of the photos.
    folds = ceil(FOLDS * len(learned) / max(1, knowledge.photos))
    shuffled = sorted(learned, key=photo_digest)
    for fold in range(folds):
        if ids := set(shuffled[fold::folds]):
            answer(Without(knowledge, ids), ids)
    return answers


def predict_then_learn(fit: Fit, start: Knowledge, examples: Sequence[Example]) -> Answers:
    """Answer a few photos, learn them, and go on. `start` must hold none of them.

    A step is a quarter of the photos gone by, which keeps the whole run linear in their number.
    """
    answers = _blank(len(examples), len(start.vocabulary))
    earlier, references = list(start.examples()), list(start.reference_examples())
    done = 0
    while done < len(examples):
        held = earlier + list(examples[:done])
        pipeline = fit(HeldInMemory(start.vocabulary, held, references, start.judged_sets))
        rows = slice(done, done + max(_SHORTEST_STEP, int(done * _STEP_GROWTH)))
        answers.values[rows], answers.chosen[rows] = answers_of(pipeline, examples[rows])
        done = rows.stop
    return answers


def samples(knowledge: Knowledge) -> Iterator[Knowledge]:
    """Fair samples of 0, 10, 30, 100, 300... labeled photos, each within the next."""
    references = list(knowledge.reference_examples())
    for size in (0, *(first * 10**power for power in range(1, 6) for first in (1, 3))):
        if 1.4 * size < knowledge.photos:
            some = islice(knowledge.examples(), size)
            yield HeldInMemory(knowledge.vocabulary, some, references, knowledge.judged_sets)


class Without(Knowledge):
    """Other knowledge, less some labeled photos. It copies nothing."""

    def __init__(self, whole: Knowledge, ids: Collection[str]) -> None:
        self._whole, self._ids = whole, ids
        self.vocabulary, self.judged_sets = whole.vocabulary, whole.judged_sets
        self.references = whole.references
        self.references_fingerprint = whole.references_fingerprint
        hashes = list(map(example_hash, self.examples()))
        self.photos, self.fingerprint = len(hashes), fingerprint_text(sum(hashes))

    def examples(self) -> Iterator[Example]:
        return (one for one in self._whole.examples() if one.photo.id not in self._ids)

    def reference_examples(self) -> Iterator[Example]:
        return self._whole.reference_examples()

    def reviewed_examples(self) -> Iterator[Example]:
        return (one for one in self._whole.reviewed_examples() if one.photo.id not in self._ids)


class CountedOnce(Knowledge):
    """Other knowledge, whose tables are kept for the next method that shares their tally."""

    def __init__(self, whole: Knowledge) -> None:
        self._whole = whole
        self._counted: dict[Tally, Mapping[str, Iterable[Counts]]] = {}
        self.vocabulary, self.judged_sets = whole.vocabulary, whole.judged_sets
        self.photos, self.fingerprint = whole.photos, whole.fingerprint
        self.references = whole.references
        self.references_fingerprint = whole.references_fingerprint

    def examples(self) -> Iterator[Example]:
        return self._whole.examples()

    def reference_examples(self) -> Iterator[Example]:
        return self._whole.reference_examples()

    def reviewed_examples(self) -> Iterator[Example]:
        return self._whole.reviewed_examples()

    def tables(self, tally: Tally) -> Mapping[str, Iterable[Counts]]:
        if tally not in self._counted:
            self._counted = {tally: self._whole.tables(tally)}
        return self._counted[tally]


def _blank(photos: int, concepts: int) -> Answers:
    return Answers(np.zeros((photos, concepts), np.float32), np.zeros((photos, concepts), bool))
