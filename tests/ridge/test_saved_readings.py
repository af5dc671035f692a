from itertools import islice

import pytest

from photolore.api import Annotator
from photolore.events import Photo
from photolore.methods.ridge import terms
from photolore.methods.ridge.background import common_tags
from photolore.words.reading import TagReader

TAGS = [*islice(common_tags(), 300), *(f"red jaguar{number}" for number in range(300))]
PHOTOS = [Photo(f"p{at}", tuple(TAGS[at::60])) for at in range(60)]


@pytest.fixture
def read_terms(monkeypatch):
    """What the process reads anew. `terms._banks.clear()` makes it forget what it has read."""
    asked, read = [], TagReader.read
    monkeypatch.setattr(
        TagReader, "read", lambda self, some: asked.extend(some) or read(self, some)
    )
    return asked


def teach(annotator, photos):
    annotator.learn({"id": one.id, "tags": one.tags, "concepts": ["car"]} for one in photos)


def test_a_new_process_reads_no_known_term_and_answers_the_same(tmp_path, read_terms):
    asked = [Photo(f"q{at}", tuple(TAGS[at::50])) for at in range(50)]
    with Annotator(tmp_path, "mirflickr") as annotator:
        teach(annotator, PHOTOS)
        before = annotator.annotate(asked, explain=True)
    terms._banks.clear()
    read_terms.clear()
    with Annotator(tmp_path) as annotator:
        assert annotator.annotate(asked, explain=True) == before
    assert not set(read_terms) & set(TAGS)


def test_the_readings_outlast_new_labels_but_not_their_photo(tmp_path, read_terms):
    with Annotator(tmp_path, "mirflickr") as annotator:
        teach(annotator, [*PHOTOS, Photo("private", ("quorblezint",))])
        annotator.prepare()
    terms._banks.clear()
    read_terms.clear()
    with Annotator(tmp_path) as annotator:
        annotator.forget("private")
        annotator.prepare()
    assert not set(read_terms) & set(TAGS[300:])
    [model] = (tmp_path / "models").iterdir()
    assert b"jaguar299" in model.read_bytes()
    assert b"quorblezint" not in model.read_bytes()
