"""The report's plots, as inline SVG. A series takes its colour from the page's style sheet."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import NamedTuple

SERIES_COLOURS = 6
_WIDTH, _HEIGHT = 440, 310
_LEFT, _RIGHT, _TOP, _BOTTOM = 50, 422, 12, 262
_SHARE_TICKS = {step / 5: f"{step / 5:g}" for step in range(6)}


class Axis(NamedTuple):
    title: str
    ticks: Mapping[float, str] = _SHARE_TICKS
    """By position. The first and the last are the axis' ends."""


class Dot(NamedTuple):
    x: float
    y: float
    note: str


def series_class(number: int) -> str:
    return f"s{number % SERIES_COLOURS}"


def line_plot(series: Sequence[Sequence[Dot]], across: Axis, up: Axis, ideal: bool = False) -> str:
    """`ideal` adds the diagonal."""
    x, y = _scale(across, _LEFT, _RIGHT), _scale(up, _BOTTOM, _TOP)
    marks = [
        f'<path class="grid" d="M{_LEFT} {y(at)}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 8}" y="{y(at) + 4}" text-anchor="end">{escape(label)}</text>'
        for at, label in up.ticks.items()
    ]
    marks += [
        f'<text x="{x(at)}" y="{_BOTTOM + 19}">{escape(label)}</text>'
        for at, label in across.ticks.items()
    ]
    marks.append(
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}">{escape(across.title)}</text>'
        f'<text transform="translate(12 {(_TOP + _BOTTOM) / 2}) rotate(-90)">'
        f"{escape(up.title)}</text>"
    )
    if ideal:
        marks.append(f'<path class="ideal" d="M{_LEFT} {_BOTTOM}L{_RIGHT} {_TOP}"/>')
    for number, dots in reversed(list(enumerate(series))):
        line = " ".join(f"{x(dot.x)},{y(dot.y)}" for dot in dots)
        circles = "".join(_circle(x(dot.x), y(dot.y), dot.note) for dot in dots)
        marks.append(f'<g class="{series_class(number)}"><polyline points="{line}"/>{circles}</g>')
    return (
        f'<svg class="plot" viewBox="0 0 {_WIDTH} {_HEIGHT}" text-anchor="middle" role="img"'
        f' aria-label="{escape(up.title)} by {escape(across.title)}">{"".join(marks)}</svg>'
    )


def strip_plot(chance: float, shares: Mapping[str, float]) -> str:
    """One row of a table: a dot for each series, and a bar up to what guessing would get."""
    dots = [
        f'<g class="{series_class(number)}">'
        f"{_circle(f'{share:.1%}', 9, f'{name}: {share:.3f}')}</g>"
        for number, (name, share) in enumerate(shares.items())
    ]
    return (
        '<svg class="strip" height="18" aria-hidden="true">'
        '<rect class="track" y="8" width="100%" height="2"/>'
        f'<rect class="chance" y="6" width="{chance:.1%}" height="6" rx="2"/>'
        f"{''.join(reversed(dots))}</svg>"
    )


def _circle(x: float | str, y: float, note: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5"><title>{escape(note)}</title></circle>'


def _scale(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    low, high = min(axis.ticks), max(axis.ticks)
    return lambda value: round(start + (end - start) * (value - low) / (high - low or 1), 1)
