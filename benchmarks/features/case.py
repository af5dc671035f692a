"""One case's photos and vocabulary, and how its features are timed."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import workload
from benchmarks.speed.bench import CONCEPTS

Timings = Iterator[tuple[str, float]]
UPLOADS, EXPLAINED = 2_000, 100


class Size(NamedTuple):
    photos: int
    concepts: int
    is_cut: bool = False
    """Its fits are long, so it leaves out the rows that would only repeat one."""
    is_audited: bool = True
    """An audit is five fits or more."""

    def __str__(self) -> str:
        return f"{self.photos:,} photos, {self.concepts:,} concepts"


class Case:
    """24 concepts are MIRFLICKR's. More are the commonest tags: a photo shows those that it has."""

    def __init__(self, folder: Path, size: Size) -> None:
        self.folder, self.size, self.state = folder, size, folder / "state"
        self.vocabulary, self._names = "mirflickr", set()
        if size.concepts != len(CONCEPTS):
            self.vocabulary = str(folder / "vocabulary.txt")
            self._names = set(_commonest_words()[: size.concepts])
            Path(self.vocabulary).write_text("\n".join(sorted(self._names)))
        self.labeled_file = self.file("labeled", self.labeled(size.photos))
        self.uploads = list(workload.uploads(UPLOADS))
        self.learned_ids = (photo["id"] for photo in self.labeled(size.photos))
        """Each `forget` takes the next."""

    def labeled(self, count: int, seed: int = 1) -> Iterator[workload.Event]:
        for photo in workload.labeled(count, seed):
            if self._names:
                photo["concepts"] = sorted(self._names.intersection(photo["tags"]))
            yield photo

    def file(self, name: str, events: Iterable[workload.Event]) -> Path:
        return workload.write(events, self.folder / f"{name}.jsonl")


@cache
def _commonest_words() -> list[str]:
    uses = Counter(tag for photo in workload.labeled(50_000) for tag in photo["tags"])
    return [
        tag for tag, _ in uses.most_common() if tag.isascii() and tag.isalpha() and tag.islower()
    ]


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def warm(work: Callable[..., object], *arguments: object) -> float:
    work(*arguments)
    return timed(work, *arguments)
