"""Times the features at two sizes and with 20,000 concepts, and prints a Markdown table.

A usual state holds 15,000 photos, and the sizes are a tenth of that and ten times it. To keep the
run within five minutes, some rows are left out: see `Rows`.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.features import commands, in_python, on_kafka, over_http
from benchmarks.features.case import EXPLAINED, QUESTIONS, UPLOADS, WORDS, Case, Rows, Size
from benchmarks.speed.bench import note
from benchmarks.speed.processes import free_port
from photolore.streams.local_broker import LocalBroker

SIZES = (Size(1_500, 24, Rows.USUAL), Size(150_000, 24, Rows.USUAL), Size(1_500, 20_000, Rows.FEW))
_NOTES = f"""
Figures are seconds, but for the ratio. Beside its labeled photos, a state holds as many references,
up to the 20,000 of a full sample; the model teaches itself from both kinds of unlabeled photo in
the same way. Annotating takes {UPLOADS:,} photos, a description has {WORDS} words, explaining takes
{EXPLAINED} photos, and a review asks {QUESTIONS} questions. A large file has as many photos as are
labeled, and a folder a hundredth as many JPEGs. A command's time includes its start-up; elsewhere,
annotating and explaining are timed on a second pass, with warm caches. Erasing ends once the model
reflects it and the bytes have left the disk. A dash marks a row left out to keep the run short."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument(
        "--case",
        type=int,
        nargs=2,
        action="append",
        metavar=("PHOTOS", "CONCEPTS"),
        help="in place of the usual cases, and with every row; may be repeated",
    )
    asked = parser.parse_args().case
    sizes = [Size(*pair) for pair in asked] if asked else SIZES
    figures: dict[tuple[str, str], dict[Size, float]] = defaultdict(dict)
    with TemporaryDirectory() as data, LocalBroker(Path(data), free_port()) as broker:
        interfaces = {
            "command": commands.timings,
            "Python": in_python.timings,
            "HTTP": over_http.timings,
            "Kafka": partial(on_kafka.timings, broker=broker.address),
        }
        for size in sizes:
            with TemporaryDirectory(prefix="photolore-features-") as folder:
                case = Case(Path(folder), size)
                for interface, timings in interfaces.items():
                    for feature, figure in timings(case):
                        figures[interface, feature][size] = figure
                        note(f"{size}: {interface}: {feature}: {figure:.3f}")
    print(_row("through", "feature", *sizes), _row(*["---"] * (len(sizes) + 2)), sep="\n")
    for names in sorted(figures, key=lambda names: list(interfaces).index(names[0])):
        print(_row(*names, *(_shown(figures[names].get(size)) for size in sizes)))
    print(_NOTES)


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def _shown(figure: float | None) -> str:
    if figure is None:
        return "–"
    return f"{figure:.2g}" if figure < 10 else f"{figure:.0f}"


if __name__ == "__main__":
    main()
