"""The agents with no broker."""

import asyncio
import json
from contextlib import asynccontextmanager, closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.agents.embedded import EmbeddedWorker
from photolore.agents.process import running
from photolore.annotating.pipeline import Pipeline
from photolore.errors import PhotoloreError, StateError, UsageError
from photolore.events import Photo
from photolore.settings import Settings
from photolore.state.store import State
from photolore.streams.records import Output
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import photolore
from tests.workers import eventually

VOCABULARY = Vocabulary("ours", (Concept("dog", ("dog",)), Concept("sky", ("sky",))))


class Seen:
    def __init__(self):
        self.annotations, self.nulls, self.rejections, self.labels = [], [], [], []

    def annotated(self, photos, annotations, seconds):
        self.annotations += annotations

    def withdrawn(self, ids):
        self.nulls += ids

    def rejected(self, rejections):
        self.rejections += rejections

    def learned(self, labels, new, pipeline):
        self.labels += [(label.photo.id, pipeline.fingerprint) for label in labels]


@asynccontextmanager
async def embedded(folder):
    with closing(State(folder)) as state:
        worker = EmbeddedWorker(state, Settings(), VOCABULARY)
        worker.observers.append(seen := Seen())
        async with running(worker):
            await worker.is_ready.wait()
            yield worker, seen


def label(photo_id, *concepts, **more):
    return json.dumps({"id": photo_id, "tags": ["zork"], "concepts": concepts, **more}).encode()


async def test_labels_change_answers_with_no_one_waiting_for_them(tmp_path):
    async with embedded(tmp_path) as (worker, seen):
        empty = worker.status()["fingerprint"]
        events = [label(f"p{number}", "dog", batch="b") for number in range(20)]
        [rejection] = await worker.learn([b"{", *events])
        assert (rejection.source.line, seen.rejections) == (1, [rejection])
        assert seen.labels[0] == ("p0", empty)
        await asyncio.to_thread(eventually, lambda: worker.pipeline.fingerprint != empty)
        await worker.upload([Photo("u", ("zork",))])
        await worker.forget_batch("b")
        await worker.refreshed()
        await worker.upload([Photo("u", ("zork",))])
        await worker.withdraw(["u"])
        assert [[one.id for one in each.concepts] for each in seen.annotations] == [["dog"], []]
        assert (seen.nulls, worker.status()["model_fingerprint"]) == (["u"], empty)


async def test_calls_made_at_once_take_effect_in_their_order(tmp_path):
    async with embedded(tmp_path) as (worker, _):
        await worker.learn([label(f"p{number}", "dog") for number in range(40)])
        await asyncio.gather(*(worker.forget([f"p{number}"]) for number in range(30)))
        assert worker.status()["photos"] == 10
        assert set(worker.lag().values()) == {0}


async def test_an_event_that_breaks_the_method_is_rejected_alone(tmp_path, monkeypatch):
    scored_steps = Pipeline.scored_steps

    def fragile(pipeline, photos, **more):
        if any(photo.id == "poison" for photo in photos):
            raise ZeroDivisionError
        return scored_steps(pipeline, photos, **more)

    monkeypatch.setattr(Pipeline, "scored_steps", fragile)
    async with embedded(tmp_path) as (worker, seen):
        await worker.upload([Photo(name) for name in ("a", "b", "poison", "c", "d")])
        assert [annotation.id for annotation in seen.annotations] == ["a", "b", "c", "d"]
        assert [(one.code, one.source.offset) for one in seen.rejections] == [("failed", 2)]


async def test_an_agent_that_fails_on_everything_ends_the_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(Pipeline, "scored_steps", lambda *_, **__: 1 / 0)
    with pytest.raises(PhotoloreError, match="an agent failed: ZeroDivisionError"):
        async with embedded(tmp_path) as (worker, seen):
            await worker.upload([Photo("a"), Photo("b")])
    assert seen.rejections == []


