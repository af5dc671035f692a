"""Reads a vocabulary from one of Annif's subject tables, which give each URI its labels."""

import csv
import re

from photolore.vocabulary.model import Concept, Vocabulary, language_code, name_fields
from photolore.vocabulary.source import Mistake, Source, distinct_ids, end_of_uri

_HEADER = re.compile(r'\s*"?uri"?\s*?([,;\t])', re.IGNORECASE)
_URI = re.compile(r"<?([a-zA-Z][a-zA-Z0-9+.-]*:[^\s<>]+)>?")
_LABEL_COLUMN = re.compile(r"label(?:[_ ](.+))?")
_FORMS = "write <URI>, a tab and the label; or begin with a header such as uri,label_en,label_fi"


def parse_subject_table(text: str, name: str) -> Source:
    """With no header, the columns are URI, label and notation. Notations are not kept."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(",;\t ")]
    lines = [(at, line) for at, line in lines if not line.startswith("# ")]
    delimiter, languages = "\t", {1: ""}
    if lines and (header := _HEADER.match(lines[0][1])):
        delimiter = header[1]
        columns = [_LABEL_COLUMN.fullmatch(cell.lower()) for cell in _cells(lines[0][1], delimiter)]
        languages = {at: language_code(one[1] or "") for at, one in enumerate(columns) if one}
        del lines[0]
    subjects: dict[int, tuple[str, dict[str, str]]] = {}
    mistakes = []
    for at, line in lines:
        cells = dict(enumerate(_cells(line, delimiter)))
        labels = {code: cells[column] for column, code in languages.items() if cells.get(column)}
        if (uri := _URI.fullmatch(cells.get(0, ""))) and labels:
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


def _cells(line: str, delimiter: str) -> list[str]:
    """A line at a time, so that a label with a stray quote cannot swallow the next ones."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _main_label(labels: dict[str, str]) -> str:
    return labels.get("en") or labels.get("") or next(iter(labels.values()))
