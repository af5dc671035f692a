import gc
import random
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from photolore.annotating.pipeline import Pipeline
from photolore.api import Annotator
from photolore.errors import UsageError
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.methods.mufin import collection
from photolore.methods.mufin.confidence import Confidence, Ontology
from photolore.methods.mufin.relations import RELATIONS, Linker
from photolore.settings import Settings
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import as_json_lines, concepts_for, examples_of, json_lines, photolore

VOCABULARY = Vocabulary(
    "test",
    (
        Concept("animal", ("animal",), senses=("animal.n.01",)),
        Concept("dog", ("dog",), senses=("dog.n.01",), broader=("animal",)),
        Concept("car", ("car",), related=("street",), senses=("car.n.01",)),
        Concept("day", ("day",), cue="day"),
        Concept("night", ("night",), cue="night"),
        Concept("macro", ("macro",), cue="macro"),
        Concept("two", ("twosome",), cue="two_people"),
        Concept("cute", ("cute",), abstract=True),
    ),
    (("day", "night"),),
)
COLUMN = VOCABULARY.column_of_id


def mufin(labeled=(), references=(), vocabulary=VOCABULARY, **options):
    held = MemoryDataset(vocabulary, labeled, references)
    return Pipeline(held, Settings(method="mufin", options=options))


def labeled(*pairs):
    return examples_of(VOCABULARY, pairs)


def references(*tag_lists, **fields):
    return [Example(Photo(f"r{at}", tuple(tags), **fields)) for at, tags in enumerate(tag_lists)]


def features(*direction, faces=0, model="test"):
    pytest.importorskip("faiss")
    vector = np.array(direction, float) / np.linalg.norm(direction)
    return ImageFeatures(model, vector.astype(np.float16).tobytes(), faces)


def given_for(pipeline, seen, *tags):
    [annotation] = pipeline.annotate([Photo("asked", tags)], seen=[seen])
    return {concept.id: concept.source for concept in annotation.concepts}


def test_with_nothing_held_a_photo_has_only_its_own_words():
    pipeline = mufin()
    found = concepts_for(pipeline, "Poodles")
    assert found.keys() == {"dog", "animal"}
    assert found["dog"].source == "keywords"
    assert not concepts_for(pipeline)
    assert list(pipeline.annotate([])) == []


def test_references_lend_their_keywords_by_text():
    pipeline = mufin(references=references(["xyzzy", "beagle"], ["plugh", "sedan"]))
    assert concepts_for(pipeline, "xyzzy").keys() == {"dog", "animal"}
    assert concepts_for(pipeline, "plugh").keys() == {"car"}


def test_references_lend_their_keywords_by_image():
    dog, car = references(["beagle"], ["sedan"])
    pipeline = mufin(
        references=[replace(dog, features=features(1, 0)), replace(car, features=features(0, 1))]
    )
    assert given_for(pipeline, features(9, 1)).keys() == {"dog", "animal"}
    assert given_for(pipeline, features(1, 9)).keys() == {"car"}


def test_embeddings_of_other_models_are_left_out():
    dog, other, car = references(["beagle"], ["poodle"], ["sedan"])
    held = [
        replace(dog, features=features(1, 0)),
        replace(other, features=features(1, 0)),
        replace(car, features=features(1, 0, 0, model="rare")),
    ]
    pipeline = mufin(references=held)
    assert given_for(pipeline, features(1, 0)).keys() == {"dog", "animal"}
    assert not given_for(pipeline, features(1, 0, 0, model="rare"))


def test_held_images_do_not_need_faiss_for_a_search_by_words(monkeypatch):
    held = [replace(one, features=features(1, at)) for at, one in enumerate(labeled(*SAMPLE))]
    expected = concepts_for(mufin(held), "park")
    monkeypatch.setattr(collection, "find_spec", lambda name: None)
    assert expected and concepts_for(mufin(held), "park").keys() == expected.keys()


def test_keywords_are_lemmas_without_names_and_titles_weigh_more():
    held = references(["xyzzy", "Boats", "london", "sarah", "the"], title="The lighthouses")
    [annotation] = mufin(references=held, keywords=10).annotate([Photo("asked", ("xyzzy",))])
    assert [keyword.word for keyword in annotation.keywords] == ["lighthouse", "boat"]
    lighthouse, boat = (keyword.confidence for keyword in annotation.keywords)
    assert 0 < boat < lighthouse <= 1
    assert mufin(references=held).annotate([Photo("asked", ("xyzzy",))])[0].keywords is None


