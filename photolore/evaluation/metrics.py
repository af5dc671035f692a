"""The measures, on arrays of photos by concepts. Only judged cells count."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

CALIBRATION_BINS = 10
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


def measure(truth: Truth, answers: Answers, concepts: Sequence[str]) -> Measures:
    shown, chosen = truth.shown & truth.judged, answers.chosen & truth.judged
    right = shown & chosen
    by_concept = []
    for column in np.flatnonzero(shown.any(axis=0)).tolist():
        rows = truth.judged[:, column]
        hits, true, given = (int(cells[:, column].sum()) for cells in (right, shown, chosen))
        by_concept.append(
            ConceptMeasures(
                concepts[column],
                true,
                int(rows.sum()),
                *average_precisions(shown[rows, column], answers.values[rows, column]),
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


def average_precisions(shown: Flags, scores: Values) -> tuple[float, float]:
    """The plain average precision and the 11-point one. At least one photo must be shown.

    Photos with equal scores are retrieved together, so their order cannot matter.
    """
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    hits = np.cumsum(shown[order])[ends]
    precision, total = hits / (ends + 1), hits[-1]
    plain = np.diff(hits, prepend=0) @ precision / total
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    # In integers, as 3 of 10 must reach a recall of 0.3.
    at_recalls = best_from_here[np.searchsorted(10 * hits, np.arange(11) * total)]
    return float(plain), float(at_recalls.mean())


def calibration(shown: Flags, scores: Values) -> list[Bin]:
    bins = np.clip(scores * CALIBRATION_BINS, 0, CALIBRATION_BINS - 1).astype(np.uint8)
    counts, sums, trues = (np.bincount(bins, weights).tolist() for weights in (None, scores, shown))
    return [
        Bin(pairs, total / pairs, true / pairs)
        for pairs, total, true in zip(counts, sums, trues, strict=True)
        if pairs
    ]


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
