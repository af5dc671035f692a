"""The measures, on arrays of photos by concepts. Only judged cells count."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

CALIBRATION_BINS = 10
_CELLS_PER_STEP = 250_000
_COLUMNS_PER_STEP = 32
Flags = NDArray[np.bool_]
Values = NDArray[np.float32]


class Truth(NamedTuple):
    shown: Flags
    judged: Flags


class Answers(NamedTuple):
    values: Values
    chosen: Flags


class ConceptMeasures(Struct):
    concept: str
    shown: int
    judged: int
    ap: float
    interpolated_ap: float
    precision: float
    recall: float
    f1: float


class Bin(Struct):
    """The photo-concept pairs whose scores lie in one tenth of the scale."""

    pairs: int
    score: float
    shown: float


class Measures(Struct):
    """Means over concepts cover those that some photo shows, and are None if there is none."""

    map: float | None
    miap: float | None
    gmiap: float | None
    micro_f1: float
    f1_by_photo: float
    f1_by_concept: float | None
    calibration_error: float
    concepts: list[ConceptMeasures]
    calibration: list[Bin]


class Heading(NamedTuple):
    text: str
    meaning: str


# The measures that tables and reports show, by their fields.
HEADINGS = {
    "map": Heading(
        "mAP", "How well scores rank the photos of each concept: the mean of its average precision."
    ),
    "miap": Heading("MiAP", "The same, with precision interpolated at eleven levels of recall."),
    "gmiap": Heading("GMiAP", "The geometric mean of those, which a few weak concepts pull down."),
    "micro_f1": Heading(
        "micro F1", "F1 of the concepts given, over all photos and concepts at once."
    ),
    "f1_by_photo": Heading("F1 by photo", "The mean of each photo's F1."),
    "f1_by_concept": Heading("F1 by concept", "The mean of each concept's F1."),
    "semantic_r_precision": Heading(
        "SR-Precision",
        "How like its true concepts a photo's best-scored ones are, by WordNet."
        " It approximates ImageCLEF's measure.",
    ),
    "calibration_error": Heading(
        "calibration error",
        "The mean gap between a score and how often it is right. Lower is better.",
    ),
}


def measure(truth: Truth, answers: Answers, concepts: Sequence[str]) -> Measures:
    shown, chosen = truth.shown & truth.judged, answers.chosen & truth.judged
    right = shown & chosen
    by_concept = []
    columns = map(_columns, (truth.judged, shown, chosen, answers.values))
    for concept, rows, is_shown, is_chosen, scores in zip(concepts, *columns, strict=True):
        if true := int(np.count_nonzero(is_shown)):
            hits, given = (int(np.count_nonzero(one)) for one in (is_shown & is_chosen, is_chosen))
            by_concept.append(
                ConceptMeasures(
                    concept,
                    true,
                    int(np.count_nonzero(rows)),
                    *average_precisions(is_shown[rows], scores[rows]),
                    precision=hits / max(1, given),
                    recall=hits / true,
                    f1=2 * hits / (true + given),
                )
            )
    asked = truth.judged.any(axis=1)
    sizes = (shown.sum(axis=1) + chosen.sum(axis=1))[asked]
    by_photo = np.where(sizes, 2 * right.sum(axis=1)[asked] / np.maximum(sizes, 1), 1)
    interpolated = [one.interpolated_ap for one in by_concept]
    bins = calibration(shown[truth.judged], answers.values[truth.judged])
    gaps = sum(one.pairs * abs(one.score - one.shown) for one in bins)
    return Measures(
        map=_mean([one.ap for one in by_concept]),
        miap=_mean(interpolated),
        gmiap=float(np.exp(np.log(interpolated).mean())) if interpolated else None,
        micro_f1=float(2 * right.sum() / sizes.sum()) if sizes.any() else 1.0,
        f1_by_photo=float(by_photo.mean()),
        f1_by_concept=_mean([one.f1 for one in by_concept]),
        calibration_error=gaps / sum(one.pairs for one in bins),
        concepts=by_concept,
        calibration=bins,
    )


def _columns(matrix: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Copied some at a time, as reading down a single column misses the cache at every row."""
    for start in range(0, matrix.shape[1], _COLUMNS_PER_STEP):
        yield from matrix[:, start : start + _COLUMNS_PER_STEP].copy().T.copy()


def average_precisions(shown: Flags, scores: Values) -> tuple[float, float]:
    """The plain average precision and the 11-point one. At least one photo must be shown.

    Photos with equal scores are retrieved together, so their order cannot matter.
    """
    # Precision rises only where a shown photo is retrieved, so no other place matters.
    found = np.sort(scores[shown])
    hits, retrieved = (len(one) - one.searchsorted(found)[::-1] for one in (found, np.sort(scores)))
    precision = hits / retrieved
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    # In integers, as 3 of 10 must reach a recall of 0.3.
    at_recalls = best_from_here[np.searchsorted(10 * hits, np.arange(11) * len(found))]
    return float(precision.mean()), float(at_recalls.mean())


def calibration(shown: Flags, scores: Values) -> list[Bin]:
    totals = np.zeros((3, CALIBRATION_BINS))
    for start in range(0, len(scores), _CELLS_PER_STEP):
        some = slice(start, start + _CELLS_PER_STEP)
        bins = np.clip(scores[some] * CALIBRATION_BINS, 0, CALIBRATION_BINS - 1).astype(np.intp)
        counted = ((bins, None), (bins, scores[some]), (bins[shown[some]], None))
        totals += [np.bincount(at, weights, CALIBRATION_BINS) for at, weights in counted]
    return [
        Bin(int(pairs), total / pairs, true / pairs)
        for pairs, total, true in totals.T.tolist()
        if pairs
    ]


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
