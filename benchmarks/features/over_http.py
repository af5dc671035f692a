"""The embedded service: its API, and what the page asks for."""

import time
from functools import partial

from benchmarks.features.case import EXPLAINED, QUESTIONS, Case, Rows, Timings, timed, warm
from benchmarks.speed.processes import call, serving

_FIRST_PULSE = {"run": "", "after": 0, "showing": [], "span": "minutes"}


def timings(case: Case) -> Timings:
    started = time.perf_counter()
    with serving("--state", case.state) as (_, port):
        yield "restart, to ready", time.perf_counter() - started
        ask = partial(call, port)
        yield "`/review`", timed(ask, f"/review?limit={QUESTIONS}")
        yield "`/review`, the next questions", timed(ask, f"/review?limit={QUESTIONS}")
        if case.size.rows is Rows.FEW:
            return
        yield "`/explain`", warm(ask, "/explain", case.uploads[:EXPLAINED])
        yield "`/annotate`", warm(ask, "/annotate", case.uploads)
        yield "`/annotate`, as CSV", warm(ask, "/annotate", case.uploads, "text/csv")
        yield "`/annotate?language=fr`", warm(ask, "/annotate?language=fr", case.uploads)
        yield "the page's pulse", timed(ask, "/page/pulse", _FIRST_PULSE)
        yield "the page's trial", timed(ask, "/page/try", {"tags": case.uploads[-1]["tags"]})
        photo = {"id": ask("/page/pulse", _FIRST_PULSE)["arrived"][0]["id"]}
        yield "the page's inspection", timed(ask, "/page/inspect", photo)
        if case.size.rows is Rows.ALL:
            yield "`/learn`, one photo", timed(ask, "/learn?wait", next(case.labeled(1, seed=4)))
            yield "`/forget`", timed(ask, "/forget?wait", {"ids": [next(case.learned_ids)]})
        yield "`/erase`", timed(ask, "/erase?wait", {"ids": [next(case.learned_ids)]})
