"""How time, disk and memory grow with labels and annotations: `python -m benchmarks.growth`."""

import argparse
import shutil
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import workload
from benchmarks.speed.bench import Bench
from benchmarks.speed.on_kafka import Stream, pairs_of
from benchmarks.speed.processes import (
    PHOTOLORE,
    free_port,
    mebibytes,
    peak_mebibytes,
    seconds_of,
    serving,
    wait_until,
    watching_memory,
)
from photolore.streams.local_broker import LocalBroker

NOVEL = 0.1
"""The share of photos with a tag that no other has, so that new tags never run out."""
_ROUNDS = 10


def learning(folder: Path, most: int) -> Path:
    """Returns the largest file."""
    print(
        "| labeled photos | seconds | µs a photo | disk, MiB | bytes a photo |\n"
        + "| --- " * 5
        + "|"
    )
    for photos in (most // 10, most // 3, most):
        file = workload.write(workload.labeled(photos, novel=NOVEL), folder / "labeled.jsonl")
        seconds = Bench.learn(file, folder / "state")
        disk = sum(one.stat().st_size for one in (folder / "state").rglob("*") if one.is_file())
        figures = (photos, seconds, 1e6 * seconds / photos, disk / 2**20, disk / photos)
        print("| " + " | ".join(f"{figure:,.0f}" for figure in figures) + " |", flush=True)
        shutil.rmtree(folder / "state")
    return file


def working(folder: Path, labeled: Path, photos: int) -> None:
    """One worker learns the file through Kafka, then annotates ten times as many photos while
    a few more labels arrive."""
    with (
        LocalBroker(folder / "kafka", free_port()) as broker,
        closing(Stream(broker.address)) as stream,
        watching_memory() as at_once,
    ):
        to = ("--broker", stream.broker, "--prefix", stream.prefix)
        seconds_of(*PHOTOLORE, "publish", labeled, *to)
        started = time.perf_counter()
        with serving("--state", folder / "worker", "--vocabulary", "mirflickr", *to) as (worker, _):
            print(
                f"\nA worker learned them through Kafka in {time.perf_counter() - started:.0f} s."
            )
            print(f"Its processes' peaks until then add up to {peak_mebibytes(worker):,.0f} MiB.")
            print(f"The most at one time: {at_once()}.")
            usual, memory = pairs_of(workload.uploads(int(photos * (1 - NOVEL)))), []
            for turn in range(1, _ROUNDS + 1):
                novel = workload.uploads(photos - len(usual), seed=100 + turn, novel=1)
                stream.send("unlabeled", usual + pairs_of(novel))
                stream.send("labeled", pairs_of(workload.labeled(100, seed=200 + turn)))
                stream.producer.flush()
                wait_until(lambda due=turn * photos: stream.count() >= due, worker, pause=0.5)
                memory.append(f"{mebibytes(worker):,.0f}")
            print(f"Its MiB after each {photos:,} annotations: {', '.join(memory)}.")
            print(f"Their peaks while annotating add up to {peak_mebibytes(worker):,.0f} MiB.")
            print(f"The most at one time: {at_once()}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.growth", description=__doc__)
    parser.add_argument("--photos", type=int, default=1_000_000)
    photos = parser.parse_args().photos
    with TemporaryDirectory(prefix="photolore-growth-") as folder:
        working(Path(folder), learning(Path(folder), photos), photos)


if __name__ == "__main__":
    main()
