"""A comparison as tables for the terminal."""

from collections.abc import Sequence

from photolore.evaluation.comparison import Comparison
from photolore.evaluation.metrics import HEADINGS


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def as_text(comparison: Comparison, by_concept: bool = False) -> str:
    results = comparison.methods
    overall = [
        [heading.text, *(figure(getattr(result, name)) for result in results.values())]
        for name, heading in HEADINGS.items()
    ]
    parts = [comparison.summary(), _table([["", *results], *overall])]
    if comparison.stream:
        stretches = [
            [f"{points[0].learned:,}", *(figure(point.map) for point in points)]
            for points in zip(*(result.curve for result in results.values()), strict=True)
        ]
        parts.append(_table([["mAP, by photos learned", *results], *stretches]))
    if by_concept:
        header = [f"{name} {what}" for name in results for what in ("AP", "F1")]
        concepts = [
            [
                row[0].concept,
                f"{row[0].shown:,}",
                *(figure(value) for one in row for value in (one.ap, one.f1)),
            ]
            for row in zip(*(result.concepts for result in results.values()), strict=True)
        ]
        parts.append(_table([["concept", "photos", *header], *concepts]))
    return "\n\n".join([*parts, *comparison.notes()])


def _table(rows: Sequence[Sequence[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows
    )
