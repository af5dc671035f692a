"""A photo's own labels hold in its own annotation, and every answer obeys the vocabulary."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore import Annotator
from photolore.events import Photo
from photolore.methods import METHOD_MODULES
from photolore.state.export import labeled_events
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import as_json_lines, json_lines, photolore

BROADER = {
    **{"animal": (), "insect": ("animal",), "bee": ("insect",), "dog": ("animal",)},
    **{"indoor": (), "outdoor": (), "street": ("outdoor",), "food": (), "day": (), "night": ()},
    **{"stars": ("night", "outdoor"), "kitchen": ("indoor",)},
}
RIVALS = (("indoor", "outdoor"), ("day", "night"))


def vocabulary_of(broader=BROADER, rivals=RIVALS):
    concepts = (Concept(name, (name,), broader=above) for name, above in broader.items())
    return Vocabulary("town", tuple(concepts), rivals)


TOWN = vocabulary_of()


@pytest.fixture
def annotator():
    with Annotator(vocabulary=TOWN) as annotator:
        yield annotator


def answer(annotator, *tags, photo="p"):
    [annotation] = annotator.annotate([{"id": photo, "tags": tags}])
    return {concept.id: concept.source for concept in annotation.concepts}


def example(annotator):
    [held] = annotator.dataset().examples()
    return held


@pytest.mark.parametrize("method", METHOD_MODULES)
def test_a_photo_gets_its_list_and_what_that_implies(method):
    tags = ["dog", "hotdog", "stand"]
    with Annotator(vocabulary=TOWN, method=method) as annotator:
        annotator.learn([{"id": "p", "tags": tags, "concepts": ["food", "street"]}])
        assert answer(annotator, *tags) == dict.fromkeys(["food", "street", "outdoor"], "label")
        assert "label" not in answer(annotator, *tags, photo="other").values()


def test_labels_hold_with_no_new_fit_and_never_in_scores(annotator):
    pipeline, photos = annotator.pipeline(), [Photo("other", ("dog",)), Photo("p", ("dog",))]
    annotator.learn([{"id": "p", "concepts": ["food"], "confirmed": ["day"]}])
    other, own = pipeline.annotate(photos, explain=True)
    assert {(one.id, one.score, one.source) for one in own.concepts} == {
        ("food", 1, "label"),
        ("day", 1, "verdict"),
    }
    assert [stage.name for stage in own.explanation.stages[-2:]] == ["labels", "verdicts"]
    assert {one.id for one in other.concepts} == {"dog", "animal"}
    _, own = pipeline.annotate(photos, all_scores=True)
    assert {one.id: one.score for one in own.concepts} == {
        name: name in ("food", "day") for name in BROADER
    }
    scores = pipeline.score(photos, None)
    assert (scores.values[0] == scores.values[1]).all()


def test_labels_are_found_before_and_after_the_filter_is_filled(tmp_path):
    with Annotator(tmp_path, TOWN) as annotator:
        annotator.learn([{"id": f"p{at}", "concepts": ["food"]} for at in range(0, 100, 10)])
    with closing(State(tmp_path, read_only=True)) as state:
        ids = [f"p{at}" for at in range(100)]
        before = state.labels.of(ids)
        state.labels._filling.join()
        assert list(before) == list(state.labels.of(ids)) == list(range(0, 100, 10))


def test_a_large_file_gets_its_labels_from_both_processes(tmp_path):
    with Annotator(tmp_path / "state", TOWN) as annotator:
        annotator.learn([{"id": f"p{at}", "rejected": ["dog"]} for at in range(0, 9000, 1000)])
    photos = as_json_lines({"id": f"p{at}", "tags": ["dog"]} for at in range(9000))
    (tmp_path / "photos.jsonl").write_text(photos)
    options = "--state", tmp_path / "state", "--threshold", "dog=0"
    annotations = json_lines(photolore("annotate", tmp_path / "photos.jsonl", *options).stdout)
    without = [one["id"] for one in annotations if "dog" not in str(one["concepts"])]
    assert without == [f"p{at}" for at in range(0, 9000, 1000)]


def test_a_list_speaks_only_of_the_concepts_that_it_judged(tmp_path):
    with Annotator(tmp_path, TOWN) as annotator:
        annotator.learn([{"id": "p", "concepts": ["food"]}])
    with Annotator(tmp_path, vocabulary_of(BROADER | {"car": (), "cat": ("animal",)})) as annotator:
        assert answer(annotator, "car", "cat", "dog") == {"food": "label", "car": "direct"}


@pytest.mark.parametrize("method", ["ridge", "mufin", "manzato"])
def test_what_only_a_rejected_concept_implied_goes_too(method):
    def left(*tags, times=1, has_words=True):
        event = {"tags": tags if has_words else (), "rejected": ["bee"]}
        annotator.learn([event | {"id": "p" * count} for count in range(1, times + 1)])
        found = answer(annotator, *tags).keys() & {"bee", "insect", "dog", "animal"}
        annotator.forget(*("p" * count for count in range(1, times + 1)))
        return found

    with Annotator(vocabulary="everyday", method=method) as annotator:
        assert answer(annotator, "bee").keys() >= {"bee", "insect", "animal"}
        assert left("applebees") == left("bee", has_words=False) == left("bee", times=20) == set()
        assert left("bee", "dog") == {"dog", "animal"}
        assert left("bee", "insect") == left("insect") == {"insect", "animal"}


@pytest.mark.parametrize(
    ("events", "shown", "verdicts"),
    [
        ([{"confirmed": ["indoor"]}, {"confirmed": ["outdoor"]}], "outdoor", {"outdoor": True}),
        ([{"confirmed": ["street"]}, {"confirmed": ["indoor"]}], "indoor", {"indoor": True}),
        ([{"rejected": ["animal"]}, {"confirmed": ["dog"]}], "dog animal", {"dog": True}),
        ([{"confirmed": ["dog"]}, {"rejected": ["animal"]}], "", {"animal": False}),
        ([{"rejected": ["animal"]}, {"concepts": ["dog", "day"]}], "day", {"animal": False}),
        ([{"concepts": ["kitchen"]}, {"confirmed": ["outdoor"]}], "outdoor", {"outdoor": True}),
    ],
)
def test_the_later_verdict_wins(annotator, events, shown, verdicts):
    annotator.learn([{"id": "p"} | event for event in events])
    assert answer(annotator).keys() == set(shown.split())
    assert dict(example(annotator).verdicts) == verdicts
    assert set(example(annotator).concepts) <= set(shown.split())


def test_verdicts_are_settled_again_under_a_new_vocabulary(tmp_path):
    events = [{"id": "p", "tags": ["x"], "confirmed": [name]} for name in ("day", "night")]
    with Annotator(tmp_path, vocabulary_of(rivals=())) as annotator:
        annotator.learn(events)
    with Annotator(tmp_path, TOWN) as changed, Annotator(vocabulary=TOWN) as fresh:
        fresh.learn(events)
        assert example(changed).concepts == ("night",)
        assert changed.status() == fresh.status()
        changed.forget("p")
        assert changed.status().fingerprint == "0" * 32


def test_a_cleared_verdict_is_as_if_never_given(annotator):
    def learned(**event):
        annotator.learn([{"id": "p"} | event])
        return annotator.status().fingerprint

    empty = annotator.status().fingerprint
    first = learned(tags=["first"], confirmed=["indoor"])
    assert learned(tags=["second"], confirmed=["outdoor"]) != first
    assert learned(cleared=["outdoor"], batch="undo") == first
    assert answer(annotator) == {"indoor": "verdict"}
    with Annotator(vocabulary=TOWN) as copy:
        copy.learn(labeled_events(annotator.dataset()))
        assert copy.status().fingerprint == first
    annotator.forget_batch("undo")
    assert answer(annotator) == {"outdoor": "verdict"}
    assert learned(tags=["third"], cleared=["outdoor", "indoor"]) == empty
    assert annotator.status().photos == 0
    [refused] = annotator.learn([{"id": "p", "confirmed": ["dog"], "cleared": ["dog"]}]).rejections
    assert refused.code == "conflict"


def test_a_relabel_with_no_words_keeps_those_held(annotator):
    annotator.learn([{"id": "p", "tags": ["rex"], "concepts": ["dog"]}])
    annotator.learn([{"id": "p", "concepts": ["bee"]}, {"id": "p", "concepts": ["food"]}])
    assert (example(annotator).photo.tags, example(annotator).concepts) == (("rex",), ("food",))
    annotator.learn([{"id": "p", "title": "Lunch", "concepts": ["food"]}])
    assert example(annotator).photo == Photo("p", title="Lunch")


@pytest.mark.parametrize("setting", [{"thresholds": {"dog": 1}}, {"deny": ("dog",)}])
def test_nothing_is_broader_without_its_narrower_concept(setting):
    with Annotator(vocabulary=TOWN, **setting) as annotator:
        found = answer(annotator, "dog")
    assert "dog" not in found
    assert "broader" not in found.values()


names = st.sampled_from(sorted(BROADER))
some = st.lists(names, max_size=4, unique=True)
events = st.one_of(
    *(
        st.fixed_dictionaries({kind: some})
        for kind in ("concepts", "confirmed", "rejected", "cleared")
    )
)


@pytest.mark.parametrize("method", METHOD_MODULES)
@settings(max_examples=25)
@given(
    thresholds=st.dictionaries(names, st.sampled_from([0, 0.5, 1]), max_size=3),
    deny=st.sets(names, max_size=2),
    photos=st.lists(st.tuples(some, st.lists(events, max_size=4)), min_size=10, max_size=10),
)
def test_every_answer_obeys_the_vocabulary(method, thresholds, deny, photos):
    above = {
        name: {TOWN.ids[column] for column in columns}
        for name, columns in zip(TOWN.ids, TOWN.ancestors, strict=True)
    }
    asked = [{"id": str(at), "tags": tags} for at, (tags, _) in enumerate(photos)]
    with Annotator(None, TOWN, method=method, thresholds=thresholds, deny=tuple(deny)) as annotator:
        annotator.learn(
            photo | event for photo, (_, told) in zip(asked, photos, strict=True) for event in told
        )
        annotations = annotator.annotate([*asked, *(photo | {"id": "new"} for photo in asked)])
        verdicts = {one.photo.id: one.verdicts for one in annotator.dataset().examples()}
    for annotation in annotations:
        found = {concept.id: concept.source for concept in annotation.concepts}
        implied = set().union(*map(above.get, found))
        assert deny.isdisjoint(found)
        assert implied - deny <= found.keys()
        assert not any({*found, *implied}.issuperset(pair) for pair in RIVALS)
        assert {name for name in found if found[name] == "broader"} <= implied
        for name, is_shown in verdicts.get(annotation.id, ()):
            assert (name in found) == (is_shown and name not in deny)
