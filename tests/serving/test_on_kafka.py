"""A worker process between a stranger's producer and consumer."""

import json
import time

import psutil
from aiokafka import AIOKafkaProducer
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from confluent_kafka import TopicPartition
from sklearn.metrics import average_precision_score

from photolore.streams.topics import partition_of
from tests.support import MIRFLICKR, as_json_lines, json_lines, needs_shared, photolore
from tests.workers import eventually


def labeled(photo_id, *concepts, **more):
    return {"id": photo_id, "tags": ["zork"], "concepts": concepts, **more}


@needs_shared
def test_mirflickr_through_kafka_gives_what_the_files_give(outsider, serve, tmp_path):
    train, test = (
        json_lines((MIRFLICKR / f"{name}.jsonl").read_text()) for name in ("train", "test")
    )
    uploads = [{key: photo[key] for key in photo.keys() - {"concepts"}} for photo in test]
    # Both wait before any worker has run: no upload may be answered by a model that lacks a label.
    for topic, photos in (("labeled", train), ("unlabeled", uploads)):
        outsider.create(topic, partitions=3)
        outsider.send(topic, photos)
    # A sample of the uploads would teach the worker what the files' state does not know.
    options = "--vocabulary", "mirflickr", "--all-scores", "--sample", "0"
    worker = serve(*outsider.options, *options).ready()
    streamed = outsider.annotations_of(*(photo["id"] for photo in test))
    status = worker.status()
    worker.terminate()

    state = ["--state", tmp_path / "from-files"]
    photolore("learn", MIRFLICKR / "train.jsonl", *state, "--vocabulary", "mirflickr")
    filed = photolore("annotate", "-", *state, "--all-scores", stdin=as_json_lines(uploads))
    held = json.loads(photolore("status", "--json", *state).stdout)
    assert status["photos"] == len(train)
    assert status["fingerprint"] == status["model_fingerprint"] == held["fingerprint"]
    scores = {}
    for expected in json_lines(filed.stdout):
        got = streamed[expected["id"]]
        scores[got["id"]] = {one["id"]: one["score"] for one in got["concepts"]}
        assert got["model"] == expected["model"]
        assert len(got["concepts"]) == 24
        for one in expected["concepts"]:
            assert abs(scores[got["id"]][one["id"]] - one["score"]) <= 0.002
    precisions = [
        average_precision_score(
            [concept in photo["concepts"] for photo in test],
            [scores[photo["id"]][concept] for photo in test],
        )
        for concept in scores[test[0]["id"]]
    ]
    print("mean average precision", sum(precisions) / 24)
    assert sum(precisions) / 24 >= 0.5


def test_bad_events_are_rejected_and_the_stream_goes_on(outsider, serve, concepts):
    serve(*outsider.options, "--vocabulary", concepts).ready()
    at_the_limit = json.dumps({"id": "big", "tags": ["dog"], "x": ""})
    at_the_limit = at_the_limit[:-2] + "x" * (2**20 - len(at_the_limit)) + '"}'
    bad = {
        "json": b"\xff{",
        "type": '{"id": "a", "tags": 3}',
        "no_id": "{}",
        "limit": json.dumps({"id": "huge", "title": "\x01" * 900_000}),
    }
    events = [*bad.items(), (None, None), (b"\xff", None), ("big", at_the_limit)]
    outsider.send("unlabeled", [*events, {"id": "good", "tags": ["dog"]}], partition=0)
    outsider.send("labeled", [labeled("typo", "dgo"), {"id": "bare"}, labeled("fine", "dog")])

    answers = outsider.annotations_of("good", "big")
    assert [answers[name]["concepts"][0]["id"] for name in ("good", "big")] == ["dog", "dog"]
    outsider.rejections(at_least=8)
    by_key = {one.key(): json.loads(one.value()) for one in outsider.messages("rejected")}
    for offset, code in enumerate(bad):
        assert by_key[code.encode()]["code"] == code
        place = {"topic": f"{outsider.prefix}.unlabeled", "partition": 0, "offset": offset}
        assert by_key[code.encode()]["source"] == place
    assert by_key[b"limit"]["truncated"]
    assert by_key[b"type"]["original"] == bad["type"]
    assert "the nearest is 'dog'" in by_key[b"typo"]["reason"]
    assert [by_key[key]["code"] for key in (b"bare", None, b"\xff")] == [
        "no_labels",
        "no_id",
        "type",
    ]


