"""The queue of uploads that wait for images, with a store that answers when it is told to."""

import asyncio
import json
import random
import threading

import pytest

from photolore.agents import image_queue
from photolore.agents.image_queue import ImageQueue
from photolore.events.image_features import ImageFailure
from photolore.streams.records import Batch, Record


class ImageEncoder:
    is_slow = False

    def __init__(self):
        self.answers = threading.Event()

    def encode(self, photos, give_up):
        while photos and not self.answers.wait(0.001):
            if give_up():
                return [ImageFailure("given up")] * len(photos)
        return [ImageFailure(photo.image) for photo in photos]


class Fetched(Batch):
    ends_in_order, is_void = True, False

    def __init__(self, records, stream):
        self.records, self.end, self._stream = records, records[-1].offset + 1, stream

    async def send_ahead(self, outputs, then):
        pass

    async def finish(self, outputs=(), then=None):
        if not self.is_void:
            assert self._stream.answered.keys() >= set(range(self.end)), "committed too early"
        self._stream.committed = self.end


class Stream:
    def __init__(self):
        self.image_encoder, self.sent, self.answered, self.committed = ImageEncoder(), [], {}, 0
        self.queue = ImageQueue(self.image_encoder, self._annotate)

    async def _annotate(self, batch, looks):
        await asyncio.sleep(0)
        for record in batch.records:
            image = json.loads(record.value or "{}").get("image")
            self.answered[record.offset] = image and looks[image].reason
        await batch.finish()

    async def send(self, *events):
        """Each is an id, with an image, "" for none or None to withdraw it."""
        first = len(self.sent)
        self.sent += events
        records = [
            Record("", 0, offset, 0, id.encode(), None)
            if image is None
            else Record(
                "", 0, offset, 0, None, json.dumps({"id": id, "image": image or None}).encode()
            )
            for offset, (id, image) in enumerate(events, first)
        ]
        await self.queue.handle(Fetched(records, self))

    async def drained(self, running):
        while self.committed < len(self.sent) and not running.done():  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        running.cancel()
        assert not running.done(), running.exception()


@pytest.mark.parametrize("seed", range(20))
async def test_each_photo_keeps_its_order_and_no_other_waits(seed):
    chance, stream = random.Random(seed), Stream()
    running = asyncio.create_task(stream.queue.run())
    for number in range(30):
        ids = chance.choices("abcdef", k=chance.randint(0, 4))
        events = [(id, chance.choice([None, "", "", f"{id}.jpg"])) for id in ids]
        await stream.send(*events, (f"plain{number}", ""))
        assert len(stream.sent) - 1 in stream.answered
        chance.choice([stream.image_encoder.answers.set, stream.image_encoder.answers.clear])()
        await asyncio.sleep(chance.choice([0, 0.002]))
    stream.image_encoder.answers.set()
    await stream.drained(running)
    assert stream.answered == {at: image or None for at, (_, image) in enumerate(stream.sent)}
    for id in "abcdef":
        offsets = [at for at in stream.answered if stream.sent[at][0] == id]
        assert offsets == sorted(offsets)


async def test_a_full_queue_waits_for_a_busy_model_but_not_for_a_slow_store(monkeypatch):
    monkeypatch.setattr(image_queue, "_MOST_RECORDS", 2)
    stream = Stream()
    running = asyncio.create_task(stream.queue.run())
    sending = asyncio.create_task(stream.send(("a", "a.jpg"), ("b", "b.jpg")))
    await asyncio.wait([sending], timeout=0.2)
    assert not sending.done()
    stream.image_encoder.is_slow = True
    await sending
    await stream.drained(running)
    assert stream.answered == {0: "given up", 1: "given up"}


async def test_uploads_whose_partition_has_moved_on_are_not_answered(monkeypatch):
    stream = Stream()
    running = asyncio.create_task(stream.queue.run())
    await stream.send(("a", "a.jpg"))
    monkeypatch.setattr(Fetched, "is_void", True)
    stream.image_encoder.answers.set()
    await stream.drained(running)
    assert stream.answered == {}