@pytest.mark.parametrize(
    ("term", "relation"),
    [
        ("car", "name"),
        ("automobile", "synset"),
        ("limousine", "hyponym"),
        ("sunroof", "meronym"),
        ("street", "related"),
        ("bicycle", "holonym"),
        ("parthenon", "instance"),
        ("rainy", "derivation"),
    ],
)
def test_each_relation_is_told_apart(term, relation):
    more = (
        Concept("pedal", senses=("pedal.n.02",)),
        Concept("temple", senses=("temple.n.01",)),
        Concept("rain"),
    )
    linker = Linker(Vocabulary("more", VOCABULARY.concepts + more))
    assert RELATIONS[linker.links(term)[0][1]] == relation


def test_a_relation_that_fails_on_labeled_photos_is_ruled_out():
    held = labeled(*[(["limousine"], [])] * 30, *[(["automobile"], ["car"])] * 30)
    pipeline = mufin(held, preset=120)
    weights = dict(zip(RELATIONS, pipeline.model.relation_weights[COLUMN["car"]], strict=True))
    assert weights["hyponym"] == 0 < weights["meronym"] < weights["synset"]
    assert "car" in concepts_for(mufin(preset=120), "sedan")
    assert "car" not in concepts_for(pipeline, "sedan")


def test_labeled_neighbours_vote_only_within_the_radius():
    held = [replace(one, features=features(1, 0)) for one in labeled(*[([], ["car"])] * 3)]
    assert given_for(mufin(held, radius=0.3), features(9, 1)) == {"car": "neighbours"}
    assert not given_for(mufin(held, radius=0.3), features(1, 2))
    assert given_for(mufin(held, radius=1), features(1, 2))


def test_what_was_not_judged_counts_neither_way():
    shown = labeled(*[(["xyzzy"], ["car"])] * 3)
    silent = [Example(Photo(f"v{at}", ("xyzzy",)), verdicts=(("dog", False),)) for at in range(30)]
    refusing = [replace(one, verdicts=(("car", False),)) for one in silent]
    assert "car" in concepts_for(mufin(shown + silent), "xyzzy")
    assert "car" not in concepts_for(mufin(shown + refusing), "xyzzy")


def test_faces_count_people():
    assert given_for(mufin(), features(1, 0, faces=2)) == {"two": "faces"}
    assert not given_for(mufin(), features(1, 0, faces=1))


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        (100, {"night": "exif", "macro": "exif", "dog": "keywords", "car": "neighbours"}),
        (101, {"night": "exif", "macro": "exif", "dog": "keywords", "car": "neighbours"}),
        (110, {"macro": "exif", "dog": "keywords"}),
        ("120", {}),
    ],
)
def test_presets_leave_out_what_the_paper_did(preset, expected):
    exif = {
        "DateTimeOriginal": "2021:06:10 23:05:00",
        "ExposureTime": 0.5,
        "SubjectDistanceRange": 1,
        "ImageDescription": "A beagle, a poodle and a terrier",
    }
    held = [Example(Photo(f"v{at}", ("xyzzy",)), ("car",), "", (("car", True),)) for at in "abc"]
    pipeline = mufin(held, preset=preset, threshold=0.3)
    found = concepts_for(pipeline, "xyzzy", exif=exif)
    assert {name: found[name].source for name in found if name != "animal"} == expected


def test_an_unknown_preset_is_refused():
    with pytest.raises(UsageError, match="preset"):
        mufin(preset=111)


def test_rules_infer_abstract_concepts():
    held = labeled(*[(["dog"], ["animal", "dog", "cute"])] * 20, *[(["car"], ["car"])] * 20)
    pipeline = mufin(held, preset=120)
    assert concepts_for(pipeline, "dog")["cute"].source == "rules"
    assert "cute" not in concepts_for(pipeline, "car")


def test_the_lower_of_two_conflicting_concepts_is_discarded():
    pipeline = mufin()
    assert concepts_for(pipeline, "day", title="night").keys() == {"night"}
    [annotation] = pipeline.annotate([Photo("asked", ("day",), "night")], explain=True)
    assert "day is discarded: it conflicts with night" in annotation.explanation.stages[-1].notes


def test_a_discarded_concept_discards_no_other_and_takes_its_narrower_ones_along():
    concepts = (*map(Concept, "abc"), Concept("d", broader=("b",)))
    ontology = Ontology(Vocabulary("chain", concepts, (("a", "b"), ("b", "c"))))
    assert ontology.conflicts(np.array([[0.9, 0.8, 0.7, 0.75]])) == [(0, 1, 0), (0, 3, 0)]


def test_confidence_is_one_curve_or_one_for_each_concept():
    scores = np.full((1000, 2), 0.5, np.float32)
    shown = np.arange(1000)[:, None] < [800, 100]
    specific, common = (Confidence(scores, shown, np.ones_like(shown), s) for s in (True, False))
    assert specific(scores)[0] == pytest.approx([0.8, 0.1], abs=0.02)
    assert common(scores)[0] == pytest.approx([0.45, 0.45], abs=0.02)


