"""The command line. It teaches the state that Python and HTTP then use."""

from benchmarks.features.case import EXPLAINED, Case, Rows, Timings
from benchmarks.own_events import MAP, nested
from benchmarks.speed import workload
from benchmarks.speed.processes import PHOTOLORE, seconds_of
from photolore.methods import METHOD_MODULES
from photolore.settings import DEFAULT_METHOD


def timings(case: Case) -> Timings:
    def run(*arguments: object, state: object = case.state) -> float:
        return seconds_of(*PHOTOLORE, *arguments, "--state", state)

    uploads, snapshot = case.file("uploads", case.uploads), case.folder / "snapshot.gz"
    references = ("--reference", case.reference_file, "--vocabulary", case.vocabulary)
    yield "`learn --reference`, with self-teaching", run("learn", *references)
    yield "`learn`", run("learn", case.labeled_file)
    if case.size.rows is Rows.FEW:
        yield f"`annotate`, {DEFAULT_METHOD}", run("annotate", uploads)
        return
    for method in METHOD_MODULES if case.size.rows is Rows.ALL else (DEFAULT_METHOD, "manzato"):
        yield f"`annotate`, {method}", run("annotate", uploads, "--method", method)

    large = case.file("large", workload.uploads(case.size.photos))
    own = case.file("own", map(nested, workload.uploads(case.size.photos)))
    (map_file := case.folder / "map.yaml").write_text(MAP)
    yield "`annotate`, a large file", run("annotate", large)
    yield "the same, with `--format csv`", run("annotate", large, "--format", "csv")
    yield "the same, nested, with `--map`", run("annotate", own, "--map", map_file)
    yield "`annotate --write-xmp`, a folder", run("annotate", case.image_folder(), "--write-xmp")

    yield "`explain`", run("explain", case.file("few", case.uploads[:EXPLAINED]))
    yield "`audit`", run("audit")
    yield "`erase`", run("erase", next(case.learned_ids))
    yield "`export`", run("export")
    yield "`snapshot`", run("snapshot", snapshot)
    yield "`restore`", run("restore", snapshot, state=case.folder / "restored")
    if case.size.rows is Rows.ALL:
        held_out = case.file("held-out", case.labeled(case.size.photos // 10, seed=3))
        yield "`evaluate`, three methods, on a tenth as many", run("evaluate", held_out)
        yield "`forget`", run("forget", next(case.learned_ids))
        yield "`compact`", run("compact")
