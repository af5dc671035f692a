import json
import signal
import subprocess
import time

import pytest

from photolore.errors import UsageError
from photolore.events import LabeledPhoto, Photo
from tests.kafka_broker import Broker
from tests.support import PHOTOLORE, as_json_lines, free_port, photolore


def test_events_go_to_their_topics_and_bad_lines_are_named(peer, tmp_path):
    exif = {"ExposureTime": 0.5, "GPSLatitude": 40.4, "Artist": "A. Name"}
    events = [
        {"id": 1, "tags": ["sky", 2021], "concepts": ["sky"]},
        {"id": "none", "concepts": [], "batch": "own"},
        {"id": "verdict", "rejected": ["dog"]},
        {"tags": ["no id"]},
        {"id": "é", "exif": exif, "latitude": 40.4, "concepts": None},
        {"id": "typed", "concepts": "sky"},
    ]
    file = tmp_path / "photos.jsonl"
    file.write_text(as_json_lines(events) + "{broken\n")
    done = photolore("publish", file, "--batch", "vendor", *peer.options, status=1)
    assert f'{file}, line 4: the event has no "id"' in done.stderr
    assert f'{file}, line 6: "concepts" has the wrong type' in done.stderr
    assert f"{file}, line 7: the event is not valid JSON" in done.stderr
    assert f"3 photos to {peer.prefix}.labeled and 1 photo to" in done.stderr
    assert peer.read("labeled") == {
        "1": [{"id": "1", "tags": ["sky", "2021"], "concepts": ["sky"], "batch": "vendor"}],
        "none": [{"id": "none", "concepts": [], "batch": "own"}],
        "verdict": [{"id": "verdict", "rejected": ["dog"], "batch": "vendor"}],
    }
    assert peer.read("unlabeled") == {"é": [{"id": "é", "exif": {"ExposureTime": 0.5}}]}


@pytest.mark.parametrize("topic", ["reference", "unlabeled"])
def test_labels_can_be_left_behind(peer, topic):
    line = '{"id": "p1", "tags": ["sky"], "concepts": ["sky"]}'
    photolore("publish", "-", f"--{topic}", *peer.options, stdin=line)
    assert peer.read(topic) == {"p1": [{"id": "p1", "tags": ["sky"]}]}
    assert not peer.read("labeled")


def test_many_photos_arrive_once_and_in_order(peer):
    events = [{"id": f"p{n % 5000}", "title": f"{n:0200}"} for n in range(30_000)]
    photolore("publish", "-", *peer.options, stdin=as_json_lines(events))
    assert peer.read("unlabeled") == {f"p{n}": events[n::5000] for n in range(5000)}


def test_an_absent_broker_is_named():
    address = f"127.0.0.1:{free_port()}"
    done = photolore("publish", "-", "--broker", address, stdin='{"id": 1}', status=1)
    assert f"cannot reach Kafka at {address}" in done.stderr


def test_lines_of_a_pipe_go_at_once_and_ctrl_c_ends_the_wait(peer, client):
    command = [*PHOTOLORE, "publish", "-", *peer.options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b'{"id": "p1"}\n')
        process.stdin.flush()
        while not peer.read("unlabeled"):
            assert process.poll() is None
            time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 1
        assert b"Traceback" not in process.stderr.read()


@pytest.mark.kafka
def test_a_broker_that_dies_midway_leaves_a_place_to_resume_from(tmp_path):
    with Broker(tmp_path) as own:
        command = [*PHOTOLORE, "publish", "-", "--broker", own.address]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as process:
            process.stdin.write('{"id": "p1"}\n{}\n')
            process.stdin.flush()
            assert "line 2" in process.stderr.readline()
            own.kill()
            _, said = process.communicate('{"id": "p3"}\n', timeout=120)
    assert process.returncode == 1
    assert "Sent 1 photo to photos.unlabeled. From standard input, line 3 on" in said
    assert "Traceback" not in said


async def test_the_client_takes_structs_and_dicts(client, peer):
    photos = [Photo("a", ("sky",)), {"id": ""}, LabeledPhoto("b", concepts=("sky",))]
    published = await client.publish(photos, headers={"traceparent": "00-1"})
    assert published.sent == {"labeled": 1, "unlabeled": 1}
    assert [(one.code, one.source.line) for one in published.rejections] == [("no_id", 2)]
    await client.withdraw("a")
    await client.forget("b", 7)
    assert peer.read("unlabeled") == {"a": [{"id": "a", "tags": ["sky"]}, None]}
    assert peer.read("labeled") == {"b": [{"id": "b", "concepts": ["sky"]}, None], "7": [None]}
    assert peer.messages("unlabeled")[0].headers() == [("traceparent", b"00-1")]


async def test_the_size_limit_is_exact(client, peer):
    room = (1 << 20) - len(json.dumps({"id": "a", "title": ""}, separators=",:"))
    photos = [{"id": "a", "title": "x" * room}, {"id": "b", "title": "x" * (room + 1)}]
    published = await client.publish(photos)
    assert [one.code for one in published.rejections] == ["limit"]
    assert list(peer.read("unlabeled")) == ["a"]


async def test_wrong_calls_send_nothing(client, peer):
    for call in (
        client.publish({"id": "a"}),
        client.publish([{"id": "a"}], kind="upload"),
        client.publish([{"id": "a"}], kind="reference", batch="b"),
        client.withdraw(["a"]),
        client.forget(""),
    ):
        with pytest.raises(UsageError):
            await call
    published = await client.publish([{"id": "a"}], kind="labeled")
    assert [one.code for one in published.rejections] == ["no_labels"]
    assert not peer.read("unlabeled")
