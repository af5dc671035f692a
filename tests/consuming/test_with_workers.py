"""The commands, the client and the example service, with a real `photolore serve`."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support import PHOTOLORE, as_json_lines, free_port, json_lines, photolore

EXAMPLE = [sys.executable, Path(__file__).parents[2] / "examples" / "search_index.py"]
FAUST_APP = [sys.executable, EXAMPLE[1].with_name("faust_app.py")]


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def worker(peer, tmp_path):
    """Yields a function that gives the worker's status."""
    port = free_port()
    options = ["--state", tmp_path / "state", "--vocabulary", "mirflickr", "--web-port", port]
    with running(*PHOTOLORE, "serve", *options, *peer.options) as process:

        def status():
            assert process.poll() is None
            try:
                with urlopen(f"http://127.0.0.1:{port}/status") as response:
                    return json.load(response)
            except OSError:
                return {}

        eventually(lambda: status().get("ready"), True, seconds=300)
        yield status


def eventually(look, expected, seconds=120):
    deadline = time.monotonic() + seconds
    while (seen := look()) != expected and time.monotonic() < deadline:
        time.sleep(0.3)
    assert seen == expected


def wait_for_model(worker, photos):
    def held():
        status = worker()
        return status["photos"], status["model_fingerprint"] == status["fingerprint"]

    eventually(held, (photos, True))


def publish(peer, events):
    photolore("publish", "-", *peer.options, stdin=as_json_lines(events))


def test_the_search_index_is_right_through_repeats_withdrawals_and_restarts(peer, worker, tmp_path):
    index = ["--index", tmp_path / "index.db"]
    follow = [*EXAMPLE, "follow", *index, *peer.options]

    def search(*concepts):
        done = subprocess.run([*EXAMPLE, "search", *concepts, *index], capture_output=True)
        return sorted(line["id"] for line in json_lines(done.stdout))

    uploads = [
        {"id": "both", "tags": ["dog", "flower"]},
        {"id": "edited", "tags": ["dog"]},
        {"id": "gone", "tags": ["dog"]},
        {"id": "late", "tags": ["zqxv"]},
    ]
    publish(peer, uploads * 2)
    with running(*follow):
        eventually(lambda: search("dog"), ["both", "edited", "gone"])
    assert search("dog", "flower") == ["both"]

    # All this happens while the service is down, after `kill -9`.
    peer.send("unlabeled", "gone", None)
    publish(peer, [{"id": "edited", "tags": ["flower"]}])
    labels = [{"id": f"d{n}", "tags": ["zqxv"], "concepts": ["dog"]} for n in range(40)]
    labels += [{"id": f"f{n}", "tags": ["flower"], "concepts": ["flower"]} for n in range(40)]
    labels += [{"id": f"b{n}", "tags": uploads[0]["tags"], "concepts": ["dog"]} for n in range(40)]
    publish(peer, labels)
    wait_for_model(worker, 120)
    assert "Annotated 3 photos again" in photolore("reannotate", *peer.options).stderr

    subprocess.run([*follow, "--to-end"], check=True)
    assert search("dog") == ["both", "late"]
    assert search("flower") == ["edited"]
    annotations = peer.read("annotations")
    assert annotations["gone"][-1] is None
    assert annotations["late"][0]["model"] != annotations["late"][-1]["model"]


def test_a_stock_faust_app_reads_annotations_and_withdrawals(peer, worker, tmp_path):
    environment = os.environ | {"PHOTOLORE_BROKER": peer.address, "PHOTOLORE_PREFIX": peer.prefix}
    publish(peer, [{"id": "p1", "tags": ["dog"]}])
    options = {"env": environment, "cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    with running(*FAUST_APP, "worker", "--without-web", **options) as app:
        assert "dog" in next(line for line in app.stderr if "p1 shows" in line)
        photolore("withdraw", "p1", *peer.options)
        assert any("p1 was withdrawn" in line for line in app.stderr)


async def test_a_photo_comes_back_with_its_tracing_headers(client, worker):
    start = await client.position()
    trace = {"traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"}
    await client.publish([{"id": "p1", "tags": ["sky"]}], headers=trace | {"cookie": "secret"})
    await client.withdraw("p1", headers=trace)
    updates = client.follow(start)
    annotated, withdrawn = await anext(updates), await anext(updates)
    await updates.aclose()
    assert "sky" in [concept.id for concept in annotated.annotation.concepts]
    assert (annotated.headers, withdrawn.headers, withdrawn.annotation) == (trace, trace, None)


def test_an_export_and_a_mended_rejection_give_the_group_the_same_photos(peer, worker, tmp_path):
    state = ["--state", tmp_path / "embedded"]
    labels = [
        {"id": 1, "tags": ["sky"], "concepts": ["sky"], "exif": {"ExposureTime": 0.5}},
        {"id": 1, "tags": ["sky", "cloud"], "concepts": ["clouds"], "batch": "vendor"},
        {"id": 1, "rejected": ["dog"]},
        {"id": 2, "title": "Grüße", "concepts": []},
    ]
    photolore("learn", "-", "--vocabulary", "mirflickr", *state, stdin=as_json_lines(labels))
    photolore("publish", "-", *peer.options, stdin=photolore("export", *state).stdout)

    publish(peer, [{"id": 3, "concepts": ["skye"]}])
    eventually(lambda: list(peer.read("rejected")), ["3"])
    assert "the nearest is 'sky'" in photolore("rejections", "list", *peer.options).stdout
    mended = photolore("rejections", "list", "--json", *peer.options).stdout.replace("skye", "sky")
    photolore("rejections", "resend", "-", *peer.options, stdin=mended)
    assert "Left out 1 event" in photolore("rejections", "resend", *peer.options).stderr

    photolore("learn", "-", *state, stdin='{"id": 3, "concepts": ["sky"]}')
    fingerprint = json.loads(photolore("status", "--json", *state).stdout)["fingerprint"]
    eventually(lambda: worker()["fingerprint"], fingerprint)
