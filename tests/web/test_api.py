import asyncio
import json
import shutil
import subprocess

import aiohttp
import pytest

from tests.web.serving import eventually, serving

BEACH = {"id": "b", "tags": ["beach", "sunset"]}


@pytest.fixture(scope="module", params=["embedded", pytest.param("kafka", marks=pytest.mark.kafka)])
def anywhere(request, tmp_path_factory):
    if request.param == "embedded":
        yield request.getfixturevalue("served")
        return
    kafka = ("--broker", request.getfixturevalue("broker").address, "--prefix", "web-api")
    with serving(tmp_path_factory.mktemp("kafka"), *kafka) as running:
        yield running


def test_learning_changes_the_answer_and_forgetting_brings_it_back(anywhere):
    asked = {"id": "asked", "tags": ["zorblat"]}
    before = anywhere.get("/status").json
    assert "dog" not in anywhere.concepts(asked)

    labeled = [{"id": n, "tags": ["zorblat"], "concepts": ["dog"]} for n in range(40)]
    assert anywhere.post("/learn?wait", labeled) == {"accepted": 40, "rejections": []}
    status = anywhere.get("/status").json
    assert status["photos"] == before["photos"] + 40
    assert status["model_fingerprint"] == status["fingerprint"] != before["fingerprint"]
    assert "dog" in anywhere.concepts(asked)

    anywhere.post("/forget?wait", {"ids": list(range(40))}, 204)
    assert anywhere.get("/status").json["model_fingerprint"] == before["fingerprint"]
    assert "dog" not in anywhere.concepts(asked)


def test_withdrawing_a_batch_brings_back_what_it_replaced(anywhere):
    anywhere.post("/learn?wait", {"id": "kept", "tags": ["tabby"], "concepts": ["cat"]})
    before = anywhere.get("/status").json["fingerprint"]
    anywhere.post("/learn?wait", {"id": "kept", "concepts": ["dog"], "batch": "bad"})
    assert anywhere.get("/status").json["fingerprint"] != before
    anywhere.post("/forget?wait", {"batch": "bad"}, 204)
    assert anywhere.get("/status").json["fingerprint"] == before


def test_a_bad_label_in_a_list_does_not_lose_the_good_ones(anywhere):
    before = anywhere.learned()
    labeled = [{"id": "good", "concepts": []}, {"id": "bad", "concepts": ["dgo"]}, 7]
    receipt = anywhere.post("/learn?wait", labeled, 207)
    assert receipt["accepted"] == 1 == anywhere.learned() - before
    places = [(one["source"]["line"], one["code"]) for one in receipt["rejections"]]
    assert places == [(2, "unknown_concept"), (3, "type")]
    assert "'dog'" in anywhere.post("/learn", labeled[1], 409)["reason"]
    assert anywhere.post("/learn", {"id": "bare"}, 400)["code"] == "no_labels"
    assert anywhere.post("/learn", [])["accepted"] == 0


def test_references_are_kept_apart_from_labels(anywhere):
    before = anywhere.get("/status").json
    anywhere.post("/reference?wait", {"id": "r", "tags": ["heron"]})
    after = anywhere.get("/status").json
    assert (after["references"], after["photos"]) == (before["references"] + 1, before["photos"])


def test_uploads_reach_the_page_and_withdrawals_leave_it(anywhere):
    def on_page():
        pulse = {"run": "", "after": 0, "showing": [], "span": "minutes"}
        return [card["id"] for card in anywhere.post("/page/pulse", pulse)["arrived"]]

    assert anywhere.post("/upload", [{"id": "a/../b", "tags": ["cat"]}, {}], 207)["accepted"] == 1
    eventually(lambda: "a/../b" in on_page())
    anywhere.post("/withdraw", {"ids": ["a/../b"]}, 204)
    assert "a/../b" not in on_page()
    anywhere.post("/page/inspect", {"id": "a/../b"}, 404)


def test_annotate_answers_in_kind(served):
    one = served.post("/annotate", BEACH)
    assert one["id"] == "b" and "beach" in [concept["id"] for concept in one["concepts"]]
    assert served.post("/annotate", [BEACH]) == [one]
    assert served.post("/annotate", []) == served.post("/annotate?explain", []) == []
    assert served.post("/annotate", b"\xef\xbb\xbf\r\n" + json.dumps([BEACH]).encode()) == [one]


def test_rejections_take_the_places_of_bad_photos(served):
    photos = [{"id": str(n), "tags": ["beach"]} if n % 500 else {} for n in range(1501)]
    answers = served.post("/annotate", photos, 207)
    assert [one.get("id") for one in answers] == [photo.get("id") for photo in photos]
    assert [one["source"]["line"] for one in answers if "code" in one] == [1, 501, 1001, 1501]


