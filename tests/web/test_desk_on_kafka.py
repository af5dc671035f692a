"""Two reviewers at two workers, through slow answers, a paused broker, a reload and a restart."""

import asyncio
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from photolore.client import Client
from tests.kafka_broker import Broker
from tests.web.desk import PHONE, all_saved, held_back, new_tab, question, tiles, wait_for
from tests.workers import Outsider, WorkerProcess, eventually

pytestmark = [pytest.mark.browser, pytest.mark.kafka]
CONCEPTS = ("dog", "sky", "tree")
PHOTOS = [{"id": f"p{n}", "tags": [CONCEPTS[n % 3], f"qx{n}", f"zx{n}"]} for n in range(90)]


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    (folder / "concepts.txt").write_text("\n".join(CONCEPTS))
    with ExitStack() as stack:
        broker = stack.enter_context(Broker(folder / "kafka"))
        outsider = Outsider(broker.address, "photos")
        options = [*outsider.options, "--vocabulary", folder / "concepts.txt"]
        workers = [stack.enter_context(WorkerProcess(folder / one, *options)) for one in "ab"]
        for worker in workers:
            worker.ready()
        outsider.send("unlabeled", PHOTOS)
        eventually(lambda: all(one.status().get("sampled") == len(PHOTOS) for one in workers))
        yield broker, outsider, workers


def fingerprint(workers):
    found = {one.status().get("fingerprint") for one in workers}
    return found.pop() if len(found) == 1 else None


def given(outsider, photo_id):
    annotation = outsider.annotations()[photo_id]
    return annotation and {one["id"]: one["source"] for one in annotation["concepts"]}


def test_every_verdict_is_stored_once_and_published(chromium, tab, group):
    broker, outsider, workers = group
    start, intended = fingerprint(workers), []
    ann, bob = tab, new_tab(chromium.new_context(viewport=PHONE))
    for page, worker, name in zip((ann, bob), workers, ("Ann", "Bob"), strict=True):
        page.goto(f"http://127.0.0.1:{worker.port}/#review")
        page.get_by_label("Reviewer").fill(name)
        page.keyboard.press("Enter")

    def answer(page, is_shown):
        intended.append((*question(page), is_shown))
        page.keyboard.press("y" if is_shown else "n")

    def are_published():
        last = outsider.annotations()
        found = {one: {c["id"]: c["source"] for c in last[one]["concepts"]} for one in last}
        return all(
            found[one].get(asked) == ("verdict" if yes else None) for one, asked, yes in intended
        )

    answer(ann, True)
    all_saved(ann)
    wait_for(ann, are_published)
    ann.keyboard.press("u")
    all_saved(ann)
    eventually(lambda: fingerprint(workers) == start)
    undone = intended.pop()
    wait_for(ann, lambda: given(outsider, undone[0]).get(undone[1]) != "verdict")

    with held_back(ann, "page/verdicts"), held_back(bob, "page/verdicts"):
        for is_shown in (False, True):
            answer(ann, is_shown)
            answer(bob, is_shown)
        expect(ann.locator("#progress")).to_contain_text("Saving 2")
    all_saved(ann)
    all_saved(bob)

    os.kill(broker.pid, signal.SIGSTOP)
    try:
        answer(ann, False)
        answer(bob, False)
        expect(ann.locator(f'#unsaved [data-id="{intended[-2][0]}"]')).to_be_in_viewport()
        ann.reload()
        expect(ann.locator("#unsaved li")).to_have_count(1)
        expect(bob.locator("#problem")).to_contain_text(broker.address)
        expect(bob.locator("#problem")).to_be_in_viewport(ratio=1)
    finally:
        os.kill(broker.pid, signal.SIGCONT)
    all_saved(ann)
    all_saved(bob)

    bob.evaluate("location.hash = 'review/dog'")
    picked = tiles(bob)
    workers[1].kill()
    expect(bob.locator("#problem")).to_contain_text("does not answer")
    bob.locator(".pick").first.click()
    bob.locator("#submit").click()
    expect(bob.locator("#unsaved li")).to_have_count(len(picked))
    intended += [(one, "dog", one == picked[0]) for one in picked]
    answer(ann, True)
    workers[1].start(workers[1].port).ready()
    all_saved(ann)
    all_saved(bob)
    wait_for(bob, are_published)
    bob.context.close()

    stored = [json.loads(one.value()) for one in outsider.messages("labeled")]
    verdicts = [
        (one["id"], concept, field == "confirmed")
        for one in stored
        for field in ("confirmed", "rejected")
        for concept in one.get(field, ())
    ]
    assert sorted(verdicts) == sorted([undone, *intended])
    assert len({(one, asked) for one, asked, _ in intended}) == len(intended)
    for batch in (batches := {one["batch"] for one in stored}):
        workers[0].ask("/forget", {"batch": batch})
    assert {batch.split("-")[1] for batch in batches} == {"Ann", "Bob"}
    eventually(lambda: fingerprint(workers) == start)


def test_workers_deal_different_photos_at_the_same_moment(group):
    _, _, workers = group
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda one: one.ask("/review?limit=5"), workers * 2))
    assert {status for status, _ in answers} == {200}
    assert len({one["photo"]["id"] for _, questions in answers for one in questions}) == 20


def test_a_correction_never_revives_a_withdrawn_upload_or_an_older_version(group):
    _, outsider, (worker, _) = group
    old = int(time.time() * 1000) - 3_600_000
    # With so much text it is not sampled, and must be looked for in the topic.
    unsampled = {"id": "long", "tags": ["dog", "sky"], "description": "x" * 20_000}
    outsider.send("unlabeled", [unsampled], timestamp=old)
    outsider.annotations_of("long")
    outsider.send("unlabeled", [("p0", None), {"id": "p3", "tags": ["tree"]}])
    labels = [{"id": one, "rejected": ["sky"]} for one in ("p0", "p3", "p1", "long", "never")]
    assert worker.ask("/learn?reannotate", labels)[0] == 200

    eventually(lambda: "sky" not in given(outsider, "p1") | given(outsider, "long"))
    assert worker.ask("/reannotate", {"ids": ["p0", "p3", "never"]}) == (200, {"reannotated": 1})
    eventually(lambda: list(given(outsider, "p3")) == ["tree"])
    assert given(outsider, "p0") is None and "never" not in outsider.annotations()

    async def label():
        async with Client(outsider.address) as client:
            await client.publish([{"id": "p4", "confirmed": ["tree"]}], reannotate=True)

    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop
        pool.submit(asyncio.run, label()).result()
    assert given(outsider, "p4")["tree"] == "verdict"
    assert worker.ask("/reannotate", {}) == (200, {"reannotated": len(PHOTOS)})


def test_a_withdrawal_reaches_the_page_of_a_worker_that_did_not_handle_it(tab, group):
    _, outsider, workers = group
    ids = [f"asked{n}" for n in range(12)]
    photos = [{"id": one, "tags": ["dog"]} for one in ids]
    tab.goto(f"http://127.0.0.1:{workers[0].port}")
    cards = tab.locator('#feed [data-id^="asked"]')
    tab.wait_for_timeout(2000)  # Live takes six photos a second after a burst
    workers[0].ask("/annotate", photos)
    expect(cards).to_have_count(len(ids))
    outsider.send("unlabeled", [(one, None) for one in ids])
    expect(cards).to_have_count(0)
