"""Writes the files of this folder. Run it with release 0.1.0 (commit ce057c5) as the working
directory and on PYTHONPATH. The photos are model-written."""

import base64
import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from photolore import Annotator
from tests.kafka_broker import Broker
from tests.support import photolore
from tests.workers import Outsider, WorkerProcess, eventually

HERE = Path(__file__).parent
FIRST = """name: park
concepts:
  - id: animal
  - {id: dog, broader: animal}
  - id: sky
  - id: indoor
  - id: outdoor
exclusive: [[indoor, outdoor]]
"""
SECOND = FIRST.replace("- id: sky", "- {id: heaven, formerly: [sky]}\n  - id: tree")
BEFORE = [
    {"id": "rex", "tags": ["rex", "walk"], "concepts": ["dog", "outdoor"], "exif": {"ISO": 100}},
    {"id": "noon", "tags": ["blue"], "title": "Clouds at noon", "concepts": ["sky"]},
    {"id": "sofa", "tags": ["sofa"], "concepts": ["indoor"], "batch": "kept"},
    {"id": "sofa", "tags": ["sofa"], "concepts": ["dog"], "batch": "open"},
    {"id": "noon", "tags": ["blue"], "concepts": ["indoor"], "batch": "withdrawn"},
    {"id": "gone", "tags": ["secret"], "concepts": ["dog"]},
    {"id": "rex", "confirmed": ["sky"]},
    {"id": "cat", "tags": ["whiskers"], "confirmed": ["animal"], "rejected": ["dog"]},
    {"id": "torn", "tags": ["porch"], "confirmed": ["indoor"]},
    {"id": "torn", "tags": ["porch"], "confirmed": ["outdoor"]},
]
AFTER = [{"id": "oak", "tags": ["oak", "blue"], "concepts": ["tree", "heaven"]}]
REFERENCES = [{"id": "r1", "tags": ["rex", "ball"]}, {"id": "rex", "tags": ["rex", "park"]}]


def held(state):
    with Annotator(state, read_only=True) as annotator:
        view = annotator.dataset()
        return msgspec.to_builtins(
            {
                "examples": {one.photo.id: one for one in view.examples()},
                "references": list(view.reference_examples()),
                "status": annotator.status(),
            }
        )


def record_state(folder):
    state = folder / "state"
    with Annotator(state, folder / "first.yaml") as annotator:
        annotator.learn(BEFORE)
        annotator.learn(REFERENCES, reference=True)
        annotator.forget("gone")
        annotator.forget_batch("withdrawn")
    with Annotator(state, folder / "second.yaml") as annotator:
        annotator.learn(AFTER)
        annotator.prepare()
    photolore("snapshot", HERE / "snapshot.gz", "--state", state)
    with tarfile.open(HERE / "state.tar.gz", "w:gz") as packed:
        for file in state.rglob("*"):
            if file.is_file() and not file.name.startswith("LOG"):
                packed.add(file, file.relative_to(state))
    expected = held(state)
    with Annotator(state) as annotator:
        annotator.forget("torn")
        return expected | {"fingerprint_without_torn": annotator.status().fingerprint}


def record_topics(folder, address, expected):
    outsider = Outsider(address, "old")
    options = [*outsider.options, "--vocabulary", folder / "first.yaml"]
    with WorkerProcess(folder / "worker", *options) as worker:
        worker.ready().ask("/learn?wait=true", BEFORE)
        worker.ask("/reference?wait=true", REFERENCES)
        photolore("forget", "gone", *outsider.options)
        photolore("forget", "--batch", "withdrawn", *outsider.options)
        photolore("vocabulary", "apply", folder / "second.yaml", *outsider.options)
        worker.ask("/learn?wait=true", AFTER)
        eventually(lambda: held(worker.state)["status"] == expected["status"])
        eventually(lambda: any(one.value() is None for one in outsider.messages("examples")))
    return {
        topic: [
            [one.partition(), *(part and base64.b64encode(part).decode() for part in parts)]
            for one in outsider.messages(topic)
            for parts in [(one.key(), one.value())]
        ]
        for topic in ("examples", "control")
    }


if __name__ == "__main__":
    with TemporaryDirectory() as name, Broker(Path(name) / "kafka") as broker:
        (Path(name) / "first.yaml").write_text(FIRST)
        (Path(name) / "second.yaml").write_text(SECOND)
        expected = record_state(Path(name))
        (HERE / "held.json").write_text(json.dumps(expected) + "\n")
        topics = record_topics(Path(name), broker.address, expected)
        (HERE / "topics.json").write_text(json.dumps(topics) + "\n")
