"""A site's own topics, written and read by a client that shares no code with ours."""

import json

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import SerializationContext

from photolore.errors import BrokerError, UsageError
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from tests.schema_registry import SchemaRegistry
from tests.support import as_json_lines, json_lines, photolore
from tests.workers import eventually

pytestmark = pytest.mark.kafka

MAP = """\
id: asset.uuid
tags: asset.keywords[].name
exif: asset.exif
keep: [tenant]
withdraw: {ce_type: photo.deleted}
"""
CLOUD_EVENT = {"specversion": "1.0", "id": "e1", "type": "photo.added", "source": "/site"}
ANY_OBJECT = '{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}'
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


def record(name, /, **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": field, "type": kind} for field, kind in fields.items()],
    }


def upload(photo_id, tag, **more):
    return {"tenant": "acme", "asset": {"uuid": photo_id, "keywords": [{"name": tag}]} | more}


def concepts_of(annotations):
    return {
        photo_id: one and [concept["id"] for concept in one["concepts"]]
        for photo_id, one in annotations.items()
    }


@pytest.fixture
def registry():
    with SchemaRegistry() as registry:
        yield registry


@pytest.fixture
def site(outsider, tmp_path):
    """The options for a site's topic of uploads, `media`."""
    outsider.create("media", partitions=3)
    (tmp_path / "site.yaml").write_text(MAP)
    topic = f"unlabeled={outsider.prefix}.media"
    return [*outsider.options, "--topic", topic, "--map", tmp_path / "site.yaml"]


def test_nested_json_and_cloud_events_are_served_and_their_topic_is_only_read(
    outsider, serve, concepts, site, tmp_path
):
    gps = {"GPSLatitude": 48.8584}
    events = [
        upload("nested", "dog", exif=gps),
        CLOUD_EVENT | {"data": upload("structured", "sky")},
        upload("gone", "dog"),
        CLOUD_EVENT | {"type": "photo.deleted", "data": {"asset": {"uuid": "gone"}}},
        upload("long", "x" * 501, exif=gps),
        {"photo": {"uuid": "moved", "words": "tree", "exif": gps}},
        *[upload(f"backlog{number}", "tree") for number in range(300)],
        upload("erased", "dog"),
    ]
    outsider.send("media", [("acme", json.dumps(event)) for event in events])
    binary = {"ce_specversion": "1.0", "ce_type": "photo.added", "traceparent": "00-a-b-01"}
    outsider.send("media", [(None, json.dumps(upload("binary", "tree")))], headers=binary)
    outsider.send("media", [("null", json.dumps(upload("null", "sky"))), ("null", None)])
    sent = len(outsider.messages("media"))

    shown = photolore("preview", "-n", 3, *site).stdout
    assert '{"id":"binary","tags":["tree"],"kept":{"tenant":"acme"}}' in shown
    assert "withdraws 'null'" in shown
    assert outsider.topics() == {"media"}

    photolore("erase", "erased", *site)
    worker = serve(*site, "--vocabulary", concepts).ready()
    right = {"nested": ["dog"], "structured": ["sky"], "binary": ["tree"]}
    right |= dict.fromkeys(["gone", "null", "erased"])
    eventually(lambda: concepts_of(outsider.annotations()).items() >= right.items())
    assert outsider.annotations()["nested"]["kept"] == {"tenant": "acme"}
    rejections = outsider.rejections(2)
    assert [one["code"] for one in rejections] == ["limit", "no_id"]
    assert eventually(lambda: worker.status()["sampled"]) > 0
    for topic in ("rejected", "annotations", "examples"):
        assert not any(b"GPS" in (one.value() or b"") for one in outsider.messages(topic))

    assert worker.ask("/annotate", upload("asked", "dog"))[1]["kept"] == {"tenant": "acme"}
    assert worker.ask("/upload", [upload("http", "sky"), events[3]])[0] == 200
    assert worker.ask("/withdraw", {"ids": ["structured"]})[0] == 204
    correction = {"id": "nested", "tags": ["dog"], "confirmed": ["sky"]}
    assert worker.ask("/learn?reannotate", correction)[0] == 200
    photolore("publish", "-", *site, stdin=as_json_lines([upload("published", "dog")]))
    again = photolore("reannotate", "binary", "gone", "structured", "erased", *site)
    assert "Annotated 1 photo again" in again.stderr
    assert "Annotated 0 photos" in photolore("reannotate", "binary", *outsider.options).stderr
    (tmp_path / "site.yaml").write_text("id: photo.uuid\ntags: photo.words")
    photolore("rejections", "resend", "--code", "no_id", *site)
    right |= {"http": ["sky"], "published": ["dog"], "moved": ["tree"]}
    right |= {"structured": None, "nested": ["sky", "dog"]}
    eventually(lambda: concepts_of(outsider.annotations()).items() >= right.items())
    assert outsider.annotations()["nested"]["kept"] == {"tenant": "acme"}
    assert len(outsider.messages("media")) == sent


