import numpy as np

from photolore.evaluation import trials
from photolore.evaluation.derived import ChangedDataset
from photolore.evaluation.labeled import read_examples
from photolore.learning.counts import total
from photolore.learning.dataset import MemoryDataset
from photolore.methods import METHOD_MODULES, find_method
from photolore.methods.base import Scores
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import as_json_lines, examples_of

WORDS = Vocabulary("two", (Concept("dog"), Concept("cat")))
EXAMPLES = examples_of(WORDS, [([], ["dog"])] * 200)


class Spy:
    """Scores a photo with whether it was learned, and with how many photos were."""

    def __init__(self, dataset):
        self.vocabulary = dataset.vocabulary
        self.learned = {example.photo.id for example in dataset.examples()}
        assert dataset.fingerprint == MemoryDataset(WORDS, dataset.examples()).fingerprint

    def score(self, photos, image_features):
        values = np.array([(photo.id in self.learned, len(self.learned)) for photo in photos])
        return Scores(values, values > 0, values)


def held_out(learned, asked):
    dataset = MemoryDataset(WORDS, learned)
    return trials.held_out(Spy, dataset, asked, trials.already_learned(dataset, asked)).values


def test_learned_photos_are_cross_validated():
    assert held_out(EXAMPLES, EXAMPLES).tolist() == [[0, 160]] * 200


def test_new_photos_are_scored_by_all_that_was_learned():
    assert held_out(EXAMPLES[:100], EXAMPLES[98:102]).tolist() == [[0, 98]] * 2 + [[0, 100]] * 2


def test_a_stream_learns_only_from_the_past_and_keeps_up_with_it():
    seen, learned = trials.predict_then_learn(Spy, MemoryDataset(WORDS), EXAMPLES).values.T
    gone_by = np.arange(200)
    assert not seen.any()
    assert ((learned <= gone_by) & (learned >= 0.8 * gone_by - 10)).all()


def test_changed_knowledge_is_that_of_the_photos_that_remain():
    labeled = [([f"tag{n % 7}", f"only{n}"], [WORDS.ids[n % 2]]) for n in range(30)]
    examples = examples_of(WORDS, labeled)
    changed = ChangedDataset(
        MemoryDataset(WORDS, examples[:20]), added=examples[20:], removed=examples[:5]
    )
    fresh = MemoryDataset(WORDS, examples[5:])
    assert (changed.photos, changed.fingerprint) == (fresh.photos, fresh.fingerprint)
    assert list(changed.examples()) == list(fresh.examples())
    for tally in filter(None, (find_method(name).tally for name in METHOD_MODULES)):
        ours, theirs = (
            {name: total(parts).as_dict() for name, parts in one.tables(tally).items()}
            for one in (changed, fresh)
        )
        assert ours == theirs
        assert not ChangedDataset(fresh, removed=examples[5:]).tables(tally)


def test_a_file_adds_up_as_in_a_state(tmp_path):
    events = [
        {"id": "a", "tags": ["old"], "concepts": ["cat"]},
        {"id": "b", "rejected": ["dog"]},
        {"id": "a", "tags": ["new"], "concepts": ["dog"]},
        {"id": "b", "confirmed": ["cat"]},
        {"id": "c", "concepts": ["cow"]},
    ]
    (path := tmp_path / "labels.jsonl").write_text(as_json_lines(events))
    labeled = read_examples([str(path)], WORDS)
    a, b = labeled.examples
    assert (a.photo.tags, a.concepts) == (("new",), ("dog",))
    assert (b.judged, b.verdicts) == ("", (("cat", True), ("dog", False)))
    assert [rejection.source.line for rejection in labeled.rejections] == [5]
