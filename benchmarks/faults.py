"""The fault suite: three workers under load on three brokers, and all that can happen to them.

python -m benchmarks.faults [--kills 50] [--seed 1] [--no-images] [--break-commit-order]

It passes if every upload ends annotated or withdrawn, every bad event is rejected, every snapshot
is whole, every worker holds what a clean run holds, and nothing is left of the erased photos. With
--break-commit-order the workers commit before they handle, and it should fail.
"""

import argparse
import random
import shutil
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults_checks import Contents, Snapshots, failed, when_stopped, while_running
from benchmarks.faults_load import CONCEPTS, KEPT_WORD, Load, Repeating, images
from photolore.state.backup import restore_snapshot
from photolore.streams.lease import SESSION_SECONDS
from tests.image_store import ImageStore, tiny_image_model
from tests.kafka_broker import ThreeBrokers
from tests.support import PHOTOLORE
from tests.traces import traces
from tests.workers import Outsider, WorkerProcess, eventually

COMMITTING_FIRST = """
from photolore.cli import main
from photolore.streams.group_consumer import GroupConsumer

dispatch = GroupConsumer._dispatch

async def commit_first(consumer, put, assignment, records, ends):
    assignment.handled |= ends
    await consumer._commit(assignment)
    await dispatch(consumer, put, assignment, records, ends)

GroupConsumer._dispatch = commit_first
main()
"""
KILLS_PER_ROUND_OF_OTHERS = 16
SECONDS_TO_SETTLE = 180
SECONDS_WITHOUT_A_BROKER = 15  # Kafka drops one after 9.
SAMPLE = 1000
# Kafka's days and Photolore's hour for erasing, shortened to seconds.
BROKER = {"log.cleaner.backoff.ms": 1000, "log.cleaner.dedupe.buffer.size": 4 << 20}
EXAMPLES = {"max_compaction_lag_ms": 5000, "delete_retention_ms": 90_000, "file_delete_delay_ms": 0}
ERASE_WITHIN = 12


class Outages(Repeating):
    """Makes the image store fail and hang at random."""

    def __init__(self, store, seed):
        super().__init__(seed)
        self._store = store

    def step(self):
        self._store.fault = self.random.choice([None, None, None, 500, 503, "hang"])
        return self.random.uniform(1, 8)

    def __exit__(self, *exception):
        super().__exit__(*exception)
        self._store.fault = None


class Faults:
    """Each public method is a fault, and leaves three workers running or starting."""

    def __init__(self, brokers, outsider, workers, snapshots, seed):
        self.brokers, self.outsider, self.workers = brokers, outsider, workers
        self.snapshots, self.random, self.done = snapshots, random.Random(seed), Counter()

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

    def wipe_disk(self, snapshot=None):
        worker = self.random.choice(self.workers).ready()
        worker.kill()
        with self.snapshots.taking:
            shutil.rmtree(worker.state)
            if snapshot:
                restore_snapshot(snapshot, worker.state)
        worker.start()

    def restore_snapshot(self):
        self.wipe_disk(self.random.choice(eventually(lambda: self.snapshots.files[1:])[-12:]))

    def kill_leader(self):
        broker = self.brokers.nodes[self._leader()]
        broker.kill()
        self._go_without_a_broker()
        broker.start()

    def freeze_leader(self):
        with self.brokers.frozen(self._leader()):
            self._go_without_a_broker()

    def _leader(self):
        """Of a partition of the examples, once the last broker to fail is back in step."""
        self.outsider.wait_for_replicas()
        name = f"{self.outsider.prefix}.examples"
        partitions = self.outsider.admin.list_topics(name, timeout=60).topics[name].partitions
        return self.random.choice(partitions).leader

    def _go_without_a_broker(self):
        until = time.monotonic() + SECONDS_WITHOUT_A_BROKER
        self.kill()
        time.sleep(max(0, until - time.monotonic()))

    def run(self, kills, say):
        others = [self.leave_and_join, self.pause, self.wipe_disk, self.restore_snapshot]
        others += [self.kill_leader, self.freeze_leader]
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


