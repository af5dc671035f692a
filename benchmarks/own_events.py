"""The rates of native JSON, mapped JSON and Avro: `python -m benchmarks.own_events`.

The mapped events are the native ones' photos in a nested shape, with a field to keep.
"""

import json
import resource
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import fastavro
import psutil
from confluent_kafka.schema_registry import Schema, SchemaRegistryClient

from benchmarks.speed import workload
from benchmarks.speed.bench import Bench, note
from benchmarks.speed.on_kafka import Pairs, Stream, pairs_of, taught_worker, top_rate
from benchmarks.speed.processes import PHOTOLORE, free_port, seconds_of
from photolore.streams.local_broker import LocalBroker
from tests.schema_registry import SchemaRegistry

MAP = "{id: asset.uuid, tags: 'asset.keywords[].name', exif: asset.exif, keep: [tenant]}"
Runs = dict[str, list[tuple[float, float]]]
"""By case, for each repeat: photos a second, and CPU seconds."""


def nested(photo: workload.Event) -> workload.Event:
    asset = {"uuid": photo["id"], "keywords": [{"name": tag} for tag in photo["tags"]]}
    return {"tenant": "acme", "asset": asset | ({"exif": photo["exif"]} if "exif" in photo else {})}


def in_avro(events: list[workload.Event], registry: str) -> list[bytes]:
    def record(name: str, /, **fields: object) -> dict[str, object]:
        listed = [{"name": field, "type": kind} for field, kind in fields.items()]
        return {"type": "record", "name": name, "fields": listed}

    keywords = {"type": "array", "items": record("Keyword", name="string")}
    exif = ["null", {"type": "map", "values": ["string", "long", "double"]}]
    asset = record("Asset", uuid="string", keywords=keywords, exif=exif)
    schema = record("Upload", tenant="string", asset=asset)
    client = SchemaRegistryClient({"url": registry})
    frame = client.register_schema("uploads-value", Schema(json.dumps(schema), "AVRO")).to_bytes(5)
    parsed, values = fastavro.parse_schema(schema), []
    for event in events:
        fastavro.schemaless_writer(written := BytesIO(), parsed, event)
        values.append(frame + written.getvalue())
    return values


def on_file(bench: Bench, file: Path, *options: object) -> tuple[float, float]:
    command = (*PHOTOLORE, "annotate", file, "--state", bench.folder / "state", *options)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    rate = bench.photos / seconds_of(*command)
    return rate, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def on_kafka(bench: Bench, broker: str, pairs: Pairs, *options: object) -> tuple[float, float]:
    seconds = []

    @contextmanager
    def start(stream: Stream) -> Iterator[object]:
        with taught_worker(bench, stream, *options) as worker:
            yield worker
            family = (process := psutil.Process(worker.pid), *process.children())
            seconds.append(sum(sum(one.cpu_times()[:2]) for one in family))

    return top_rate(broker, start, pairs), seconds[0]


@click.command()
@click.option("--photos", default=500_000, show_default=True)
@click.option("--repeats", default=3, show_default=True)
def main(photos: int, repeats: int) -> None:
    runs: Runs = defaultdict(list)
    with (
        TemporaryDirectory() as scratch,
        SchemaRegistry() as registry,
        LocalBroker(Path(scratch, "kafka"), free_port()) as broker,
    ):
        bench = Bench(Path(scratch), photos, repeats)
        bench.learn(workload.TRAIN, bench.folder / "state")
        (bench.folder / "map.yaml").write_text(MAP)
        mapped = ("--map", bench.folder / "map.yaml")
        framed = (*mapped, "--schema-registry", registry.url)
        native = pairs_of(workload.uploads(photos))
        events = list(map(nested, workload.uploads(photos)))
        file, keys = workload.write(events, bench.folder / "nested"), [key for key, _ in native]
        as_json = list(zip(keys, file.read_bytes().splitlines(), strict=True))
        as_avro = list(zip(keys, in_avro(events, registry.url), strict=True))
        kafka = partial(on_kafka, bench, broker.address)
        cases = {
            "a file: native JSON": partial(on_file, bench, bench.uploads),
            "a file: mapped JSON": partial(on_file, bench, file, *mapped),
            "Kafka: native JSON": partial(kafka, native),
            "Kafka: mapped JSON": partial(kafka, as_json, *mapped),
            "Kafka: Avro in": partial(kafka, as_avro, *framed),
            "Kafka: Avro in and out": partial(kafka, as_avro, *framed, "--annotation-format=avro"),
        }
        kafka(native[: photos // 3])  # warms the broker's JVM
        for _ in range(repeats):
            for name, run in cases.items():
                runs[name].append(run())
                note(f"{name}: {runs[name][-1][0]:,.0f} photos/s")
    print("| events | photos a second | of native | CPU seconds, start-up included |")
    print("| --- | --- | --- | --- |")
    for name, figures in runs.items():
        rate, seconds = map(median, zip(*figures, strict=True))
        base = median(one for one, _ in runs[f"{name.partition(':')[0]}: native JSON"])
        print(f"| {name} | {rate:,.0f} | {rate / base:.2f} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
