import numpy as np
import pytest

from photolore import Annotator, LabeledPhoto, Photo
from photolore.errors import EventError, UsageError, VocabularyError
from photolore.methods import METHOD_MODULES
from photolore.vocabulary.model import Concept, Vocabulary


def vocabulary_of(*concepts, exclusive=()):
    listed = [one if isinstance(one, Concept) else Concept(one, (one,)) for one in concepts]
    return Vocabulary("test", tuple(listed), exclusive)


PETS = vocabulary_of(
    "animal",
    Concept("dog", ("dog",), broader=("animal",)),
    "beach",
    "day",
    "night",
    exclusive=(("day", "night"),),
)


def labels(tag, concepts, count=5, **fields):
    return [{"id": f"{tag}{n}", "tags": [tag], "concepts": concepts} | fields for n in range(count)]


def answer(annotator, *tags, photo="asked"):
    [annotation] = annotator.annotate([{"id": photo, "tags": tags}])
    return {concept.id: concept.source for concept in annotation.concepts}


def test_learning_changes_the_answer_and_forgetting_changes_it_back():
    with Annotator(vocabulary=PETS) as annotator:
        before = annotator.annotate([Photo("a", ("zorblax",))], all_scores=True)
        annotator.learn(
            [LabeledPhoto(f"p{n}", ("zorblax",), concepts=("beach",)) for n in range(3)]
        )
        assert answer(annotator, "zorblax") == {"beach": "learned"}
        assert annotator.forget("p0", "p1", "p2", "p3") == ["p3"]
        assert annotator.annotate([Photo("a", ("zorblax",))], all_scores=True) == before


def test_bad_photos_are_reported_by_position():
    with Annotator(vocabulary=PETS) as annotator:
        learned = annotator.learn([{"id": 1, "concepts": []}, {"id": 2}, {"id": 3, "concepts": []}])
        assert learned.accepted == 2
        assert [(one.source.line, one.code) for one in learned.rejections] == [(2, "no_labels")]
        with pytest.raises(EventError, match='photo 2: the event has no "id"'):
            annotator.annotate([{"id": 1}, {}])
        with pytest.raises(UsageError, match="list of one"):
            annotator.annotate({"id": 1})


def test_withdrawing_a_batch_brings_back_what_it_replaced():
    with Annotator(vocabulary=PETS) as annotator:
        annotator.learn(labels("rex", ["dog"]))
        before = annotator.status()
        annotator.learn(labels("rex", ["beach"], count=8), batch="vendor")
        assert annotator.status().photos == 8
        assert annotator.forget_batch("vendor") == 8
        assert annotator.status() == before


@pytest.mark.parametrize("method", METHOD_MODULES)
def test_a_verdict_holds_for_its_photo_and_wipes_nothing(method):
    with Annotator(vocabulary=PETS, method=method) as annotator:
        annotator.learn([{"id": "p", "tags": ["dog", "beach"], "concepts": ["dog", "beach"]}])
        annotator.learn([{"id": "p", "rejected": ["dog"]}, {"id": "p", "confirmed": ["night"]}])
        [example] = annotator.dataset().examples()
        assert (example.photo.tags, example.concepts) == (("dog", "beach"), ("beach", "night"))
        found = answer(annotator, "dog", "day", photo="p")
        assert found["night"] == "verdict"
        assert not {"dog", "day"} & found.keys()


def test_what_was_not_reviewed_counts_neither_for_nor_against():
    with Annotator(vocabulary=PETS) as annotator:
        [before] = annotator.annotate([{"id": "a", "tags": ["beach", "rex"]}], all_scores=True)
        annotator.learn(
            {"id": f"p{n}", "tags": ["beach", "rex"], "confirmed": ["night"]} for n in range(30)
        )
        [after] = annotator.annotate([{"id": "a", "tags": ["beach", "rex"]}], all_scores=True)
    changed = {concept.id for concept in set(before.concepts) - set(after.concepts)}
    assert changed == {"night"}


