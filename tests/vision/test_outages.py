"""A real S3 server that fails or hangs, and an image model that fails, through every way in."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.request import urlopen

import pytest

from photolore import Annotator
from tests.image_store import jpeg, needs_s3
from tests.support import as_json_lines, photolore
from tests.vision import samples  # noqa: F401 (skips without the extra)
from tests.workers import Outsider, WorkerProcess, eventually

pytestmark = needs_s3

LABELS = [
    {"id": f"p{number}", "tags": ["a"], "image": f"{number}.jpg", "concepts": [concept]}
    for number, concept in enumerate(["dog", "sky", "sky"] * 5)
]
RELABEL = {"id": "p11", "tags": ["b"], "image": "0.jpg", "concepts": ["dog"]}
REFERENCE = {"id": "r", "tags": ["dog"], "image": "1.jpg"}
# `photolore`, with a model that runs out of memory while a file exists.
FAILING_MODEL = """
import os, sys
from photolore.cli import main
from photolore.vision.image_models import ImageModel

flag, embed = sys.argv.pop(1), ImageModel.embed

def failing(self, squares):
    if os.path.exists(flag):
        raise RuntimeError("CUDA out of memory")
    return embed(self, squares)

ImageModel.embed = failing
main()
"""


@pytest.fixture
def settings(store, tiny_model, tmp_path):
    store.put({label["image"]: jpeg(label["image"]) for label in LABELS})
    (tmp_path / "concepts.txt").write_text("dog\nsky\n")
    vocabulary = tmp_path / "concepts.txt"
    return {"vocabulary": vocabulary, "images": store.root, "image_model": tiny_model}


@pytest.fixture
def options(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


@pytest.fixture
def serve(tmp_path, options):
    with ExitStack() as stack:
        yield lambda name, *more, **popen: stack.enter_context(
            WorkerProcess(tmp_path / name, *options, *more, **popen)
        )


@pytest.fixture
def clean(settings):
    """The fingerprints of a state that learned these events with no outage."""

    def fingerprints(labels, references=()):
        with Annotator(**settings) as annotator:
            assert not annotator.learn(labels).unseen
            annotator.learn(references, reference=True)
            status = annotator.status()
        return {name: getattr(status, name) for name in ("fingerprint", "references_fingerprint")}

    return fingerprints


def shows(worker, **expected):
    return eventually(lambda: expected.items() <= worker.status().items())


def metric(worker, name):
    with urlopen(f"http://127.0.0.1:{worker.port}/metrics") as got:
        lines = got.read().decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"photolore_{name} "))


def with_pixels(annotator):
    return sum(example.features is not None for example in annotator.dataset().examples())


def test_python_keeps_pixels_and_gets_the_missing_ones(store, settings, clean, tmp_path):
    with Annotator(tmp_path / "state", **settings) as annotator:
        annotator.learn(LABELS[:10])
        store.fault = 503
        assert len(annotator.learn(LABELS).unseen) == 15
        assert with_pixels(annotator) == 10
        assert annotator.fetch_images() == 15
    store.fault = None
    with Annotator(tmp_path / "state", **settings) as annotator:
        annotator.annotate([{"id": "asked"}])
        assert (with_pixels(annotator), annotator.status().awaited_images) == (15, 0)
        assert annotator.status().fingerprint == clean(LABELS)["fingerprint"]


def test_the_next_learn_gets_the_missing_images(store, options, clean, tmp_path):
    learn = ["learn", "--state", tmp_path / "state", *options, "-"]
    store.fault = 503
    done = photolore(*learn, stdin=as_json_lines(LABELS), status=1)
    assert "Still waiting for 15 images" in done.stderr
    store.fault = None
    photolore(*learn)
    status = json.loads(photolore("status", "--json", "--state", tmp_path / "state").stdout)
    assert status["fingerprint"] == clean(LABELS)["fingerprint"]


def test_workers_end_as_a_clean_run_would(store, serve, clean, broker, prefix):
    outsider = Outsider(broker.address, prefix)
    before = clean(LABELS[:10])
    after = clean([*LABELS[:14], RELABEL], [REFERENCE])
    first = serve("first", *outsider.options).ready()
    outsider.send("labeled", LABELS[:10])
    shows(first, **before)

    store.fault = 503
    outsider.send("labeled", LABELS[:10])
    shows(first, awaited_images=10, **before)
    outsider.send("labeled", [*LABELS[10:], RELABEL, ("p14", None)])
    outsider.send("reference", [REFERENCE])
    shows(first, photos=14, awaited_images=15)
    assert "the image store is failing" in first.status()["problem"]
    assert (metric(first, "problem"), metric(first, "awaited_images")) == (1, 15)

    first.kill()
    workers = [first.start(), serve("second", *outsider.options)]
    for worker in workers:
        shows(worker.ready(), awaited_images=15)
    store.fault = None
    for worker in workers:
        shows(
            worker, awaited_images=0, problem=None, model_fingerprint=after["fingerprint"], **after
        )
        assert metric(worker, "labels_total") == 0
    assert outsider.rejections() == []


def test_a_hanging_store_holds_up_only_photos_with_images(store, serve, broker, prefix):
    outsider = Outsider(broker.address, prefix)
    worker = serve("worker", *outsider.options).ready()
    store.fault = "hang"
    pictured = [{"id": f"i{number}", "image": f"{number % 15}.jpg"} for number in range(200)]
    newer = [("i0", None), {"id": "i1", "tags": ["sky"]}]
    plain = [{"id": f"t{number}", "tags": ["dog"]} for number in range(20)]
    outsider.send("unlabeled", [*pictured, *newer, *plain], partition=0)
    outsider.send("labeled", [*LABELS, {"id": "plain", "tags": ["a"], "concepts": []}], partition=0)
    outsider.annotations_of(*(photo["id"] for photo in plain))
    assert "i199" not in outsider.annotations()
    shows(worker, photos=16)
    assert "the image store" in worker.status()["problem"]

    stopped = time.monotonic()
    worker.terminate()
    assert time.monotonic() - stopped < 14  # less than one download may take

    store.fault = None
    shows(worker.start().ready(), awaited_images=0)
    outsider.annotations_of(*(photo["id"] for photo in pictured))
    eventually(lambda: outsider.annotations()["i0"] is None)
    worker.terminate()
    found = outsider.annotations()
    assert (found["i0"], found["i1"]["concepts"][0]["id"]) == (None, "sky")
    assert "image_error" not in found["i199"]


def test_a_failing_model_rejects_nothing(serve, clean, broker, prefix, tmp_path):
    outsider, flag = Outsider(broker.address, prefix), tmp_path / "out-of-memory"
    flag.touch()
    command = [sys.executable, "-c", FAILING_MODEL, flag]
    worker = serve("worker", *outsider.options, command=command).ready()
    outsider.send("labeled", LABELS)
    outsider.send("unlabeled", [{"id": "u", "tags": ["dog"], "image": "1.jpg"}])
    eventually(lambda: outsider.annotations() or outsider.rejections())
    assert outsider.rejections() == []
    assert "out of memory" in outsider.annotations()["u"]["image_error"]
    shows(worker, photos=15, sampled=1, awaited_images=16)
    assert "the image model is failing" in worker.status()["problem"]
    flag.unlink()
    shows(worker, problem=None, awaited_images=0, fingerprint=clean(LABELS)["fingerprint"])
    assert outsider.rejections() == []


def test_a_thumbnail_that_hangs_does_not_delay_the_exit(store, serve):
    worker = serve("worker", "--sample=0").ready()
    worker.ask("/upload", {"id": "u", "image": "1.jpg"})
    store.fault, requests = "hang", store.requests
    with ThreadPoolExecutor() as pool:
        pool.submit(worker.ask, "/page/thumbnail?id=u")
        eventually(lambda: store.requests > requests)
        stopped = time.monotonic()
        worker.terminate()
    assert time.monotonic() - stopped < 14


def test_an_embedded_worker_gets_its_images_after_a_restart(store, serve, clean):
    after = clean([*LABELS[:14], RELABEL])["fingerprint"]
    worker = serve("worker").ready()
    store.fault = "hang"
    assert worker.ask("/learn", [*LABELS, RELABEL])[0] == 200
    assert worker.ask("/forget", {"ids": ["p14"]})[0] == 204
    shows(worker, photos=14, awaited_images=14)
    with ThreadPoolExecutor() as pool:
        requests = store.requests
        stuck = [pool.submit(worker.ask, "/annotate", LABELS[number]) for number in range(5)]
        eventually(lambda: store.requests >= requests + 4)
        assert worker.ask("/explain", {"id": "t", "tags": ["dog"]})[0] == 200
        assert worker.ask("/upload", {"id": "t", "tags": ["dog"]})[0] == 200
        assert not any(future.done() for future in stuck)
        worker.terminate()
    store.fault = None
    shows(worker.start().ready(), awaited_images=0, model_fingerprint=after)
