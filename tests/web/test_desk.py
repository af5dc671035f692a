"""The review desk in a browser, beside one embedded service."""

import re
from datetime import date
from itertools import count
from random import Random

import pytest
from playwright.sync_api import expect

from photolore import Annotator
from tests.web.desk import all_saved, held_back, open_card, question, row, tiles, wait_for
from tests.web.serving import serving
from tests.workers import eventually

pytestmark = pytest.mark.browser
SUBJECTS = ["dog", "cat", "horse", "beach", "snow", "sunset", "car", "boat", "tree", "flower"]
SUBJECTS += ["bird", "bridge", "mountain", "lake"]
_numbers = count()


@pytest.fixture
def desk(served):
    """The service with 28 fresh uploads, which are erased afterwards with their verdicts."""
    served.ids = []

    def send(tags, photo_id=None, **more):
        served.ids.append(photo_id := photo_id or f"p{next(_numbers)}")
        served.post("/upload", {"id": photo_id, "tags": tags} | more)
        return photo_id

    def upload(tags, photo_id=None, **more):
        """Live shows only a few photos a second, so this sends it until it is among them."""
        photo_id = photo_id or f"p{next(_numbers)}"

        def is_shown():
            send(tags, photo_id, **more)
            cards = served.post("/page/cards", [photo_id])
            return any(card["tags"][:1] == tags[:1] for card in cards)

        eventually(is_shown)
        return photo_id

    def examples():
        with Annotator(served.log.parent / "state", read_only=True) as reader:
            return list(reader.dataset().examples())

    def verdicts():
        return {(one.photo.id, *verdict) for one in examples() for verdict in one.verdicts}

    served.upload, served.examples, served.verdicts = upload, examples, verdicts
    served.fingerprint = lambda: served.get("/status").json["fingerprint"]
    for at, subject in enumerate(SUBJECTS * 2):
        send([subject, f"qx{at}", f"zx{at}"])
    yield served
    served.post("/erase", {"ids": served.ids}, 204)


def settled(tab):
    wait_for(tab, lambda: tab.evaluate("!Object.keys(localStorage).join().includes('verdict:')"))


def test_keys_answer_questions_and_undo_takes_them_back(tab, desk):
    start = desk.fingerprint()
    tab.goto(f"{desk.url}/#review")
    tab.get_by_label("Reviewer").fill("Ann")
    tab.keyboard.press("Enter")
    asked = []
    for key in ("y", "ArrowRight", "n"):
        asked.append(question(tab))
        tab.keyboard.press(key)
    all_saved(tab)
    assert desk.verdicts() == {(*asked[0], True), (*asked[2], False)}

    tab.keyboard.press("ArrowLeft")
    assert question(tab) == asked[2]
    expect(tab.locator("#no")).to_have_attribute("aria-pressed", "true")
    tab.reload()
    question(tab)
    tab.keyboard.press("u")
    expect(tab.locator("#reviewing .inspector")).to_have_attribute("data-id", asked[2][0])
    all_saved(tab)
    assert desk.verdicts() == {(*asked[0], True)}
    desk.post("/forget", {"batch": f"review-Ann-{date.today()}"}, 204)
    assert desk.fingerprint() == start


def test_a_grid_is_answered_with_a_few_keys_and_undone_with_one(tab, desk):
    start = desk.fingerprint()
    tab.goto(f"{desk.url}/#review/dog")
    ids = tiles(tab)
    tab.keyboard.press("1")
    tab.locator(".pick").nth(2).dblclick()
    tab.keyboard.press("Shift+Digit4")
    desk.post("/withdraw", {"ids": [ids[8]]}, 204)
    expect(tab.locator(".tile").last).to_have_text("Taken out")
    tab.keyboard.press("Enter")
    assert not set(tiles(tab)) & set(ids)
    all_saved(tab)
    assert desk.verdicts() == {(ids[at], "dog", at in (0, 2)) for at in (0, 1, 2, 4, 5, 6, 7)}

    tab.keyboard.press("u")
    assert tiles(tab) == ids
    all_saved(tab)
    assert desk.fingerprint() == start


