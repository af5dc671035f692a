"""While a fit is under way, a worker's answers already follow its newest labels."""

import asyncio
from contextlib import closing, contextmanager
from threading import Semaphore
from types import SimpleNamespace

from photolore.agents.fitting_process import FittingProcess
from photolore.annotating.scoring_process import ScoringProcess
from photolore.decoding import encode
from photolore.events import Photo
from tests.serving.test_sample import embedded
from tests.support import concepts_for
from tests.workers import eventually

LABELS = [encode({"id": f"l{n}", "tags": ["zorbl"], "concepts": ["dog"]}) for n in range(3)]


@contextmanager
def fits_held_up(monkeypatch):
    """Until the block ends, a fit reads the state and then waits for one of `turns`."""
    fit, fits = FittingProcess.fit, SimpleNamespace(made=Semaphore(0), turns=Semaphore(0))

    def held_up(*arguments):
        pipeline = fit(*arguments)
        fits.made.release()
        fits.turns.acquire()
        return pipeline

    monkeypatch.setattr(FittingProcess, "fit", held_up)
    try:
        yield fits
    finally:
        fits.turns.release(1000)


async def until(worker, tag, is_dog):
    def check():
        return ("dog" in concepts_for(worker.pipeline, tag)) == is_dog

    await asyncio.to_thread(eventually, check)


async def test_labels_count_and_are_forgotten_with_no_fit(tmp_path, monkeypatch):
    async with embedded(tmp_path) as worker:
        first = worker.pipeline
        with fits_held_up(monkeypatch):
            await worker.learn(LABELS)
            await until(worker, "zorbl", is_dog=True)
            assert worker.status()["model_fingerprint"] == first.fingerprint
            assert worker.status()["model"] != first.name
            await worker.erase(["l0", "l1"])
            await until(worker, "zorbl", is_dog=False)
        await worker.refreshed()
        assert worker.pipeline.fitted is worker.pipeline
        assert worker.pipeline.fingerprint == worker.status()["fingerprint"]


async def test_a_new_fit_is_adjusted_for_just_the_labels_that_it_lacks(tmp_path, monkeypatch):
    async with embedded(tmp_path) as worker:
        first = worker.pipeline
        with fits_held_up(monkeypatch) as fits:
            await worker.learn([encode({"id": "early", "tags": ["quux"], "concepts": ["dog"]})])
            await asyncio.to_thread(fits.made.acquire)
            await worker.learn(LABELS)
            await worker.synced()
            fits.turns.release()
            await asyncio.to_thread(eventually, lambda: worker.pipeline.fitted is not first)
            assert "dog" in concepts_for(worker.pipeline, "zorbl")
            newest = worker.pipeline.newest_labels.examples
            assert {one.photo.id for one in newest} == {"l0", "l1", "l2"}


async def test_the_scoring_process_gives_the_same_answers(tmp_path, monkeypatch):
    photo = Photo("asked", ("zorbl",))
    async with embedded(tmp_path) as worker:
        with fits_held_up(monkeypatch), closing(ScoringProcess()) as process:
            await worker.learn(LABELS)
            await until(worker, "zorbl", is_dog=True)
            quick = worker.pipeline
            for pipeline in (quick.fitted, quick, quick.fitted):
                answers = await asyncio.wrap_future(process.score(pipeline, [encode(photo)]))
                assert answers.rendered(pipeline).lines == pipeline.annotate([photo]).lines


async def test_a_fit_under_way_does_not_bring_back_labels_that_were_undone(tmp_path, monkeypatch):
    async with embedded(tmp_path) as worker:
        first = worker.pipeline
        with fits_held_up(monkeypatch) as fits:
            await worker.learn(LABELS)
            await asyncio.to_thread(fits.made.acquire)
            await worker.forget(["l0", "l1", "l2"])
            await worker.synced()
        await worker.refreshed()
        assert worker.pipeline is first
