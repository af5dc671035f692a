"""`Annotator`, and manzato's warm rate beside the default's."""

from contextlib import ExitStack
from functools import partial

import msgspec

from benchmarks.features.case import (
    EXPLAINED,
    QUESTIONS,
    UPLOADS,
    Case,
    Rows,
    Timings,
    timed,
    warm,
)
from benchmarks.speed import workload
from photolore import Annotator
from photolore.annotating.pipeline import Pipeline
from photolore.decoding import photo_decoder
from photolore.methods import METHOD_MODULES
from photolore.settings import DEFAULT_METHOD

_CELLS_FOR_RATES = 1_200_000
_TURNS = 4


def timings(case: Case) -> Timings:
    if case.size.rows is Rows.FEW:
        return
    pipelines, stack = {}, ExitStack()
    for method in METHOD_MODULES if case.size.rows is Rows.ALL else [DEFAULT_METHOD]:
        annotator = stack.enter_context(Annotator(case.state, method=method, read_only=True))
        yield f"`annotate`, {method}", warm(annotator.annotate, case.uploads)
        explain = partial(annotator.annotate, explain=True)
        yield f"`explain`, {method}", warm(explain, case.uploads[:EXPLAINED])
        pipelines[method] = annotator.pipeline()
        if method == DEFAULT_METHOD:
            annotator.annotate(case.described("de", seed=1))
            described = case.described("de", seed=2)
            yield "`annotate`, new German descriptions", timed(annotator.annotate, described)
            yield "`review`", timed(annotator.review, QUESTIONS)
    photos = max(UPLOADS, _CELLS_FOR_RATES // case.size.concepts)
    with stack:
        if case.size.rows is not Rows.ALL:
            return
        ratio = _rate_beside(pipelines["manzato"], pipelines[DEFAULT_METHOD], photos)
    yield "manzato's warm rate over the default's (target: 0.33)", ratio
    with Annotator(case.state) as annotator:
        for remove in (annotator.erase, annotator.forget):
            annotator.pipeline()
            removing = timed(remove, next(case.learned_ids))
            yield f"`{remove.__name__}`", removing + timed(annotator.pipeline)


def _rate_beside(one: Pipeline, other: Pipeline, photos: int) -> float:
    """From JSON to JSON. They take turns, and the best of each counts."""
    events = list(map(msgspec.json.encode, workload.uploads(photos)))

    def annotate(pipeline: Pipeline) -> None:
        pipeline.annotate(photo_decoder.decode_batch(events)[0])

    turns = [(timed(annotate, one), timed(annotate, other)) for _ in range(_TURNS)]
    ones, others = zip(*turns, strict=True)
    return min(others) / min(ones)