def test_switches(served):
    concepts = served.get("/vocabulary").json["concepts"]
    for path in ("/annotate?all_scores", "/annotate?all-scores=True", "/explain?all_scores=1"):
        assert sorted(one["id"] for one in served.post(path, BEACH)["concepts"]) == sorted(concepts)
    assert "explanation" not in served.post("/annotate?explain=false", BEACH)
    explained = served.post("/explain", BEACH)
    assert explained == served.post("/annotate?explain", BEACH)
    assert explained["explanation"]["stages"] and explained["explanation"]["evidence"]
    assert "explian" in served.post("/annotate?explian", BEACH, 400)["reason"]
    assert served.post("/annotate?explain=maybe", BEACH, 400)["code"] == "query"


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("/annotate", b"", 400, "not valid JSON"),
        ("/annotate", b'{"tags": []}', 400, 'no "id"'),
        ("/annotate", b'[{"id": "a"},', 400, "cannot be read"),
        ("/annotate", b"[1, 2]", 400, "photo 1"),
        ("/annotate", b'{"id": "\xff"}', 400, "UTF-8"),
        pytest.param("/annotate", b"[" * 100_000, 400, "cannot be read", id="deep"),
        pytest.param("/learn", b"[" + b"1," * 50_000 + b"1]", 413, "50,000", id="long"),
        ("/forget", b"{}", 400, "name photos"),
        ("/forget", b'{"id": "p1"}', 400, "`id`"),
        ("/forget", b'{"batch": ""}', 400, "batch"),
        ("/withdraw", b'{"ids": "p1"}', 400, "ids"),
        ("/nothing", b"{}", 404, "openapi.json"),
        ("/status", b"{}", 405, "GET"),
    ],
)
def test_bad_requests_are_told_why(served, path, body, status, said):
    assert said in served.post(path, body, status)["reason"]


def test_a_body_past_the_limit_is_refused_unread(served):
    problem = served.post("/annotate", b"", 413, {"Content-Length": str(17 << 20)})
    assert "16,777,216" in problem["reason"]


def test_a_body_that_is_not_encoded_as_it_says(served):
    assert served.ask("POST", "/annotate", b"plain", {"Content-Encoding": "gzip"}).status == 400


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.parametrize(
    "options", [[], ["-H", "Expect: 100-continue", "--expect100-timeout", "90"]]
)
def test_plain_curl(served, options):
    command = ["curl", "-sf", "--noproxy", "*", *options, f"{served.url}/annotate"]
    done = subprocess.run([*command, "-d", json.dumps(BEACH)], capture_output=True, timeout=60)
    assert json.loads(done.stdout) == served.post("/annotate", BEACH)


async def test_requests_that_share_a_batch_each_get_their_own_answer(served):
    tags = ["dog", "beach", "snow", "car"]
    photos = [{"id": f"p{n}", "tags": [tags[n % 4]]} for n in range(200)]
    bodies = [photo if n % 3 else [photo, photos[0]] for n, photo in enumerate(photos)]
    alone = {one["id"]: one for one in served.post("/annotate", photos)}

    async def annotate(session, body):
        async with session.post(f"{served.url}/annotate", json=body) as response:
            return await response.json()

    async with aiohttp.ClientSession() as session:
        answers = await asyncio.gather(*(annotate(session, body) for body in bodies))
    for body, answer in zip(bodies, answers, strict=True):
        is_list = isinstance(body, list)
        assert answer == ([alone[photo["id"]] for photo in body] if is_list else alone[body["id"]])


def test_concepts_are_named_in_the_language_asked_for(served):
    assert "names" not in served.get("/vocabulary").json
    assert served.get("/vocabulary?language=fr").json["names"]["beach"] == "plage"
    concepts = served.post("/annotate?language=de", BEACH)["concepts"]
    assert ("beach", "Strand") in {(one["id"], one["name"]) for one in concepts}
    assert "name" not in served.concepts(BEACH)["beach"]
    assert "no names in 'xx'" in served.post("/annotate?language=xx", BEACH, 409)["reason"]


def test_a_table_is_given_to_those_who_accept_one(served):
    as_table = {"Accept": "text/csv"}
    reply = served.ask("POST", "/annotate", json.dumps([BEACH, {"id": "=1"}]), as_table)
    header, beach, nothing = reply.body.decode("utf-8-sig").splitlines()
    assert header.startswith("id,concepts,") and "sunset" in beach
    assert nothing.startswith('"\'=1","",')
    assert "photo 2" in served.post("/annotate", [BEACH, {}], 400, as_table)["reason"]
