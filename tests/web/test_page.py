import signal
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support import json_lines, photolore
from tests.web.desk import PHONE, open_card, row, wait_for
from tests.web.serving import serving

pytestmark = pytest.mark.browser


def test_a_photo_arrives_and_rejecting_a_concept_changes_the_answer(tab, served):
    photo = {"id": "arrival", "tags": ["dog", "beach"], "title": "Rex"}
    served.post("/learn?wait", photo | {"concepts": ["dog", "beach"]})
    tab.goto(served.url)
    expect(tab.locator("#state")).to_contain_text("learned")

    served.post("/upload", photo)
    card = tab.locator('#feed [data-id="arrival"]')
    expect(card.locator(".scores")).to_contain_text("beach")
    card.click()
    expect(row(tab, "beach")).to_have_attribute("data-given", "true")
    tab.get_by_role("button", name="Reject beach", exact=True).click()

    expect(row(tab, "beach")).to_contain_text("rejected")
    expect(row(tab, "dog")).to_contain_text("in its list of labels")
    expect(tab.locator("#opened .listed")).to_be_visible()
    expect(card.locator(".scores")).not_to_contain_text("beach")
    assert "beach" not in served.concepts(photo)
    exported = json_lines(photolore("export", "--state", served.log.parent / "state").stdout)
    assert any("dog" in one.get("concepts", ()) for one in exported if one["id"] == "arrival")


def test_a_request_for_all_scores_shows_what_is_given(tab, served):
    served.post("/annotate?all_scores", {"id": "scored", "tags": ["food"]})
    tab.goto(served.url)
    names = tab.locator('#feed [data-id="scored"] .score .name')
    expect(names).to_have_text(list(served.concepts({"id": "other", "tags": ["food"]})))


def test_cards_and_trials_follow_what_others_teach(tab, served):
    served.post("/upload", {"id": "stale", "tags": ["cat", "snow"]})
    tab.goto(served.url)
    scores = tab.locator('#feed [data-id="stale"] .scores')
    expect(scores).to_contain_text("snow")
    served.post("/learn", {"id": "stale", "rejected": ["snow"]})
    expect(scores).not_to_contain_text("snow")

    tab.get_by_role("link", name="Try").click()
    tab.get_by_label("Tags").fill("zorblat")
    expect(tab.locator("#outcome")).to_contain_text("No concept")
    taught = [{"id": f"z{n}", "tags": ["zorblat"], "concepts": ["horse"]} for n in range(8)]
    served.post("/learn", taught)
    expect(row(tab, "horse")).to_have_attribute("data-given", "true")
    served.post("/forget?wait", {"ids": [one["id"] for one in taught]}, 204)


def test_a_card_says_that_its_tags_go_on(tab, served):
    tags = [f"a rather long tag {n}" for n in range(9)]
    served.post("/upload", {"id": "wordy", "tags": tags})
    tab.goto(served.url)
    listed = tab.locator('#feed [data-id="wordy"] .tags')
    expect(listed).to_contain_text("+")
    assert listed.inner_text().endswith(f"+{len(tags) - listed.locator('.tag').count()}")
    assert listed.evaluate("(tags) => tags.scrollHeight <= tags.clientHeight")
    expect(tab.locator("#view-live .heading")).to_contain_text("A sample")


def test_a_service_that_hangs_is_shown_as_such(tab, tmp_path):
    with serving(tmp_path) as served:
        served.post("/upload", {"id": "last", "title": "The last one", "tags": ["cat"]})
        tab.goto(served.url)
        card = tab.locator('#feed [data-id="last"] .card')
        expect(card).to_be_visible()
        served.process.send_signal(signal.SIGSTOP)
        try:
            expect(tab.locator("#state")).to_have_attribute("data-state", "lost")
            expect(tab.locator('#tiles [data-series="photos"] strong')).to_have_text("\N{EN DASH}")
            expect(tab.locator("#charts")).not_to_contain_text("now")
        finally:
            served.process.send_signal(signal.SIGCONT)
        expect(tab.locator("#state")).to_have_attribute("data-state", "ready")
    card.click()
    expect(tab.locator("#opened")).to_contain_text("The last one")
    expect(tab.locator("#opened .warning")).to_contain_text("does not answer")


def test_health_counts_a_refused_list_and_draws_a_young_day(tab, served):
    before = served.metric("photolore_rejections_total", reason="json")
    served.post("/annotate", b'[{"id": "cut', 400)
    assert served.metric("photolore_rejections_total", reason="json") == before + 1
    tab.goto(f"{served.url}/#health")
    tab.get_by_label("Time span").select_option("day")
    expect(tab.locator("#rejections")).to_contain_text("POST /annotate")
    line = tab.locator('#charts [data-series="rejections"] polyline')
    wait_for(tab, lambda: len(set(line.get_attribute("points").split())) > 3)

    def slow_day(route):
        point = {"seconds_ago": 0, "seconds": 720, "photos": 0.004, "labels": 0, "lag": 0}
        point |= dict.fromkeys(("rejections", "latency", "without_concepts", "accuracy"))
        route.fulfill(json=route.fetch().json() | {"points": [point]})

    tab.route("**/page/pulse", slow_day)
    expect(tab.locator('#charts [data-series="photos"] strong')).to_have_text("0.004")
    tab.unroute_all(behavior="ignoreErrors")


