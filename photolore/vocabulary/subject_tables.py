"""Reads a vocabulary from one of Annif's subject tables, which give each URI its labels."""

import csv
import re
from typing import NamedTuple

from photolore.vocabulary.model import Concept, Vocabulary, language_code, name_fields
from photolore.vocabulary.source import Mistake, Source, distinct_ids, end_of_uri

_LINES_ABOVE_HEADER = 10
_URI = re.compile(r"<?([a-zA-Z][a-zA-Z0-9+.-]*:[^\s<>]+)>?")
_LABEL_COLUMN = re.compile(r"label(?:[_ ](.+))?")
_FORMS = "write <URI>, a tab and the label; or begin with a header such as uri,label_en,label_fi"


class _SubjectColumns(NamedTuple):
    line: int
    delimiter: str
    uri: int
    languages: dict[int, str]
    """By column, the language of its labels, or nothing if it names none."""


def parse_subject_table(text: str, name: str) -> Source:
    """With no header, the columns are URI, label and notation. Notations are not kept."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(",;\t ")]
    lines = [(at, line) for at, line in lines if not line.startswith("# ")]
    header = _find_header(lines)
    lines = [(at, line) for at, line in lines if at > header.line]
    subjects: dict[int, tuple[str, dict[str, str]]] = {}
    mistakes = []
    for at, line in lines:
        cells = dict(enumerate(_cells(line, header.delimiter)))
        labels = {code: cells[one] for one, code in header.languages.items() if cells.get(one)}
        if (uri := _URI.fullmatch(cells.get(header.uri, ""))) and labels:
            subjects[at] = uri[1], labels
        else:
            mistakes.append(Mistake(at, f"{line[:60]!r} is no URI with a label; {_FORMS}"))
    main = {uri: _main_label(labels) for uri, labels in subjects.values()}
    ids = distinct_ids(
        {uri: [label, f"{label} ({end_of_uri(uri)})", uri] for uri, label in main.items()}
    )
    concepts = tuple(
        Concept(
            ids[uri],
            (_main_label(labels).lower(),),
            uri=uri,
            **name_fields({code: [label] for code, label in labels.items() if code}),
        )
        for uri, labels in subjects.values()
    )
    places = {(position, "id"): at for position, at in enumerate(subjects)}
    return Source(Vocabulary(name, concepts), places, mistakes)


def _find_header(lines: list[tuple[int, str]]) -> _SubjectColumns:
    for at, line in lines[: _LINES_ABOVE_HEADER + 1]:
        for delimiter in "\t,;":
            names = _cells(line.lower(), delimiter)
            labels = enumerate(map(_LABEL_COLUMN.fullmatch, names))
            languages = {column: language_code(one[1] or "") for column, one in labels if one}
            if "uri" in names and languages:
                return _SubjectColumns(at, delimiter, names.index("uri"), languages)
    return _SubjectColumns(0, "\t", 0, {1: ""})


def _cells(line: str, delimiter: str) -> list[str]:
    """A line at a time, so that a label with a stray quote cannot swallow the next ones."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _main_label(labels: dict[str, str]) -> str:
    return labels.get("en") or labels.get("") or labels[min(labels)]
