"""One case's photos and vocabulary, and how its features are timed."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from PIL import Image
from wordfreq import top_n_list

from benchmarks.speed import workload
from benchmarks.speed.bench import CONCEPTS
from photolore.settings import DEFAULT_SAMPLE

Timings = Iterator[tuple[str, float]]
UPLOADS, EXPLAINED, QUESTIONS, WORDS = 2_000, 100, 100, 20
_XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


class Rows(IntEnum):
    FEW = 1
    """Learning, and the first answers."""
    USUAL = 2
    ALL = 3
    """Also the lesser methods, and the rows that mostly repeat a fit which another shows."""


class Size(NamedTuple):
    photos: int
    concepts: int
    rows: Rows = Rows.ALL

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
        references = workload.uploads(min(size.photos, DEFAULT_SAMPLE), seed=5, novel=0.1)
        self.reference_file = self.file("references", references)
        self.uploads = list(workload.uploads(UPLOADS))
        self.learned_ids = (photo["id"] for photo in self.labeled(size.photos))
        """Whatever forgets or erases takes the next."""

    def labeled(self, count: int, seed: int = 1) -> Iterator[workload.Event]:
        for photo in workload.labeled(count, seed):
            if self._names:
                photo["concepts"] = sorted(self._names.intersection(photo["tags"]))
            yield photo

    def file(self, name: str, events: Iterable[workload.Event]) -> Path:
        return workload.write(events, self.folder / f"{name}.jsonl")

    def described(self, language: str, seed: int) -> list[workload.Event]:
        """The uploads, with descriptions of a language's common words, drawn by Zipf's law."""
        words = top_n_list(language, 20_000)
        shares = [1 / rank for rank in range(1, len(words) + 1)]
        drawn = random.Random(seed).choices(words, shares, k=WORDS * UPLOADS)
        return [
            photo | {"description": " ".join(drawn[at::UPLOADS])}
            for at, photo in enumerate(self.uploads)
        ]

    def image_folder(self) -> Path:
        """Small JPEGs, with the uploads' tags as their keywords."""
        (folder := self.folder / "images").mkdir()
        for photo in workload.uploads(self.size.photos // 100):
            packet = _XMP.format(
                "".join(f"<rdf:li>{escape(tag)}</rdf:li>" for tag in photo["tags"])
            )
            Image.new("RGB", (64, 64)).save(folder / f"{photo['id']}.jpg", xmp=packet.encode())
        return folder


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
