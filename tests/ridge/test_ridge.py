import random
from contextlib import closing
from unittest import mock

import numpy as np
import pytest

from photolore import Annotator
from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import MemoryDataset, photo_digest
from photolore.learning.examples import Example
from photolore.learning.facts import Forget, Label, NewVocabulary, Version
from photolore.methods.ridge import fitting, head, term_table, terms, word_fit
from photolore.methods.ridge.tables import MAX_TERMS_A_PHOTO, learned_terms
from photolore.settings import Settings
from photolore.state.store import State
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import concepts_for, examples_of, pipeline_of

SMALL = Vocabulary(
    "small",
    (
        Concept("pets", ("pets",)),
        Concept("dog", ("dog",), broader=("pets",)),
        Concept("day", ("day",), cue="day"),
        Concept("night", ("night",), cue="night"),
        Concept("stars", ("stars",), broader=("night",)),
    ),
    exclusive=(("day", "night"),),
)
WORDS = ["dog", "dogs", "park", "moon", "lamp", "noon", "leash", "red car", "zorb", "blax"]


def noisy_labels(count, seed=0):
    """`zorb` makes a dog 80% likely, `blax` 40%, and all else 5%."""
    chance, labeled = random.Random(seed), []
    for _ in range(count):
        tags = chance.sample(WORDS[2:], 2)
        rate = 0.8 if "zorb" in tags else 0.4 if "blax" in tags else 0.05
        labeled.append((tags, ["dog", "pets"] if chance.random() < rate else []))
    return labeled


def test_broader_concepts_are_added_and_exclusive_ones_settled():
    pipeline = pipeline_of(SMALL, [(["zorb"], ["dog"])] * 5 + [(["park"], [])] * 20)
    found = concepts_for(pipeline, "zorb")
    assert (found["dog"].source, found["pets"].source) == ("learned", "broader")
    assert found["pets"].score >= found["dog"].score
    assert len(concepts_for(pipeline, "day", "night").keys() & {"day", "night"}) == 1


def test_what_implies_the_loser_of_an_exclusive_group_goes_too():
    pipeline = pipeline_of(SMALL, [(["day", "stars"], ["day"])] * 2, thresholds={"stars": 0.01})
    assert concepts_for(pipeline, "day", "stars").keys() == {"day"}


def test_a_few_labels_on_a_few_concepts_do_not_spoil_the_others():
    everyday, asked = load_vocabulary("everyday"), [["beach"], ["cat"], ["bicycle", "snow"], ["xq"]]
    untaught = pipeline_of(everyday)
    for count in (1, 10, 1000):
        taught = pipeline_of(everyday, [(["rex", f"walk{n}"], ["dog"]) for n in range(count)])
        for tags in asked:
            found = concepts_for(taught, *tags).keys() - {"dog", "animal", "pet"}
            assert found >= concepts_for(untaught, *tags).keys() - {"animal", "pet"}
            assert count > 10 or "dog" not in concepts_for(taught, *tags)


def test_labels_can_overrule_the_vocabulary():
    assert "stars" in concepts_for(pipeline_of(SMALL), "stars")
    assert concepts_for(pipeline_of(SMALL, [(["stars"], [])] * 8), "stars") == {}


def test_scores_are_probabilities():
    pipeline = pipeline_of(SMALL, noisy_labels(3000), all_scores=True)
    for tags, rate in ((("zorb", "park"), 0.8), (("blax", "moon"), 0.4), (("lamp", "noon"), 0.05)):
        assert concepts_for(pipeline, *tags)["dog"].score == pytest.approx(rate, abs=0.07)


def test_a_precision_can_be_asked_for():
    labeled, unseen = noisy_labels(3000), noisy_labels(1000, seed=1)
    photos = [Photo("a", tuple(tags)) for tags, _ in unseen]
    shown = np.array([bool(concepts) for _, concepts in unseen])
    given = {
        precision: pipeline_of(SMALL, labeled, precision=precision).score(photos, None).chosen[:, 1]
        for precision in (0.5, 0.75)
    }
    assert given[0.5].sum() > given[0.75].sum() > 100
    assert all(shown[chosen].mean() >= precision - 0.03 for precision, chosen in given.items())


def test_titles_descriptions_and_exif_count():
    pipeline = pipeline_of(SMALL, all_scores=True)
    assert concepts_for(pipeline, title="Our dog, asleep")["dog"].score > 0.5
    assert concepts_for(pipeline, description="<p>Two dogs</p>")["dog"].score > 0.5
    late = {"DateTimeOriginal": "2021:01:10 23:30:00", "ExposureTime": 2}
    assert concepts_for(pipeline, exif=late)["night"].score > concepts_for(pipeline)["night"].score


def test_the_explanation_says_which_tags_spoke_for_and_against():
    labeled = [(["zorb"], ["dog"])] * 20 + [(["zorb", "plush"], [])] * 20
    [annotation] = pipeline_of(SMALL, labeled).annotate(
        [Photo("a", ("zorb", "plush"))], explain=True
    )
    [dog] = [one for one in annotation.explanation.evidence if one.concept == "dog"]
    assert [tag for tag, _ in dog.speaks_for] == ["zorb"]
    assert [tag for tag, _ in dog.speaks_against] == ["plush"]


