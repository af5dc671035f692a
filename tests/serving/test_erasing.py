"""Erasing through running workers: what is left in their folders, their pages and Kafka's files."""

import json
import time
from contextlib import closing

import pytest

from photolore.client import Client
from photolore.state.store import State
from photolore.streams.topics import partition_of
from tests.support import photolore
from tests.traces import secret, traces
from tests.workers import eventually

ID, WORD, KEPT, BATCH = map(secret, range(4))
PHOTO = {"id": ID, "tags": [WORD, "dog"]}
OTHER = {"id": "other", "tags": [KEPT], "concepts": ["sky"]}
MINUTE_MS = 60_000


def held(worker):
    status = worker.status()
    return tuple(status.get(name) for name in ("photos", "references", "sampled"))


def shows(worker, photo_id):
    return worker.ask("/page/inspect", {"id": photo_id})[0] == 200


def post(worker, path, body):
    assert worker.ask(path, body)[0] in (200, 204)


def send_elsewhere(outsider, topic, event, minutes):
    """As a producer with another partitioner and a wrong clock would."""
    partition = (partition_of(event["id"].encode(), 2) + 1) % 2
    stamp = int(time.time() * 1000) + minutes * MINUTE_MS
    outsider.send(topic, [event], partition=partition, timestamp=stamp)


@pytest.fixture
def options(outsider, concepts):
    return [*outsider.options, "--vocabulary", concepts, "--partitions", 2]


def test_erasing_reaches_every_worker_and_kafkas_files(broker, outsider, serve, options, tmp_path):
    workers = [serve(*options, "--erase-within", 4, name=name) for name in ("one", "two")]
    one, two = (worker.ready() for worker in workers)
    outsider.configure("examples", max_compaction_lag_ms=1000, file_delete_delay_ms=0)
    outsider.send("labeled", [OTHER])
    send_elsewhere(outsider, "labeled", PHOTO | {"concepts": ["dog"], "batch": BATCH}, 50)
    send_elsewhere(outsider, "labeled", PHOTO | {"rejected": ["sky"]}, 50)
    send_elsewhere(outsider, "reference", PHOTO, 50)
    send_elsewhere(outsider, "unlabeled", PHOTO, 50)
    for worker in workers:
        eventually(lambda worker=worker: held(worker) == (2, 1, 1))
        post(worker, "/annotate", PHOTO)
        assert shows(worker, ID) and traces(worker.state, WORD)
    photolore("snapshot", tmp_path / "old.gz", "--state", one.state)

    def on_the_broker(*words):
        return traces(broker.data, *words, pattern=f"{outsider.prefix}.examples-*/*.log*")

    assert on_the_broker(WORD)
    post(one, "/erase?wait", {"ids": [ID]})
    assert traces(one.state, ID, WORD, BATCH) == []
    eventually(lambda: not traces(two.state, ID, WORD, BATCH))
    for worker in workers:
        assert held(worker) == (1, 0, 0) and not shows(worker, ID)
        assert traces(worker.state, KEPT)
    eventually(lambda: outsider.annotations() == {ID: None})
    assert "Annotated 0 photos" in photolore("reannotate", *outsider.options).stderr
    # No event follows, so the partitions are quiet.
    eventually(lambda: not on_the_broker(ID, WORD, BATCH))
    assert on_the_broker(KEPT)

    two.terminate()
    photolore("restore", tmp_path / "old.gz", "--state", tmp_path / "three" / "state")
    three = serve(*options, "--erase-within", 4, name="three").ready()
    assert held(three) == (1, 0, 0)
    eventually(lambda: not traces(three.state, ID, WORD, BATCH))

    send_elsewhere(outsider, "labeled", {"id": ID, "concepts": ["tree"]}, -50)
    eventually(lambda: held(one) == held(three) == (2, 0, 0))


