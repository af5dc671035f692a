"""Several methods, measured on the same labeled photos."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from photolore.annotating.pipeline import Pipeline
from photolore.evaluation import trials
from photolore.evaluation.derived import CachedDataset
from photolore.evaluation.metrics import Answers, Measures, Truth, measure
from photolore.evaluation.semantic import semantic_r_precision, wordnet_similarity
from photolore.events.image_features import ImageEncoder
from photolore.learning.dataset import Dataset
from photolore.learning.examples import Example, label_matrices
from photolore.settings import Settings
from photolore.system.terminal import counted, first_few

_STRETCHES = 10
_SHORTEST_STRETCH = 50


class CurvePoint(Struct):
    """A point of a learning curve."""

    learned: int
    map: float | None
    f1_by_photo: float


class Result(Measures):
    semantic_r_precision: float | None
    curve: list[CurvePoint]


class Comparison(Struct):
    vocabulary: str
    photos: int
    learned: int
    """How many labeled photos there were to learn from, the evaluated ones among them."""
    already_learned: int
    """How many of the evaluated photos were among those."""
    stream: bool
    concepts_never_shown: list[str]
    methods: dict[str, Result]

    def notes(self) -> list[str]:
        """What a reader must know to read the figures rightly."""
        notes = []
        if self.already_learned:
            cure = (
                "They were forgotten before the stream began."
                if self.stream
                else "Each was scored by a model fitted without it."
            )
            notes.append(
                f"{self.already_learned:,} of the evaluated photos had also been learned. {cure}"
            )
        if never := self.concepts_never_shown:
            named = first_few(never, 5)
            notes.append(f"No photo shows {named}. Means over concepts leave those out.")
        return notes

    def summary(self) -> str:
        photos = counted(self.photos, "photo")
        if self.stream:
            start = self.learned - self.already_learned
            return f"{photos}, each answered and then learned, starting from {start:,} learned"
        return f"{photos}, with {self.learned:,} learned"


def compare(
    dataset: Dataset,
    examples: Sequence[Example],
    methods: Mapping[str, Settings],
    image_encoder: ImageEncoder | None = None,
    *,
    stream: bool = False,
    curves: bool = False,
    folder: Path | None = None,
    on_fit: Callable[[], object] = lambda: None,
) -> Comparison:
    """Measure each of `methods` on `examples`, which were read with the dataset's vocabulary.

    With `curves`, each is also fitted on smaller samples. A stream has its curve anyway.
    `folder` is that of the state behind the dataset, whose saved models spare a fit.
    """
    dataset = CachedDataset(dataset)
    vocabulary, photos = dataset.vocabulary, [example.photo.id for example in examples]
    truth = Truth(*label_matrices(examples, vocabulary, {vocabulary.judged: vocabulary.keys}))
    learned = trials.already_learned(dataset, examples)
    others = trials.without(dataset, learned) if stream else dataset
    similarity = wordnet_similarity(vocabulary)

    def point(count: int, answers: Answers, rows: slice = slice(None)) -> CurvePoint:
        some = Truth(truth.shown[rows], truth.judged[rows])
        found = measure(some, Answers(answers.values[rows], answers.chosen[rows]), vocabulary.ids)
        return CurvePoint(count, found.map, found.f1_by_photo)

    def result(name: str) -> Result:
        latest: Pipeline | None = None

        def fit(source: Dataset) -> Pipeline:
            nonlocal latest
            on_fit()
            saved_in = folder if source is dataset else None
            latest = Pipeline(source, methods[name], image_encoder, latest, saved_in)
            return latest

        if stream:
            answers = trials.predict_then_learn(fit, others, examples)
            curve = [
                point(others.photos + (start + end) // 2, answers, slice(start, end))
                for start, end in _stretches(len(examples))
            ]
        else:
            answers = trials.held_out(fit, dataset, examples, learned)
            curve = []
            for sample in trials.samples(dataset) if curves else ():
                overlap = trials.already_learned(sample, examples)
                curve.append(point(sample.photos, trials.held_out(fit, sample, examples, overlap)))
        semantic = semantic_r_precision(truth, answers.values, photos, vocabulary.ids, similarity)
        measures = measure(truth, answers, vocabulary.ids)
        if not stream:
            curve.append(CurvePoint(dataset.photos, measures.map, measures.f1_by_photo))
        return Result(**asdict(measures), semantic_r_precision=semantic, curve=curve)

    never = [vocabulary.ids[column] for column in np.flatnonzero(~truth.shown.any(axis=0)).tolist()]
    results = {name: result(name) for name in methods}
    return Comparison(
        vocabulary.name, len(examples), dataset.photos, len(learned), stream, never, results
    )


def _stretches(photos: int) -> list[tuple[int, int]]:
    """Equally long ones, as average precision reads higher on fewer photos."""
    count = min(_STRETCHES, max(1, photos // _SHORTEST_STRETCH))
    return list(pairwise(photos * at // count for at in range(count + 1)))
