"""Uploads with JPEGs, Kafka to Kafka, against a loop that only embeds the same files."""

import time
from contextlib import closing
from pathlib import Path

from confluent_kafka import Consumer

from benchmarks.mirflickr import photos
from benchmarks.mirflickr_features import SIGLIP
from benchmarks.speed.bench import Bench, Row, note
from benchmarks.speed.on_kafka import Stream, pairs_of, taught_worker
from benchmarks.speed.processes import free_port, wait_until
from benchmarks.speed.workload import Event
from photolore.settings import DEFAULT_IMAGE_MODEL
from photolore.streams.local_broker import LocalBroker

_WARM_UP = 8
_RIVALS_SHARE = 4  # it gets a quarter of the files, and so takes about as long


def annotating(bench: Bench) -> list[Row]:
    from benchmarks.images import CAMERA_SIZE, WEB_SIZE, jpeg_files, plain_loop

    rows = []
    with LocalBroker(bench.folder / "kafka-for-images", free_port()) as broker:
        for what, target, model, size, count in (
            ("web-sized JPEGs, Kafka to Kafka", 4, DEFAULT_IMAGE_MODEL, WEB_SIZE, 1280),
            ("camera-sized JPEGs, Kafka to Kafka", 5, DEFAULT_IMAGE_MODEL, CAMERA_SIZE, 192),
            ("web-sized JPEGs with SigLIP 2, Kafka to Kafka", 3, SIGLIP, WEB_SIZE, 256),
        ):
            row, plain = Row(what, "Pillow and transformers", "images/s", target), plain_loop(model)
            examples = photos("test")[: _WARM_UP + count]
            with jpeg_files(examples, size) as files:
                uploads = [
                    {"id": one.photo.id, "tags": one.photo.tags, "image": file.name}
                    for one, file in zip(examples, files, strict=True)
                ]
                plain(files[:_WARM_UP])
                for _ in range(bench.repeats):
                    row.ours.append(_rate(bench, broker.address, model, files[0].parent, uploads))
                    started = time.perf_counter()
                    embedded = len(plain(files[: count // _RIVALS_SHARE]))
                    row.theirs.append(embedded / (time.perf_counter() - started))
                    note(f"{what}: {row.ours[-1]:.1f} and {row.theirs[-1]:.1f} images/s")
            rows.append(row)
    return rows


def _rate(bench: Bench, broker: str, model: str, folder: Path, uploads: list[Event]) -> float:
    """From sending the first to annotating the last, on a warm worker that has seen none."""
    first, timed = pairs_of(uploads[:_WARM_UP]), pairs_of(uploads[_WARM_UP:])
    options = "--images", folder, "--image-model", model
    with closing(Stream(broker)) as stream, taught_worker(bench, stream, *options) as worker:
        for some in (first, timed):
            expected = stream.count() + len(some)
            stream.send("unlabeled", some)
            stream.producer.flush()
            wait_until(lambda due=expected: stream.count() >= due, worker, pause=0.5)
        asked, answered = stream.times("unlabeled"), stream.times("annotations")
        assert not _image_errors(stream, len(uploads))
    return 1000 * len(timed) / (max(answered.values()) - asked[timed[0][0]])


def _image_errors(stream: Stream, count: int) -> list[bytes]:
    reading = {"group.id": stream.prefix, "auto.offset.reset": "earliest"}
    with closing(Consumer({"bootstrap.servers": stream.broker, **reading})) as reader:
        reader.subscribe([f"{stream.prefix}.annotations"])
        return [one.value() for one in reader.consume(count, 60) if b"image_error" in one.value()]