async def test_a_forget_wins_over_labels_stamped_ahead(outsider, serve, options):
    worker = serve(*options).ready()
    ids = ["by command", "by request", "by client"]
    for photo_id in ids:
        send_elsewhere(outsider, "labeled", {"id": photo_id, "concepts": ["dog"]}, 50)
        send_elsewhere(outsider, "labeled", {"id": photo_id, "concepts": ["unknown"]}, 50)
        send_elsewhere(outsider, "reference", {"id": photo_id}, 50)
    eventually(lambda: held(worker)[:2] == (3, 3))
    photolore("forget", ids[0], *outsider.options)
    async with Client(outsider.address, outsider.prefix) as client:
        await client.forget(ids[2])
    worker.ask("/forget?wait", {"ids": [ids[1]]})
    assert held(worker)[:2] == (0, 0)
    outsider.rejections(at_least=3)
    assert "Left out 3" in photolore("rejections", "resend", *outsider.options).stderr


def test_commands_erase_withdraw_and_reannotate_chosen_photos(outsider, serve, options):
    worker = serve(*options).ready()
    ids = ["erased", "withdrawn", "again", "untouched"]
    outsider.send("labeled", [{"id": one, "concepts": ["dog"]} for one in ids])
    outsider.send("unlabeled", [{"id": one} for one in ids])
    outsider.send("labeled", [("untouched", None)], headers={"photolore-forget": b"\xff"})
    outsider.annotations_of(*ids)
    photolore("erase", "-", *outsider.options, stdin="erased\n")
    photolore("withdraw", "withdrawn", *outsider.options)
    done = photolore("reannotate", "again", "erased", *outsider.options)
    assert "Annotated 1 photo again.\nKafka holds no current upload of 1 photo." in done.stderr

    annotated = [
        json.loads(one.value())["id"] for one in outsider.messages("annotations") if one.value()
    ]
    assert sorted(annotated) == sorted([*ids, "again"])
    eventually(lambda: [*outsider.annotations().values()].count(None) == 2)
    eventually(lambda: held(worker) == (3, 0, 2))
    [rejection] = outsider.rejections(at_least=1)
    assert "photolore-forget" in rejection["reason"]


def test_an_embedded_worker_erases_and_compacts_while_it_runs(serve, concepts):
    worker = serve("--vocabulary", concepts).ready()
    post(worker, "/learn?wait", [PHOTO | {"concepts": ["dog"]}, OTHER | {"batch": BATCH}])
    post(worker, "/reference", PHOTO)
    post(worker, "/upload", PHOTO)
    eventually(lambda: held(worker) == (2, 1, 1))
    assert shows(worker, ID) and traces(worker.state, WORD)
    post(worker, "/erase?wait", {"ids": [ID]})
    assert traces(worker.state, ID, WORD) == []
    assert held(worker) == (1, 0, 0) and not shows(worker, ID)

    post(worker, "/forget", {"batch": BATCH})
    assert traces(worker.state, BATCH)
    photolore("compact", "--state", worker.state)
    assert traces(worker.state, BATCH, KEPT) == []

    post(worker, "/learn", PHOTO | {"concepts": ["dog"]})
    assert held(worker) == (1, 0, 0)
    worker.terminate()
    assert "Erased 1 photo" in photolore("erase", ID, "--state", worker.state).stderr
    assert traces(worker.state, ID, WORD) == []


def test_a_failing_compaction_is_a_problem_until_it_succeeds(serve, concepts):
    worker = serve("--vocabulary", concepts, "--erase-within", 1).ready()
    post(worker, "/learn", PHOTO | {"concepts": ["dog"]})
    with closing(State(worker.state / "set-aside-open")):
        assert worker.ask("/erase?wait", {"ids": [ID]})[0] == 503
        assert "set-aside-open is in use" in worker.status()["problem"]
        post(worker, "/annotate", OTHER)
    eventually(lambda: worker.status()["problem"] is None)
    assert traces(worker.state, ID, WORD) == []