async def test_a_state_that_cannot_be_written_ends_the_worker_in_words(
    tmp_path, monkeypatch, caplog
):
    def full(*_, **__):
        raise StateError("the disk is full")

    with pytest.raises(StateError, match="the disk is full"):
        async with embedded(tmp_path) as (worker, _):
            monkeypatch.setattr(State, "apply", full)
            await worker.learn([label("a", "dog")])
    assert "Traceback" not in caplog.text


async def test_a_timer_that_fails_ends_the_worker(tmp_path, monkeypatch, caplog):
    with pytest.raises(PhotoloreError, match="ZeroDivisionError"):
        async with embedded(tmp_path):
            monkeypatch.setattr(State, "trim_sample", lambda *_: 1 / 0)
            await asyncio.sleep(60)
    assert "Traceback" in caplog.text


async def test_faust_reads_no_other_programs_variables_and_leaves_nothing(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("BROKER_URL", "amqp://127.0.0.1")
    monkeypatch.chdir(tmp_path)
    async with embedded(tmp_path / "state") as (worker, seen):
        await worker.upload([Photo("a")])
    assert len(seen.annotations) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["state"]
    assert not [line for line in caplog.records if line.levelname != "INFO"]


def test_a_state_that_follows_kafka_is_not_served_embedded(tmp_path):
    with closing(State(tmp_path)) as state:
        state.follow("some topics")
        with pytest.raises(UsageError, match="follows Kafka"):
            EmbeddedWorker(state, Settings())


FIELDS = ["id", "tags", "title", "description", "exif", "image", "concepts", "confirmed", "batch"]
ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(st.characters())
    | st.just("dog"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("ISO"), inner),
    max_leaves=5,
)
WORDS = st.text(st.characters())
EVENTS = st.one_of(
    st.none(),
    st.binary(),
    st.dictionaries(st.sampled_from(FIELDS), ANY_JSON, max_size=2).map(
        lambda fields: json.dumps({"id": "p", "concepts": []} | fields).encode()
    ),
    st.fixed_dictionaries(
        {"id": WORDS, "tags": st.lists(WORDS), "title": WORDS, "concepts": st.just(["dog"])}
    ).map(lambda photo: json.dumps(photo).encode()),
)


async def test_any_bytes_are_answered_or_rejected_and_crash_nothing(tmp_path):
    loop = asyncio.get_running_loop()
    async with embedded(tmp_path) as (worker, seen):

        async def send(keys, values):
            for topic in (worker.names.labeled, worker.names.reference, worker.names.unlabeled):
                seen.__init__()
                await worker._submit(Output(topic, keys, values))
                assert "failed" not in {rejection.code for rejection in seen.rejections}
            refused = {rejection.source.offset for rejection in seen.rejections}
            photos = [value for at, value in enumerate(values) if at not in refused and value]
            assert len(seen.annotations) == len(photos)

        @settings(max_examples=150)
        @given(st.lists(st.tuples(st.none() | st.binary(max_size=4), EVENTS), min_size=1))
        def check(records):
            asyncio.run_coroutine_threadsafe(send(*zip(*records, strict=True)), loop).result(120)

        await asyncio.to_thread(check)
        await worker.refreshed()
        assert worker.status()["photos"] > 0


def test_serve_keeps_what_it_learned_and_its_state_to_itself(serve, concepts):
    worker = serve("--vocabulary", concepts, "--log-format", "json").ready()
    assert worker.ask("/learn", json.loads(label("a", "dog")))[0] == 200
    second = photolore(
        "serve", "--state", worker.state, "--broker", f"127.0.0.1:{worker.port}", status=1
    )
    assert "a --state folder of its own" in second.stderr
    worker.kill()
    assert worker.start().ready().status()["photos"] == 1
    worker.terminate()
    assert {json.loads(line)["level"] for line in worker.log.splitlines()} == {"info"}


def test_the_demo_shows_an_answer_changing_and_leaves_nothing_behind(tmp_path):
    done = photolore("demo", cwd=tmp_path)
    steps = done.stdout.split("Wobbleton\n     -> ")
    assert steps[1].startswith("no concept")
    assert "dog 0." in steps[-2].splitlines()[0]
    assert steps[-1].startswith("no concept")
    assert "the nearest is 'beach'" in done.stdout
    assert list(tmp_path.iterdir()) == []
