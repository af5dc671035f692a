"""An operator can see what new labels did to the answers."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from photolore.annotating.drift import RateHistory
from photolore.vocabulary.model import Concept, Vocabulary
from tests.web.serving import eventually, serving

BAD_BATCH = '<b>"vendor"</b>\n7'
SCENES = ["beach", "snow", "car", "flower", "street"]
PAIR = Vocabulary("pair", (Concept("dog"), Concept("sky")))


def drift_of(served):
    """Once the answering model has been compared."""

    def compared():
        status = served.get("/status").json
        return status["drift"]["model"] == status["model"] and status["drift"]

    return eventually(compared)


def photos(prefix, count):
    return [{"id": f"{prefix}{n}", "tags": [SCENES[n % 5], f"own{n}"]} for n in range(count)]


@pytest.fixture(scope="module")
def harmed(tmp_path_factory):
    """A service that was taught that snow shows a dog."""
    with serving(tmp_path_factory.mktemp("harmed"), "--vocabulary", "mirflickr") as served:
        served.post("/reference?wait", photos("r", 200))
        assert drift_of(served)["rates"]["dog"] == 0
        served.post("/learn?wait", {"id": "a", "tags": ["dog"], "concepts": ["dog"], "batch": "a"})
        drift_of(served)
        false = [{"id": n, "tags": ["snow"], "concepts": ["dog"]} for n in range(60)]
        true = [{"id": f"t{n}", "tags": [SCENES[n % 2 * 4]], "concepts": []} for n in range(60)]
        served.post("/learn?wait", [one | {"batch": BAD_BATCH} for one in false] + true)
        yield served


def test_a_sharp_move_is_named_with_its_batch_and_outlasts_later_models(harmed):
    drift = drift_of(harmed)
    [move] = [one for one in drift["moves"] if one["concept"] == "dog"]
    assert (drift["photos"], len(drift["rates"])) == (200, 24)
    assert move["before"] == 0 and move["after"] == drift["rates"]["dog"] >= 0.2
    assert (move["labels"], move["batches"]) == (120, {BAD_BATCH: 60})

    harmed.post("/learn?wait", {"id": "later", "tags": ["car"], "concepts": ["car"]})
    assert [one for one in drift_of(harmed)["moves"] if one["concept"] == "dog"] == [move]
    assert harmed.metric("photolore_concept_rate", concept="dog") >= 0.2
    assert harmed.metric("photolore_concept_move", concept="dog") == move["after"]
    assert harmed.metric("photolore_concept_move_timestamp_seconds", concept="dog") == move["at"]
    assert harmed.metric("photolore_move_batch_labels", batch=BAD_BATCH) == 60
    assert "moved sharply" in harmed.log.read_text()


@pytest.mark.browser
def test_the_page_warns_of_a_move_in_every_view(tab, harmed):
    tab.set_viewport_size({"width": 340, "height": 700})
    tab.goto(harmed.url)
    tab.get_by_role("link", name="Moved sharply").click()
    expect(tab.locator("#moves li", has_text="dog")).to_contain_text('<b>"vendor"</b>')
    expect(tab.locator("#rates .warning", has_text="dog")).to_be_visible()
    expect(tab.locator('#charts [data-series="accuracy"]')).to_contain_text("new labels")
    assert tab.evaluate("() => document.documentElement.scrollWidth") <= 340


def test_other_uploads_change_the_rates_and_are_no_move(tmp_path):
    concepts = tmp_path / "many.txt"
    concepts.write_text("\n".join([*(f"thing{n}" for n in range(600)), "dog"]))
    with serving(tmp_path, "--vocabulary", concepts, "--sample", "100") as served:
        served.post("/reference?wait", photos("r", 50))
        assert drift_of(served)["rates"]["dog"] == 0
        served.post("/upload", [{"id": n, "tags": ["dog"]} for n in range(50)])
        eventually(lambda: drift_of(served)["photos"] == 100)
        assert served.metric("photolore_concept_rate", concept="dog") == 0.5
        assert served.get("/metrics").body.count(b"photolore_concept_rate{") == 300
        assert (len(drift_of(served)["rates"]), drift_of(served)["moves"]) == (601, [])


def add(history, before, after, now, batch="", vocabulary=PAIR):
    return history.add(vocabulary, np.array(before), np.array(after), 1000, Counter([batch]), now)


def test_small_steps_add_up_to_a_move_that_stays_for_a_day():
    history = RateHistory()
    for step in range(7):
        rate = 0.1 + step * 0.015
        add(history, [rate, 0.5], [rate + 0.015, 0.5], 60 * step, "trickle")
    [move] = history.moves(86_000)
    assert (move.concept, move.before, move.after) == ("dog", 0.1, 0.205)
    assert move.batches == {"trickle": 7}
    assert history.moves(87_000) == []


def test_rates_follow_their_concepts_into_a_new_vocabulary():
    history = RateHistory()
    add(history, [0.1, 0.5], [0.17, 0.5], 0)
    renamed = Vocabulary("next", (Concept("sky"), Concept("cat"), Concept("hound", key="dog")))
    [move] = add(history, [0.5, 0.3, 0.17], [0.5, 0.3, 0.24], 1, vocabulary=renamed)
    assert (move.concept, move.before) == ("hound", 0.1)


@given(st.lists(st.lists(st.floats(0, 1), min_size=2, max_size=2), max_size=12))
def test_whatever_the_photos_a_model_that_answers_alike_has_not_moved(rates):
    history = RateHistory()
    for step, same in enumerate(rates):
        assert add(history, same, same, 400 * step) == []
