"""Positions, names and unknown fields reach Kafka by no way in."""

import json

from tests.support import as_json_lines, photolore

PHOTO = {"id": "p1", "tags": ["rex"], "exif": {"ISO": 100}}
SENT = PHOTO | {"exif": {"GPSLatitude": 48.85, "Artist": "somebody", "ISO": 100}, "owner": "x"}


def test_http_and_publish_send_the_same_stripped_events(outsider, serve, concepts):
    worker = serve(*outsider.options, "--vocabulary", concepts).ready()
    for path, topic, options, labels in (
        ("/learn", "labeled", [], {"concepts": ["dog"]}),
        ("/reference", "reference", ["--reference"], {}),
        ("/upload", "unlabeled", [], {}),
    ):
        assert worker.ask(path, SENT | labels)[0] == 200
        photolore("publish", "-", *options, *outsider.options, stdin=as_json_lines([SENT | labels]))
        sent = [(one.key(), json.loads(one.value())) for one in outsider.messages(topic)]
        assert sent == [(b"p1", PHOTO | labels)] * 2
