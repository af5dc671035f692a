import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from photolore.evaluation.metrics import Answers, Truth, average_precisions, measure
from photolore.evaluation.semantic import semantic_r_precision, wordnet_similarity
from photolore.vocabulary.model import Concept, Vocabulary

NAMES = list("abcde")
seeds = st.integers(0, 2**32 - 1)


def trial(seed, judged_share=1.0):
    """Coarse scores, so that ties abound."""
    random = np.random.default_rng(seed)
    shown = random.random((40, 5)) < 0.3
    judged = random.random(shown.shape) < judged_share
    shown[0] = judged[0] = True
    values = (np.floor(random.random(shown.shape) * 7 + 3 * shown) / 10 + 0.03).astype(np.float32)
    return Truth(shown, judged), Answers(values, values > 0.6)


@settings(max_examples=20)
@given(seeds)
def test_the_measures_agree_with_scikit_learn(seed):
    truth, answers = trial(seed)
    shown, (values, chosen) = truth.shown, answers
    found = measure(truth, answers, NAMES)
    assert found.map == approx(reference.average_precision_score(shown, values))
    f1s = {"micro": found.micro_f1, "samples": found.f1_by_photo, "macro": found.f1_by_concept}
    for average, f1 in f1s.items():
        assert f1 == approx(reference.f1_score(shown, chosen, average=average, zero_division=1))
    right, scores = calibration_curve(shown.ravel(), values.ravel(), n_bins=10)
    pairs = np.unique(values, return_counts=True)[1]
    assert found.calibration_error == approx(np.average(abs(right - scores), weights=pairs))
    elevens = []
    for column in range(len(NAMES)):
        precision, recall, _ = reference.precision_recall_curve(shown[:, column], values[:, column])
        levels = [precision[:-1][recall[:-1] >= at / 10 - 1e-9].max() for at in range(11)]
        elevens.append(np.mean(levels))
    assert (found.miap, found.gmiap) == approx((np.mean(elevens), np.prod(elevens) ** (1 / 5)))


def test_equal_scores_get_what_guessing_gets_in_any_order():
    shown = np.array([True, False, False, False])
    for order in (shown, shown[::-1]):
        assert average_precisions(order, np.ones(4, np.float32)) == approx((0.25, 0.25))


@settings(max_examples=20)
@given(seeds)
def test_what_was_not_judged_is_not_counted(seed):
    truth, answers = trial(seed, judged_share=0.5)
    other = Answers(*(np.where(truth.judged, one, np.ones_like(one)) for one in answers))
    assert measure(truth, other, NAMES) == measure(truth, answers, NAMES)


def test_a_concept_that_no_photo_shows_is_in_no_mean_over_concepts():
    truth = Truth(np.array([[True, False]]), np.ones((1, 2), bool))
    found = measure(truth, Answers(np.ones((1, 2), np.float32), truth.judged), "ab")
    assert (found.map, found.f1_by_concept, found.micro_f1) == (1, 1, approx(2 / 3))


@settings(max_examples=20)
@given(seeds)
def test_semantic_r_precision_ignores_the_order_of_photos_and_concepts(seed):
    truth, answers = trial(seed, judged_share=0.8)
    photos = [f"p{row}" for row in range(40)]
    forward = semantic_r_precision(truth, answers.values, photos, NAMES, lambda *pair: 0.5)
    *flipped, values = (one[::-1, ::-1] for one in (*truth, answers.values))
    backward = semantic_r_precision(
        Truth(*flipped), values, photos[::-1], NAMES[::-1], lambda *pair: 0.5
    )
    assert forward == approx(backward)


@pytest.mark.parametrize(
    "scores, expected", [([9, 0, 8, 0], 1), ([0, 9, 8, 0], (1 + 0.8571) / 2), ([0, 0, 8, 9], 0.5)]
)
def test_a_near_miss_earns_its_wordnet_similarity(scores, expected):
    concepts = (Concept("dog"), Concept("c", senses=("cat.n.01",)), Concept("sky"), Concept("qzx"))
    words = Vocabulary("test", concepts)
    truth = Truth(np.array([[True, False, True, False]]), np.ones((1, 4), bool))
    values = np.array([scores], np.float32) / 10
    found = semantic_r_precision(truth, values, ["p"], words.ids, wordnet_similarity(words))
    assert found == approx(expected, abs=1e-4)
