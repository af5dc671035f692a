"""A simulated reviewer, who answers questions about the references truthfully."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.teaching import unlabeled, with_verdicts
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.questions import QuestionPool
from photolore.events.image_features import ImageEncoder
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.settings import Settings
from photolore.vocabulary.model import Vocabulary

CLICKS_A_FIT = 120


class Verdicts:
    """What the reviewer has said so far. It is a `LabelLookup`."""

    def __init__(self, photos: Sequence[Example]) -> None:
        self.judged_sets: dict[str, Sequence[str]] = {}
        self._truths = {one.photo.id: one for one in photos}
        self.examples: dict[str, Example] = {}

    def answer(self, photo_id: str, concept: str) -> None:
        earlier = dict(self.examples[photo_id].verdicts) if photo_id in self.examples else {}
        [self.examples[photo_id]] = with_verdicts([self._truths[photo_id]], [{concept, *earlier}])

    def of(self, ids: Sequence[str]) -> dict[int, Example]:
        return {at: self.examples[one] for at, one in enumerate(ids) if one in self.examples}


def review(
    vocabulary: Vocabulary,
    photos: Sequence[Example],
    image_encoder: ImageEncoder | None,
    clicks: int,
    *,
    at_random: bool = False,
) -> Iterator[tuple[int, Pipeline]]:
    """The model before the first click, and after every `CLICKS_A_FIT`."""
    references, verdicts, pipeline = unlabeled(photos), Verdicts(photos), None
    cells = np.random.default_rng(0).permutation(len(photos) * len(vocabulary))
    for done in range(0, clicks + 1, CLICKS_A_FIT):
        dataset = MemoryDataset(vocabulary, verdicts.examples.values(), references)
        pipeline = Pipeline(dataset, Settings(), image_encoder, pipeline)
        yield done, pipeline
        if at_random:
            for cell in cells[done:][:CLICKS_A_FIT].tolist():
                row, column = divmod(cell, len(vocabulary))
                verdicts.answer(photos[row].photo.id, vocabulary.ids[column])
        elif done < clicks:
            pool = QuestionPool(pipeline, dataset.reference_examples(), verdicts)
            for question in pool.best(CLICKS_A_FIT):
                verdicts.answer(question.photo.id, question.concept)
