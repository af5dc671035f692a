"""The rules of the source tree that the import contract cannot express."""

import ast
from collections import defaultdict
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
SOURCES = [
    file
    for folder in ("photolore", "agents", "state", "streams")
    for file in (ROOT / folder).rglob("*.py")
]


def test_the_package_has_few_loose_modules():
    assert len(list((ROOT / "photolore").glob("*.py"))) <= 8


def test_no_two_classes_share_a_name():
    files_of = defaultdict(list)
    for file in SOURCES:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files_of[node.name.lstrip("_")].append(str(file.relative_to(ROOT)))
    assert len(files_of) > 100
    assert {name: files for name, files in files_of.items() if len(files) > 1} == {}


def test_no_two_files_import_each_other():
    """Imports inside functions, and those for types alone, count too."""
    graph = grimp.build_graph("photolore", cache_dir=None)
    assert "photolore.state.store" in graph.modules
    pairs = [
        (one, other)
        for one in sorted(graph.modules)
        for other in graph.find_modules_directly_imported_by(one)
        if one < other and graph.direct_import_exists(importer=other, imported=one)
    ]
    assert pairs == []
