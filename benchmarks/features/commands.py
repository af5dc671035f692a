"""The command line. It teaches the state that Python and HTTP then use."""

from benchmarks.features.case import EXPLAINED, Case, Timings
from benchmarks.speed.processes import PHOTOLORE, seconds_of
from photolore.methods import METHOD_MODULES


def timings(case: Case) -> Timings:
    def run(*arguments: object, state: object = case.state) -> float:
        return seconds_of(*PHOTOLORE, *arguments, "--state", state)

    uploads, snapshot = case.file("uploads", case.uploads), case.folder / "snapshot.gz"
    held_out = case.file("held-out", case.labeled(case.size.photos // 10, seed=3))
    yield "`learn`", run("learn", case.labeled_file, "--vocabulary", case.vocabulary)
    for method in METHOD_MODULES:
        yield f"`annotate`, {method}", run("annotate", uploads, "--method", method)
    yield "`explain`", run("explain", case.file("few", case.uploads[:EXPLAINED]))
    yield "`evaluate`, three methods", run("evaluate", held_out)
    if case.size.is_audited:
        yield "`audit`", run("audit")
    if not case.size.is_cut:
        yield "`forget`", run("forget", next(case.learned_ids))
    yield "`export`", run("export")
    yield "`snapshot`", run("snapshot", snapshot)
    yield "`restore`", run("restore", snapshot, state=case.folder / "restored")
    yield "`compact`", run("compact")
