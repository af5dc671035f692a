"""Annotates files: a step at a time, in order, and on a second core if there is much to do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

from photolore.answering import Answers, answer
from photolore.assistant import Assistant
from photolore.events import Rejection
from photolore.files.chunk import Chunk
from photolore.pipeline import Pipeline
from photolore.rendering import Annotations

Report = Callable[[Annotations, list[Rejection]], None]
_STEPS_ALONE = 2
_STEPS_HANDED_OVER, _STEPS_UNREPORTED = 2, 8


def annotate_chunks(pipeline: Pipeline, chunks: Iterable[Chunk], report: Report) -> None:
    """`report` is called on a thread, so that no answer waits for more input."""

    def finish(step: Chunk, answering: Future[Answers]) -> None:
        answers = answer(pipeline, step.events) if answering.exception() else answering.result()
        report(answers.rendered(pipeline), step.rejected(answers.errors))

    with ThreadPoolExecutor(1) as reporter, ExitStack() as stack:
        reports = deque[Future[None]]()
        assistant: Assistant | None = None
        for number, step in enumerate(_steps(chunks, pipeline.photos_per_step)):
            if number == _STEPS_ALONE and pipeline.is_portable:
                assistant = stack.enter_context(closing(Assistant()))
                # Until it has started up, it counts as fully busy.
                handed = deque([assistant.answer(pipeline, [])] * _STEPS_HANDED_OVER)
            if assistant and assistant.takes(pipeline) and handed[0].done():
                handed.popleft()
                handed.append(answering := assistant.answer(pipeline, step.events))
            else:
                answering = Future()
                answering.set_result(answer(pipeline, step.events))
            reports.append(reporter.submit(partial(finish, step, answering)))
            while reports and (reports[0].done() or len(reports) > _STEPS_UNREPORTED):
                reports.popleft().result()
        for last in reports:
            last.result()


def _steps(chunks: Iterable[Chunk], size: int) -> Iterator[Chunk]:
    return (step for chunk in chunks for step in chunk.in_steps(size))
