import json
from pathlib import Path

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.decoding import encode, photo_decoder
from photolore.events import Photo, Place, Rejection
from photolore.learning.facts import Version
from photolore.learning.intake import Intake
from photolore.schemas import EVENTS, schemas
from photolore.vocabulary.loading import load_vocabulary
from tests.support import pipeline_of

FOLDER = Path(__file__).parents[2] / "docs" / "schemas"


def committed(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


VALID = {name: jsonschema_rs.validator_for(committed(name)).is_valid for name in EVENTS}


@pytest.fixture(scope="module")
def vocabulary():
    return load_vocabulary("mirflickr")


def test_the_committed_schemas_are_current():
    on_disk = {path.stem: committed(path.stem) for path in FOLDER.iterdir()}
    assert on_disk == schemas(), "run: python -m photolore.schemas docs/schemas"


def mostly(usual, *odd):
    return st.sampled_from([*usual * 6, *odd, None, True, {}, [[]], 7])


photo_fields = {
    "id": mostly(["p1", 12, 1.5, "é" * 1024], "", "x" * 1025),
    "tags": mostly([[], ["sky", 2021, 1.8, None], ["é" * 500] * 1000], ["x" * 501], ["x"] * 1001),
    "title": mostly(["", "Bridge", 1984]),
    "description": mostly(["Dusk", 0.5]),
    "exif": mostly([{"ExposureTime": 0.5}], "ISO"),
    "image": mostly(["a/b.jpg"]),
    "unknown": mostly(["anything"]),
}
label_fields = {
    "concepts": mostly([[], ["sky", None]], "sky"),
    "confirmed": mostly([[], [None], ["tree"]], [True]),
    "rejected": mostly([[], ["dog"]], "dog"),
    "batch": mostly(["vendor", 42], "x" * 1025),
}


@settings(max_examples=400)
@given(st.fixed_dictionaries({}, optional=photo_fields))
def test_a_photo_is_valid_exactly_when_it_is_accepted(event):
    _, errors = photo_decoder.decode_batch([encode(event)])
    assert VALID["photo"](event) == (not errors)


@settings(max_examples=400)
@given(st.fixed_dictionaries({"id": photo_fields["id"]}, optional=label_fields))
def test_a_labeled_photo_is_valid_exactly_when_it_is_accepted(vocabulary, event):
    admitted = Intake(vocabulary).admit([encode(event)], lambda at: Version("", at, 0))
    assert VALID["labeled-photo"](event) == (not admitted.errors)


@pytest.mark.parametrize("explain", [False, True])
def test_real_annotations_are_valid(vocabulary, explain):
    pipeline = pipeline_of(vocabulary, [(["sky", "blue"], ["sky"])], explain=explain)
    annotations = pipeline.annotate([Photo("p1", ("sky", "clouds")), Photo("p2")])
    assert annotations[0].concepts
    for annotation in map(json.loads, annotations.encoded):
        assert VALID["annotation"](annotation | {"added_later": 1})
        assert not VALID["annotation"](annotation | {"concepts": [{"id": "sky"}]})


@pytest.mark.parametrize("original", [b"{", b"\xff\xfe", b"x" * 200_000], ids=len)
@pytest.mark.parametrize("place", [Place("photos.labeled", 0, 3), Place(file="a.jsonl", line=2)])
def test_real_rejections_are_valid(original, place):
    assert VALID["rejection"](json.loads(encode(Rejection.of("json", "why", place, original))))
