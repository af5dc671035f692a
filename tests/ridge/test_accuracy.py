"""The default method keeps its accuracy on MIRFLICKR, from tags alone."""

import pytest

from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.labeled import read_examples
from photolore.evaluation.metrics import Answers, Truth, measure
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import label_matrices
from photolore.settings import Settings
from photolore.vocabulary.loading import load_vocabulary
from tests.support import MIRFLICKR, needs_shared


@needs_shared
@pytest.mark.parametrize(("up_to", "least"), [(0, 0.42), (200, 0.45), (1000, 0.48), (15000, 0.533)])
def test_it_improves_with_labels(up_to, least):
    vocabulary = load_vocabulary("mirflickr")
    train, test = (
        read_examples([str(MIRFLICKR / f"{name}.jsonl")], vocabulary).examples
        for name in ("train", "test")
    )
    dataset = MemoryDataset(vocabulary, [one for one in train if int(one.photo.id[2:]) <= up_to])
    scores = Pipeline(dataset, Settings()).score([one.photo for one in test], None)
    truth = Truth(*label_matrices(test, vocabulary, dataset.judged_sets))
    measured = measure(truth, Answers(scores.values, scores.chosen), vocabulary.ids)
    assert measured.map >= least
    if up_to == 15000:
        assert measured.f1_by_photo >= 0.57
        assert measured.calibration_error <= 0.02
