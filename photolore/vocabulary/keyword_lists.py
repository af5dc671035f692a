"""Reads a .txt vocabulary: a concept a line, or a keyword list as Lightroom exports it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import Mistake, Source, alias_of, distinct_ids, spelling_of

_SEPARATOR = re.compile(r"[,;\t]")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_BRACKETS = {"[": "]", "{": "}"}


@dataclass
class _ListedKeyword:
    line: int
    depth: int
    path: tuple[str, ...]
    """Its own name, then those above it."""
    broader: "_ListedKeyword | None"
    """The nearest one above it that is a concept."""
    is_heading: bool
    synonyms: list[str] = field(default_factory=list)


def parse_keyword_list(text: str, name: str) -> Source:
    """Indenting gives `broader`, `{braces}` hold a synonym, and `[brackets]` a mere heading."""
    lines = [(at, *_indent_and_text(line)) for at, line in enumerate(text.split("\n"), 1)]
    lines = [line for line in lines if line[2] and not line[2].startswith("# ")]
    mistakes = list(_mistakes_of_form(lines))
    keywords = [one for one in _keywords(lines, mistakes) if not one.is_heading]
    ids = _ids(keywords)
    concepts = tuple(
        Concept(
            ids[one.line],
            () if ids[one.line] == one.path[0] else (alias_of(one.path[0]),),
            tuple(dict.fromkeys(one.synonyms)),
            broader=(ids[one.broader.line],) if one.broader else (),
        )
        for one in keywords
    )
    places = {(position, "id"): one.line for position, one in enumerate(keywords)}
    return Source(Vocabulary(name, concepts), places, mistakes)


def _indent_and_text(line: str) -> tuple[str, str]:
    # A spreadsheet pads its rows with separators, and quotes a cell that holds one.
    text = line.strip().rstrip(",;\t ")
    if quoted := _QUOTED.fullmatch(text):
        text = quoted[1].replace('""', '"').strip()
    return line[: len(line) - len(line.lstrip())], text


def _depth(indent: str) -> int:
    """An editor may turn tabs into spaces, but a single space is a slip."""
    return indent.count("\t") or len(indent) // 2


def _mistakes_of_form(lines: list[tuple[int, str, str]]) -> Iterator[Mistake]:
    has_tabs = any("\t" in indent for _, indent, _ in lines)
    for at, indent, text in lines:
        if "\t" in text or (len(lines) == 1 and _SEPARATOR.search(text)):
            told = f"{text[:60]!r} looks like several names; put one concept on each line"
            yield Mistake(at, told)
        elif has_tabs and "  " in indent:
            yield Mistake(at, "this line is indented with spaces, and others with tabs; use tabs")
        elif text[0] in _BRACKETS and _BRACKETS[text[0]] not in text:
            yield Mistake(at, f"{text[:60]!r} lacks its closing {_BRACKETS[text[0]]}")


def _keywords(
    lines: list[tuple[int, str, str]], mistakes: list[Mistake]
) -> Iterator[_ListedKeyword]:
    above: list[_ListedKeyword] = []
    for at, indent, text in lines:
        depth, marks = _depth(indent), text[0] + text[-1]
        name = text[1:-1].strip() if marks in ("[]", "{}") else text
        if marks == "{}":
            if above and above[-1].depth < depth:
                above[-1].synonyms += [name] if name else []
            else:
                told = f"put the synonym {text[:60]} right below its keyword, one tab further in"
                mistakes.append(Mistake(at, told))
            continue
        while above and above[-1].depth >= depth:
            above.pop()
        parent = above[-1] if above else None
        broader = parent.broader if parent and parent.is_heading else parent
        path = (name, *parent.path[:2]) if parent else (name,)
        above.append(_ListedKeyword(at, depth, path, broader, marks == "[]"))
        yield above[-1]


def _ids(keywords: list[_ListedKeyword]) -> dict[int, str]:
    """By line. Namesakes are told apart by what is above them, as in `Georgia (USA)`."""

    def choices(name: str, *above: str) -> list[str]:
        return [name, *(f"{name} ({', '.join(above[:n])})" for n in (1, 2) if above)]

    places = {one.line: tuple(map(spelling_of, one.path)) for one in keywords}
    ids = distinct_ids({places[one.line]: choices(*one.path) for one in reversed(keywords)})
    return {line: ids[place] for line, place in places.items()}
