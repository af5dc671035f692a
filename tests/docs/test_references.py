"""What the manual names exists: pages, headings, source files, commands and their options."""

import re
from pathlib import Path

import click
import pytest

from photolore.cli import main

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = ("photolore", "agents", "state", "streams", "tests", "benchmarks", "examples", "docs")
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return BLOCK.sub("", page.read_text())


def code_spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def links(page):
    """Each link within the repository, as its file and its anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


@each_page
def test_source_files_exist(page):
    def exists(path):
        if path.partition("/")[0] in FOLDERS:
            return (ROOT / path).exists()
        return any(any((ROOT / folder).rglob(path)) for folder in FOLDERS)

    source = re.compile(rf"({'|'.join(FOLDERS)})/[\w./-]*|[\w/]+\.py")
    assert [one for one in code_spans(page) if source.fullmatch(one) and not exists(one)] == []


@each_page
def test_commands_and_their_options_exist(page):
    blocks = BLOCK.findall(page.read_text())
    shell = [block.replace("\\\n", " ") for kind, block in blocks if kind in ("sh", "console")]
    text = "\n".join([*shell, *code_spans(page)])
    unknown = []
    for line in re.findall(r"(?<![\w/.-])photolore ([a-z][^\n|;&#]*)", text):
        words, command = line.split(), main
        while isinstance(command, click.Group) and words and words[0].isalpha():
            command = command.get_command(click.Context(command), words.pop(0))
        known = {flag for one in command.params for flag in one.opts} if command else set()
        if not command or set(re.findall(r" (--[a-z-]+)", line)) - known - {"--help"}:
            unknown.append(line)
    assert unknown == []