def test_order_headers_codecs_and_transactions(outsider, serve, concepts):
    worker = serve(*outsider.options, "--vocabulary", concepts, "--compression", "zstd").ready()
    photo = {"id": "p", "tags": ["dog"]}
    headers = {"traceparent": "00-ab-cd-01", "X-B3-TraceId": "7", "authorization": "secret"}
    outsider.send("unlabeled", [photo, ("p", None), photo, ("p", None)], headers=headers)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        squeezed = [{"id": codec, "title": "sky " * 500}]
        outsider.send("unlabeled", squeezed, outsider.producer(compression_type=codec))
    careful = outsider.producer(transactional_id=outsider.prefix)
    careful.init_transactions(120)
    for name, end in (("undone", careful.abort_transaction), ("done", careful.commit_transaction)):
        careful.begin_transaction()
        outsider.send("labeled", [labeled(name, "dog")], careful)
        outsider.send("unlabeled", [{"id": name}], careful)
        end(120)

    assert "undone" not in outsider.annotations_of("p", "done", *codecs)
    of_p = eventually(
        lambda: (
            len(found := [m for m in outsider.messages("annotations") if m.key() == b"p"]) > 3
            and found
        )
    )
    assert [message.value() is None for message in of_p] == [False, True, False, True]
    assert {message.partition() for message in of_p} == {partition_of(b"p", 6)}
    for message in of_p:
        assert dict(message.headers()) == {"traceparent": b"00-ab-cd-01", "X-B3-TraceId": b"7"}
    # Waiting for the labels must not hang on a transaction's marker, which is no event.
    assert worker.ask("/learn?wait=true", labeled("more", "sky"))[0] == 200
    assert worker.status()["photos"] == 2


async def test_a_header_that_is_not_text_costs_no_event(outsider, serve, concepts):
    class NotText(str):
        def encode(self, *_):
            return b"\xff\xfe"

    # Clients in C and Go can send this. Python's take only text, so one is led into it.
    batch = BatchBuilder(10_000, 0)
    batch._builder = _DefaultRecordBatchBuilderPy(2, 3, 0, -1, -1, 0, 10_000)  # with lz4
    for name, headers in (("before", []), ("odd", [(NotText(), b"1")]), ("after", [])):
        event = json.dumps({"id": name, "title": "sky " * 100}).encode()
        batch.append(timestamp=None, key=None, value=event, headers=headers)
    outsider.create("unlabeled")
    async with AIOKafkaProducer(bootstrap_servers=outsider.address) as producer:
        await (await producer.send_batch(batch, f"{outsider.prefix}.unlabeled", partition=0))
    serve(*outsider.options, "--vocabulary", concepts).ready()
    outsider.annotations_of("before", "odd", "after")
    photolore("reannotate", *outsider.options)
    assert len(outsider.messages("annotations")) == 6
    late = {"source": {"topic": f"{outsider.prefix}.unlabeled", "partition": 0, "offset": 9}}
    late |= {"code": "type", "reason": "", "truncated": False, "original": '{"id": "mended"}'}
    photolore("rejections", "resend", "-", *outsider.options, stdin=json.dumps(late))
    outsider.annotations_of("mended")


def test_an_event_that_expands_enormously_is_rejected_and_never_held(outsider, serve, concepts):
    serve(*outsider.options, "--vocabulary", concepts).ready()
    squeezing = outsider.producer(compression_type="zstd", message_max_bytes=10**9)
    outsider.send("unlabeled", [("big", bytes(100 << 20)), {"id": "after"}], squeezing, partition=0)
    outsider.annotations_of("after")
    [rejection] = outsider.rejections(at_least=1)
    assert rejection["code"] == "limit"
    assert f"{8 << 20:,} bytes" in rejection["reason"]  # No more of it was kept.


