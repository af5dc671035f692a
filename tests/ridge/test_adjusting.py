"""The newest labels count before the next fit, much as that will have them, and do no harm."""

import json

import pytest

from benchmarks import mirflickr, teaching
from photolore.evaluation.trials import answers_of
from photolore.events import Photo
from photolore.learning.examples import Example
from photolore.methods.base import NewestLabels
from tests.ridge.test_teaching import ALBUMS, MIRFLICKR, taught, train
from tests.support import concepts_for, examples_of, needs_shared, pipeline_of


def adjusted(pipeline, examples):
    return pipeline.adjusted(NewestLabels(list(examples), {MIRFLICKR.judged: MIRFLICKR.keys}))


def score(pipeline, concept, *tags):
    return pipeline.score([Photo("asked", tags)], None).values[0, MIRFLICKR.column_of_id[concept]]


def outcome(pipeline):
    asked = mirflickr.photos("train")[10_000:]
    return teaching.Outcome(mirflickr.truth_of(asked), answers_of(pipeline, asked), MIRFLICKR)


@needs_shared
@pytest.mark.parametrize("held", [0, 3000])
def test_three_labels_teach_a_new_tag_part_of_what_the_fit_will(held):
    new = examples_of(MIRFLICKR, [(["zorbl", f"day{n}"], ["animals", "dog"]) for n in range(3)])
    before, exact = taught(MIRFLICKR, train(held)), taught(MIRFLICKR, [*train(held), *new])
    quick = adjusted(before, new)
    then, now, later = (score(one, "dog", "zorbl") for one in (before, quick, exact))
    assert then + (later - then) / 4 < now < later + 0.05
    assert score(quick, "dog", "beach", "sun") == score(before, "dog", "beach", "sun")
    assert quick.name != before.name
    assert quick.fitted is before


def test_rejections_take_back_what_a_rare_tag_was_taught():
    before = pipeline_of(MIRFLICKR, [(["zorbl", f"day{n}"], ["animals", "dog"]) for n in range(3)])
    new = [Example(Photo(f"r{n}", ("zorbl",)), verdicts=(("dog", False),)) for n in range(6)]
    assert "dog" in concepts_for(before, "zorbl")
    quick = adjusted(before, new)
    assert "dog" not in concepts_for(quick, "zorbl")
    assert score(quick, "animals", "zorbl") == pytest.approx(
        score(before, "animals", "zorbl"), 0.01
    )


def test_the_explanation_and_other_languages_have_it_too():
    new = examples_of(MIRFLICKR, [(["zorbl"], ["animals", "dog"])] * 3)
    quick = adjusted(pipeline_of(MIRFLICKR), new).in_language("de")
    [line] = quick.annotate([Photo("asked", ("zorbl",))], explain=True).encoded
    annotation = json.loads(line)
    assert "Hund" in [one["name"] for one in annotation["concepts"]]
    [evidence] = [one for one in annotation["explanation"]["evidence"] if one["concept"] == "dog"]
    assert dict(evidence["speaks_for"])["zorbl"] > 2


@pytest.mark.parametrize("method", ["ridge", "naive-bayes"])
def test_labels_that_it_cannot_use_leave_the_model_as_it_is(method):
    before = pipeline_of(MIRFLICKR, method=method)
    new = examples_of(MIRFLICKR, [(["canon", "beach", "dog"], ["dog"]), ([], [])])
    assert adjusted(before, new) is before


@needs_shared
@pytest.mark.parametrize("held", [0, 3000])
def test_it_does_no_harm_however_the_labels_were_chosen(held):
    model, others = taught(MIRFLICKR, train(held)), train()[3000:]
    before = outcome(model)
    for concept in ("dog", "river"):
        for album in ALBUMS.values():
            after = outcome(adjusted(model, album(others, concept)[-500:]))
            assert after.false_share(concept) <= before.false_share(concept) + 0.03
            assert after.recall_of(concept) >= before.recall_of(concept) - 0.05
            assert after.measures.f1_by_photo >= before.measures.f1_by_photo - 0.02
    for labels in (
        others[:500],
        teaching.copies(next(one for one in others if len(one.photo.tags) > 4), 500),
        teaching.judging_answers(others[:1000], model),
        teaching.rejecting_answers(others[:3000], model),
        teaching.confirming_all(others[:500]),
    ):
        after = outcome(adjusted(model, labels[:500]))
        assert after.measures.map >= before.measures.map - 0.01
        assert after.measures.f1_by_photo >= before.measures.f1_by_photo - 0.02
        assert after.precision >= before.precision - 0.05