def test_undo_restores_earlier_verdicts_with_their_words_and_order(tab, desk):
    photo_id = desk.upload(["dog", "beach"], exif={"ExposureTime": 2.0})
    earlier = {"id": photo_id, "tags": ["older"], "exif": {"FNumber": 4.0}, "batch": "earlier"}
    desk.post("/learn", earlier | {"rejected": ["animal"], "confirmed": ["beach"]})
    tab.goto(desk.url)
    open_card(tab, photo_id)
    fingerprints = [desk.fingerprint()]
    tab.keyboard.type("adog\n")
    tab.keyboard.press("Escape")
    settled(tab)
    for name in ("Confirm animal", "Reject beach", "Reject beach", "Reject animal"):
        fingerprints.append(desk.fingerprint())
        tab.get_by_role("button", name=name, exact=True).click()
        settled(tab)
    assert desk.verdicts() == {(photo_id, "animal", False)}
    while fingerprints:
        tab.keyboard.press("u")
        settled(tab)
        assert desk.fingerprint() == fingerprints.pop()


@pytest.mark.parametrize("is_told", [True, False])
def test_any_run_of_steps_is_undone_exactly(tab, desk, is_told):
    photo_id, random = desk.upload(["dog", "cat", "indoors", "outdoors"]), Random(1)
    desk.post("/learn", {"id": photo_id, "rejected": ["dog", "cat", "animal", "indoor", "outdoor"]})
    tab.goto(desk.url)
    open_card(tab, photo_id)
    if not is_told:  # of the verdicts that its own overrule
        tab.route("**/page/inspect", lambda route: route.abort())
    buttons, fingerprints = tab.locator("#opened .verdicts button").all(), []
    for step in range(36):
        if fingerprints and (step > 18 or random.random() < 0.3):
            tab.keyboard.press("u")
            settled(tab)
            assert desk.fingerprint() == fingerprints.pop(), step
        elif step <= 18:
            fingerprints.append(desk.fingerprint())
            random.choice(buttons).dispatch_event("click")
            settled(tab)
    assert not fingerprints


def test_a_page_shows_concepts_by_their_names(tab, tmp_path):
    with serving(tmp_path, "--language", "fr") as served:
        served.post("/upload", {"id": "p", "tags": ["dog"]})
        tab.goto(f"{served.url}/#review/dog")
        expect(tab.locator(".grid em")).to_have_text("chien")
        tab.get_by_role("link", name="Live").click()
        open_card(tab, "p")
        tab.keyboard.type("acheval\n")
        expect(row(tab, "horse")).to_contain_text("confirmed")
        expect(row(tab, "animal")).to_contain_text("follows from “cheval”")


def test_a_refused_name_leaves_the_keys_in_the_field(tab, desk):
    desk.post("/settings?wait", {"deny": ["owl"]})
    tab.goto(f"{desk.url}/#review")
    photo_id, asked = question(tab)
    tab.keyboard.type("amountian\n")
    expect(tab.locator(".adding .warning")).to_contain_text("the nearest is 'mountain'")
    assert tab.locator('#concepts [value="owl"]').count() == 0
    tab.keyboard.type("owl\n")
    expect(tab.locator(".adding .warning")).to_contain_text("deny")
    tab.keyboard.type("train\n")
    tab.keyboard.press("Escape")
    tab.keyboard.press("n")
    all_saved(tab)
    assert desk.verdicts() == {(photo_id, "train", True), (photo_id, asked, False)}
    desk.post("/settings?wait", {"allow": ["owl"]})


def test_keys_act_on_the_photo_in_view_or_are_refused_aloud(tab, desk):
    with held_back(tab, "page/questions") as waiting:
        tab.goto(f"{desk.url}/#review")
        wait_for(tab, lambda: waiting)
        tab.keyboard.type("as")
        expect(tab.locator("#toast")).to_contain_text("ignored")
    first = question(tab)
    tab.keyboard.type("unny\n", delay=200)
    assert question(tab) == first
    with held_back(tab, "page/"):
        tab.keyboard.press("ArrowRight")
        tab.keyboard.type("atrain\n")
        second = question(tab)
    all_saved(tab)
    assert second != first and desk.verdicts() == {(second[0], "train", True)}


def test_a_double_click_counts_once(tab, desk):
    tab.goto(f"{desk.url}/#review")
    first = question(tab)
    tab.locator("#next").dblclick()
    tab.locator("#back").click()
    assert question(tab) == first

    tab.get_by_role("link", name="Live").click()
    open_card(tab, desk.upload(["dog", "beach"]))
    button = tab.locator("#opened .reject").first.bounding_box()
    tab.mouse.move(button["x"] + 9, button["y"] + 9)
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    settled(tab)
    assert desk.verdicts() == set()


