import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.decoding import Unusable, either_decoder, encode
from photolore.errors import EventError, UsageError
from photolore.events.map_files import PRESETS
from photolore.events.mapping import PLAIN, EventMap, Skipped, Withdrawal

SITE = {
    "id": "asset.uuid",
    "tags": "asset.keywords[].name",
    "title": "asset.caption",
    "exif": "asset.exif",
    "keep": ["tenant"],
}
CLOUD_EVENT = {"specversion": "1.0", "id": "e1", "type": "photo.added", "source": "/site"}


def asset(**fields):
    return {"asset": {"uuid": "p1", "keywords": [{"name": "dog"}]} | fields}


def mapped(source, event, attributes=None):
    """What a map makes of an event: our fields, or what stands in its place."""
    event = event if isinstance(event, bytes) else encode(event)
    [made], _ = EventMap(source).apply([event], attributes and [attributes])
    return made if isinstance(made, Unusable) else json.loads(made)


def test_only_the_named_fields_are_read():
    event = asset(caption="Rex", exif={"ISO": 100, "GPSLatitude": 48.8}, owner="ann")
    assert mapped(SITE, event | {"tenant": "acme", "description": "not named"}) == {
        "id": "p1",
        "tags": ["dog"],
        "title": "Rex",
        "exif": {"ISO": 100},
        "kept": {"tenant": "acme"},
    }


def test_numbers_keep_their_spelling_and_nulls_are_absent():
    event = b'{"asset": {"uuid": 7, "caption": null, "keywords": [{"name": 1.80}, null, {}]}}'
    [made], ids = EventMap(SITE).apply([event])
    photo = either_decoder.decode(made)
    assert (ids, photo.id, photo.tags, photo.title) == (["7"], "7", ("1.80",), "")


def test_lists_add_up_and_of_texts_the_first_is_used():
    source = {"id": ["uuid", "pk"], "tags": ["own", "albums[].words"], "title": ["a", "b"]}
    event = {"pk": 3, "own": "dog, red ball", "albums": [{"words": ["sea", "sky"]}], "a": ""}
    assert mapped(source, event | {"b": "Rex"}) == {
        "id": "3",
        "tags": ["dog", "red ball", "sea", "sky"],
        "title": "Rex",
    }


@pytest.mark.parametrize("keywords", [[], None])
def test_a_photo_with_no_tags_is_still_a_photo(keywords):
    assert mapped(SITE, asset(keywords=keywords))["id"] == "p1"


