"""A grouping is given through its narrower concepts, and never from a tag."""

import pytest

from photolore import Annotator
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.writing import as_yaml
from tests.support import photolore

VOCABULARY = """
nature: {grouping: true}
animal: {grouping: true, broader: nature}
dog: {broader: animal}
tree: {broader: nature}
car:
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.yaml").write_text(VOCABULARY)
    return tmp_path / "mine.yaml"


def scores_of(annotator, *tags):
    [annotation] = annotator.annotate([{"id": "asked", "tags": tags}])
    return {concept.id: concept.score for concept in annotation.concepts}


@pytest.mark.parametrize("method", ["ridge", "naive-bayes", "manzato"])
def test_not_even_labels_tie_a_tag_to_a_grouping(file, method):
    kinds = [("nature", "nature"), ("dog", "dog"), ("car", "car")] * 20
    labeled = [{"id": str(n), "tags": [t], "concepts": [c]} for n, (t, c) in enumerate(kinds)]
    with Annotator(vocabulary=file, method=method) as annotator:
        annotator.learn(labeled)
        assert not {"nature", "animal"} & scores_of(annotator, "nature", "animal").keys()
        found = scores_of(annotator, "dog")
    assert found["nature"] == found["animal"] == found["dog"]


def test_untaught_a_grouping_has_its_best_childs_score(file):
    with Annotator(vocabulary=file) as annotator:
        assert not scores_of(annotator, "nature", "animals", "zebra")
        found = scores_of(annotator, "nature", "oak", "dog")
    assert found["nature"] == max(found["dog"], found["tree"])


def test_it_is_written_as_it_was_read(file):
    before = load_vocabulary(file)
    file.write_text(as_yaml(before))
    assert load_vocabulary(file).groupings == before.groupings == {0: [2, 3], 1: [2]}


def test_check_names_a_grouping_with_nothing_below_it(file):
    file.write_text("dog:\nthings:\n  grouping: true\n")
    found = photolore("vocabulary", "check", file, status=1).stdout
    assert "line 3: the grouping 'things' is never given" in found