def test_a_key_judges_only_the_focused_row_and_only_in_sight(tab, desk):
    photo_id = desk.upload(SUBJECTS)
    tab.goto(desk.url)
    open_card(tab, photo_id)
    first, second = (one.get_attribute("data-concept") for one in tab.locator(".concept").all()[:2])
    tab.keyboard.press("ArrowDown")
    tab.locator("#opened input").scroll_into_view_if_needed()
    tab.keyboard.press("y")
    expect(row(tab, first)).to_be_in_viewport()
    assert desk.verdicts() == set()

    with held_back(tab, "page/verdicts"):
        tab.keyboard.press("y")
        expect(row(tab, first)).to_contain_text("saving")
        row(tab, second).locator(".reject").focus()
    expect(row(tab, first)).to_contain_text("confirmed")
    tab.keyboard.press("y")
    settled(tab)
    assert desk.verdicts() == {(photo_id, first, True), (photo_id, second, True)}
    tab.keyboard.press("c")
    settled(tab)
    assert desk.verdicts() == {(photo_id, first, True)}


def test_a_verdict_that_fails_stays_in_view_and_is_stored_once(tab, desk):
    labels = desk.metric("photolore_labels_total")
    tab.goto(f"{desk.url}/#review")
    asked = question(tab)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    for fault in (lambda route: route.abort(), lose_the_answer):
        tab.route("**/page/verdicts", fault)
        if fault is not lose_the_answer:
            tab.keyboard.press("y")
        tab.reload()
        expect(tab.locator(f'#unsaved [data-id="{asked[0]}"]')).to_be_in_viewport()
        expect(tab.locator("#progress")).to_have_text(re.compile("Saving 1"))
    tab.unroute_all(behavior="wait")
    expect(tab.locator("#unsaved")).to_be_hidden()
    assert desk.verdicts() == {(*asked, True)}
    assert desk.metric("photolore_labels_total") == labels + 1


def test_a_verdict_is_stored_with_the_words_that_were_on_the_screen(tab, desk):
    photo_id = desk.upload(["dog", "seen"])
    tab.goto(desk.url)
    open_card(tab, photo_id)
    desk.upload(["cat", "unseen"], photo_id)
    tab.get_by_role("button", name="Confirm dog", exact=True).click()
    expect(row(tab, "dog")).to_contain_text("confirmed")
    expect(row(tab, "animal")).to_contain_text("follows from “dog”")
    expect(row(tab, "animal").locator(".confirm")).to_have_attribute("aria-pressed", "false")
    assert [one.photo.tags for one in desk.examples()] == [("dog", "seen")]


def test_every_rejection_is_shown_however_many(tab, desk):
    photo_id = desk.upload(["holiday"])
    desk.post("/learn", {"id": photo_id, "rejected": SUBJECTS})
    tab.goto(desk.url)
    open_card(tab, photo_id)
    expect(tab.locator('#opened .reject[aria-pressed="true"]')).to_have_count(len(SUBJECTS))


def test_one_reviewer_does_not_silently_overwrite_another(tab, desk):
    photo_id = desk.upload(["dog", "beach"])
    tab.goto(desk.url)
    open_card(tab, photo_id)
    with held_back(tab, "page/verdicts"):
        tab.get_by_role("button", name="Reject dog", exact=True).click()
        desk.post("/learn", {"id": photo_id, "confirmed": ["dog"]})
    expect(tab.locator("#unsaved")).to_contain_text("Someone else has confirmed it")
    assert desk.verdicts() == {(photo_id, "dog", True)}
    tab.get_by_role("button", name="Overrule").click()
    settled(tab)
    assert desk.verdicts() == {(photo_id, "dog", False)}


def test_a_verdict_on_its_way_does_not_bring_an_erased_photo_back(tab, desk):
    tab.goto(f"{desk.url}/#review")
    photo_id, _ = question(tab)
    with held_back(tab, "page/verdicts"):
        tab.keyboard.press("y")
        desk.post("/erase", {"ids": [photo_id]}, 204)
    expect(tab.locator("#unsaved")).to_contain_text("withdrawn")
    assert desk.learned() == 0
    stored = "JSON.stringify([localStorage, sessionStorage])"
    wait_for(tab, lambda: not re.search(r"\bqx\d+\b", tab.evaluate(stored)))
