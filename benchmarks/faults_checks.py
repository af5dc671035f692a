"""What the fault suite checks: snapshots as it goes, and all the rest at its end."""

import shutil
from contextlib import closing
from threading import Lock

import numpy as np
from msgspec.structs import replace

from benchmarks.faults_load import ERASED_WORDS, KEPT_WORD, Repeating
from photolore.learning.counts import total
from photolore.learning.dataset import Dataset, example_hash, fingerprint_text
from photolore.learning.facts import settle
from photolore.methods import find_method
from photolore.settings import DEFAULT_METHOD
from photolore.state.backup import restore_snapshot, write_snapshot
from photolore.state.database import holds_state
from photolore.state.store import State
from tests.traces import traces

SECONDS_BETWEEN_SNAPSHOTS = 5


class Contents:
    """What a state folder holds."""

    def __init__(self, folder):
        self.labeled, self.references, self.sampled = {}, {}, {}
        self.fingerprint, self.is_whole = None, True
        with closing(State(folder, read_only=True)) as state:
            if state.vocabulary:
                self._read(state.view(), state.vocabulary)

    def _read(self, view, vocabulary):
        held = [settle(facts, vocabulary) for facts in view.facts()]
        self.labeled = _by_id(one.labeled for one in held)
        self.references = _by_id(one.reference for one in held)
        self.sampled, self.fingerprint = _by_id(view.sampled_examples()), view.fingerprint
        tally = find_method(DEFAULT_METHOD).tally
        self.is_whole = (
            (len(self.labeled), len(self.references), len(self.sampled))
            == (view.photos, view.references, view.sampled)
            and fingerprint_text(sum(map(example_hash, self.labeled.values()))) == view.fingerprint
            and _summed(view.tables(tally)) == _summed(Dataset.tables(view, tally))
        )
        """Its counts, fingerprint and tables are those of its photos."""


def _by_id(examples):
    return {example.photo.id: example for example in examples if example}


def _summed(tables):
    summed = {name: total(parts).as_dict() for name, parts in tables.items()}
    return {name: cells for name, cells in summed.items() if cells}


def _differing(ours, theirs):
    return [one for one in {*ours, *theirs} if not _is_same(ours.get(one), theirs.get(one))]


def _is_same(one, other):
    """An embedding's last digit can depend on the batch that its image was in."""
    if one and other and one.features and other.features:
        vectors = (np.frombuffer(each.features.embedding, np.float16) for each in (one, other))
        features = replace(one.features, embedding=other.features.embedding)
        return np.allclose(*vectors, atol=0.002) and replace(one, features=features) == other
    return one == other


class Snapshots(Repeating):
    """Backs up running workers, and restores each snapshot to see that it is whole."""

    def __init__(self, folder, workers, seed):
        super().__init__(seed)
        self._folder, self._workers = folder, workers
        self.taking = Lock()
        """Hold it to delete a worker's folder."""
        self.files, self.broken, self.held_erased_words = [], 0, False
        folder.mkdir()

    def step(self):
        state, restored = self.random.choice(self._workers).state, self._folder / "restored"
        file = self._folder / f"{len(self.files)}.gz"
        with self.taking:
            if not holds_state(state):
                return 1
            write_snapshot(state, file)
        restore_snapshot(file, restored)
        self.broken += not Contents(restored).is_whole
        self.held_erased_words |= bool(traces(restored, *ERASED_WORDS))
        shutil.rmtree(restored)
        self.files.append(file)
        return SECONDS_BETWEEN_SNAPSHOTS


def while_running(load, outsider, brokers, workers, clean):
    """What is not yet as promised, in words."""
    annotations = outsider.annotations()
    rejected = {rejection["original"] for rejection in outsider.rejections()}
    statuses = [worker.status() for worker in workers]
    places = [(worker.state, "*") for worker in workers] + [
        (broker.data, f"{outsider.prefix}.{topic}-*/*.log*")
        for broker in brokers.nodes
        for topic in ("examples", "control")
    ]
    return _in_words(
        {
            "uploads with no annotation": [
                one for one in load.uploaded if not (annotations.get(one) or one in load.withdrawn)
            ],
            "withdrawn or erased uploads that do not end in a null": [
                one for one in load.gone if annotations.get(one, 0) is not None
            ],
            "bad events that were not rejected": load.bad - rejected,
            "good events that were rejected": rejected - load.bad,
            "workers whose model is not that of the clean run": [
                one for one in statuses if one.get("model_fingerprint") != clean.fingerprint
            ],
            "workers that wait for images": [one for one in statuses if one.get("awaited_images")],
            "workers with another sample than the first": [
                one
                for one in statuses
                if one.get("references_fingerprint") != statuses[0].get("references_fingerprint")
            ],
            "files with words of erased photos": [
                file
                for folder, pattern in places
                for file in traces(folder, *ERASED_WORDS, pattern=pattern)
            ],
        }
    )


def when_stopped(load, worker, clean, sample_size):
    """What is wrong in a worker's folder, in words."""
    held = Contents(worker.state)
    wrong = _in_words(
        {
            "labeled photos unlike the clean run's": _differing(held.labeled, clean.labeled),
            "references unlike the clean run's": _differing(held.references, clean.references),
            "withdrawn or erased uploads in the sample": load.gone & held.sampled.keys(),
            "sampled uploads without their pixels": [
                name for name, one in held.sampled.items() if one.photo.image and not one.features
            ],
            "files with words of erased photos": traces(worker.state, *ERASED_WORDS),
        }
    )
    wrong += failed(
        {
            "its tables are not those of its photos": held.is_whole,
            "its sample has a wrong size": sample_size / 2 < len(held.sampled) <= sample_size,
            "the search misses a word that was kept": traces(worker.state, KEPT_WORD),
            "its log has a traceback": "Traceback" not in worker.log,
        }
    )
    return [f"{worker.state.parent.name}: {one}" for one in wrong]


def failed(checks):
    return [complaint for complaint, holds in checks.items() if not holds]


def _in_words(found):
    return [
        f"{len(some):,} {what}, such as {next(iter(some))}" for what, some in found.items() if some
    ]
