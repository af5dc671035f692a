import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import MultinomialNB

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example, label_matrices
from photolore.settings import Settings
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import concepts_for, pipeline_of

OLD = Vocabulary("old", (Concept("pet", ("pet",)), Concept("sky", ("sky",))))
NEW = Vocabulary("new", (*OLD.concepts, Concept("sea", ("sea",))))
KEYS_OF = {"": (), OLD.judged: OLD.keys, NEW.judged: NEW.keys}
WORDS = ["poodle", "blue", "wave", "leash", "sky"]
tag_sets = st.sets(st.sampled_from(WORDS), min_size=1).map(sorted).map(tuple)


@st.composite
def examples(draw):
    judged = draw(st.sampled_from(list(KEYS_OF)))
    verdicts = draw(st.dictionaries(st.sampled_from(NEW.keys), st.booleans(), max_size=2))
    said = {key: draw(st.booleans()) for key in KEYS_OF[judged]} | verdicts
    shown = tuple(sorted(key for key in said if said[key]))
    photo = Photo(str(draw(st.uuids())), draw(tag_sets))
    return Example(photo, shown, judged, tuple(sorted(verdicts.items())))


@settings(max_examples=60)
@given(st.lists(examples(), min_size=4, max_size=15), tag_sets)
def test_each_concept_equals_scikit_learn_on_the_photos_that_judged_it(held, tags):
    dataset = MemoryDataset(NEW, held, judged_sets={OLD.judged: OLD.keys})
    options = {"enrichment": False, "smoothing": 0.5}
    pipeline = Pipeline(dataset, Settings(method="naive-bayes", options=options))
    [scores] = pipeline.score([Photo("asked", tags)], None).values
    shown, judged = label_matrices(held, NEW, KEYS_OF)
    tagged = np.array([[word in one.photo.tags for word in WORDS] for one in held], int)
    for column, score in enumerate(scores):
        x, y = tagged[judged[:, column]], shown[judged[:, column], column]
        if not y.any():
            assert score == 0
        elif not y.all():
            seen = x.any(axis=0)
            prior = (np.bincount(y) + 0.5) / (len(y) + 1)
            peer = MultinomialNB(alpha=0.5, class_prior=prior).fit(x[:, seen], y)
            asked = np.array([[word in tags for word in WORDS]], int)[:, seen]
            assert score == pytest.approx(peer.predict_proba(asked)[0, 1], abs=1e-5)


def test_with_no_labels_it_gives_nothing():
    assert concepts_for(pipeline_of(NEW, method="naive-bayes"), "sky") == {}


def test_it_classifies_the_enriched_tags_and_says_which_spoke():
    labeled = [(["poodle", "leash"], ["pet"])] * 3 + [(["blue"], ["sky"])] * 3
    pipeline = pipeline_of(NEW, labeled, method="naive-bayes")
    [annotation] = pipeline.annotate([Photo("asked", ("poodle",))], explain=True)
    assert [(one.id, one.source) for one in annotation.concepts] == [("pet", "naive-bayes")]
    pet, sky = annotation.explanation.evidence
    assert {tag for tag, _ in pet.speaks_for} == {"poodle", "leash"}
    assert {tag for tag, _ in sky.speaks_against} == {"poodle", "leash"}
