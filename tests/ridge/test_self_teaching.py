"""With no label, unlabeled photos' tags teach other tags and the pixels."""

from contextlib import closing

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import MemoryDataset, photo_digest
from photolore.learning.examples import Example
from photolore.learning.facts import Forget, NewVocabulary, Reference, Version
from photolore.settings import Settings
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary

SUBJECTS = ("dog", "car", "flower", "bridge")
VOCABULARY = Vocabulary("four", tuple(Concept(one, (one,)) for one in SUBJECTS))
DOG, BRIDGE = 0, 3


class Encoder:
    model = "synthetic"

    def embed_text(self, phrases):
        return None


def image_of(subject, chance):
    vector = chance.normal(size=24) + 5 * np.eye(24)[subject]
    return ImageFeatures("synthetic", (vector / np.linalg.norm(vector)).astype("f2").tobytes(), 0)


def uploads(count, seed=0):
    """Owners name the subject on half their photos, and a bridge hardly ever."""
    chance, examples = np.random.default_rng(seed), []
    for number in range(count):
        subject = number % 10
        tags = [f"zz{chance.integers(50)}"]
        if subject < len(SUBJECTS) and chance.random() < (0.05 if subject == BRIDGE else 0.5):
            tags.append(SUBJECTS[subject])
        if subject == DOG and chance.random() < 0.5:
            tags.append("blaxo")
        examples.append(
            Example(Photo(f"u{number}", tuple(tags)), features=image_of(subject, chance))
        )
    return examples


def taught(labeled=(), **unlabeled):
    return Pipeline(MemoryDataset(VOCABULARY, labeled, **unlabeled), Settings(), Encoder())


def untagged_scores(pipeline, subject):
    chance = np.random.default_rng(99)
    return pipeline.score([Photo("a")] * 200, [image_of(subject, chance) for _ in range(200)])


@pytest.mark.parametrize("held_as", ["references", "sampled"])
def test_tags_teach_what_a_concept_looks_like(held_as):
    pipeline = taught(**{held_as: uploads(1000)})
    assert pipeline.images_unused is None
    assert untagged_scores(pipeline, DOG).chosen[:, DOG].mean() > 0.9
    assert untagged_scores(pipeline, 1).chosen[:, DOG].mean() < 0.05
    assert untagged_scores(pipeline, 7).chosen.any(axis=1).mean() < 0.1


def test_a_concept_that_few_tags_name_stays_silent():
    pipeline = taught(references=uploads(1000))
    assert not untagged_scores(pipeline, BRIDGE).chosen[:, BRIDGE].any()
    tagged = pipeline.score([Photo("a", ("bridge",))], [image_of(BRIDGE, np.random.default_rng(1))])
    assert tagged.chosen[0, BRIDGE]


def test_tags_that_have_nothing_to_do_with_the_images_teach_no_look():
    photos = uploads(1000)
    images = np.random.default_rng(2).permutation(len(photos))
    mixed = [
        Example(one.photo, features=photos[at].features)
        for one, at in zip(photos, images, strict=True)
    ]
    pipeline = taught(references=mixed)
    assert np.mean([untagged_scores(pipeline, one).chosen.mean() for one in range(10)]) < 0.02


def test_it_says_why_images_do_not_count_yet():
    pipeline = taught(references=uploads(50))
    assert "learn --reference" in pipeline.images_unused
    assert not untagged_scores(pipeline, DOG).chosen.any()
    assert Pipeline(MemoryDataset(VOCABULARY), Settings()).images_unused is None


def test_a_tag_that_goes_with_a_concept_hints_at_it_and_does_not_give_it():
    scores = taught(references=uploads(1000)).score(
        [Photo("a", ("blaxo",)), Photo("b", ("zz1",))], None
    )
    assert scores.values[0, DOG] > scores.values[1, DOG]
    assert not scores.chosen.any()


@pytest.mark.parametrize("labels", [1, 5, 30])
def test_a_few_labels_keep_what_the_tags_taught(labels):
    labeled = [
        Example(Photo(f"l{at}"), SUBJECTS[at % 10 :][:1], VOCABULARY.judged, features=one.features)
        for at, one in enumerate(uploads(labels, seed=5))
    ]
    pipeline = taught(labeled, references=uploads(1000))
    for subject in range(BRIDGE):
        assert untagged_scores(pipeline, subject).chosen[:, subject].mean() > 0.8
    assert untagged_scores(pipeline, 7).chosen.any(axis=1).mean() < 0.15


def test_a_few_lists_without_a_concept_do_not_make_it_likelier():
    others = [one for at, one in enumerate(uploads(50, seed=5)) if at % 10 == 7]
    labeled = [Example(one.photo, (), VOCABULARY.judged, features=one.features) for one in others]
    before, after = (taught(some, references=uploads(1000)) for some in ((), labeled))
    scores = [untagged_scores(one, 7).values[:, DOG].mean() for one in (before, after)]
    assert scores[1] <= 1.3 * scores[0]


@settings(max_examples=5, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.sets(st.integers(0, 399), min_size=1, max_size=100), st.randoms(use_true_random=False))
def test_forgotten_references_leave_no_trace_in_any_order(tmp_path_factory, forgotten, chance):
    photos = uploads(400)
    facts = [
        Reference(Version("", 1, at), one.photo, one.features) for at, one in enumerate(photos)
    ]
    chance.shuffle(facts)
    facts += [Forget(Version("", 2, at), photo_digest(f"u{at}")) for at in forgotten]
    with closing(State(tmp_path_factory.mktemp("state"))) as state:
        state.apply([NewVocabulary(Version("", 0, 0), VOCABULARY), *facts[:200]])
        earlier = Pipeline(state.view(), Settings(), Encoder())
        state.apply(facts[200:])
        later = Pipeline(state.view(), Settings(), Encoder(), earlier)
    fresh = taught(references=[one for at, one in enumerate(photos) if at not in forgotten])
    assert fresh.images_unused is None
    assert untagged_scores(later, DOG).values == pytest.approx(untagged_scores(fresh, DOG).values)
