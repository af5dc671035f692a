"""The review's questions are the doubtful ones, and none is asked twice."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reviewer import Verdicts
from photolore.annotating.questions import QuestionPool
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.examples import Example
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import pipeline_of

VOCABULARY = Vocabulary(
    "pets",
    (
        Concept("animal", ("animal",)),
        Concept("dog", ("dog",), broader=("animal",)),
        Concept("car", ("car",)),
    ),
)
# `rex` is a dog on two photos in five, and `vroom` a car on three.
LABELED = [
    *[(("rex", f"r{n}"), ("dog", "animal") if n % 5 < 2 else ()) for n in range(60)],
    *[(("vroom", f"v{n}"), ("car",) if n % 5 < 3 else ()) for n in range(60)],
    *[(("dog", f"d{n}"), ("dog", "animal")) for n in range(60)],
    *[(("wall", f"w{n}"), ()) for n in range(200)],
]
PIPELINE = pipeline_of(VOCABULARY, LABELED)
PHOTOS = [
    Example(Photo(f"{tag}{n}", (tag, f"zq{tag}{n}")))
    for tag in ("rex", "vroom", "dog", "wall")
    for n in range(20)
]


def pairs(questions):
    return [(one.photo.id, one.concept) for one in questions]


def test_doubtful_photos_come_first_and_concepts_take_turns():
    questions = QuestionPool(PIPELINE, PHOTOS).best(12)
    assert {one.photo.tags[0] for one in questions} == {"rex", "vroom"}
    assert {one.concept for one in questions} == {"animal", "dog", "car"}
    assert all(0.2 < one.score < 0.8 for one in questions)


def test_one_concept_can_be_asked_about_and_a_denied_one_never_is():
    assert {one.concept for one in QuestionPool(PIPELINE, PHOTOS).best(5, "car")} == {"car"}
    denying = pipeline_of(VOCABULARY, LABELED, deny=("car",))
    assert "car" not in {one.concept for one in QuestionPool(denying, PHOTOS).best(80)}


def test_near_duplicates_are_asked_about_once():
    def image(seed):
        vector = np.random.default_rng(seed).normal(size=64)
        return ImageFeatures("model", (vector / np.linalg.norm(vector)).astype("f2").tobytes(), 0)

    album = [Example(Photo(f"a{n}", ("rex", "garden", "2020"))) for n in range(9)]
    burst = [Example(Photo(f"b{n}", ("rex", f"q{n}")), features=image(n // 3)) for n in range(9)]
    assert len(QuestionPool(PIPELINE, album).best(9, "dog")) == 1
    assert len(QuestionPool(PIPELINE, burst).best(9, "dog")) == 3
    pool = QuestionPool(PIPELINE, album)
    [first] = pool.best(1, "dog")
    assert not pool.best(1, "dog", lambda photo, concept: photo == first.photo.id)


def test_what_follows_from_a_verdict_is_not_asked():
    truths = [Example(Photo("pup", ("rex",)), ("dog", "animal")), Example(Photo("toy", ("wall",)))]
    verdicts = Verdicts(truths)
    pool = QuestionPool(PIPELINE, [Example(one.photo) for one in truths], verdicts)
    verdicts.answer("pup", "dog")
    verdicts.answer("toy", "animal")
    assert sorted(pairs(pool.best(9))) == [("pup", "car"), ("toy", "car")]


def test_a_photos_labels_are_read_once_however_many_concepts_pass_it():
    read = []

    class Watched(Verdicts):
        def of(self, ids):
            read.extend(ids)
            return super().of(ids)

    verdicts = Watched(PHOTOS)
    for one in PHOTOS[1:]:
        verdicts.answer(one.photo.id, "animal")
        verdicts.answer(one.photo.id, "car")
    [question] = QuestionPool(PIPELINE, PHOTOS, verdicts).best(9)
    assert question.photo == PHOTOS[0].photo
    assert sorted(read) == sorted(one.photo.id for one in PHOTOS)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 30), max_size=6))
def test_no_question_comes_again(limits):
    pool, out = QuestionPool(PIPELINE, PHOTOS), set()
    for limit in limits:
        asked = pairs(pool.best(limit, skip=lambda *pair: pair in out))
        assert len({photo for photo, _ in asked}) == len(asked) == limit
        assert not out & set(asked)
        out.update(asked)


def test_no_photos_give_no_questions():
    assert QuestionPool(PIPELINE, [Example(Photo("bare"))]).best(1) == []
