"""What JSON is read with no map: a table's field names, and events in envelopes."""

import base64

import pytest

from photolore.decoding import either_decoder, encode, labeled_decoder, photo_decoder
from photolore.errors import EventError
from photolore.events import Photo

DOG = {"id": "p1", "tags": ["dog"]}
CLOUD_EVENT = {"specversion": "1.0", "id": "event-7", "type": "photo.added", "source": "/site"}


@pytest.mark.parametrize(
    ("event", "photo"),
    [
        ({"id": "p1", "keywords": ["dog", 2023]}, Photo("p1", ("dog", "2023"))),
        ({"photo_id": 7, "Keywords": "dog; red ball"}, Photo("7", ("dog", "red ball"))),
        ({"id": "p1", "tags": [], "caption": "A dog"}, Photo("p1", description="A dog")),
        ({"id": "p1", "title": "Rex", "file": {"bytes": 5}}, Photo("p1", title="Rex")),
        ({"id": "p1", "owner": "ann", "views": 3}, Photo("p1")),
        (
            {"SourceFile": "a/1.jpg", "IPTC:Keywords": "dog", "XMP:Subject": ["sea"], "ISO": 200},
            Photo("a/1.jpg", ("dog", "sea"), exif={"ISO": 200}, image="a/1.jpg"),
        ),
    ],
)
def test_json_takes_the_names_of_a_header(event, photo):
    assert photo_decoder.decode(encode(event)) == photo


def test_another_name_gives_labels_only_to_what_is_sent_to_be_learned():
    event = encode({"id": "p1", "keywords": ["rex"], "category": "dog"})
    assert labeled_decoder.decode(event).concepts == ("dog",)
    assert not either_decoder.decode(event).has_labels
    assert labeled_decoder.decode(encode(DOG | {"labels": ["dog"]})).concepts == ("dog",)


@pytest.mark.parametrize(
    "event",
    [
        CLOUD_EVENT | {"data": DOG},
        CLOUD_EVENT | {"data": encode(DOG).decode()},
        CLOUD_EVENT | {"data_base64": base64.b64encode(encode(DOG)).decode()},
        CLOUD_EVENT | {"subject": "p1", "data": {"schema": {}, "payload": DOG}},
        {"schema": {"type": "struct"}, "payload": DOG},
    ],
)
def test_envelopes_are_taken_off(event):
    assert photo_decoder.decode(encode(event)) == Photo("p1", ("dog",))


@pytest.mark.parametrize(
    "event",
    [
        {"id": 1, "data": {"tags": ["dog"]}},
        {"id": "p1", "stichworte": "Hund, Strand"},
        {"id": "p1", "tags": [{"tag": "dog"}]},
        {"asset": DOG},
        {"before": None, "after": DOG, "op": "c"},
        CLOUD_EVENT | {"data": {"asset": DOG}},
    ],
)
def test_an_event_of_another_shape_is_refused_with_a_word_of_maps(event):
    with pytest.raises(EventError, match="--map"):
        photo_decoder.decode(encode(event))


def test_a_framed_value_is_refused_with_a_word_of_the_registry():
    with pytest.raises(EventError, match="--schema-registry"):
        photo_decoder.decode(b"\0\0\0\0\x07\x04p1\xff")
