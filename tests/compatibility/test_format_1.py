"""What release 0.1.0 stored opens whole. `format-1/record.py` made the files."""

import base64
import json
import tarfile
from pathlib import Path

import msgspec
import pytest

from photolore import Annotator
from photolore.learning.counts import total
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.methods import find_method
from tests.support import photolore
from tests.workers import Outsider, WorkerProcess

FILES = Path(__file__).parent / "format-1"
HELD = json.loads((FILES / "held.json").read_text())
# That release kept two verdicts that exclude each other. The later one counts now.
HELD["examples"]["torn"] |= {"concepts": ["outdoor"], "verdicts": [["outdoor", True]]}
EXAMPLES = msgspec.convert(list(HELD["examples"].values()), list[Example])
REFERENCES = msgspec.convert(HELD["references"], list[Example])


def tables_of(dataset):
    tables = dataset.tables(find_method("ridge").tally)
    return {name: cells for name in tables if (cells := total(tables[name]).as_dict())}


def assert_whole(annotator):
    view, status = annotator.dataset(), msgspec.to_builtins(annotator.status())
    recount = MemoryDataset(view.vocabulary, EXAMPLES, REFERENCES, view.judged_sets)
    assert (list(view.examples()), list(view.reference_examples())) == (EXAMPLES, REFERENCES)
    assert list(view.reviewed_examples()) == list(recount.reviewed_examples())
    assert status.items() >= (HELD["status"] | {"fingerprint": recount.fingerprint}).items()
    assert tables_of(view) == tables_of(recount)
    [annotation] = annotator.annotate([{"id": "noon", "tags": ["tree"]}])
    assert {one.id: one.source for one in annotation.concepts}["heaven"] == "label"


def assert_whole_and_teachable(state):
    with Annotator(state) as annotator:
        assert_whole(annotator)
        annotator.forget("torn")
        assert annotator.status().fingerprint == HELD["fingerprint_without_torn"]
        assert annotator.forget_batch("open") == 1
        shown = {one.photo.id: one.concepts for one in annotator.dataset().examples()}
        assert shown["sofa"] == ("indoor",)
    assert (state / "FORMAT").read_text() == "2\n"


def test_a_state_opens_for_reading_unchanged_and_then_for_writing(tmp_path):
    with tarfile.open(FILES / "state.tar.gz") as packed:
        packed.extractall(tmp_path, filter="data")
    with Annotator(tmp_path, read_only=True) as annotator:
        assert_whole(annotator)
    assert (tmp_path / "FORMAT").read_text() == "1\n"
    assert_whole_and_teachable(tmp_path)


def test_a_snapshot_is_restored(tmp_path):
    photolore("restore", FILES / "snapshot.gz", "--state", tmp_path / "state")
    assert_whole_and_teachable(tmp_path / "state")


@pytest.fixture
def old_group(broker, prefix):
    outsider = Outsider(broker.address, prefix)
    topics = json.loads((FILES / "topics.json").read_text())
    founding = json.loads(base64.b64decode(topics["control"][0][2]))
    for topic, partitions in (("examples", founding["example_partitions"]), ("control", 1)):
        outsider.create(topic, partitions, cleanup_policy="compact")
        producer = outsider.producer()
        for partition, *parts in topics[topic]:
            record = [part and base64.b64decode(part) for part in parts]
            outsider.send(topic, [record], producer, partition=partition)
    return outsider


def test_a_worker_rebuilds_from_the_topics(old_group, tmp_path):
    with WorkerProcess(tmp_path, *old_group.options) as worker:
        worker.ready()
        with Annotator(worker.state, read_only=True) as annotator:
            assert_whole(annotator)

        # With the second process, a photo's own labels hold too.
        assert worker.ask("/learn?wait=true", {"id": "rex", "cleared": ["heaven"]})[0] < 300
        old_group.send("unlabeled", [{"id": "rex", "tags": ["sky", "indoor"]}])
        concepts = old_group.annotations_of("rex")["rex"]["concepts"]
        assert {one["id"]: one["source"] for one in concepts} == dict.fromkeys(
            ["dog", "animal", "outdoor"], "label"
        )
    assert {"type": "format/2"} in [
        json.loads(one.value()) for one in old_group.messages("control")
    ]
