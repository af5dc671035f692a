"""Long-tailed photos to time with: a MIRFLICKR photo's tags and half of a raw Flickr photo's."""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
TRAIN = DATA / "mirflickr" / "train.jsonl"
LABELS_A_SECOND = 10
Event = dict[str, Any]


@cache
def read(path: Path) -> list[Event]:
    if not path.exists():
        raise SystemExit(f"the benchmarks need {path}")
    return msgspec.json.Decoder().decode_lines(path.read_bytes())


def _mixed(photos: list[Event], count: int, seed: int, novel: float) -> Iterator[Event]:
    chance, raw = random.Random(seed), read(DATA / "raw-tags" / "photos.jsonl")
    for number in range(count):
        photo, extra = chance.choice(photos), chance.choice(raw)["tags"]
        tags = photo["tags"] + [tag for tag in extra if chance.random() < 0.5]
        if chance.random() < novel:
            tags.append(f"{chance.choice(extra or ['tag'])}{chance.getrandbits(40):x}")
        yield photo | {"id": f"{seed}-{number}", "tags": tags}


def labeled(count: int, seed: int = 1, novel: float = 0) -> Iterator[Event]:
    """`novel` is the share of photos that also get a tag which no other has."""
    return _mixed(read(TRAIN), count, seed, novel)


def uploads(count: int, seed: int = 2, novel: float = 0) -> Iterator[Event]:
    for photo in _mixed(read(DATA / "mirflickr" / "test.jsonl"), count, seed, novel):
        del photo["concepts"]
        yield photo


def write(events: Iterable[Event], path: Path) -> Path:
    with path.open("wb") as lines:
        lines.writelines(msgspec.json.encode(event) + b"\n" for event in events)
    return path
