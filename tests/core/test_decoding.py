import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.decoding import encode, labeled_decoder, photo_decoder
from photolore.errors import EventError
from photolore.events import MAX_EVENT_BYTES, Photo, Place, Rejection
from photolore.learning.facts import Version
from photolore.learning.intake import Intake
from photolore.vocabulary.loading import load_vocabulary


def test_numbers_are_read_as_their_text_and_nulls_as_absent():
    event = (
        b'{"id": 7, "tags": [2019, 1.80, null], "title": null, "exif": {"FNumber": 1.8}, "x": 1}'
    )
    assert photo_decoder.decode(event) == Photo("7", ("2019", "1.80"), exif={"FNumber": 1.8})


@pytest.mark.parametrize(
    ("event", "code", "words"),
    [
        (b'{"id": "a"', "json", "not valid JSON"),
        (b"", "json", "not valid JSON"),
        (b'{"id": "\xff"}', "json", "UTF-8"),
        (b'{"id": "a", "exif": {"a": ' + b"[" * 100_000, "json", "nested too deeply"),
        (b"[1]", "type", "must be a JSON object"),
        (b'{"tags": []}', "no_id", 'no "id"'),
        (b'{"id": ""}', "no_id", 'no "id"'),
        (b'{"id": true}', "type", '"id" has the wrong type'),
        (b'{"id": "a", "tags": "sky"}', "type", '"tags" has the wrong type'),
        (b'{"id": "a", "tags": ["x", {}]}', "type", r'"tags\[1\]" has the wrong type'),
        (encode({"id": "a", "tags": ["x"] * 1001}), "limit", "1,001 tags, past the limit of 1,000"),
        (encode({"id": "a", "tags": ["x" * 501]}), "limit", "500 characters a tag"),
        (encode({"id": "a", "title": "x" * MAX_EVENT_BYTES}), "limit", "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_event_is_refused_in_words(event, code, words):
    with pytest.raises(EventError, match=words) as raised:
        photo_decoder.decode(event)
    assert raised.value.code == code


def test_the_limits_themselves_are_allowed():
    assert len(photo_decoder.decode(encode({"id": "a", "tags": ["é" * 500] * 1000})).tags) == 1000


def test_a_label_outside_the_vocabulary_gets_the_nearest_name():
    events = [encode({"id": "a", "concepts": [name]}) for name in ("dgo", "Plant Life")]
    admitted = Intake(load_vocabulary("mirflickr")).admit(events, lambda at: Version("", at, 0))
    assert "the nearest is 'dog'" in str(admitted.errors[0])
    assert [fact.concepts for fact in admitted.facts] == [("plant_life",)]


fields = st.sampled_from(["id", "tags", "title", "exif", "image", "concepts", "confirmed", "batch"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
events = st.binary() | st.dictionaries(fields, values).map(lambda one: json.dumps(one).encode())


@given(st.lists(events, max_size=5))
def test_every_event_is_either_read_or_refused(batch):
    photos, errors = labeled_decoder.decode_batch(batch)
    assert len(photos) + len(errors) == len(batch)
    assert set(errors) <= set(range(len(batch)))


@given(st.binary(min_size=1, max_size=20), st.sampled_from([1, 200_000]))
def test_a_rejection_fits_its_topic_and_gives_back_the_original(piece, times):
    rejection = Rejection.of("json", "why", Place(file="f", line=1), piece * times)
    assert len(encode(rejection)) < 1_000_000
    assert rejection.truncated == (times > 1)
    assert rejection.truncated or rejection.original_bytes() == piece