def test_a_vocabulary_can_change_and_keep_what_was_learned(tmp_path):
    with Annotator(tmp_path, vocabulary_of("dog", "beach")) as annotator:
        annotator.learn(labels("rex", ["dog"], 20) + labels("snow", ["beach"], 20))
        fingerprint = annotator.status().fingerprint
    hound = Concept("hound", ("hound",), formerly=("dog",))
    with Annotator(tmp_path, vocabulary_of("snow", hound)) as annotator:
        assert annotator.status().fingerprint == fingerprint
        assert answer(annotator, "rex") == {"hound": "learned"}
        assert answer(annotator, "snow") == {"snow": "direct"}
        assert annotator.learn(labels("fido", ["dog"])).rejections == []
    with Annotator(tmp_path, vocabulary_of("beach", "Hound")) as annotator:
        assert answer(annotator, "fido") == {"Hound": "learned"}
        assert answer(annotator, "snow") == {"beach": "learned"}
    with pytest.raises(VocabularyError, match="shares no concept"):
        Annotator(tmp_path, vocabulary_of("car"))


def test_the_model_name_changes_with_whatever_changes_the_answer():
    def name(photos=(), vocabulary=PETS, **settings):
        with Annotator(vocabulary=vocabulary, **settings) as annotator:
            annotator.learn(photos)
            return annotator.pipeline().name

    taught = labels("rex", ["dog"])
    names = [
        name(),
        name(taught),
        name(vocabulary=vocabulary_of("dog")),
        name(deny=("dog",)),
        name(thresholds={"dog": 0.9}),
        name(options={"penalty": 3}),
    ]
    assert len(set(names)) == len(names)
    assert name(taught[::-1]) == names[1]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"options": {"lambda": 1}}, "no parameter 'lambda'"),
        ({"options": {"penalty": "much"}}, "penalty"),
        ({"deny": ["dgo"]}, "nearest is 'dog'"),
        ({"thresholds": {"dog": 80}}, "between 0 and 1"),
        ({"precision": 90}, "such as 0.9"),
    ],
)
def test_a_wrong_setting_is_named(settings, words):
    with pytest.raises(UsageError, match=words):
        Annotator(vocabulary=PETS, **settings)


def test_a_label_is_no_evidence_against_the_broader_concepts_that_it_leaves_out():
    with Annotator(vocabulary=PETS) as annotator:
        annotator.learn(
            {"id": n, "tags": ["animal", "rex"], "concepts": ["dog"]} for n in range(30)
        )
        assert answer(annotator, "animal")["animal"] == "direct"


def test_what_follows_from_a_verdict_holds_too():
    with Annotator(vocabulary="everyday") as annotator:
        annotator.learn(
            [{"id": "in", "confirmed": ["indoor"]}, {"id": "out", "confirmed": ["beach"]}]
        )
        assert answer(annotator, "beach", "outdoor", photo="in").keys() == {"indoor"}
        assert answer(annotator, "indoor", photo="out").keys() == {"beach", "outdoor"}


def test_concepts_are_not_merged_silently(tmp_path):
    Annotator(tmp_path, vocabulary_of("dog", "cat")).close()
    with pytest.raises(VocabularyError, match="cannot be merged"):
        Annotator(tmp_path, vocabulary_of(Concept("pet", ("pet",), formerly=("dog", "cat"))))


def test_numpy_values_are_read_and_other_objects_cost_only_their_photo():
    with Annotator(vocabulary=PETS) as annotator:
        good = {"id": np.int64(7), "tags": np.array(["rex"]), "concepts": ["dog"]}
        learned = annotator.learn([good | {"id": object()}, good])
        assert (learned.accepted, len(learned.rejections)) == (1, 1)
    with pytest.raises(UsageError, match="closed"):
        annotator.annotate([{"id": "a"}])
