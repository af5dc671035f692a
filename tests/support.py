"""Helpers that tests share."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.settings import Settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
MIRFLICKR = SHARED / "data" / "mirflickr"
PHOTOLORE = [sys.executable, "-m", "photolore"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the data in ../shared")


def photolore(*arguments, stdin="", status=0, **options):
    """Run the command line as a user would, and check its exit status."""
    done = subprocess.run(
        [*PHOTOLORE, *map(str, arguments)], input=stdin, capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def as_json_lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def examples_of(vocabulary, labeled):
    """Examples from (tags, concepts) pairs."""
    return [
        Example(Photo(f"e{number}", tuple(tags)), tuple(sorted(concepts)), vocabulary.judged)
        for number, (tags, concepts) in enumerate(labeled)
    ]


def pipeline_of(vocabulary, labeled=(), **settings):
    return Pipeline(
        MemoryDataset(vocabulary, examples_of(vocabulary, labeled)), Settings(**settings)
    )


def concepts_for(pipeline, *tags, **fields):
    [annotation] = pipeline.annotate([Photo("asked", tags, **fields)])
    return {concept.id: concept for concept in annotation.concepts}