def test_the_concepts_view_counts_and_leads_into_the_grid(tab, served):
    photos = [{"id": f"owl{n}", "tags": ["owl", f"a{n}", f"b{n}"]} for n in range(4)]
    served.post("/upload", photos)
    tab.goto(f"{served.url}/#concepts")
    tab.get_by_label("Find a concept").fill("owl")
    owl = tab.locator('#concept-list [data-concept="owl"]')
    expect(owl.locator(".latest button").first).to_have_attribute("data-id", "owl3")
    labels = int(owl.locator(".labels strong").inner_text())
    precision = int(owl.locator(".precision strong").inner_text().rstrip("%"))

    served.post("/learn?wait", photos[3] | {"rejected": ["owl"]})
    tab.reload()
    tab.get_by_label("Find a concept").fill("owl")
    expect(owl.locator(".labels strong")).to_have_text(str(labels + 1))
    assert owl.locator('[data-id="owl3"]').count() == 0
    now = owl.locator(".precision strong").inner_text().rstrip("%")
    assert not now.isdigit() or int(now) < precision
    owl.get_by_role("link").click()
    expect(tab.locator(".grid h1")).to_have_text("Which of these show owl?")


def test_on_a_phone_nothing_lands_off_the_screen(tab, served):
    many = "dog cat horse beach snow sunset car boat tree flower bird bridge mountain lake"
    served.post("/upload", [{"id": f"tall{n}", "tags": many.split()} for n in range(8)])
    tab.set_viewport_size(PHONE)
    tab.goto(served.url)
    open_card(tab, "tall0")
    tab.locator("#opened input").scroll_into_view_if_needed()
    expect(tab.get_by_role("button", name="Close")).to_be_in_viewport()
    tab.go_back()
    expect(tab.locator("#opened")).to_be_hidden()
    assert tab.url.startswith(served.url) and tab.evaluate("scrollY") > 0

    tab.get_by_role("link", name="Health").click()
    expect(tab.get_by_role("heading", name="Health")).to_be_in_viewport()
    tab.get_by_role("link", name="Try").click()
    for typed, answer in (("puppies", "dog"), ("w" * 600, "500")):
        tab.get_by_label("Tags").fill(typed)
        expect(tab.locator("#glance")).to_contain_text(answer)
        expect(tab.locator("#glance")).to_be_in_viewport()


def test_html_in_a_photo_shows_as_text(tab, served):
    markup = '<img src=x onerror="document.title=1"><b>bold</b>'
    served.post("/upload", {"id": markup, "tags": [markup, "cat"], "description": markup})
    served.post("/learn", {"id": "x", "concepts": [markup]}, 409)
    tab.goto(served.url)
    card = tab.locator("#feed .card", has_text="bold")
    expect(card.locator(".tag").first).to_have_text(markup)
    card.click()
    expect(tab.locator("#opened .description")).to_have_text(markup)
    tab.keyboard.press("Escape")
    tab.get_by_role("link", name="Health").click()
    expect(tab.locator("#rejections")).to_contain_text(markup)
    assert tab.locator("b, img[src=x]").count() == 0 and tab.title() == "Photolore"


def test_trying_tags_explains_and_learns_nothing(tab, served):
    before = served.get("/status").json["fingerprint"]
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto(f"{served.url}/#try")
    tab.get_by_label("Tags").fill("puppies, snow")
    expect(row(tab, "dog")).to_contain_text("pupp")
    expect(tab.locator("#outcome .stages")).to_contain_text("filter")
    assert served.get("/status").json["fingerprint"] == before
    assert all(url.startswith(served.url) for url in asked)


@pytest.mark.parametrize("view", ["live", "review", "review/dog", "concepts", "try", "health"])
def test_it_fits_a_phone(tab, served, view):
    served.post("/upload", {"id": "w" * 300 + view, "tags": [view + "w" * 400, "dog"]})
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.goto(f"{served.url}/#{view}")
    expect(tab.locator("#feed .card", has_text="w" * 300).first).to_be_attached()
    if view.startswith(("review", "concepts")):
        expect(tab.locator("#reviewing h1, #concept-list h2").first).to_be_visible()
    assert tab.evaluate("() => document.documentElement.scrollWidth") <= 340


def test_the_page_asks_for_the_token(tab, guarded):
    guarded.post("/upload", {"id": "private", "tags": ["cat"]})
    tab.goto(guarded.url)
    for token, outcome in (("wrong", "was not right"), (guarded.token, "private")):
        tab.get_by_label("Token", exact=True).fill(token)
        tab.keyboard.press("Enter")
        expect(tab.get_by_text(outcome)).to_be_visible()
    assert not tab.context.cookies()


@pytest.fixture
def other_site(tmp_path):
    (tmp_path / "index.html").write_text("<title>Another site</title><body>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_another_site_can_neither_read_nor_write(tab, served, other_site):
    before = served.get("/status").json["fingerprint"]
    tab.goto(other_site)
    outcomes = tab.evaluate(
        """async (url) => {
            const body = '{"id": "planted", "concepts": []}';
            const load = (tag, path) => new Promise((onload, onerror) => document.body.append(
                Object.assign(document.createElement(tag), {src: url + path, onload, onerror})));
            await load("iframe", "/");
            const tries = await Promise.allSettled([
                fetch(`${url}/status`),
                fetch(`${url}/learn?wait`, {method: "POST", body}),
                fetch(`${url}/learn?wait`, {method: "POST", body, mode: "no-cors"}),
                load("img", "/static/icon.svg"),
            ]);
            return tries.map(({status}) => status);
        }""",
        served.url,
    )
    assert outcomes == ["rejected"] * 4
    assert tab.frames[1].locator("nav").count() == 0
    assert served.get("/status").json["fingerprint"] == before
