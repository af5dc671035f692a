"""Whenever images fail, a state ends as if they never had."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import (
    Forget,
    ForgetBatch,
    Label,
    Missed,
    NewVocabulary,
    Reference,
    Version,
    settle,
)
from photolore.state.awaited import late_images
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary

VOCABULARY = Vocabulary("pets", (Concept("cat"), Concept("dog")))


def features_of(image):
    return ImageFeatures("model", b"\0\x3c", 0, pixels=ord(image))


class ImageEncoder:
    def encode(self, photos, give_up=None):
        return [features_of(photo.image) for photo in photos]


def fact_of(version, kind, photo_id, image, batch):
    photo, features = Photo(photo_id, ("tag",), image=image), image and features_of(image)
    return {
        "list": Label(version, photo, ("dog",), VOCABULARY.judged, batch=batch, features=features),
        "verdict": Label(version, photo, None, "", (("cat", True),), batch, features),
        "reference": Reference(version, photo, features),
        "forget": Forget(version, photo_digest(photo_id)),
        "withdrawal": ForgetBatch(version, "batch"),
    }[kind]


def missing(fact, how=Missed.FOR_NOW):
    return replace(fact, features=None, missed=how) if getattr(fact, "features", None) else fact


steps = st.tuples(
    st.sampled_from(["list", "list", "verdict", "reference", "forget", "withdrawal"]),
    st.sampled_from("pq"),
    st.sampled_from(["a", "b", None]),
    st.sampled_from(["", "", "batch"]),
)


@settings(max_examples=60)
@given(st.lists(st.tuples(steps, st.booleans(), st.booleans()), max_size=12), st.booleans())
def test_a_late_image_revives_and_outranks_nothing(history, on_kafka):
    with (
        TemporaryDirectory() as folder,
        closing(State(Path(folder, "clean"))) as clean,
        closing(State(Path(folder, "failing"))) as failing,
    ):
        for state in (clean, failing):
            if on_kafka:
                state.follow("topics")
            state.apply([NewVocabulary(Version("control", 0, 0), VOCABULARY)])
        # On Kafka, a paused worker's send can arrive whatever was checked before it.
        write = failing.apply if on_kafka else failing.add_late_images
        under_way = []
        for offset, (step, fails, fetches) in enumerate(history):
            fact = fact_of(Version("labeled", offset, offset), *step)
            clean.apply([fact])
            failing.apply([missing(fact) if fails else fact])
            if fetches:
                under_way += late_images(failing, ImageEncoder())
        for facts in [*under_way, *late_images(failing, ImageEncoder())]:
            write(facts)
        assert (failing.summary.awaited_images, failing.awaiting_images()) == (0, set())
        assert list(failing.view().examples()) == list(clean.view().examples())
        assert failing.summary.fingerprint == clean.summary.fingerprint
        assert failing.summary.references_fingerprint == clean.summary.references_fingerprint
        assert [len(facts) for facts in failing.view().facts()] == [
            len(facts) for facts in clean.view().facts()
        ]


@given(st.sampled_from(["list", "verdict", "reference"]), st.sampled_from(list(Missed)[1:]))
def test_a_photo_keeps_the_pixels_of_the_same_image_only(kind, how):
    def pixels_after(*later):
        with TemporaryDirectory() as folder, closing(State(Path(folder))) as state:
            state.apply([fact_of(Version("", 0, 0), kind, "p", "a", "")])
            for offset, (step, image) in enumerate(later, 1):
                state.apply([missing(fact_of(Version("", offset, 0), step, "p", image, ""), how)])
            held = settle(*state.facts_of([photo_digest("p")]))
            return (held.labeled or held.reference).features

    assert pixels_after((kind, "a"), (kind, "a")) == features_of("a")
    assert pixels_after((kind, "b")) is None
    assert pixels_after((kind, None), (kind, "a")) is None
    assert pixels_after(("forget", None), (kind, "a")) is None
