"""What a user would write instead. Each runs as a process: `python rivals.py NAME ARGUMENT...`."""

import asyncio
import gc
import sys
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from zlib import crc32

import msgspec

BATCH = 10_000


class Photo(msgspec.Struct, gc=False):
    id: str
    tags: list[str] = []


class Concept(msgspec.Struct, gc=False):
    id: str
    score: float
    source: str


class Annotation(msgspec.Struct, gc=False):
    id: str
    concepts: list[Concept]
    model: str


decoder = msgspec.json.Decoder(Photo)
encoder = msgspec.json.Encoder()


def fasttext_annotator(file: str, threshold: str) -> Callable[[list[Photo]], list[Annotation]]:
    import fasttext

    model, least = fasttext.load_model(file), float(threshold)
    name_of = {label: label.removeprefix("__label__") for label in model.labels}
    gc.disable()

    def annotate(photos: list[Photo]) -> list[Annotation]:
        lines = [" ".join(photo.tags).lower().replace("\n", " ") for photo in photos]
        labels, scores = model.predict(lines, k=-1, threshold=least)
        return [
            Annotation(
                photo.id,
                [
                    Concept(name_of[label], chance, "fasttext")
                    for label, chance in zip(found, chances.tolist(), strict=True)
                ],
                "fasttext:1",
            )
            for photo, found, chances in zip(photos, labels, scores, strict=True)
        ]

    return annotate


def kafka(broker: str, prefix: str, *model: str) -> None:
    """fastText in a confluent-kafka loop. It commits on a timer, so a crash can lose photos."""
    from confluent_kafka import Consumer, Producer

    annotate, topic = fasttext_annotator(*model), f"{prefix}.annotations"
    servers = {"bootstrap.servers": broker}
    consumer = Consumer(
        servers
        | {"group.id": prefix, "auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 10}
    )
    producer = Producer(servers | {"queue.buffering.max.messages": 1_000_000})
    consumer.subscribe([f"{prefix}.unlabeled"])
    decode, encode, produce = decoder.decode, encoder.encode, producer.produce
    while True:
        if messages := consumer.consume(BATCH, 0.002):
            for annotation in annotate([decode(message.value()) for message in messages]):
                produce(topic, encode(annotation), annotation.id)
        producer.poll(0)


async def _bare(broker: str, prefix: str) -> None:
    from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

    topic = f"{prefix}.annotations"
    fixed = [Concept(name, 0.5123, "learned") for name in ("sky", "clouds", "water", "people")]
    consumer = AIOKafkaConsumer(
        f"{prefix}.unlabeled",
        bootstrap_servers=broker,
        group_id=prefix,
        auto_offset_reset="earliest",
    )
    producer = AIOKafkaProducer(bootstrap_servers=broker, acks="all", max_batch_size=1_000_000)
    gc.disable()
    async with consumer, producer:
        partitions = range(len(await producer.partitions_for(topic)))
        while True:
            fetched = await consumer.getmany(timeout_ms=100, max_records=BATCH)
            batches = [producer.create_batch() for _ in partitions]
            for record in chain(*fetched.values()):
                photo = decoder.decode(record.value)
                key, value = photo.id.encode(), encoder.encode(Annotation(photo.id, fixed, "none"))
                at = crc32(key) % len(batches)
                while not batches[at].append(timestamp=None, key=key, value=value):
                    await producer.send_batch(batches[at], topic, partition=at)
                    batches[at] = producer.create_batch()
            for at, batch in enumerate(batches):
                if batch.record_count():
                    await producer.send_batch(batch, topic, partition=at)


def bare(broker: str, prefix: str) -> None:
    """aiokafka with no model: it decodes each photo, and encodes a fixed annotation."""
    asyncio.run(_bare(broker, prefix))


def file(path: str, *model: str) -> None:
    annotate = fasttext_annotator(*model)
    with Path(path).open("rb") as lines:
        while batch := list(islice(lines, BATCH)):
            photos = decoder.decode_lines(b"".join(batch))
            sys.stdout.buffer.write(encoder.encode_lines(annotate(photos)))


def http(port: str, *model: str) -> None:
    from aiohttp import web

    annotate = fasttext_annotator(*model)
    gc.enable()

    async def answer(request: web.Request) -> web.Response:
        [annotation] = annotate([decoder.decode(await request.read())])
        return web.Response(body=encoder.encode(annotation), content_type="application/json")

    async def ready(request: web.Request) -> web.Response:
        return web.Response()

    app = web.Application()
    app.add_routes([web.post("/annotate", answer), web.get("/ready", ready)])
    web.run_app(app, host="127.0.0.1", port=int(port), access_log=None, print=None)


if __name__ == "__main__":
    {"kafka": kafka, "bare": bare, "file": file, "http": http}[sys.argv[1]](*sys.argv[2:])
