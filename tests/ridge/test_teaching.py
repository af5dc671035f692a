"""True labels do no harm, however people choose them."""

from functools import cache

import numpy as np
import pytest
from msgspec import json
from msgspec.structs import replace

from benchmarks import mirflickr, reviewer, teaching
from benchmarks.mirflickr_features import image_features
from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.trials import answers_of
from photolore.events import Photo
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.settings import Settings
from photolore.vision import open_image_encoder
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import SHARED, concepts_for, examples_of, needs_shared

EVERYDAY, MIRFLICKR = load_vocabulary("everyday"), mirflickr.vocabulary()
ALBUMS = teaching.albums(MIRFLICKR)


def taught(vocabulary, examples=(), references=(), image_encoder=None):
    return Pipeline(MemoryDataset(vocabulary, examples, references), Settings(), image_encoder)


def train(count=10_000):
    return mirflickr.photos("train")[:count]


def outcome(examples=(), references=()):
    """On training photos that no test learns from."""
    asked = mirflickr.photos("train")[10_000:]
    answers = answers_of(taught(MIRFLICKR, examples, references), asked)
    return teaching.Outcome(mirflickr.truth_of(asked), answers, MIRFLICKR)


untaught = cache(outcome)


@cache
def raw_photos():
    lines = (SHARED / "data" / "raw-tags" / "photos.jsonl").read_bytes().splitlines()
    return [Example(json.decode(line, type=Photo)) for line in lines]


def tagged(tag):
    return [one for one in raw_photos()[5000:] if tag in one.photo.tags]


def verdicts(examples, concept, is_shown):
    concepts = (concept,) if is_shown else ()
    return [Example(one.photo, concepts, verdicts=((concept, is_shown),)) for one in examples]


def times_given(pipeline, concept):
    column = pipeline.vocabulary.column_of_id[concept]
    return answers_of(pipeline, raw_photos()[:5000]).chosen[:, column].sum()


@needs_shared
@pytest.mark.parametrize("way", ALBUMS)
@pytest.mark.parametrize("concept", ["dog", "river"])
@pytest.mark.parametrize(("references", "allowed"), [(0, 0.05), (3000, 0.03)])
def test_an_album_does_not_flood_the_stream(way, concept, references, allowed):
    unlabeled = teaching.unlabeled(train()[10_000 - references :])
    before, after = outcome((), unlabeled), outcome(ALBUMS[way](train(), concept), unlabeled)
    assert after.false_share(concept) <= before.false_share(concept) + allowed
    assert after.recall_of(concept) >= before.recall_of(concept) - 0.05
    assert after.measures.f1_by_photo >= before.measures.f1_by_photo - 0.02


@needs_shared
def test_verdicts_on_what_was_given_do_no_harm():
    after = outcome(teaching.judging_answers(train(5000), taught(MIRFLICKR)))
    assert after.measures.map >= untaught().measures.map - 0.01
    assert after.precision >= untaught().precision - 0.05


@needs_shared
def test_confirmations_alone_teach_much():
    after = outcome(teaching.confirming_all(train(1000)))
    assert after.measures.f1_by_photo >= 0.46
    assert after.precision >= 0.55


@needs_shared
@pytest.mark.parametrize("count", [100, 1000, 5000])
def test_rejections_alone_silence_little(count):
    rejections = teaching.rejecting_answers(train(count), taught(MIRFLICKR))
    after = outcome(rejections)
    assert after.recall >= 0.8 * untaught().recall
    assert after.precision >= untaught().precision - 0.02
    assert after.measures.map >= untaught().measures.map - 0.015
    assert "sunset" in concepts_for(taught(MIRFLICKR, rejections), "sunset", "beach")


@needs_shared
def test_verdicts_on_every_concept_are_worth_a_list():
    lists = outcome(train(1000)).measures
    judged = outcome(teaching.with_verdicts(train(1000), [MIRFLICKR.keys] * 1000)).measures
    assert judged.map == pytest.approx(lists.map, abs=0.005)
    assert judged.f1_by_photo == pytest.approx(lists.f1_by_photo, abs=0.02)


@needs_shared
def test_lopsided_labels_do_not_undo_fair_ones():
    fair, others = train(1000), train(6000)[1000:]
    before, model = outcome(fair).measures, taught(MIRFLICKR, fair)
    for more in (
        teaching.showing(others, "flower"),
        teaching.copies(next(one for one in others if len(one.photo.tags) > 4), 1000),
        teaching.judging_answers(others, model),
        teaching.rejecting_answers(others, model),
        teaching.confirming_all(others[:1000]),
    ):
        after = outcome([*fair, *more]).measures
        assert after.map >= before.map - 0.005
        assert after.f1_by_photo >= before.f1_by_photo - 0.01


@needs_shared
@pytest.mark.parametrize("lists", [0, 5])
def test_confirming_tagged_dogs_changes_next_to_nothing(lists):
    others = [replace(one, concepts=("snow",), judged=EVERYDAY.judged) for one in tagged("snow")]
    pipeline = taught(EVERYDAY, [*verdicts(tagged("dog")[:30], "dog", True), *others[:lists]])
    assert times_given(pipeline, "dog") == pytest.approx(times_given(taught(EVERYDAY), "dog"), 0.2)
    assert "dog" in concepts_for(pipeline, "dog", "puppy")
    assert "dog" not in concepts_for(pipeline, "snow", "outdoor")


