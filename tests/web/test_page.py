import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.support import json_lines, photolore
from tests.web.serving import serving

pytestmark = pytest.mark.browser


def row(tab, concept):
    return tab.locator(f'.concept[data-concept="{concept}"]:visible')


def test_a_photo_arrives_and_rejecting_a_concept_changes_the_answer(tab, served):
    photo = {"id": "arrival", "tags": ["dog", "beach"], "title": "Rex"}
    served.post("/learn?wait", photo | {"concepts": ["dog", "beach"]})
    tab.goto(served.url)
    expect(tab.locator("#state")).to_contain_text("learned")

    served.post("/upload", photo)
    card = tab.locator('#feed [data-id="arrival"]')
    expect(card.locator(".scores")).to_contain_text("beach")
    card.click()
    expect(row(tab, "beach")).to_have_attribute("data-standing", "given")
    tab.get_by_role("button", name="Reject beach", exact=True).click()

    expect(row(tab, "beach")).to_have_attribute("data-standing", "ruled-out")
    expect(tab.locator(".learned")).to_contain_text(re.compile(r"beach \d+% → 0%"))
    expect(card.locator(".scores")).not_to_contain_text("beach")
    assert "beach" not in served.concepts(photo)
    exported = json_lines(photolore("export", "--state", served.log.parent / "state").stdout)
    assert any("dog" in one.get("concepts", ()) for one in exported if one["id"] == "arrival")


def test_reviewing_by_keyboard_teaches_from_the_photos_tags(tab, tmp_path):
    with serving(tmp_path) as served:
        served.post("/upload", {"id": "one", "tags": ["zorblat"]})
        served.post("/upload", {"id": "two", "tags": ["zorblat", "qwxz"]})
        tab.goto(f"{served.url}/#review")
        expect(tab.locator("#reviewing h2")).to_have_text("one")

        def add(concept):
            tab.keyboard.press("a")
            tab.keyboard.type(f"{concept}\n")

        def score():
            answer = served.post("/annotate?all_scores", {"id": "two", "tags": ["zorblat"]})
            return next(one["score"] for one in answer["concepts"] if one["id"] == "dog")

        before = score()
        add("dgo")
        expect(tab.locator(".learned")).to_contain_text("the nearest is 'dog'")
        add("dog")
        expect(row(tab, "dog")).to_contain_text("confirmed")
        assert score() > before

        tab.keyboard.press("n")
        expect(row(tab, "dog")).to_contain_text("rejected")
        tab.keyboard.press("ArrowRight")
        expect(tab.locator("#reviewing h2")).to_have_text("two")
        served.post("/withdraw", {"ids": ["two"]}, 204)
        expect(tab.get_by_text("Nothing to review")).to_be_visible()
        expect(tab.locator('[data-id="two"]')).to_have_count(0)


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


@pytest.mark.parametrize("view", ["live", "review", "try", "health"])
def test_it_fits_a_phone(tab, served, view):
    served.post("/upload", {"id": "w" * 300, "tags": ["w" * 500, "dog"]})
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.goto(f"{served.url}/#{view}")
    expect(tab.locator("#feed .card", has_text="w" * 300)).to_be_attached()
    if view == "review":
        expect(tab.locator("#reviewing h2")).to_be_visible()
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