def fitted_words(examples):
    fits = []

    def fit_words(sums, rows, bank, *more):
        fit = word_fit.fit_words(sums, rows, bank, *more)
        fits.append((rows.examples, fit, term_table.TermTable(bank, fit.weights, enrich=True)))
        return fit

    with mock.patch.object(fitting, "fit_words", fit_words):
        Pipeline(MemoryDataset(SMALL, examples), Settings())
    return fits[0]


def test_left_out_scores_are_those_of_a_model_without_the_photo():
    examples, fit, _ = fitted_words(examples_of(SMALL, noisy_labels(40)))
    for row in (0, 17):
        *_, without = fitted_words(examples[:row] + examples[row + 1 :])
        term_scores = without.score_terms([examples[row].photo])
        assert fit.sums[row] == pytest.approx(term_scores.sums[0], abs=0.005)
        assert fit.strongest[row] == pytest.approx(term_scores.strongest[0], abs=0.03)


def test_rare_words_get_the_weights_of_an_exact_solve(monkeypatch):
    examples, photos = examples_of(SMALL, noisy_labels(200)), [Photo("a", (w,)) for w in WORDS]
    exact = fitted_words(examples)[2].score_terms(photos).sums
    monkeypatch.setattr(head, "_WORDS", 2)
    assert fitted_words(examples)[2].score_terms(photos).sums == pytest.approx(exact, abs=0.002)


def test_a_photo_teaches_a_bounded_number_of_tags_whatever_their_order():
    tags = [f"tag{n}" for n in range(1000)]
    learned = learned_terms(Photo("a", tuple(tags)))
    assert len(learned) == MAX_TERMS_A_PHOTO + 1
    assert set(learned) == set(learned_terms(Photo("a", tuple(tags[::-1]))))


def test_endless_new_tags_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(terms, "_MOST_TERMS", 50)
    monkeypatch.setattr(terms, "_MOST_TERMS_IN_FITS", 50)
    pipeline = pipeline_of(SMALL, noisy_labels(50))
    before = concepts_for(pipeline, "zorb")
    for start in range(0, 1000, 20):
        concepts_for(pipeline, *(f"new{n}" for n in range(start, start + 20)))
    assert len(terms.bank_of(SMALL).terms) <= 70
    assert concepts_for(pipeline, "zorb") == before


def test_a_saved_model_answers_the_same_and_a_damaged_one_is_refitted(tmp_path):
    def answers():
        with Annotator(tmp_path) as annotator:
            return annotator.annotate([{"id": "a", "tags": ["zorb"]}], all_scores=True)

    with Annotator(tmp_path, SMALL) as annotator:
        labeled = enumerate(noisy_labels(50))
        annotator.learn({"id": n, "tags": tags, "concepts": shown} for n, (tags, shown) in labeled)
    fitted = answers()
    [saved] = (tmp_path / "models").iterdir()
    assert answers() == fitted
    saved.write_bytes(saved.read_bytes()[:500])
    assert answers() == fitted


class NamedEncoder:
    """Sights are given to the pipeline directly, so only the model's name is needed."""

    model = "synthetic"

    def embed_text(self, phrases):
        return None


def features_of(is_dog, chance):
    vector = chance.normal(size=16) + 3 * is_dog * np.eye(16)[0]
    return ImageFeatures(
        "synthetic", (vector / np.linalg.norm(vector)).astype(np.float16).tobytes(), 0
    )


def test_photos_with_and_without_images_mix():
    chance = np.random.default_rng(0)
    plain = examples_of(SMALL, noisy_labels(600))
    mixed = [
        Example(
            one.photo, one.concepts, one.judged, features=features_of(bool(one.concepts), chance)
        )
        if number % 2
        else one
        for number, one in enumerate(plain)
    ]
    pipeline = Pipeline(MemoryDataset(SMALL, mixed), Settings(), NamedEncoder())
    photos = [Photo("a", ("blax",))] * 401
    image_features = [None, *(features_of(number < 200, chance) for number in range(400))]
    dog = pipeline.score(photos, image_features).values[:, 1]
    assert dog[0] == pytest.approx(
        pipeline_of(SMALL, noisy_labels(600)).score(photos, None).values[0, 1]
    )
    untaught = pipeline.score([Photo("a", ("stars",))], image_features[1:2])
    assert untaught.chosen[0, SMALL.column_of_id["stars"]]
    assert dog[1:201].mean() > 0.7 > 0.2 > dog[201:].mean()


def test_a_forgotten_image_leaves_no_trace(tmp_path):
    features = features_of(True, np.random.default_rng(0))
    label = Label(
        Version("", 1, 0), Photo("a", ("blax",)), ("dog",), SMALL.judged, features=features
    )
    with closing(State(tmp_path)) as state:
        state.apply([NewVocabulary(Version("", 0, 0), SMALL), label])
        state.apply([Forget(Version("", 2, 0), photo_digest("a"))])
        forgotten, fresh = (
            Pipeline(dataset, Settings(), NamedEncoder()).score([label.photo], [features]).values
            for dataset in (state.view(), MemoryDataset(SMALL))
        )
    assert forgotten == pytest.approx(fresh)
