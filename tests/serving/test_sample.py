"""The sample of uploads, as workers keep it."""

import asyncio
import json
import time
from contextlib import asynccontextmanager, closing

from photolore.agents import refitting
from photolore.agents.embedded import EmbeddedWorker
from photolore.agents.process import running
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import Sampled
from photolore.settings import Settings
from photolore.state.export import labeled_events, reference_events
from photolore.state.store import State
from photolore.streams.records import Output
from tests.serving.test_embedded import VOCABULARY
from tests.workers import eventually


@asynccontextmanager
async def embedded(folder, image_encoder=None, **settings):
    with closing(State(folder, method=settings.get("method"))) as state:
        worker = EmbeddedWorker(state, Settings(**settings), VOCABULARY, image_encoder)
        async with running(worker):
            await worker.is_ready.wait()
            yield worker


def sampled(state):
    return {one.photo.id: one.photo for one in state.view().sampled_examples()}


def lowest(ids, count):
    return sorted(ids, key=photo_digest)[:count]


async def test_uploads_are_kept_replaced_and_withdrawn(tmp_path):
    ids = [f"u{number}" for number in range(40)]
    first, second, third, *rest = lowest(ids, 10)
    async with embedded(tmp_path, sample=10) as worker:
        for name in ids:
            await worker.upload([Photo(name, ("old",))])
        assert list(sampled(worker.state)) == lowest(ids, 10)
        assert worker.status()["sampled"] == 10
        again = {"id": first, "tags": ["new"], "exif": {"GPSLatitude": 51.5, "ISO": 100}}
        await worker._submit(Output(worker.names.unlabeled, [None], [json.dumps(again).encode()]))
        await worker.withdraw([second])
        await worker.upload([Photo(third, description="long " * 4000)])
        held = sampled(worker.state)
        assert list(held) == [first, *rest]
        assert held[first] == Photo(first, ("new",), exif={"ISO": 100})
    async with embedded(tmp_path, sample=0) as worker:
        await worker.upload([Photo("later", ("sky",))])
        assert (worker.status()["sampled"], worker.status()["references_fingerprint"]) == (
            0,
            "0" * 32,
        )


async def test_of_a_flood_few_are_sent_and_the_sample_is_the_same(tmp_path, monkeypatch):
    sent, apply = [], State.apply

    def counting(state, facts, **more):
        sent.extend(fact for fact in facts if isinstance(fact, Sampled))
        apply(state, facts, **more)

    monkeypatch.setattr(State, "apply", counting)
    ids = [f"u{number}" for number in range(20_000)]
    async with embedded(tmp_path, sample=200) as worker:
        await worker.upload(list(map(Photo, ids)))
    with closing(State(tmp_path)) as state:
        assert list(sampled(state)) == lowest(ids, 200)
    assert len(sent) == 200


async def test_a_small_change_of_the_sample_waits_for_a_lull(tmp_path, monkeypatch):
    def is_fitted():
        return worker.pipeline.references_fingerprint == worker.status()["references_fingerprint"]

    async with embedded(tmp_path, sample=100) as worker:
        await worker.upload([Photo(f"u{number}", ("sky",)) for number in range(100)])
        await asyncio.to_thread(eventually, is_fitted)
        await worker.withdraw(["u1"])
        await asyncio.sleep(1.5)
        assert not is_fitted()
        monkeypatch.setattr(refitting, "_SECONDS_OF_LULL", 0)
        await asyncio.to_thread(eventually, is_fitted)


class CountingEncoder:
    model, looked, problem, is_slow = "fake", 0, None, False

    def encode(self, photos, give_up=None):
        self.looked += len(photos)
        return [
            ImageFeatures(self.model, b"\0<" * 4, 0) if photo.image else None for photo in photos
        ]

    def close(self):
        pass

    def embed_text(self, phrases):
        return None


async def test_the_embedding_comes_along_from_annotating(tmp_path):
    async with embedded(tmp_path, image_encoder := CountingEncoder()) as worker:
        await worker.upload([Photo("u", image="u.jpg")])
        [example] = worker.state.view().sampled_examples()
        assert (example.features.model, image_encoder.looked) == ("fake", 1)


async def test_no_answer_and_no_export_shows_a_sampled_upload(tmp_path):
    async with embedded(tmp_path, method="mufin", options={"keywords": 10}) as worker:
        await worker.upload([Photo(f"private{at}", ("sky", "zanzibar")) for at in range(20)])
        await worker.refreshed()
        answer = worker.pipeline.annotate([Photo("other", ("sky",))], explain=True).lines
        assert b"zanzibar" not in answer
        assert b"private" not in answer
        view = worker.state.view()
        assert (view.sampled, [*labeled_events(view), *reference_events(view)]) == (20, [])


def test_a_group_holds_one_sample_whatever_is_replayed(outsider, serve, concepts):
    def live_facts():
        last = {one.key(): one.value() for one in outsider.messages("examples")}
        return [value for value in last.values() if value]

    def held(worker):
        with closing(State(worker.state, read_only=True)) as state:
            return sampled(state)

    options = [*outsider.options, "--vocabulary", concepts, "--sample", 20]
    first = serve(*options).ready()
    ids = [f"u{number}" for number in range(300)]
    stale = [{"id": f"stale{number}"} for number in range(100)]
    outsider.send("unlabeled", stale, timestamp=int(time.time() - 31 * 86_400) * 1000)
    outsider.send("unlabeled", [{"id": name, "tags": ["sky", name]} for name in ids])
    eventually(lambda: list(held(first)) == lowest(ids, 20))
    gone, changed, *_ = lowest(ids, 20)
    outsider.send("unlabeled", [(gone, None), {"id": changed, "tags": ["tree"]}])
    eventually(lambda: gone not in (now := held(first)) and now[changed].tags == ("tree",))
    eventually(lambda: len(live_facts()) == 19 + 1)
    assert not any(gone.encode() + b"\x92" in value for value in live_facts())

    # The first worker's old facts arrive once more, as a frozen worker's would.
    late = [one for one in outsider.messages("examples") if one.value()]
    for one in late:
        outsider.send("examples", [(one.key(), one.value())], partition=one.partition())
    second = serve(*options, name="second").ready()
    eventually(lambda: len(live_facts()) <= 20 + 1)
    eventually(lambda: held(first) == held(second))
    assert gone not in held(second)
    assert held(second)[changed].tags == ("tree",)
    assert first.status()["references_fingerprint"] == second.status()["references_fingerprint"]
