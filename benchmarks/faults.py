"""The fault suite: three workers under load on a real broker, and all that can happen to them.

python -m benchmarks.faults [--kills 50] [--seed 1] [--break-commit-order]

It passes if every upload ends annotated or withdrawn, every bad event is rejected, and every
worker's fingerprint and tables equal those of a clean run. With --break-commit-order the workers
commit before they handle, and it should fail.
"""

import argparse
import random
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults_load import CONCEPTS, Load
from photolore.counts import total
from photolore.methods import find_method
from photolore.settings import DEFAULT_METHOD
from photolore.state.store import State
from photolore.streams.lease import SESSION_SECONDS
from tests.kafka_broker import Broker
from tests.support import PHOTOLORE
from tests.workers import Outsider, WorkerProcess

COMMITTING_FIRST = """
from photolore.cli import main
from photolore.streams.feed import Feed

hand = Feed._hand

async def commit_then_hand(feed, put, tenure, records, ends):
    tenure.handled |= ends
    await feed._commit(tenure)
    await hand(feed, put, tenure, records, ends)

Feed._hand = commit_then_hand
main()
"""
KILLS_PER_ROUND_OF_OTHERS = 16
SECONDS_TO_SETTLE = 120


class Faults:
    """Each public method is a fault, and leaves three workers running or starting."""

    def __init__(self, broker, workers, seed):
        self.broker, self.workers, self.random = broker, workers, random.Random(seed)
        self.done = Counter()

    def kill(self):
        # Mostly at work, and sometimes while it starts or rebuilds.
        victims = self.random.sample(self.workers, self.random.choice([1, 1, 2, 2, 3]))
        if self.random.random() < 0.75:
            self._wait_for_work(victims[0])
        for victim in victims:
            time.sleep(self.random.uniform(0, 1.5 / len(victims)))
            victim.kill()
            victim.start()
            self.done["kill -9"] += 1

    def _wait_for_work(self, worker):
        """Until it annotates; or for a while, as that may be left to the others."""
        worker.ready()
        deadline, before = time.monotonic() + 2 * SESSION_SECONDS, worker.annotated()
        while worker.annotated() == before and time.monotonic() < deadline:
            time.sleep(0.05)

    def leave_and_join(self):
        worker = self.random.choice(self.workers).ready()
        worker.terminate()
        time.sleep(self.random.uniform(0, 2))
        worker.start()

    def pause(self):
        worker = self.random.choice(self.workers)
        self._wait_for_work(worker)
        worker.process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 4)
        worker.process.send_signal(signal.SIGCONT)

    def wipe_disk(self):
        worker = self.random.choice(self.workers).ready()
        worker.kill()
        shutil.rmtree(worker.state)
        worker.start()

    def restart_broker(self):
        self.random.choice([self.broker.stop, self.broker.kill])()
        self.broker.start()

    def run(self, kills, say):
        others = [self.leave_and_join, self.pause, self.wipe_disk, self.restart_broker]
        rounds = max(1, kills // KILLS_PER_ROUND_OF_OTHERS)
        left = [fault for _ in range(rounds) for fault in self.random.sample(others, len(others))]
        planned = len(left)
        while left or self.done["kill -9"] < kills:
            if left and self.done["kill -9"] / kills >= 1 - len(left) / (planned + 1):
                (fault := left.pop())()
                self.done[fault.__name__.replace("_", " ")] += 1
            else:
                self.kill()
            say(", ".join(f"{name}: {count}" for name, count in self.done.items()))


def contents(folder):
    state = State(folder, read_only=True)
    try:
        view = state.view()
        tables = view.tables(find_method(DEFAULT_METHOD).tally)
        summed = {name: total(parts).as_dict() for name, parts in tables.items()}
        return view.fingerprint, {name: cells for name, cells in summed.items() if cells}
    finally:
        state.close()


def shortcomings(load, outsider, workers, fingerprint):
    """What is not yet as promised, in words."""
    annotations = outsider.annotations()
    rejected = {rejection["original"] for rejection in outsider.rejections()}
    counts = {
        "uploads with no annotation": sum(
            not annotations.get(one) for one in load.uploaded if one not in load.withdrawn
        ),
        "withdrawn uploads that do not end in a null": sum(
            annotations.get(one, "nothing") is not None for one in load.withdrawn
        ),
        "bad events that were not rejected": len(load.bad - rejected),
        "good events that were rejected": len(rejected - load.bad),
        "workers whose model is not that of the clean run": sum(
            worker.status().get("model_fingerprint") != fingerprint for worker in workers
        ),
    }
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def run_suite(folder, kills, seed, command=PHOTOLORE, say=print):
    """Returns what went wrong, in words: nothing, if all is well."""
    vocabulary = folder / "concepts.txt"
    vocabulary.write_text("\n".join(CONCEPTS))
    with ExitStack() as stack:
        broker = stack.enter_context(Broker(folder / "kafka", {"log.cleaner.backoff.ms": 500}))
        outsider = Outsider(broker.address, "faults")
        options = [*outsider.options, "--vocabulary", vocabulary]
        workers = [
            stack.enter_context(
                WorkerProcess(folder / f"worker{number}", *options, command=command)
            )
            for number in range(3)
        ]
        workers[0].ready()
        outsider.configure(
            "examples", segment_ms=3000, min_cleanable_dirty_ratio=0.01, delete_retention_ms=45_000
        )
        load = Load(outsider, seed)
        load.start()
        stack.callback(load.should_stop.set)
        Faults(broker, workers, seed).run(kills, say)
        load.finish()
        load.learn_cleanly(folder / "clean", vocabulary)
        clean = contents(folder / "clean")

        # A worker that has seen nothing but the compacted topic must come to the same.
        workers.append(stack.enter_context(WorkerProcess(folder / "late", *options)))
        for worker in workers:
            worker.ready()
        deadline = time.monotonic() + SECONDS_TO_SETTLE
        while (wrong := shortcomings(load, outsider, workers, clean[0])) and (
            time.monotonic() < deadline
        ):
            time.sleep(2)
        for worker in workers:
            worker.terminate()
            if contents(worker.state) != clean:
                wrong.append(f"the fingerprint or tables of {worker.state.parent.name} differ")
        facts = outsider.messages("examples")
        written = sum({one.partition(): one.offset() + 1 for one in facts}.values())
        if len(facts) == written:
            wrong.append("compaction never ran")
        say(
            f"{len(load.uploaded):,} uploads, {len(load.history):,} labels and forgets,"
            f" {len(load.bad):,} bad events; compaction left {len(facts):,} of {written:,} records"
        )
        return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--break-commit-order", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep states and logs here")
    given = parser.parse_args()
    command = [sys.executable, "-c", COMMITTING_FIRST] if given.break_commit_order else PHOTOLORE
    with TemporaryDirectory(prefix="photolore-faults-") as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        wrong = run_suite(folder, given.kills, given.seed, command)
    print("FAILED: " + "; ".join(wrong) if wrong else "Passed.")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