@needs_shared
def test_a_few_mixed_verdicts_leave_a_concept_about_as_common():
    travel = Vocabulary("travel", tuple(Concept(one, (one,)) for one in ("bar", "hotel", "beach")))
    bars = tagged("bar")
    judged = [*verdicts(bars[:6], "bar", True), *verdicts(bars[6:9], "bar", False)]
    before, after = (times_given(taught(travel, some), "bar") for some in ((), judged))
    assert before / 2 <= after <= 2 * before


@needs_shared
def test_lists_of_the_main_subject_silence_no_tag():
    photos, before = raw_photos()[5000:6000], taught(EVERYDAY)
    chosen, lists = answers_of(before, photos).chosen, []
    for one, given in zip(photos, chosen & ~(chosen @ EVERYDAY.ancestor_matrix), strict=True):
        if len(columns := np.flatnonzero(given)):
            subject = EVERYDAY.keys[columns[len(lists) % len(columns)]]
            listed = replace(one, judged=EVERYDAY.judged)
            lists.append(teaching.listing_only(listed, subject, EVERYDAY))
    after = taught(EVERYDAY, lists[:300])
    assert "horse" in concepts_for(after, "horse")
    given_before, given_after = (
        answers_of(one, raw_photos()[:2000]).chosen for one in (before, after)
    )
    assert (given_before & given_after).sum() >= 0.95 * given_before.sum()
    assert given_after.sum() <= 1.3 * given_before.sum()


def test_a_thousand_copies_teach_what_a_few_do():
    [photo] = examples_of(EVERYDAY, [(["rex", "canon", "blue"], ["dog"])])
    few, many = (taught(EVERYDAY, teaching.copies(photo, count)) for count in (20, 1000))
    for tags in (["rex"], ["canon", "blue"], ["cat"], []):
        scores = (one.score([Photo("a", tuple(tags))], None).values for one in (few, many))
        assert next(scores) == pytest.approx(next(scores), abs=1e-4)
    assert "dog" in concepts_for(many, "rex")
    assert "dog" not in concepts_for(many, "blue", "sky")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("as_verdicts", [False, True])
@pytest.mark.parametrize("references", [0, 500])
def test_two_or_three_labels_teach_a_new_tag(count, as_verdicts, references):
    labeled = examples_of(EVERYDAY, [(["wobbleton", f"day{n}"], ["dog"]) for n in range(count)])
    labeled = verdicts(labeled, "dog", True) if as_verdicts else labeled
    tags = ["city", "beach", "party", "snow"] * 12 + ["wobbleton"]
    unlabeled = [Example(Photo(f"r{n}", (tags[n % 49], "canon"))) for n in range(references)]
    pipeline = taught(EVERYDAY, labeled, unlabeled)
    assert "dog" in concepts_for(pipeline, "wobbleton")
    assert "dog" not in concepts_for(pipeline, "city", "canon")


def test_a_few_rejections_overrule_a_word():
    labeled = examples_of(EVERYDAY, [(["jaguar", "horse", f"day{n}"], []) for n in range(6)])
    pipeline = taught(EVERYDAY, verdicts(labeled, "horse", False))
    assert "horse" not in concepts_for(pipeline, "horse")
    assert "horse" in concepts_for(pipeline, "stallion")


@needs_shared
@pytest.mark.vision
def test_with_pixels_a_few_truthful_reviews_keep_the_precision():
    seen = image_features(ids=[one.photo.id for one in train(200)])
    photos, image_encoder = (
        [replace(one, features=seen[one.photo.id]) for one in train(200)],
        open_image_encoder(Settings()),
    )
    reviewed, asked = photos[:60], photos[60:]

    def outcome(examples):
        answers = answers_of(taught(MIRFLICKR, examples, image_encoder=image_encoder), asked)
        return teaching.Outcome(mirflickr.truth_of(asked), answers, MIRFLICKR)

    before = outcome([])
    for examples in (
        teaching.judging_answers(reviewed, taught(MIRFLICKR)),
        teaching.showing(reviewed, "water"),
        teaching.confirming(teaching.showing(reviewed, "water"), "water"),
    ):
        after = outcome(examples)
        assert after.precision >= before.precision - 0.1
        assert after.false_share("water") <= before.false_share("water") + 0.05


def reviewed(clicks):
    *_, (_, pipeline) = reviewer.review(MIRFLICKR, train(3000), None, clicks)
    asked = mirflickr.photos("train")[10_000:]
    return teaching.Outcome(mirflickr.truth_of(asked), answers_of(pipeline, asked), MIRFLICKR)


@needs_shared
def test_answers_to_questions_show_that_concepts_are_commoner_than_their_tags():
    before, after = reviewed(0), reviewed(480)
    assert after.measures.f1_by_photo >= before.measures.f1_by_photo + 0.12
    assert after.measures.calibration_error <= before.measures.calibration_error / 1.5
    assert after.measures.map >= before.measures.map - 0.005


@needs_shared
@pytest.mark.parametrize(("album", "denials"), [(30, 5), (100, 20), (30, 20)])
def test_an_album_with_some_denials_is_not_taken_for_answers(album, denials):
    references = teaching.unlabeled(train(3000))
    others = [one for one in train(100) if "river" not in teaching.shown(one)][:denials]
    labeled = [*teaching.showing(train(), "river")[:album], *others]
    before, after = (
        outcome((), references),
        outcome(teaching.confirming(labeled, "river"), references),
    )
    assert after.false_share("river") <= before.false_share("river") + 0.03
