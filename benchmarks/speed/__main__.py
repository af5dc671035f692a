"""Runs the comparisons, and prints their table as Markdown."""

import argparse
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.speed import on_files, on_http, on_images, on_kafka
from benchmarks.speed.bench import Bench, Row, note

PARTS = {
    "kafka": on_kafka.annotating,
    "file": on_files.annotating,
    "learning": on_files.learning,
    "images": on_images.annotating,
    "http": on_http.annotating,
    "start": on_files.starting,
}


def spread(figures: list[float], unit: str) -> str:
    def shown(figure: float) -> str:
        return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"

    within = f" ({shown(min(figures))} to {shown(max(figures))})" if len(figures) > 1 else ""
    return f"{shown(median(figures))} {unit}{within}"


def line(row: Row) -> str:
    figures = (spread(row.ours, row.unit), spread(row.theirs, row.unit))
    outcome = f"{row.target:g}×, {'**missed**' if row.is_missed else 'met'}" if row.target else ""
    return "| " + " | ".join((row.what, row.against, *figures, f"{row.ratio:.2f}×", outcome)) + " |"


def plot(rows: list[Row], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((9, 0.5 * len(rows) + 0.8), layout="constrained")
    axes, places = figure.subplots(), range(len(rows))
    colours = ["#c8553d" if row.is_missed else "#2f7d6d" for row in rows]
    axes.barh(places, [row.ratio for row in rows], 0.6, color=colours)
    axes.plot([row.target for row in rows], places, "k|", markersize=20, label="target")
    axes.set_yticks(places, [f"{row.what}\nagainst {row.against}".replace("`", "") for row in rows])
    axes.set(xscale="log", xlabel="times as fast as the other")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--photos", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--plot", type=Path, metavar="FILE")
    asked = parser.parse_args()
    rows: list[Row] = []
    with TemporaryDirectory(prefix="photolore-bench-") as folder:
        bench = Bench(Path(folder), asked.photos, asked.repeats)
        for part in asked.parts or PARTS:
            measured = PARTS[part](bench)
            note("\n".join(map(line, measured)))
            rows += measured
    print("| what | against | Photolore | the other | ratio | target |\n" + "| --- " * 6 + "|")
    print(*map(line, rows), sep="\n")
    if asked.plot:
        plot(rows, asked.plot)


if __name__ == "__main__":
    main()
