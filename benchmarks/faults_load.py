"""The traffic of the fault suite, and what a run with no faults makes of it."""

import asyncio
import json
import random
import time
from threading import Event, Thread

from photolore import Annotator
from photolore.errors import BrokerError
from photolore.streams.connection import Connection
from photolore.streams.control import withdraw_batch

CONCEPTS = ["dog", "sky", "tree", "car", "sea", "night"]
PHOTOS_LABELED = 1500
UPLOADS_PER_ROUND, LABELS_PER_ROUND = 150, 15
SECONDS_PER_ROUND = 0.1


class Load(Thread):
    """Labels, relabels, verdicts, forgets, withdrawn batches, uploads, withdrawals and bad events.

    Two producers take turns. Their partitioners differ, so a photo's labels lie in two partitions.
    """

    def __init__(self, outsider, seed):
        super().__init__(daemon=True)
        self.outsider, self.random = outsider, random.Random(seed)
        self.producers = [
            outsider.producer(partitioner=name) for name in ("consistent_random", "murmur2_random")
        ]
        self.history = []
        """In order: a labeled photo, ("forget", id) or ("withdraw", batch)."""
        self.uploaded, self.withdrawn, self.bad = [], set(), set()
        self.should_stop, self.failure = Event(), None

    def run(self):
        try:
            while not self.should_stop.wait(SECONDS_PER_ROUND):
                self._label()
                self._upload()
        except Exception as error:
            self.failure = error

    def finish(self):
        self.should_stop.set()
        self.join()
        if self.failure:
            raise self.failure

    def _tags(self):
        count = self.random.randint(0, 6)
        return [f"tag{int(self.random.paretovariate(0.6)) % 300}" for _ in range(count)]

    def _label(self):
        pick, events = self.random, []
        for _ in range(LABELS_PER_ROUND):
            photo, kind = {"id": f"l{pick.randrange(PHOTOS_LABELED)}"}, pick.random()
            if kind < 0.12:
                self.history.append(("forget", photo["id"]))
                events.append((photo["id"], None))
                continue
            if kind < 0.3:
                photo[pick.choice(["confirmed", "rejected"])] = [pick.choice(CONCEPTS)]
            else:
                photo |= {
                    "tags": self._tags(),
                    "concepts": pick.sample(CONCEPTS, pick.randint(0, 3)),
                }
            if pick.random() < 0.3:
                photo["batch"] = f"batch{pick.randrange(4)}"
            self.history.append(photo)
            events.append(photo)
        self.outsider.send("labeled", events + self._bad_events(), pick.choice(self.producers))
        if pick.random() < 0.01:
            self._withdraw(f"batch{pick.randrange(4)}")

    def _withdraw(self, batch):
        time.sleep(0.002)  # events of one millisecond in two partitions have no order
        while True:
            try:
                asyncio.run(
                    withdraw_batch(Connection(self.outsider.address, self.outsider.prefix), batch)
                )
                return self.history.append(("withdraw", batch))
            except BrokerError:
                time.sleep(1)

    def _upload(self):
        first = len(self.uploaded)
        self.uploaded += [f"u{first + number}" for number in range(UPLOADS_PER_ROUND)]
        events = [{"id": photo_id, "tags": self._tags()} for photo_id in self.uploaded[first:]]
        gone = self.random.sample(self.uploaded[-10 * UPLOADS_PER_ROUND :], 2)
        self.withdrawn.update(gone)
        events += [(photo_id, None) for photo_id in gone]
        self.outsider.send("unlabeled", events + self._bad_events(), self.producers[0])

    def _bad_events(self):
        if self.random.random() > 0.1:
            return []
        text = json.dumps({"id": f"bad{len(self.bad)}", "tags": "not a list"})
        self.bad.add(text)
        return [(None, text)]

    def learn_cleanly(self, state, vocabulary):
        """Teach a state the same labels in their order, with no Kafka between."""
        with Annotator(state, vocabulary) as annotator:
            labels = []
            for event in [*self.history, ("forget", "nothing")]:
                if isinstance(event, dict):
                    labels.append(event)
                    continue
                assert not annotator.learn(labels).rejections
                labels = []
                (annotator.forget if event[0] == "forget" else annotator.forget_batch)(event[1])