def test_sigterm_commits_all_that_was_answered(outsider, serve, concepts):
    worker = serve(*outsider.options, "--vocabulary", concepts).ready()
    ids = [f"p{number}" for number in range(30_000)]
    outsider.send("unlabeled", [{"id": one, "tags": ["dog", one]} for one in ids])
    eventually(worker.annotated)
    worker.terminate()
    assert "Traceback" not in worker.log
    worker.start()
    outsider.annotations_of(*ids)
    assert len(outsider.messages("annotations")) == len(ids)


def test_outputs_too_large_for_their_topics_are_cut_and_stall_nothing(outsider, serve, tmp_path):
    many = tmp_path / "many.txt"
    many.write_text("dog\n" + "".join(f"concept{number}\n" for number in range(600)))
    outsider.create("annotations", max_message_bytes=20_000)
    outsider.create("rejected", max_message_bytes=20_000)
    outsider.create("examples", max_message_bytes=20_000, cleanup_policy="compact")
    serve(*outsider.options, "--vocabulary", many, "--all-scores", "--explain").ready()
    outsider.send("unlabeled", [{"id": "p", "tags": ["dog"]}, ("bad", "x" * 100_000), {"id": "q"}])
    outsider.send("labeled", [labeled("wordy", "dog", description="word " * 10_000)])
    listed = outsider.annotations_of("p", "q")["p"]["concepts"]
    assert listed[0]["id"] == "dog"
    assert 10 < len(listed) < 600
    rejections = outsider.rejections(at_least=2)
    assert {(one["code"], one["truncated"]) for one in rejections} == {
        ("json", True),
        ("limit", True),
    }


def test_a_refused_send_is_tried_again_until_it_is_taken(outsider, serve, concepts):
    worker = serve(*outsider.options, "--vocabulary", concepts).ready()
    # The broker refuses every record whose timestamp is not of this very millisecond.
    outsider.configure("annotations", message_timestamp_before_max_ms=0)
    ids = []

    def is_refused():
        ids.append(f"p{len(ids)}")
        outsider.send("unlabeled", [{"id": ids[-1]}])
        return worker.status()["problem"]

    assert "did not take a send" in eventually(is_refused)
    assert worker.ask("/learn?wait=true", labeled("meanwhile", "dog"))[0] == 200
    outsider.configure("annotations", message_timestamp_before_max_ms=2**62)
    outsider.annotations_of(*ids)
    eventually(lambda: worker.status()["problem"] is None)


def test_an_offset_that_an_operator_set_is_kept_to(outsider, serve, concepts):
    outsider.create("unlabeled")
    outsider.send("unlabeled", [{"id": "skipped"}, {"id": "wanted"}])
    outsider.commit("annotators", TopicPartition(f"{outsider.prefix}.unlabeled", 0, 1))
    serve(*outsider.options, "--vocabulary", concepts)
    eventually(lambda: "annotations" in outsider.topics())
    assert outsider.annotations_of("wanted").keys() == {"wanted"}


def child_of(worker, name):
    children = psutil.Process(worker.process.pid).children()
    [child] = [one for one in children if f"photolore-{name}" in one.cmdline()]
    return child


def test_no_upload_is_lost_with_the_workers_second_process(outsider, serve, concepts):
    # With a sample, these uploads would go on changing the model.
    worker = serve(*outsider.options, "--vocabulary", concepts, "--sample", "0").ready()
    scoring_process = child_of(worker, "scoring")
    ids = [f"p{number}" for number in range(3000)]
    scoring_process.suspend()
    outsider.send("unlabeled", [{"id": name, "tags": ["dog"]} for name in ids])
    time.sleep(1)
    assert worker.annotated() == 0
    scoring_process.kill()
    assert {one["concepts"][0]["id"] for one in outsider.annotations_of(*ids).values()} == {"dog"}
    assert outsider.rejections() == []

    # Either process is replaced.
    child_of(worker, "fitting").kill()
    assert (
        worker.ask("/learn?wait=true", [{"id": "l1", "tags": ["zorb"], "concepts": []}])[0] == 200
    )
    assert worker.status()["model_fingerprint"] == worker.status()["fingerprint"]
    outsider.send("unlabeled", [{"id": "later", "tags": ["dog"]}])
    assert outsider.annotations_of("later")["later"]["model"] == worker.status()["model"]
    assert child_of(worker, "scoring").pid != scoring_process.pid
