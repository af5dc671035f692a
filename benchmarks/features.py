"""Times each feature at two sizes and three numbers of concepts: `python -m benchmarks.features`.

The larger vocabularies are the workload's commonest tags, and a photo shows those that it has.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import workload
from benchmarks.speed.bench import note
from benchmarks.speed.on_kafka import Stream
from benchmarks.speed.processes import PHOTOLORE, call, free_port, seconds_of, serving
from photolore import Annotator
from photolore.methods import METHOD_MODULES
from photolore.streams.broker import LocalBroker

Timings = Iterator[tuple[str, float]]
_EXPLAINED = 200
_PER_REQUEST = 1000


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Case:
    """So many photos, learned and then annotated, under so many concepts."""

    def __init__(self, folder: Path, photos: int, concepts: int) -> None:
        self.folder, self.state, self.vocabulary = folder, folder / "state", "mirflickr"
        labeled, self.uploads = list(workload.labeled(photos)), list(workload.uploads(photos))
        if concepts != 24:
            names = _commonest_tags(concepts)
            self.vocabulary = str(folder / "vocabulary.txt")
            Path(self.vocabulary).write_text("\n".join(sorted(names)))
            for photo in labeled:
                photo["concepts"] = sorted(names.intersection(photo["tags"]))
        self.labeled = labeled
        self.labeled_file = workload.write(labeled, folder / "labeled.jsonl")
        self.uploads_file = workload.write(self.uploads, folder / "uploads.jsonl")

    def on_the_command_line(self) -> Timings:
        def run(*arguments: object) -> float:
            return seconds_of(*PHOTOLORE, *arguments, "--state", self.state)

        few = workload.write(self.uploads[:_EXPLAINED], self.folder / "few.jsonl")
        held_out = workload.labeled(len(self.labeled) // 4, seed=3)
        if self.vocabulary != "mirflickr":
            held_out = (photo | {"id": f"again-{photo['id']}"} for photo in self.labeled[::4])
        asked = workload.write(held_out, self.folder / "asked.jsonl")
        yield "`learn`", run("learn", self.labeled_file, "--vocabulary", self.vocabulary)
        for method in METHOD_MODULES:
            yield f"`annotate`, {method}", run("annotate", self.uploads_file, "--method", method)
        yield f"`explain`, {_EXPLAINED} photos", run("explain", few)
        yield "`evaluate`, ridge, a quarter as many", run("evaluate", asked, "--method", "ridge")
        yield "`audit`", run("audit")
        yield "`forget`, one photo", run("forget", self.labeled[0]["id"])
        yield "`snapshot`", run("snapshot", self.folder / "snapshot.gz")

    def in_python(self) -> Timings:
        with Annotator(self.state, read_only=True) as annotator:
            yield "Python: `annotate`", timed(lambda: annotator.annotate(self.uploads))

    def over_http(self) -> Timings:
        started = time.perf_counter()
        with serving("--state", self.state) as (_, port):
            yield "`serve`: restart to ready", time.perf_counter() - started
            for name, path in (("`POST /annotate`", "/annotate"), ("`POST /upload`", "/upload")):
                starts = range(0, len(self.uploads), _PER_REQUEST)
                lists = [self.uploads[start : start + _PER_REQUEST] for start in starts]
                yield name, timed(lambda p=path, ls=lists: [call(port, p, one) for one in ls])
            yield "the page's queue", timed(lambda: call(port, "/page/queue"))
            learn = timed(lambda: call(port, "/learn?wait=true", self.labeled[0]))
            yield "`POST /learn?wait`, one photo", learn

    def on_kafka(self, broker: str) -> Timings:
        with closing(Stream(broker)) as stream:
            to = ("--broker", broker, "--prefix", stream.prefix)
            yield "`publish`", seconds_of(*PHOTOLORE, "publish", self.labeled_file, *to)
            for name, state in (("Kafka: learn, to ready", "first"), ("Kafka: rebuild", "second")):
                started = time.perf_counter()
                with serving("--state", self.folder / state, "--vocabulary", self.vocabulary, *to):
                    yield name, time.perf_counter() - started


def _commonest_tags(count: int) -> set[str]:
    uses = Counter(tag for photo in workload.labeled(50_000) for tag in photo["tags"])
    words = [
        tag for tag, _ in uses.most_common() if tag.isascii() and tag.isalpha() and tag.islower()
    ]
    return set(words[:count])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[2_000, 20_000])
    parser.add_argument("--concepts", type=int, nargs="+", default=[24, 200, 5000])
    asked = parser.parse_args()
    sizes = [(photos, concepts) for concepts in asked.concepts for photos in asked.photos]
    seconds: dict[str, list[str]] = {}
    with TemporaryDirectory() as data, LocalBroker(Path(data), free_port()) as broker:
        for size in sizes:
            with TemporaryDirectory(prefix="photolore-features-") as folder:
                case = Case(Path(folder), *size)
                parts = (case.on_the_command_line, case.in_python, case.over_http)
                for part in (*(part() for part in parts), case.on_kafka(broker.address)):
                    for name, took in part:
                        seconds.setdefault(name, []).append(
                            f"{took:.2f}" if took < 1 else f"{took:.1f}"
                        )
                        note(f"{size}: {name}: {took:.2f} s")
    print("| seconds | " + " | ".join(f"{n:,} photos, {c:,} concepts" for n, c in sizes) + " |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name, figures in seconds.items():
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
