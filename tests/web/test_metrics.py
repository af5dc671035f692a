from photolore.events import Photo
from photolore.facts import Label, Version
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.web.accuracy import Outcome, check
from tests.support import pipeline_of
from tests.web.serving import eventually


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
        {"id": "e", "tags": ["dog"], "confirmed": ["dog"]},
        {"id": "f", "tags": ["zorblat"], "confirmed": ["cat"]},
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
        Label(version, Photo("p"), None, verdicts=(("car", True),)),
    ]
    assert check(labels, pipeline) == [Outcome(found=2, wrong=1, missed=1), Outcome(wrong=1)]
