"""Annotates files: a step at a time, in order, and on a second core if there is much to do."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing

from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.annotating.scored_batch import ScoredBatch, score_batch
from photolore.annotating.scoring_process import ScoringProcess
from photolore.errors import EventError
from photolore.files.chunk import Chunk
from photolore.vision.limits import CORES

Report = Callable[[Annotations, Chunk, Mapping[int, EventError]], None]
"""Takes the annotations of a step's good events, the step, and by position its bad ones."""
_STEPS_ALONE = 1
_STEPS_HANDED_OVER, _STEPS_UNREPORTED = 3, 16


def annotate_chunks(pipeline: Pipeline, chunks: Iterable[Chunk], report: Report) -> None:
    """`report` is called on a thread, so that no answer waits for more input."""

    def finish(step: Chunk, outcome: Future[ScoredBatch]) -> None:
        has_failed = outcome.exception() is not None
        answers = score_batch(pipeline, step.events) if has_failed else outcome.result()
        report(answers.rendered(pipeline), step, answers.errors)

    steps = (step for chunk in chunks for step in chunk.in_steps(pipeline.photos_per_step))
    with ThreadPoolExecutor(1) as reporter, ExitStack() as stack:
        reports, handed = deque[Future[None]](), deque[Future[ScoredBatch]]()
        for number, step in enumerate(steps):
            # With images, scoring is a small part of the work, and the rest uses all cores.
            if number == _STEPS_ALONE and not pipeline.image_encoder and CORES > 1:
                scoring_process = stack.enter_context(closing(ScoringProcess()))
                # Until it has started up, it counts as fully busy.
                handed += [scoring_process.score(pipeline, [])] * _STEPS_HANDED_OVER
            if handed and handed[0].done():
                handed.popleft()
                handed.append(outcome := scoring_process.score(pipeline, step.events))
            else:
                outcome = Future()
                outcome.set_result(score_batch(pipeline, step.events))
            reports.append(reporter.submit(finish, step, outcome))
            while reports and (reports[0].done() or len(reports) > _STEPS_UNREPORTED):
                reports.popleft().result()
        for last in reports:
            last.result()