def test_debeziums_changes_annotate_teach_withdraw_and_forget(outsider, serve, concepts):
    def change(op, row):
        key = {"schema": {"type": "struct"}, "payload": {"id": row["id"]}}
        rows = {"before": None, "after": row} if op != "d" else {"before": row, "after": None}
        value = json.dumps({"schema": {"type": "struct"}, "payload": rows | {"op": op}})
        return [(json.dumps(key), value), *[(json.dumps(key), None)] * (op == "d")]

    options = [*outsider.options, "--map", "debezium"]
    for kind, table in (("unlabeled", "db.photos"), ("labeled", "db.labels")):
        outsider.create(table, partitions=2, cleanup_policy="compact")
        options += ["--topic", f"{kind}={outsider.prefix}.{table}"]
    for op, row in [
        ("r", {"id": 1, "keywords": "dog"}),
        ("c", {"id": 2, "keywords": "dog"}),
        ("u", {"id": 1, "keywords": "sky, blue"}),
        ("d", {"id": 2}),
    ]:
        outsider.send("db.photos", change(op, row))
    for number in (7, 8, 9):
        outsider.send("db.labels", change("c", {"id": number, "tags": "rex", "labels": "dog"}))
    outsider.send("db.labels", change("d", {"id": 7}))
    photolore("forget", "8", *options)
    worker = serve(*options, "--vocabulary", concepts).ready()
    eventually(lambda: concepts_of(outsider.annotations()) == {"1": ["sky"], "2": None})
    assert worker.status()["photos"] == 1
    assert outsider.rejections() == []


def test_avro_goes_in_and_out_and_waits_for_its_registry(outsider, serve, concepts, site, registry):
    client = SchemaRegistryClient({"url": registry.url})

    def framed(subject, schema, value):
        context = SerializationContext(f"{outsider.prefix}.{subject}", "value")
        schema = schema if isinstance(schema, Schema) else json.dumps(schema)
        return AvroSerializer(client, schema, conf=BY_TOPIC)(value, context)

    def annotations():
        read = AvroDeserializer(client, conf=BY_TOPIC)
        return {one.key().decode(): read(one.value()) for one in outsider.messages("annotations")}

    word = f"{outsider.prefix}.word"
    client.register_schema(word, Schema(json.dumps(record("Word", name="string")), "AVRO"))
    asset = record("Asset", uuid="string", keywords={"type": "array", "items": "Word"})
    text = json.dumps(record("Upload", tenant=["null", "string"], asset=asset))
    schema = Schema(text, "AVRO", [SchemaReference("Word", word, 1)])
    key = framed("keys", record("Key", uuid="string"), {"uuid": "gone"})
    json_id = client.register_schema(f"{word}-json", Schema(ANY_OBJECT, "JSON"))
    events = [
        (None, framed("media", schema, upload("avro", "dog"))),
        (None, json_id.to_bytes(5) + json.dumps(upload("json", "sky")).encode()),
        (key, framed("media", schema, upload("gone", "dog"))),
        (key, None),
    ]
    bad = [(None, events[0][1][:8]), (None, (10**6).to_bytes(5) + b"unknown")]

    site = [*site, "--schema-registry", registry.url.replace("//", "//ann:hunter2@")]
    worker = serve(*site, "--annotation-format", "avro", "--vocabulary", concepts).ready()
    registry.is_down = True
    outsider.send("media", events + bad)
    assert "schema registry" in eventually(lambda: worker.status()["problem"])
    assert outsider.messages("annotations") == outsider.rejections() == []

    registry.is_down = False
    right = {"avro": ["dog"], "json": ["sky"], "gone": None}
    eventually(lambda: concepts_of(annotations()) == right)
    assert annotations()["avro"]["kept"] == {"tenant": "acme"}
    assert [one["code"] for one in outsider.rejections(2)] == ["schema"] * 2
    assert worker.status()["problem"] is None
    assert "hunter2" not in worker.log
    watched = json_lines(photolore("watch", "--to-end", *site).stdout)
    assert {one["id"] for one in watched} == right.keys()


async def test_a_missing_topic_of_the_site_is_not_created(outsider):
    topic = {"unlabeled": f"{outsider.prefix}.absent"}
    with pytest.raises(BrokerError, match="never created"):
        async with open_cluster(Connection(outsider.address, outsider.prefix, topic=topic)):
            pass
    assert "absent" not in outsider.topics()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"topic": {"uploads": "media"}}, "names one of labeled"),
        ({"topic": {"unlabeled": "photos.unlabeled"}}, "uses that topic already"),
        ({"topic": {"unlabeled": "media", "annotations": "media"}}, "uses that topic already"),
        ({"annotation_format": "avro"}, "needs --schema-registry"),
    ],
)
def test_wrong_settings_are_refused(fields, words):
    with pytest.raises(UsageError, match=words):
        Connection("127.0.0.1:9092", **fields)
