"""Scores every photo with a model that never saw it, and ranks the photos by how badly
their labels fit."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.audit.report import Doubt, Suspect
from photolore.learning.dataset import Dataset, MemoryDataset
from photolore.learning.examples import Example, label_matrices
from photolore.methods.base import Model
from photolore.settings import Settings

# Half of many photos are plenty to learn from, and the audit then takes half as long.
_FOLDS, _FOLDS_IF_MANY, _MANY_PHOTOS = 5, 2, 25_000
_MOST_DOUBTS = 3
# No score is trusted beyond this, so that one overconfident concept cannot decide the ranking.
_SURE = 0.002
# A slip could have hit any of several labels, so one surprise says less than its odds.
_WAYS_TO_SLIP = 30
_CELLS_PER_STEP = 200_000


@dataclass
class ScoredLabels:
    """Photos by concepts: what the labels say, and what the model expected."""

    shown: NDArray[np.bool_]
    judged: NDArray[np.bool_]
    scores: NDArray[np.float16]


@dataclass(frozen=True)
class _StoredFeatures:
    """Is an `EmbeddingSpace` that loads no model, as the examples hold their images' features."""

    model: str

    def embed_text(self, phrases: Sequence[str]) -> None:
        return None


def cross_validate(
    examples: Sequence[Example],
    dataset: Dataset,
    top: int,
    advance: Callable[[int], object],
) -> tuple[ScoredLabels, list[Suspect]]:
    vocabulary = dataset.vocabulary
    shown, judged = label_matrices(examples, vocabulary, dataset.judged_sets)
    labels = ScoredLabels(shown, judged, np.zeros(shown.shape, np.float16))
    shares = (shown.sum(0) + 0.5) / (judged.sum(0) + 1)
    suspicion = np.zeros(len(examples))
    folds = _FOLDS if len(examples) < _MANY_PHOTOS else _FOLDS_IF_MANY
    step = folds * max(1, _CELLS_PER_STEP // len(vocabulary))
    seen_by = Counter(example.features.model for example in examples if example.features)
    space = _StoredFeatures(seen_by.most_common(1)[0][0]) if seen_by else None
    pipeline = None
    suspects: dict[int, Suspect] = {}
    is_bare = np.fromiter(map(_is_bare, examples), bool)
    for fold in range(min(folds, len(examples))):
        others = [example for at, example in enumerate(examples) if at % folds != fold]
        held = MemoryDataset(vocabulary, others, judged_sets=dataset.judged_sets)
        pipeline = Pipeline(held, Settings(), previous=pipeline, space=space)
        for start in range(fold, len(examples), step):
            rows = slice(start, start + step, folds)
            photos, image_features = zip(
                *((one.photo, one.features) for one in examples[rows]), strict=True
            )
            labels.scores[rows] = scores = pipeline.score(photos, image_features).values
            suspicion[rows] = _suspicion(shown[rows], judged[rows], scores, shares)
            advance(len(photos))
        suspicion[is_bare] = 0
        # Explained now, so that each fold's model can go: with many concepts it is large.
        worst = [row for row in np.argsort(-suspicion, kind="stable")[:top] if suspicion[row] > 0]
        for row in set(worst) - suspects.keys():
            example = examples[row]
            doubts = _doubts(example, labels, row, shares, vocabulary.ids, pipeline.model)
            concepts = [vocabulary.ids[column] for column in np.flatnonzero(shown[row])]
            photo, rounded = example.photo, round(float(suspicion[row]), 2)
            suspects[row] = Suspect(
                photo.id, rounded, doubts, concepts, list(photo.tags), photo.image
            )
        suspects = {row: suspects[row] for row in worst}
    return labels, list(suspects.values())


def _is_bare(example: Example) -> bool:
    """Nothing is known that could contradict its labels, however rare they are."""
    photo = example.photo
    return not (example.features or photo.tags or photo.title or photo.description or photo.exif)


def _chance_of_label(
    shown: NDArray[np.bool_], chances: NDArray[np.floating]
) -> NDArray[np.float64]:
    return np.clip(np.where(shown, chances, 1 - chances).astype(float), _SURE, 1 - _SURE)


def _suspicion(
    shown: NDArray[np.bool_],
    judged: NDArray[np.bool_],
    scores: NDArray[np.float32],
    shares: NDArray[np.float64],
) -> NDArray[np.float64]:
    """The log odds for two kinds of mistake: the list is another photo's, or one label slipped."""
    here, anywhere = _chance_of_label(shown, scores), _chance_of_label(shown, shares)
    misplaced = (np.log(anywhere / here) * judged).sum(1)
    slipped = ((1 - here) / here * judged).max(1) / _WAYS_TO_SLIP
    return logsumexp([misplaced, np.log(slipped + 1e-9)], axis=0) - np.log(2)


def _doubts(
    example: Example,
    labels: ScoredLabels,
    row: int,
    shares: NDArray[np.float64],
    ids: Sequence[str],
    model: Model,
) -> list[Doubt]:
    chances = np.where(
        labels.judged[row], _chance_of_label(labels.shown[row], labels.scores[row]), 1
    )
    worst, *others = np.argsort(chances, kind="stable")[:_MOST_DOUBTS]
    evidence = {one.concept: one for one in model.explain(example.photo, example.features).evidence}
    doubts = []
    for column in [worst, *(column for column in others if chances[column] < 0.25)]:
        name, score = ids[column], float(labels.scores[row, column])
        labeled = bool(labels.shown[row, column])
        why = (
            f"{name} is {'labeled' if labeled else 'not labeled'}, but scores {score:.2f}"
            f" ({shares[column]:.0%} of all photos have it)"
        )
        if found := evidence.get(name):
            side = found.speaks_against if labeled else found.speaks_for
            if cues := ", ".join(cue for cue, _ in side[:3]):
                why += f"; {'against' if labeled else 'for'} it: {cues}"
        doubts.append(Doubt(name, labeled, round(score, 3), why))
    return doubts