@pytest.mark.parametrize(
    ("event", "code", "words"),
    [
        (
            {"asset": {"uuid": "p1", "words": ["dog"]}},
            "shape",
            r'none of "asset.keywords\[\].name"',
        ),
        (asset(keywords=[{"label": "dog"}]), "shape", "--map"),
        (asset(keywords="dog"), "shape", '"asset.keywords" does not fit --map: expected `array`'),
        (asset(uuid=None), "no_id", 'no id at "asset.uuid"'),
        ({"other": 1}, "no_id", "--map"),
        (b'{"gps": 48.85x', "json", r"not valid JSON: [^4]*\(byte 13\)$"),
        (b"[1]", "type", "a JSON object"),
        (asset(caption="x" * (1 << 20)), "limit", "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_map_cannot_read_is_refused_and_not_copied(event, code, words):
    made = mapped(SITE, event)
    assert made == b""
    with pytest.raises(EventError, match=words) as raised:
        either_decoder.decode(made)
    assert raised.value.code == code


def test_an_object_where_text_belongs_is_not_copied_for_its_rejection_to_show():
    event = asset(caption={"gps": 48.8}, keywords=[{"name": {"gps": 48.8}}])
    [made], _ = EventMap(SITE).apply([encode(event)])
    assert b"48.8" not in made
    with pytest.raises(EventError, match="wrong type"):
        either_decoder.decode(made)


def test_an_object_is_kept_without_positions_unless_they_are_named():
    place = {"lat": 48.8, "lng": 2.3, "city": "Paris", "pin": {"geoPoint": [1, 2], "homeLat": 1}}
    event = asset(exif={"ISO": 100, "Artist": "Ann"}, place=place, GPSPosition="48 2", latest=True)
    kept = mapped(SITE | {"keep": ["asset", "asset.place.lat", "absent"]}, event)["kept"]
    assert kept == {
        "asset": asset(exif={"ISO": 100}, place={"city": "Paris", "pin": {}}, latest=True)["asset"],
        "asset.place.lat": 48.8,
    }


@pytest.mark.parametrize("source", [SITE, *PRESETS, {"tags": "words", "title": "title"}])
def test_our_own_events_pass_any_map(source):
    correction = {"id": "p1", "tags": ["rex"], "title": "Rex", "confirmed": ["dog"]}
    assert mapped(source, correction) == correction


def test_a_cloud_events_attributes_are_the_same_in_both_modes():
    source = SITE | {"id": "ce_subject", "keep": "ce_source", "withdraw": {"ce_type": "gone"}}
    source["only"] = {"ce_type": ["photo.added"]}
    structured = CLOUD_EVENT | {"subject": "s1", "data": asset()}
    photo = {"id": "s1", "tags": ["dog"], "kept": {"ce_source": "/site"}}
    assert mapped(source, structured) == photo
    headers = {"ce_type": "photo.added", "ce_subject": "s1", "ce_source": "/site"}
    assert mapped(source, asset(), headers) == photo
    assert mapped(source, structured | {"type": "gone", "data": None}).id == "s1"
    assert isinstance(mapped(source, structured | {"type": "user.joined"}), Skipped)


def test_a_map_may_go_through_the_envelope_itself():
    source = {"id": "subject", "tags": "data.words"}
    event = CLOUD_EVENT | {"subject": "s1", "data": {"words": ["dog"]}}
    assert mapped(source, event) == {"id": "s1", "tags": ["dog"]}


@pytest.mark.parametrize("wrap", [dict, lambda change: {"schema": {}, "payload": change}])
def test_debeziums_changes_are_uploads_and_withdrawals(wrap):
    old, new = {"id": 7, "keywords": "dog,sea", "title": "Rex"}, {"id": 7, "keywords": None}
    created = mapped("debezium", wrap({"op": "c", "before": None, "after": old}))
    assert created == {"id": "7", "tags": ["dog", "sea"], "title": "Rex"}
    assert mapped("debezium", wrap({"op": "u", "before": old, "after": new})) == {"id": "7"}
    deleted = mapped("debezium", wrap({"op": "d", "before": {"id": 7}, "after": None}))
    assert (type(deleted), deleted.id) == (Withdrawal, "7")
    assert isinstance(mapped("debezium", wrap({"op": "t"})), Skipped)
    row = {"pk": 1, "words": ["dog"], "id": 9}
    own = {"extends": "debezium", "id": "pk", "tags": "words"}
    assert mapped(own, wrap({"op": "r", "after": row})) == {"id": "1", "tags": ["dog"]}


@pytest.mark.parametrize(
    ("annotations", "concepts"),
    [([], None), ([{"result": []}], None), ([{"result": [{"value": {"choices": []}}]}], [])],
)
def test_a_task_that_nobody_labeled_has_no_labels(annotations, concepts):
    task = {"id": 1, "data": {"image": "a.jpg"}, "annotations": annotations}
    assert mapped("label-studio", task).get("concepts") == concepts


@pytest.mark.parametrize(
    "key", [b"7", b'"7"', b'{"id": 7}', b'{"schema": {}, "payload": {"shard": 1, "id": 7}}']
)
def test_keys_name_the_photo(key):
    assert EventMap("debezium").id_in_key(key) == "7"


def test_a_key_with_another_column_than_the_ids_withdraws_nothing():
    with pytest.raises(EventError, match="`key` in --map"):
        EventMap(SITE).id_in_key(b'{"id": 7}')
    assert EventMap(SITE | {"key": "ref.id"}).id_in_key(b'{"ref": {"id": 7}}') == "7"
    with pytest.raises(EventError, match="binary"):
        PLAIN.id_in_key((7).to_bytes(8))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tag: words", "did you mean 'tags'"),
        ("asset.uuid: id", "left of the colon"),
        ("tags: keywords[*].name", "is not a path"),
        ("tags: [a[].b, c]", "needs quotes"),
        ("id: {a: b}", "takes a path"),
        ("withdraw: deleted", "a path and its value"),
        ("extends: other.yaml", "takes a preset"),
        ("", "must name fields"),
    ],
)
def test_a_wrong_map_is_refused_in_words(tmp_path, text, words):
    (file := tmp_path / "site.yaml").write_text(text)
    with pytest.raises(UsageError, match=f"site.yaml: .*{words}"):
        EventMap(file)


keys = st.sampled_from(
    [
        "asset",
        "uuid",
        "keywords",
        "name",
        "caption",
        "exif",
        "tenant",
        "id",
        "tags",
        "op",
        "after",
        "before",
        "data",
        "annotations",
        "result",
        "value",
        "choices",
        "specversion",
        "type",
        "schema",
        "payload",
        "date_taken",
        "Keywords",
    ]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.sampled_from(["", "d", "c"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=8,
)
MAPS = [PLAIN, EventMap(SITE), *map(EventMap, PRESETS)]


@given(st.lists(st.binary() | st.dictionaries(keys, values).map(encode), max_size=5))
def test_an_event_gets_the_same_in_any_batch(events):
    def outcomes(event_map, events):
        made, ids = event_map.apply(events)
        either_decoder.decode_batch(made)
        return [(one, str(getattr(one, "error", "")), ids[at]) for at, one in enumerate(made)]

    for event_map in MAPS:
        assert outcomes(event_map, events) == [outcomes(event_map, [one])[0] for one in events]
