from contextlib import closing

from photolore import Annotator
from photolore.agents.new_labels import NewLabels
from photolore.events import Photo
from photolore.learning.facts import ForgetBatch, Label, Version
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.web.accuracy import Outcome, check
from tests.support import pipeline_of
from tests.web.serving import eventually, serving


def test_metrics_follow_what_happens(served):
    assert served.metric("photolore_ready") == 1
    assert served.metric("photolore_accuracy_f1") is None

    served.post("/annotate", [{"id": "a", "tags": ["dog"]}, {"id": "b"}, {"tags": []}], 207)
    served.post("/upload", [{"id": "c", "tags": ["dog"]}, {"id": "d", "tags": ["cat"]}])
    served.post("/withdraw", {"ids": ["d"]}, 204)
    eventually(lambda: served.metric("photolore_withdrawals_total") == 1)
    for via in ("http", "stream"):
        assert served.metric("photolore_annotated_total", via=via) == 2
        assert served.metric("photolore_latency_seconds_count", via=via) == 2
    assert served.metric("photolore_without_concepts_total", via="http") == 1
    assert round(served.metric("photolore_without_concepts_ratio"), 2) == 0.25
    assert served.metric("photolore_rejections_total", reason="no_id") == 1

    # The model knows "dog" already; it can know "zorblat" only from this very label.
    labeled = [
        {"id": "e", "tags": ["dog"], "confirmed": ["dog"], "rejected": ["car"]},
        {"id": "f", "tags": ["zorblat"], "confirmed": ["cat"], "rejected": ["car"]},
        {"id": "g", "concepts": ["dgo"]},
    ]
    served.post("/learn?wait", labeled, 207)
    eventually(lambda: served.metric("photolore_checked_labels_total") == 2)
    assert served.metric("photolore_accuracy_f1") == 2 / 3
    assert served.metric("photolore_rejections_total", reason="unknown_concept") == 1
    assert served.metric("photolore_labels_total") == 2
    assert served.metric("photolore_learned_photos") == 2
    assert served.metric("photolore_model_behind") == 0
    assert 0 <= served.metric("photolore_model_age_seconds") < 120


def test_a_label_is_checked_only_on_what_it_judged():
    concepts = (
        Concept("animal", ("animal",)),
        Concept("dog", ("dog",), broader=("animal",)),
        Concept("car", ("car",)),
        Concept("snow", ("snow",)),
    )
    pipeline = pipeline_of(Vocabulary("small", concepts))
    photo, version = Photo("p", ("dog", "car")), Version("", 0, 0)
    labels = [
        Label(version, photo, ("dog", "snow")),
        Label(version, photo, None, verdicts=(("car", False),)),
        Label(version, photo, ("car",), covers=("car", "snow")),
    ]
    assert check(labels, pipeline) == [
        Outcome(found=2, wrong=1, missed=1),
        Outcome(wrong=1),
        Outcome(found=1),
    ]


def test_accuracy_rests_on_new_labels_that_could_prove_the_model_wrong(tmp_path):
    def learn(labeled, checked):
        served.post("/learn?wait", labeled)
        eventually(lambda: served.metric("photolore_checked_labels_total") >= checked)
        assert served.metric("photolore_checked_labels_total") == checked
        return served.get("/status").json["accuracy"]

    with serving(tmp_path, "--vocabulary", "mirflickr") as served:
        confirmed = [{"id": n, "tags": ["dog"], "confirmed": ["dog"]} for n in range(30)]
        assert learn(confirmed, 30) == {"f1": None, "labels": 0}
        assert served.metric("photolore_accuracy_f1") is None

        listed = [{"id": f"l{n}", "tags": ["zorblat"], "concepts": ["car"]} for n in range(20)]
        assert learn(listed, 50) == {"f1": 0, "labels": 20}
        assert served.metric("photolore_accuracy_labels") == 20

        # Only the verdict on the bird is new.
        more = {"id": 0, "tags": ["dog"], "confirmed": ["dog"], "rejected": ["bird"]}
        assert learn([*confirmed, *listed, more], 51) == {"f1": 0, "labels": 20}


def test_a_photos_own_labels_do_not_count_as_predictions():
    vocabulary = Vocabulary("small", (Concept("car", ("car",)), Concept("snow", ("snow",))))
    photo = Photo("p", ("car",))
    label = Label(Version("", 0, 0), photo, None, verdicts=(("snow", True),))
    with Annotator(vocabulary=vocabulary, thresholds={"snow": 1}) as annotator:
        annotator.learn([{"id": "p", "tags": ["car"], "confirmed": ["snow"]}])
        assert "snow" in [concept.id for concept in annotator.annotate([photo])[0].concepts]
        assert check([label], annotator.pipeline()) == [Outcome(missed=1)]


def test_a_replay_of_a_withdrawn_label_is_not_new(tmp_path):
    replayed = Label(Version("log", 0, 0), Photo("p"), (), batch="bad")
    fresh = Label(Version("log", 2, 0), Photo("q"), (), batch="bad")
    with closing(State(tmp_path)) as state:
        state.apply([replayed, ForgetBatch(Version("log", 1, 0), "bad")])
        new = NewLabels(state, [replayed, fresh])
        state.apply([replayed, fresh])
        assert new.kept() == [fresh]
