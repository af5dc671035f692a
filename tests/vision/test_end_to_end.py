"""Real images and the real model, through the Python API, the command line and Kafka."""

import json
import subprocess
import time
import urllib.request
from contextlib import suppress

import pytest

from photolore import Annotator
from tests.consuming.kafka_peer import Peer
from tests.support import PHOTOLORE, free_port, json_lines, needs_shared, photolore
from tests.vision.samples import CAMERA, encoded, scene, stripes


@pytest.fixture
def vocabulary(tmp_path):
    (tmp_path / "concepts.txt").write_text("house\npattern\n")
    return tmp_path / "concepts.txt"


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for number in range(7):
        cut = scene().crop((3 * number, 2 * number, 320 - 4 * number, 240))
        (folder / f"house{number}.jpg").write_bytes(encoded(cut))
        (folder / f"pattern{number}.jpg").write_bytes(encoded(stripes(10 + number)))
    return folder


# With no words, only pixels tell these apart. Number 0 is kept back, to be asked about.
LABELED = [
    {"id": f"{concept}{number}", "image": f"{concept}{number}.jpg", "concepts": [concept]}
    for concept in ("house", "pattern")
    for number in range(1, 7)
]


def concept_ids(annotation):
    return [concept["id"] for concept in annotation["concepts"]]


@needs_shared
def test_the_eight_orientations_get_the_same_concepts():
    shown = {
        "sony-a550-day.jpg": ["sky"],
        "canon-7d.webp": ["sky", "clouds"],
        "ricoh-rr330-dusk.jpg": ["sky", "water", "sunset"],
        "fujifilm-s3pro-flower.jpg": ["flower"],
        "old-portrait.tiff": ["people", "portrait"],
        "orientation-1.jpg": ["people", "water"],
    }  # model-labelled
    with Annotator(vocabulary="mirflickr", images=CAMERA) as annotator:
        learned = annotator.learn(
            {"id": f"{copy}/{name}", "image": name, "concepts": concepts}
            for name, concepts in shown.items()
            for copy in range(5)
        )
        assert (learned.accepted, learned.unseen) == (30, {})
        *turned, flower = annotator.annotate(
            [{"id": number, "image": f"orientation-{number}.jpg"} for number in range(1, 9)]
            + [{"id": "flower", "image": "fujifilm-s3pro-flower.jpg"}]
        )
    for annotation in turned:
        assert {concept.id for concept in annotation.concepts} == {"people", "water"}
    assert flower.concepts[0].id == "flower"


def test_a_folder_of_images_is_annotated_by_its_pixels(tmp_path, vocabulary, photos):
    with Annotator(tmp_path / "state", vocabulary, images=photos) as annotator:
        annotator.learn(LABELED)
    done = photolore("annotate", "--state", tmp_path / "state", "--images", photos, photos)
    answers = {one["id"]: concept_ids(one) for one in json_lines(done.stdout)}
    assert len(answers) == 14
    assert (answers["house0.jpg"], answers["pattern0.jpg"]) == (["house"], ["pattern"])


def test_the_command_says_why_pixels_do_not_count(tmp_path, photos):
    command = ["annotate", "--state", tmp_path / "state", photos]
    assert "add --images" in photolore(*command).stderr
    assert "learn --reference" in photolore(*command, "--images", photos).stderr


def test_photos_with_images_go_through_kafka(broker, prefix, tmp_path, vocabulary, photos):
    peer, port = Peer(broker.address, prefix), free_port()
    options = ["--state", tmp_path / "state", "--vocabulary", vocabulary, "--images", photos]
    worker = subprocess.Popen([*PHOTOLORE, "serve", *peer.options, *options, f"--web-port={port}"])

    def wait_for(condition):
        deadline = time.monotonic() + 240
        while True:
            assert worker.poll() is None
            assert time.monotonic() < deadline
            with suppress(OSError):
                if found := condition():
                    return found
            time.sleep(0.5)

    def get(path):
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/{path}", timeout=30) as response:
            return response.read()

    def has_learned():
        status = json.loads(get("status"))
        return status["photos"] == 13 and status["fingerprint"] == status["model_fingerprint"]

    try:
        wait_for(lambda: get("ready") is not None)
        for event in [*LABELED, {"id": "lost", "image": "absent.jpg", "concepts": []}]:
            peer.send("labeled", event["id"], event)
        wait_for(has_learned)
        for id, image in [("a", "house0.jpg"), ("b", "pattern0.jpg"), ("c", "../concepts.txt")]:
            tags = ["house"] if id == "c" else []
            peer.send("unlabeled", id, {"id": id, "image": image, "tags": tags})
        answers = wait_for(lambda: len(found := peer.read("annotations")) == 3 and found)
    finally:
        worker.kill()
        worker.wait()
    house, pattern, outside = (answers[id][0] for id in "abc")
    assert (concept_ids(house), concept_ids(pattern)) == (["house"], ["pattern"])
    assert "image_error" not in house
    assert concept_ids(outside)[0] == "house"
    assert "below the image root" in outside["image_error"]
