"""The traffic of the fault suite, and what a run with no faults makes of it."""

import asyncio
import json
import random
import time
from itertools import count
from threading import Event, Thread

from photolore import Annotator
from photolore.client import Client
from photolore.errors import BrokerError
from photolore.learning.dataset import photo_digest
from photolore.streams.connection import Connection
from tests.image_store import jpeg
from tests.traces import secret

CONCEPTS = ["dog", "sky", "tree", "car", "sea", "night"]
PHOTOS_LABELED, REFERENCES, IMAGES = 1500, 300, 200
UPLOADS_PER_ROUND, LABELS_PER_ROUND = 150, 15
SECONDS_PER_ROUND, ROUNDS_PER_ERASURE = 0.2, 10
KEPT_WORD, *ERASED_WORDS = map(secret, range(9))
"""Only photos that are later erased have the `ERASED_WORDS`, in their ids and their tags."""


def images():
    return {f"{number}.jpg": jpeg(number) for number in range(IMAGES)}


class Repeating(Thread):
    """Takes a `step` again and again, until the block ends. Its failure is then raised."""

    def __init__(self, seed):
        super().__init__(daemon=True)
        self.random, self._should_stop, self._failure = random.Random(seed), Event(), None

    def step(self):
        """Returns the seconds until the next."""
        raise NotImplementedError

    def run(self):
        try:
            while not self._should_stop.wait(self.step()):
                pass
        except Exception as error:
            self._failure = error

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, kind, *_):
        self._should_stop.set()
        if kind is None:
            self.join()
        if self._failure:
            raise self._failure


class Load(Repeating):
    """Labels, relabels, verdicts, references, forgets, withdrawn batches, uploads, withdrawals,
    erasures and bad events.

    Two producers take turns. Their partitioners differ, so a photo's labels lie in two partitions.
    """

    def __init__(self, outsider, seed, with_images):
        super().__init__(seed)
        self.outsider, self._with_images = outsider, with_images
        self._connection = Connection(outsider.address, outsider.prefix)
        impatient = {"socket_timeout_ms": 5000, "topic_metadata_refresh_interval_ms": 2000}
        self.producers = [
            outsider.producer(partitioner=name, **impatient)
            for name in ("consistent_random", "murmur2_random")
        ]
        kept = {"id": "kept", "tags": [KEPT_WORD], "concepts": []}
        outsider.send("labeled", [kept])
        self.history = [("learn", kept)]
        """In order: a method of `Annotator`, or "reference", and what it is given."""
        self.uploaded, self.withdrawn, self.bad = [], set(), set()
        self.erased, self._doomed, self._rounds = [], [], 0
        # Ids with the lowest hashes, which the sample is sure to take.
        named = (f"{ERASED_WORDS[at % len(ERASED_WORDS)]}-{at}" for at in count())
        self._doomed_ids = (name for name in named if photo_digest(name)[0] == 0)

    @property
    def gone(self):
        return {*self.withdrawn, *self.erased}

    def step(self):
        self._label()
        self._upload()
        self._rounds += 1
        if self._rounds % ROUNDS_PER_ERASURE == 0:
            self._doom()
            # Some are erased before any worker has read them, and others long after.
            self.erase([one for one in self._doomed if self.random.random() < 0.3])
        return SECONDS_PER_ROUND

    def _photo(self, photo_id, share_with_image):
        pick = self.random
        tags = [f"tag{int(pick.paretovariate(0.6)) % 300}" for _ in range(pick.randint(0, 6))]
        if self._with_images and pick.random() < share_with_image:
            return {"id": photo_id, "tags": tags, "image": f"{pick.randrange(IMAGES)}.jpg"}
        return {"id": photo_id, "tags": tags}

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
                photo = self._photo(photo["id"], 0.15)
                photo["concepts"] = pick.sample(CONCEPTS, pick.randint(0, 3))
            if pick.random() < 0.3:
                photo["batch"] = f"batch{pick.randrange(4)}"
            self.history.append(("learn", photo))
            events.append(photo)
        self.outsider.send("labeled", events + self._bad_events(), pick.choice(self.producers))
        self.history.append(("reference", self._photo(f"r{pick.randrange(REFERENCES)}", 0.15)))
        self.outsider.send("reference", [self.history[-1][1]], pick.choice(self.producers))
        if pick.random() < 0.02:
            batch = f"batch{pick.randrange(4)}"
            time.sleep(0.002)  # events of one millisecond in two partitions have no order
            self._persist(lambda client: client.forget_batch(batch))
            self.history.append(("forget_batch", batch))

    def _upload(self):
        first = len(self.uploaded)
        self.uploaded += [f"u{first + number}" for number in range(UPLOADS_PER_ROUND)]
        events = [self._photo(photo_id, 0.005) for photo_id in self.uploaded[first:]]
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

    def _doom(self):
        """Send a photo in every way, from a clock that is ahead. A clean run never sees it."""
        photo = self._photo(next(self._doomed_ids), 0.5)
        photo["tags"].append(self.random.choice(ERASED_WORDS))
        ahead = int(time.time() * 1000) + 50 * 60_000
        for topic, more in (
            ("labeled", {"concepts": ["dog"]}),
            ("labeled", {"rejected": ["sky"]}),
            ("reference", {}),
            ("unlabeled", {}),
        ):
            producer = self.random.choice(self.producers)
            self.outsider.send(topic, [photo | more], producer, timestamp=ahead)
        self._doomed.append(photo["id"])

    def erase(self, ids=None):
        """By default, all that are still to be erased."""
        if ids := self._doomed if ids is None else ids:
            self._persist(lambda client: client.erase(*ids))
            self.erased += ids
            self._doomed = [one for one in self._doomed if one not in ids]

    def learn_cleanly(self, state, vocabulary, **settings):
        """Teach a state the same labels in their order, with no Kafka between."""
        with Annotator(state, vocabulary, **settings) as annotator:
            labels = []
            for action, given in [*self.history, ("forget", "nothing")]:
                if action == "learn":
                    labels.append(given)
                elif action != "reference":
                    learned, labels = annotator.learn(labels), []
                    assert not learned.rejections and not learned.unseen
                    getattr(annotator, action)(given)
            references = [given for action, given in self.history if action == "reference"]
            assert annotator.learn(references, reference=True).accepted == len(references)

    def _persist(self, call):
        async def attempt():
            async with Client(self._connection) as client:
                await call(client)

        while True:
            try:
                return asyncio.run(attempt())
            except BrokerError:
                time.sleep(1)
