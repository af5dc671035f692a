import pytest

from photolore.vocabulary.checking import find_mistakes
from photolore.vocabulary.loading import BUNDLED, load_vocabulary, read_source
from photolore.words.lexicon import lexicon
from tests.support import MIRFLICKR, SHARED, json_lines, needs_shared


@pytest.mark.parametrize("name", BUNDLED)
def test_it_has_no_mistakes(name):
    source = read_source(name)
    assert source.vocabulary.name == name
    assert find_mistakes(source, lambda sense: lexicon().sense_named(sense) is not None) == []


def test_everyday_guesses_at_no_age_or_gender():
    everyday = load_vocabulary("everyday")
    guesses = {"man", "woman", "male", "female", "boy", "girl", "baby", "child", "adult", "elderly"}
    assert len(everyday) >= 200
    assert guesses.isdisjoint(alias for concept in everyday.concepts for alias in concept.aliases)


@needs_shared
@pytest.mark.parametrize("year", [2011, 2012])
def test_imageclef_keeps_the_names_of_the_task(year):
    names = (SHARED / "data" / "imageclef" / f"concepts-{year}.txt").read_text().split()
    assert list(load_vocabulary(f"imageclef{year}").ids) == names


@needs_shared
def test_the_labels_of_mirflickr_bear_out_its_relations():
    labels = [set(one["concepts"]) for one in json_lines((MIRFLICKR / "train.jsonl").read_text())]
    vocabulary = load_vocabulary("mirflickr")
    assert set(vocabulary.ids) == set().union(*labels)
    for concept in vocabulary.concepts:
        showing = [shown for shown in labels if concept.id in shown]
        assert sum(shown >= set(concept.broader) for shown in showing) > 0.99 * len(showing)
