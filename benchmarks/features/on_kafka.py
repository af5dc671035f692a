"""One worker on a real broker."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from subprocess import Popen

from benchmarks.features.case import QUESTIONS, Case, Rows, Timings, timed, warm
from benchmarks.speed.on_kafka import Stream, pairs_of
from benchmarks.speed.processes import PHOTOLORE, call, seconds_of, serving, wait_until
from photolore.methods import METHOD_MODULES
from photolore.settings import DEFAULT_METHOD

_PAUSE = 0.005


class _Worker:
    def __init__(self, stream: Stream, process: Popen[bytes], port: int, seconds: float) -> None:
        self._stream, self._process, self.port = stream, process, port
        self.seconds_to_ready = seconds

    def annotate(self, pairs: list[tuple[bytes, bytes]]) -> None:
        end = self._stream.count() + len(pairs)
        self._stream.send("unlabeled", pairs)
        wait_until(lambda: self._stream.count() >= end, self._process, _PAUSE)

    def forget(self, photo_id: str) -> None:
        before = self._model()
        self._stream.send("labeled", [(photo_id.encode(), None)])
        wait_until(lambda: self._model() != before, self._process)

    def _model(self) -> str:
        return call(self.port, "/status")["model_fingerprint"]


def timings(case: Case, broker: str) -> Timings:
    if case.size.rows is Rows.FEW:
        return
    has_all = case.size.rows is Rows.ALL
    with closing(Stream(broker)) as stream:
        to = ("--broker", broker, "--prefix", stream.prefix)

        @contextmanager
        def working(state: str, method: str = DEFAULT_METHOD) -> Iterator[_Worker]:
            own = ("--state", case.folder / state, "--vocabulary", case.vocabulary)
            started = time.perf_counter()
            with serving(*own, *to, "--method", method, "--change-group") as (process, port):
                yield _Worker(stream, process, port, time.perf_counter() - started)

        yield "`publish`", seconds_of(*PHOTOLORE, "publish", case.labeled_file, *to)
        seconds_of(*PHOTOLORE, "publish", "--reference", case.reference_file, *to)
        with working("first") as worker:
            yield "learning, to ready", worker.seconds_to_ready
            if has_all:
                yield "forgetting", timed(worker.forget, next(case.learned_ids))
        if has_all:
            with working("second") as worker:
                yield "rebuild, to ready", worker.seconds_to_ready
        for method in METHOD_MODULES if has_all else [DEFAULT_METHOD]:
            with working("first", method) as worker:
                if method == DEFAULT_METHOD:
                    yield "restart, to ready", worker.seconds_to_ready
                yield f"annotating, {method}", warm(worker.annotate, pairs_of(case.uploads))
                answering = warm(call, worker.port, "/annotate", case.uploads)
                yield f"the worker's `POST /annotate`, {method}", answering
                if method == DEFAULT_METHOD:
                    yield "`watch --to-end`", seconds_of(*PHOTOLORE, "watch", "--to-end", *to)
                    yield "`reannotate`", seconds_of(*PHOTOLORE, "reannotate", *to)
                    ask = partial(call, worker.port)
                    yield "the worker's `/review`", timed(ask, f"/review?limit={QUESTIONS}")
                    erased = {"ids": [next(case.learned_ids)]}
                    yield "the worker's `/erase`", timed(ask, "/erase?wait", erased)
