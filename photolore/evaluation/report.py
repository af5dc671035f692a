"""A comparison as one HTML page, with no scripts and no outside assets."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files
from math import ceil, floor, log10

from photolore.evaluation.comparison import Comparison
from photolore.evaluation.metrics import HEADINGS
from photolore.evaluation.plots import Axis, Dot, line_plot, series_class, strip_plot
from photolore.evaluation.text import figure

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def as_html(comparison: Comparison, title: str) -> str:
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in comparison.notes())
    meanings = "".join(f"<dt>{one.text}</dt><dd>{one.meaning}</dd>" for one in HEADINGS.values())
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>Photolore: {escape(title)}</title>
<style>{style}</style>
<h1>Accuracy on {escape(title)}</h1>
<p>{escape(comparison.summary())}. Vocabulary: {escape(comparison.vocabulary)}.</p>
{notes}
<section><h2>Overall</h2>{_overall(comparison)}</section>
<div class="pair">
<section><h2>Learning curve</h2>{_learning_curve(comparison)}</section>
<section><h2>Calibration</h2>{_calibration(comparison)}</section>
</div>
<section><h2>By concept</h2>{_by_concept(comparison)}</section>
<section><h2>The measures</h2><dl>{meanings}</dl></section>
</html>
"""


def _overall(comparison: Comparison) -> str:
    results = comparison.methods.values()
    columns = [
        _cells([getattr(one, name) for one in results], min if name.endswith("error") else max)
        for name in HEADINGS
    ]
    rows = zip(_keys(comparison), *columns, strict=True)
    return _table(["method", *(one.text for one in HEADINGS.values())], rows)


def _learning_curve(comparison: Comparison) -> str:
    curves = {name: result.curve for name, result in comparison.methods.items()}
    counts = [point.learned for point in next(iter(curves.values()))]
    if comparison.stream:
        lead = "Each point is one stretch of the stream."
        place: Callable[[int], float] = float
        ticks = {float(count): _short(count) for count in [*counts[:-2:3], counts[-1]]}
    else:
        lead = "Each point learns from a sample of the labeled photos."
        place = _logarithm
        marked = [0, *(10**power for power in range(1, 9) if 2.5 * 10**power <= counts[-1])]
        ticks = {place(count): _short(count) for count in [*marked, counts[-1]]}
    series = [
        [
            Dot(place(one.learned), one.map, f"{name}, {one.learned:,} learned: {one.map:.3f}")
            for one in curve
            if one.map is not None
        ]
        for name, curve in curves.items()
    ]
    heights = [10 * dot.y for dots in series for dot in dots] or [0, 10]
    lowest = min(9, floor(min(heights)))
    tenths = range(lowest, max(lowest + 1, ceil(max(heights))) + 1)
    up = Axis("mAP", {tenth / 10: f"{tenth / 10:g}" for tenth in tenths})
    return (
        f"<p>{lead}</p>{line_plot(series, Axis('photos learned', ticks), up)}{_legend(comparison)}"
    )


def _logarithm(count: int) -> float:
    return log10(max(count, 1) + 1)


def _short(count: int) -> str:
    return f"{count:,}" if count < 100_000 else f"{count // 1000:,}k"


def _calibration(comparison: Comparison) -> str:
    series = [
        [
            Dot(one.score, one.shown, f"{name}: {one.shown:.0%} of {one.pairs:,} were right")
            for one in result.calibration
        ]
        for name, result in comparison.methods.items()
    ]
    plot = line_plot(series, Axis("score"), Axis("share that was right"), ideal=True)
    return f"<p>On the diagonal, a score is a probability.</p>{plot}{_legend(comparison)}"


def _by_concept(comparison: Comparison) -> str:
    names = list(comparison.methods)
    concepts = zip(*(result.concepts for result in comparison.methods.values()), strict=True)
    rows = []
    for row in sorted(concepts, key=lambda row: -row[0].ap):
        first, precisions = row[0], [one.ap for one in row]
        plot = strip_plot(first.shown / first.judged, dict(zip(names, precisions, strict=True)))
        drawn = f'<td class="drawn">{plot}</td>'
        rows.append(
            [escape(first.concept), f"<td>{first.shown:,}</td>", drawn, *_cells(precisions)]
        )
    lead = "<p>Average precision, from 0 to 1. The grey bar is what guessing gets.</p>"
    return lead + _table(["concept", "photos", "", *_keys(comparison)], rows)


def _keys(comparison: Comparison) -> list[str]:
    return [
        f'<span class="key {series_class(number)}">{escape(name)}</span>'
        for number, name in enumerate(comparison.methods)
    ]


def _legend(comparison: Comparison) -> str:
    return f"<div>{' '.join(_keys(comparison))}</div>"


def _cells(values: Sequence[float | None], pick: Callable[..., float | None] = max) -> list[str]:
    best = figure(pick((value for value in values if value is not None), default=None))
    return [
        f'<td class="best">{text}</td>' if text == best else f"<td>{text}</td>"
        for text in map(figure, values)
    ]


def _table(header: Iterable[str], rows: Iterable[Sequence[str]]) -> str:
    """All arguments are HTML. A row is its heading's content, and then whole cells."""
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "\n".join(f'<tr><th scope="row">{row[0]}</th>{"".join(row[1:])}</tr>' for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="wide">{table}</div>'
