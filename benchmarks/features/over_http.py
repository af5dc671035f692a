"""The embedded service: its API, and what the page asks for."""

import time
from functools import partial

from benchmarks.features.case import EXPLAINED, Case, Timings, timed, warm
from benchmarks.speed.processes import call, serving

_FIRST_PULSE = {"run": "", "after": 0, "showing": [], "span": "minutes"}


def timings(case: Case) -> Timings:
    """The Kafka workers answer each method's `/annotate`, which saves a fit of each."""
    started = time.perf_counter()
    with serving("--state", case.state) as (_, port):
        yield "restart, to ready", time.perf_counter() - started
        ask = partial(call, port)
        yield "`/explain`", warm(ask, "/explain", case.uploads[:EXPLAINED])
        ask("/annotate", case.uploads)
        yield "the page's pulse", timed(ask, "/page/pulse", _FIRST_PULSE)
        yield "the page's trial", timed(ask, "/page/try", {"tags": case.uploads[-1]["tags"]})
        photo = {"id": ask("/page/pulse", _FIRST_PULSE)["arrived"][0]["id"]}
        yield "the page's inspection", timed(ask, "/page/inspect", photo)
        yield "`/review`", timed(ask, "/review")
        if not case.size.is_cut:
            yield "`/learn`, one photo", timed(ask, "/learn?wait", next(case.labeled(1, seed=4)))
            yield "`/forget`", timed(ask, "/forget?wait", {"ids": [next(case.learned_ids)]})
