"""Times every feature at two sizes and three numbers of concepts, and prints a Markdown table.

A usual state holds 15,000 photos, and the sizes are a tenth of that and ten times it. To keep the
run short, some cases are cut down: see `SIZES`, and the notes below the table.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.features import commands, in_python, on_kafka, over_http
from benchmarks.features.case import EXPLAINED, UPLOADS, Case, Size
from benchmarks.speed.bench import note
from benchmarks.speed.processes import free_port
from photolore.streams.local_broker import LocalBroker

SIZES = (
    Size(1_500, 24),
    Size(1_500, 200, is_cut=True),
    Size(1_500, 5_000, is_cut=True),
    Size(150_000, 24),
    Size(150_000, 200, is_cut=True, is_audited=False),
    Size(15_000, 5_000, is_cut=True, is_audited=False),
)
_NOTES = f"""
Figures are seconds, but for the ratio. Annotating takes {UPLOADS:,} photos, explaining {EXPLAINED},
and `evaluate` a tenth as many as are learned. A command's time includes its start-up; elsewhere,
annotating and explaining are timed on a second pass, with warm caches. Forgetting, `/learn` and a
verdict last until the model reflects them. To keep the run short, 5,000 concepts go only to a usual
state's size, and a dash marks a row left out because it would repeat a fit that another shows."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument(
        "--case",
        type=int,
        nargs=2,
        action="append",
        metavar=("PHOTOS", "CONCEPTS"),
        help="in place of the usual cases, and with nothing left out; may be repeated",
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