def test_explaining_names_the_keywords_but_not_the_neighbours():
    held = [Example(Photo("private-id", ("xyzzy", "beagle")))]
    [annotation] = mufin(references=held).annotate([Photo("asked", ("xyzzy",))], explain=True)
    explanation = annotation.explanation
    assert "beagle leads to dog (hyponym)" in explanation.stages[2].notes
    assert {one.concept: one.speaks_for[0][0] for one in explanation.evidence}["dog"] == "beagle"
    assert "private-id" not in repr(explanation)


SAMPLE = [
    (["beagle", "park"], ["animal", "dog", "day"]),
    (["poodle", "park"], ["animal", "dog", "cute"]),
    (["sedan", "street"], ["car", "night"]),
    (["street", "park"], ["day"]),
    ([], []),
]
tags = st.lists(st.sampled_from(["beagle", "park", "street", "night", "day", "red car", "猫", ""]))
directions = st.none() | st.tuples(st.integers(1, 3), st.integers(-3, 3), st.integers(-3, 3))
photos = st.lists(st.tuples(tags, directions, st.sets(st.sampled_from(VOCABULARY.ids))), max_size=9)


@settings(max_examples=40)
@given(photos, photos)
def test_answers_ignore_the_order_of_learning_and_the_batch(taught, asked):
    held = [
        Example(
            Photo(str(at), tuple(t)), tuple(sorted(c)), VOCABULARY.judged, (), d and features(*d)
        )
        for at, (t, d, c) in enumerate(taught)
    ]
    turned = [replace(one, photo=Photo(one.photo.id, one.photo.tags[::-1])) for one in held[::-1]]
    batch = [Photo("asked", tuple(t)) for t, _, _ in asked]
    image_features = [d and features(*d) for _, d, _ in asked]
    scores = mufin(held, neighbours=5).score(batch, image_features)
    assert ((scores.values >= 0) & (scores.values <= 1)).all()
    assert not scores.chosen[:, [COLUMN["day"], COLUMN["night"]]].all(1).any()
    assert (scores.values[:, COLUMN["animal"]] >= scores.values[:, COLUMN["dog"]]).all()
    other = mufin(turned, neighbours=5)
    for photo, seen, values in zip(batch, image_features, scores.values, strict=True):
        assert other.score([photo], [seen]).values[0] == pytest.approx(values, abs=1e-4)


def test_a_model_lets_go_of_its_knowledge_and_of_the_model_before():
    held, options = MemoryDataset(VOCABULARY, labeled(*SAMPLE)), Settings(method="mufin")
    first = Pipeline(held, options)
    second = Pipeline(held, options, previous=first)
    gone = [weakref.ref(held), weakref.ref(first.model)]
    del held, first
    gc.collect()
    assert [one() for one in gone] == [None, None]
    assert "dog" in concepts_for(second, "beagle")


def test_five_thousand_concepts():
    names = [f"thing{number}x" for number in range(5000)]
    vocabulary = Vocabulary("large", tuple(Concept(name, (name,)) for name in names))
    shown = random.Random(0).sample(names, 100)
    held = examples_of(vocabulary, [([f"tag{name[5:]}"], [name]) for name in shown] * 3)
    found = concepts_for(mufin(held, vocabulary=vocabulary), f"tag{shown[0][5:]}")
    assert list(found) == [shown[0]]


def test_references_are_forgettable_and_uploads_are_never_searched():
    with Annotator(None, VOCABULARY, method="mufin") as annotator:
        asked = [{"id": "asked", "tags": ["xyzzy"]}]
        upload = {"id": "r", "tags": ["xyzzy", "sedan"]}
        annotator.annotate([upload])
        assert not annotator.annotate(asked)[0].concepts
        annotator.learn([upload], reference=True)
        assert [concept.id for concept in annotator.annotate(asked)[0].concepts] == ["car"]
        annotator.forget("r")
        assert not annotator.annotate(asked)[0].concepts


def test_keywords_from_the_command_line(tmp_path):
    reference = as_json_lines([{"id": "r", "tags": ["harbour", "boats"]}])
    photolore("learn", "--reference", "--state", tmp_path / "s", "-", stdin=reference)
    asked = as_json_lines([{"id": "p", "tags": ["harbour"]}])
    options = ["--state", tmp_path / "s", "--method", "mufin", "--set", "keywords=5"]
    [annotation] = json_lines(photolore("annotate", *options, "-", stdin=asked).stdout)
    assert "boat" in [keyword["word"] for keyword in annotation["keywords"]]
    assert "boat" in [concept["id"] for concept in annotation["concepts"]]
