"""`GET /review`, the hands behind it, and the reasons that the page gives."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore import Annotator
from photolore.annotating.hands import SECONDS_OUT, Hand, Hands
from photolore.events import Photo
from photolore.web.inspection import inspect

WORDS = ["dog", "puppies", "nikon d90", "beach", "sunset", "zorblat", "indoors", "street"]
PHOTOS = [{"id": word, "tags": [word, f"q{word}"]} for word in WORDS]


def ids(questions):
    return {one["photo"]["id"] for one in questions}


def test_questions_go_out_once_and_an_answer_or_a_withdrawal_ends_them(served):
    served.post("/upload", PHOTOS[:5])
    served.post("/reference", PHOTOS[5:])
    served.post("/withdraw", {"ids": ["beach"]}, 204)
    first = served.get("/review?limit=3").json
    assert len(first) == 3 and set(first[0]) == {"photo", "concept", "score"}
    served.post("/erase", {"ids": [gone := min(set(WORDS) - ids(first) - {"beach"})]}, 204)
    second = served.get("/review?limit=100&concept=Dog").json
    assert ids(second) == set(WORDS) - ids(first) - {"beach", gone}
    assert {one["concept"] for one in second} == {"dog"}
    assert served.get("/review").json == []

    served.post("/learn", [one["photo"] | {"rejected": ["animal"]} for one in second])
    assert served.get("/review?concept=dog").json == []
    assert ids(served.get("/review?concept=car").json) == ids(second)


def test_a_bad_query_is_refused_with_its_cause(served):
    assert "nearest is 'dog'" in served.get("/review?concept=dgo", 409).json["reason"]
    for query in ("limit=-1", "limit=1001", "limit=many", "lmit=3"):
        assert served.get(f"/review?{query}", 400).json["code"] == "query"


def test_python_asks_the_same_questions():
    with Annotator() as annotator:
        annotator.learn(PHOTOS, reference=True)
        [asked] = annotator.review(1, concept="dog")
        annotator.learn([{"id": asked.photo.id, "confirmed": ["dog"]}])
        left = {one.photo.id for one in annotator.review(100, concept="dog")}
        assert left == set(WORDS) - {asked.photo.id}


def test_of_two_hands_dealt_at_once_the_first_has_the_photo():
    hands, shared = Hands(), (b"photo", "dog")
    hands.note(Hand("ann", 0, 0, [shared]), 0)
    hands.note(Hand("ann", 1, 1, [shared]), 1)
    hands.note(Hand("bob", 1, 0, [shared, (b"other", "dog")]), 2)
    assert {digest: one.holder for digest, one in hands.out(2).items()} == {
        b"photo": "ann",
        b"other": "bob",
    }
    hands.note(Hand("bob", 2, 3, []), 3)
    assert list(hands.out(SECONDS_OUT)) == [b"photo"] and not hands.out(SECONDS_OUT + 1)


@pytest.fixture(scope="module", params=["ridge", "manzato"])
def pipeline(request):
    with Annotator(method=request.param) as annotator:
        taught = [{"id": f"t{n}", "tags": ["zorblat"], "concepts": ["horse"]} for n in range(5)]
        annotator.learn([*taught, {"id": "judged", "rejected": ["dog"], "confirmed": ["car"]}])
        yield annotator.pipeline()


@given(st.sampled_from(["new", "judged"]), st.lists(st.sampled_from(WORDS)), st.booleans())
def test_reasons_add_up_to_the_score(pipeline, photo_id, tags, has_more):
    more = {"title": "A cat", "exif": {"ISO": 3200, "ExposureTime": 2.0}} if has_more else {}
    rows = inspect(Photo(photo_id, tuple(tags), **more), None, pipeline, also=["dog"]).rows
    assert rows and all(sum(one.points for one in row.reasons) == row.percent for row in rows)


def test_reasons_say_what_was_read():
    with Annotator() as annotator:
        exif = {"ISO": 3200, "ExposureTime": 2.0, "DateTimeOriginal": "2020:01:01 23:10:00"}
        photo = Photo("p", ("puppies", "stars"), exif=exif)
        rows = {
            one.id: one for one in inspect(photo, None, annotator.pipeline(), also=["night"]).rows
        }
    start, strongest, *_ = rows["dog"].reasons
    assert "how common" in start.text and strongest.text == "The tag “puppies”"
    assert any("exposure 2 s, ISO 3200" in one.text for one in rows["night"].reasons)
