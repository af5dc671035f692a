"""What every method must do."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore import Annotator
from photolore.events import Photo
from photolore.learning.dataset import batched
from photolore.methods import METHOD_MODULES
from photolore.vocabulary.loading import load_vocabulary
from tests.support import pipeline_of

VOCABULARY = load_vocabulary("mirflickr")
LABELED = [
    (["dog", "park"], ["dog", "animals"]),
    (["puppy", "grass"], ["dog", "animals", "plant_life"]),
    (["beach", "waves"], ["sea", "water", "sky"]),
    (["sunset", "waves"], ["sea", "water", "sky", "sunset"]),
    ([], ["indoor"]),
] * 4
ASKED = [Photo("a", ("dog",)), Photo("b"), Photo("c", ("waves", "unheard-of"), "A sunset")]


@pytest.fixture(scope="module", params=METHOD_MODULES)
def pipeline(request):
    return pipeline_of(VOCABULARY, LABELED, method=request.param)


def events_of(labeled):
    return [{"id": f"e{n}", "tags": one[0], "concepts": one[1]} for n, one in enumerate(labeled)]


def values(pipeline, photos):
    return pipeline.score(photos, None).values


@pytest.mark.parametrize("method", METHOD_MODULES)
def test_it_works_untaught(method):
    annotations = pipeline_of(VOCABULARY, method=method).annotate(ASKED, explain=True)
    assert [annotation.id for annotation in annotations] == ["a", "b", "c"]
    assert annotations[1].concepts == []


def test_an_answer_depends_on_no_other_photo(pipeline):
    alone = np.concatenate([values(pipeline, [photo]) for photo in ASKED])
    assert values(pipeline, ASKED[::-1])[::-1] == pytest.approx(alone, abs=1e-4)


def test_labels_teach_it_a_tag_and_forgetting_them_undoes_that(pipeline):
    asked = [Photo("a", ("accordion",)), Photo("b", ("teapot",))]
    dog, car = VOCABULARY.column_of_id["dog"], VOCABULARY.column_of_id["car"]
    assert not pipeline.score(asked, None).chosen[:, [dog, car]].any()
    lessons = [(["accordion"], ["dog"]), (["teapot"], ["car"])] * 10
    with Annotator(vocabulary=VOCABULARY, method=pipeline.settings.method) as annotator:
        annotator.learn(events_of(LABELED + lessons))
        chosen = annotator.pipeline().score(asked, None).chosen[:, [dog, car]]
        assert chosen.tolist() == [[True, False], [False, True]]
        annotator.forget(*(event["id"] for event in events_of(LABELED + lessons)[len(LABELED) :]))
        forgotten = values(annotator.pipeline(), asked + ASKED)
    assert forgotten == pytest.approx(values(pipeline, asked + ASKED), abs=1e-4)


@pytest.mark.parametrize(("seed", "batch_size"), [(1, 1), (2, 3), (3, 100)])
def test_the_order_and_the_batches_of_learning_do_not_matter(pipeline, seed, batch_size):
    events = events_of(LABELED)
    random.Random(seed).shuffle(events)
    with Annotator(vocabulary=VOCABULARY, method=pipeline.settings.method) as annotator:
        mistaken = [event for event in events[:6] if event["tags"]]
        annotator.learn([event | {"tags": ["waves"], "concepts": ["car"]} for event in mistaken])
        for number, batch in enumerate(batched(events, batch_size)):
            annotator.learn(batch)
            if number == 2:  # the last fit then has an earlier model to start from
                annotator.pipeline()
        taught = values(annotator.pipeline(), ASKED)
    assert taught.max() > 0.5
    assert taught == pytest.approx(values(pipeline, ASKED), abs=1e-4)


@settings(max_examples=40)
@given(st.lists(st.text(max_size=30), max_size=8), st.text(max_size=60))
def test_any_words_get_every_score_in_falling_order(pipeline, tags, title):
    [annotation] = pipeline.annotate(
        [Photo("a", tuple(tags), title)], all_scores=True, explain=True
    )
    scores = [concept.score for concept in annotation.concepts]
    assert sorted(concept.id for concept in annotation.concepts) == sorted(VOCABULARY.ids)
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1
    assert annotation.explanation.stages