def run_suite(folder, kills, seed, command=PHOTOLORE, with_images=True, say=print):
    """Returns what went wrong, in words: nothing, if all is well."""
    vocabulary = folder / "concepts.txt"
    vocabulary.write_text("\n".join(CONCEPTS))
    with ExitStack() as stack:
        brokers = stack.enter_context(ThreeBrokers(folder / "kafka", BROKER))
        outsider = Outsider(brokers.address, "faults")
        options = [*outsider.options, "--vocabulary", vocabulary]
        options += ["--sample", SAMPLE, "--erase-within", ERASE_WITHIN]
        outages, environment, clean_settings = nullcontext(), None, {}
        if with_images:
            store = stack.enter_context(ImageStore(folder / "s3"))
            store.put(images())
            (folder / "images").mkdir()
            for name, content in images().items():
                (folder / "images" / name).write_bytes(content)
            model = tiny_image_model(folder / "model")
            options += ["--images", store.root, "--image-model", model]
            outages, environment = Outages(store, seed), store.environment
            clean_settings = {"images": folder / "images", "image_model": model}

        def start(name):
            worker = WorkerProcess(folder / name, *options, command=command, env=environment)
            return stack.enter_context(worker)

        workers = [start(f"worker{number}") for number in range(3)]
        workers[0].ready()
        outsider.configure("examples", **EXAMPLES)
        with (
            outages,
            Load(outsider, seed, with_images) as load,
            Snapshots(folder / "snapshots", workers, seed) as snapshots,
        ):
            Faults(brokers, outsider, workers, snapshots, seed).run(kills, say)
        load.erase()

        # A worker that has seen nothing but the compacted topic must come to the same.
        workers.append(start("late"))
        load.learn_cleanly(folder / "clean", vocabulary, **clean_settings)
        clean = Contents(folder / "clean")
        for worker in workers:
            worker.ready()
        deadline = time.monotonic() + SECONDS_TO_SETTLE
        while (wrong := while_running(load, outsider, brokers, workers, clean)) and (
            time.monotonic() < deadline
        ):
            time.sleep(3)
        for worker in workers:
            worker.terminate()
            wrong += when_stopped(load, worker, clean, SAMPLE)
        facts = outsider.messages("examples")
        written = sum({one.partition(): one.offset() + 1 for one in facts}.values())
        with_pixels = sum(bool(example.features) for example in clean.labeled.values())
        say(
            f"{len(load.uploaded):,} uploads, {len(load.history):,} labels, references and forgets,"
            f" {len(load.erased):,} erasures, {len(load.bad):,} bad events and"
            f" {len(snapshots.files):,} snapshots; {with_pixels:,} of {len(clean.labeled):,}"
            f" labeled photos have pixels; compaction left {len(facts):,} of {written:,} records"
        )
        return wrong + failed(
            {
                f"{snapshots.broken} snapshots were not whole": not snapshots.broken,
                "compaction never ran": len(facts) < written,
                "no photo has pixels": with_pixels or not with_images,
                "no photo was held before it was erased": snapshots.held_erased_words,
                "the search misses a word that Kafka has kept": all(
                    traces(broker.data, KEPT_WORD, pattern="*.examples-*/*.log")
                    for broker in brokers.nodes
                ),
            }
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-images", action="store_true", help="use the second process instead")
    parser.add_argument("--break-commit-order", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep states and logs here")
    given = parser.parse_args()
    command = [sys.executable, "-c", COMMITTING_FIRST] if given.break_commit_order else PHOTOLORE
    with TemporaryDirectory(prefix="photolore-faults-") as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        wrong = run_suite(folder, given.kills, given.seed, command, not given.no_images)
    print("\n  ".join(["FAILED:", *wrong]) if wrong else "Passed.")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
