"""What every method must do."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.events import Photo
from photolore.knowledge import HeldInMemory
from photolore.methods import METHOD_MODULES
from photolore.pipeline import Pipeline
from photolore.settings import Settings
from photolore.vocabulary.loading import load_vocabulary
from tests.support import examples_of, pipeline_of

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


def test_the_order_of_learning_does_not_matter(pipeline):
    examples = examples_of(VOCABULARY, LABELED)
    random.Random(1).shuffle(examples)
    other = Pipeline(HeldInMemory(VOCABULARY, examples), Settings(method=pipeline.settings.method))
    assert values(other, ASKED) == pytest.approx(values(pipeline, ASKED), abs=1e-4)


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
