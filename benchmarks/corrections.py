"""How long a consumer waits for a reviewer's correction.

python -m benchmarks.corrections [UPLOADS]

Two workers annotate that many uploads. Verdicts on their questions are then sent one at a time, as
the page sends them, and timed until a consumer of the annotations reads the corrected photo.
"""

import asyncio
import json
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from photolore.client import Client
from tests.kafka_broker import Broker
from tests.workers import Outsider, WorkerProcess, eventually

VERDICTS = 20
SUBJECTS = ("dog", "cat", "beach", "snow", "sunset", "car", "tree")


def confirm(worker, question):
    photo = question["photo"]
    statement = {"concept": question["concept"], "shown": True, "event": json.dumps(photo)}
    judgement = {"key": photo["id"], "id": photo["id"], "batch": "benchmark", "before": None}
    worker.ask("/page/verdicts", [judgement | {"statements": [statement], "is_upload": True}])


async def seconds_to_correct(address, worker, question):
    async with Client(address) as client:
        updates, began = client.follow(await client.position()), time.monotonic()
        sending = asyncio.create_task(asyncio.to_thread(confirm, worker, question))
        async for update in updates:
            given = {one.id: one.source for one in update.annotation.concepts}
            if update.id == question["photo"]["id"] and given.get(question["concept"]) == "verdict":
                seconds = time.monotonic() - began
                await asyncio.gather(sending, updates.aclose())
                return seconds


def main(uploads=200_000):
    with TemporaryDirectory() as scratch, Broker(Path(scratch, "kafka")) as broker:
        outsider = Outsider(broker.address, "photos")
        with (
            WorkerProcess(Path(scratch, "a"), *outsider.options) as first,
            WorkerProcess(Path(scratch, "b"), *outsider.options) as second,
        ):
            workers = first.ready(), second.ready()
            for start in range(0, uploads, 50_000):
                numbers = range(start, min(start + 50_000, uploads))
                tags = ([SUBJECTS[n % len(SUBJECTS)], f"album{n % 500}"] for n in numbers)
                photos = [{"id": f"p{start + at}", "tags": one} for at, one in enumerate(tags)]
                outsider.send("unlabeled", photos)
            eventually(lambda: sum(one.annotated() for one in workers) >= uploads)
            eventually(lambda: first.status()["sampled"] == min(uploads, 20_000))
            times = [
                asyncio.run(seconds_to_correct(broker.address, workers[at % 2], question))
                for at, question in enumerate(first.ask(f"/review?limit={VERDICTS + 2}")[1])
            ]
    cold, warm = times[:2], times[2:]
    print(f"each worker's first, with no page open before: {cold[0]:.2f} s, {cold[1]:.2f} s")
    print(f"the next {len(warm)}: median {statistics.median(warm):.2f} s, most {max(warm):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
