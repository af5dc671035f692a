"""The command line: annotating a file, learning one, starting up; and how soon a label counts."""

import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from benchmarks import peers
from benchmarks.speed import workload
from benchmarks.speed.bench import CONCEPTS, Bench, Row, examples_of
from benchmarks.speed.processes import PHOTOLORE, RIVALS, call, seconds_of, serving, wait_until

# River learns at a steady rate, and would take many minutes over a million.
_PHOTOS_FOR_RIVER = 20_000
_STARTS_PER_REPEAT = 3
# Seconds before each timed label. They differ, so that labels fall anywhere between two fits.
_PAUSES = (7, 1, 5, 2, 3)


def annotating(bench: Bench) -> list[Row]:
    row = Row("annotating a file, start-up included", "fastText", "photos/s", 2)
    ours = (*PHOTOLORE, "annotate", bench.uploads, "--state", bench.state)
    theirs = (*RIVALS, "file", bench.uploads, *bench.rival_model)
    for _ in range(bench.repeats):
        row.ours.append(bench.photos / seconds_of(*ours))
        row.theirs.append(bench.photos / seconds_of(*theirs))
    return [row]


def starting(bench: Bench) -> list[Row]:
    one = workload.write(workload.uploads(1), bench.folder / "one.jsonl")
    helping = Row("`--help`", "`import numpy`", "s", 1 / 2)
    annotating = Row("annotating one photo from the CLI", "`import numpy`", "s", 1 / 10)
    for _ in range(bench.repeats * _STARTS_PER_REPEAT):
        helping.ours.append(seconds_of(*PHOTOLORE, "--help"))
        annotating.ours.append(seconds_of(*PHOTOLORE, "annotate", one, "--state", bench.state))
        helping.theirs.append(seconds_of(sys.executable, "-c", "import numpy"))
    annotating.theirs = helping.theirs
    return [helping, annotating]


def learning(bench: Bench) -> list[Row]:
    rate = Row("learning, durably, with the fit", "River, in memory", "photos/s", 10)
    state = bench.folder / "large-state"
    few = examples_of(list(workload.labeled(min(bench.photos, _PHOTOS_FOR_RIVER))))
    peers.train("River", few[:10], CONCEPTS)  # imports it
    for _ in range(bench.repeats):
        shutil.rmtree(state, ignore_errors=True)
        rate.ours.append(bench.photos / bench.learn(bench.labeled, state))
        started = time.perf_counter()
        peers.train("River", few, CONCEPTS)
        rate.theirs.append(len(few) / (time.perf_counter() - started))

    what = f"a label's effect, {bench.photos:,} learned, {workload.LABELS_A_SECOND} labels a second"
    effect = Row(what, "retraining fastText", "s", 40)
    with serving("--state", state) as (worker, port), _labels_arriving(port):
        for number, pause in enumerate(_PAUSES * bench.repeats):
            time.sleep(pause)
            effect.ours.append(_seconds_to_effect(worker, port, number))
    examples, started = examples_of(list(workload.labeled(bench.photos))), time.perf_counter()
    peers.train("fastText", examples, CONCEPTS)
    effect.theirs.append(time.perf_counter() - started)
    return [rate, effect]


@contextmanager
def _labels_arriving(port: int) -> Iterator[None]:
    def send() -> None:
        started = time.monotonic()
        for number, label in enumerate(workload.labeled(1_000_000, seed=4)):
            if is_over.wait(started + number / workload.LABELS_A_SECOND - time.monotonic()):
                return
            call(port, "/learn", label)

    is_over = Event()
    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send)
        try:
            yield
        finally:
            is_over.set()
        sending.result()


def _seconds_to_effect(worker, port: int, number: int) -> float:
    """From sending a label with a new tag, until another photo with that tag scores higher."""
    photo = {"id": "another", "tags": [f"unheard{number}"]}

    def score() -> float:
        found = call(port, "/annotate?all_scores=true", photo)["concepts"]
        return next(concept["score"] for concept in found if concept["id"] == "dog")

    before, started = score(), time.perf_counter()
    call(port, "/learn", photo | {"id": f"new-{number}", "concepts": ["dog"]})
    wait_until(lambda: score() > before + 0.005, worker)
    return time.perf_counter() - started
