"""What the comparisons share: the files, both taught models, and the form of a result."""

import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import median

from benchmarks import peers
from benchmarks.speed import workload
from benchmarks.speed.processes import PHOTOLORE, seconds_of
from photolore.events import Photo
from photolore.learning.examples import Example
from photolore.vocabulary.loading import load_vocabulary

_VOCABULARY = load_vocabulary("mirflickr")
CONCEPTS = _VOCABULARY.ids


@dataclass
class Row:
    """One comparison. `ours` and `theirs` have a figure for each repeat, taken in turns."""

    what: str
    against: str
    unit: str
    target: float | None
    """The least ratio that meets it. A ratio above 1 is always in our favour."""
    ours: list[float] = field(default_factory=list)
    theirs: list[float] = field(default_factory=list)

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio < self.target

    @property
    def ratio(self) -> float:
        ratio = median(self.ours) / median(self.theirs)
        return ratio if self.unit.endswith("/s") else 1 / ratio


@dataclass
class Bench:
    folder: Path
    photos: int
    repeats: int

    @cached_property
    def uploads(self) -> Path:
        return workload.write(workload.uploads(self.photos), self.folder / "uploads.jsonl")

    @cached_property
    def labeled(self) -> Path:
        return workload.write(workload.labeled(self.photos), self.folder / "labeled.jsonl")

    @cached_property
    def state(self) -> Path:
        """Taught MIRFLICKR's training photos, as the rival is."""
        self.learn(workload.TRAIN, self.folder / "state")
        return self.folder / "state"

    @cached_property
    def rival_model(self) -> tuple[Path, float]:
        """The file, and the threshold that gives it its best F1."""
        trained = peers.train("fastText", examples_of(workload.read(workload.TRAIN)), CONCEPTS)
        trained.model.save_model(str(self.folder / "rival.bin"))
        return self.folder / "rival.bin", peers.CHOSEN["fastText"][peers.ALL]["threshold"]

    @staticmethod
    def learn(file: Path, state: Path) -> float:
        return seconds_of(*PHOTOLORE, "learn", file, "--vocabulary", "mirflickr", "--state", state)


def examples_of(events: list[workload.Event]) -> list[Example]:
    return [
        Example(Photo(one["id"], tuple(one["tags"])), tuple(one["concepts"]), _VOCABULARY.judged)
        for one in events
    ]


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
