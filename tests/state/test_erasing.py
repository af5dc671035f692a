"""What a forget and an erasure reach, and what they leave in a state's folder."""

import random
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from photolore import Annotator
from photolore.agents.rebuilding import Rebuild
from photolore.errors import StateError
from photolore.events import Photo
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import (
    Forget,
    ForgetBatch,
    Label,
    Missed,
    NewVocabulary,
    Reference,
    Sampled,
    Version,
)
from photolore.methods import METHOD_MODULES
from photolore.state import database, layout
from photolore.state.database import Database
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary
from tests.traces import secret, traces

VOCABULARY = Vocabulary("one", (Concept("dog", ("dog",)),))
FIRST = NewVocabulary(Version("control", 0, 0), VOCABULARY)
ID, WORD, BATCH, KEPT = map(secret, range(4))


def label(photo_id, version, *tags):
    return Label(version, Photo(photo_id, tags), ("dog",), VOCABULARY.judged)


def following(folder, stream="kafka"):
    state = State(folder)
    state.follow(stream)
    state.apply([FIRST])
    return closing(state)


@pytest.mark.parametrize("method", METHOD_MODULES)
def test_erasing_leaves_no_trace_in_an_open_state(tmp_path, method):
    with Annotator(tmp_path, "mirflickr", method=method) as annotator:
        annotator.learn([{"id": f"p{n}", "tags": [KEPT], "concepts": ["sky"]} for n in range(3)])
        annotator.learn([{"id": ID, "tags": [WORD, KEPT], "concepts": ["dog"]}], batch=BATCH)
        annotator.learn([{"id": ID, "rejected": ["sky"]}])
        annotator.learn([{"id": ID, "title": WORD}], reference=True)
        annotator.annotate([{"id": "u", "tags": [WORD]}])
        annotator.compact()
        assert all(traces(tmp_path, word) for word in (ID, WORD, BATCH))
        annotator.annotate([{"id": "u", "tags": [WORD]}])

        assert annotator.erase(ID, "stranger") == ["stranger"]
        assert traces(tmp_path, ID, WORD, BATCH) == []
        assert traces(tmp_path, KEPT)
        assert (annotator.status().photos, annotator.status().references) == (3, 0)
        annotator.learn([{"id": ID, "concepts": ["dog"]}])
        assert annotator.status().photos == 4


def test_compacting_leaves_no_name_of_a_withdrawn_batch(tmp_path):
    with Annotator(tmp_path, "mirflickr") as annotator:
        annotator.learn([{"id": "p", "concepts": ["dog"]}], batch=BATCH)
        annotator.forget_batch(BATCH)
    with closing(State(tmp_path)) as state:
        state.compact()
    assert traces(tmp_path, BATCH) == []


def test_a_batch_that_format_1_withdrew_stays_withdrawn_without_its_name(tmp_path):
    with following(tmp_path):
        version = Version("t/0", 5, 0)
    with closing(Database(tmp_path, read_only=False)) as raw:
        old = [ForgetBatch.__struct_config__.tag, version, BATCH]
        raw.write({layout.RULE + layout.encode(version): layout.encode(old)})
    with closing(State(tmp_path)) as state:
        state.compact()
    assert traces(tmp_path, BATCH) == []
    with closing(State(tmp_path)) as state:
        for offset, held in ((4, 0), (5, 1)):
            state.apply([Label(Version("t/0", offset, 0), Photo("p"), (), batch=BATCH)])
            assert state.summary.photos == held


_TOPIC_OF = {"label": "l", "reference": "r", "upload": "u", "forget": "l", "erase": "l"}


@given(
    history=st.lists(
        st.tuples(st.sampled_from(list(_TOPIC_OF)), st.integers(0, 2), st.integers(0, 9)),
        max_size=12,
    ),
    seed=st.integers(0, 99),
)
def test_a_forget_reaches_all_that_came_before_it_and_no_more_whatever_the_clocks(history, seed):
    ends, facts, held = {topic: [0, 0, 0] for topic in "lru"}, [], set()
    for step, partition, clock in history:
        topic = _TOPIC_OF[step]
        version = Version(f"{topic}/{partition}", ends[topic][partition], clock)
        if step in ("forget", "erase"):
            reached = {one: [*ends[one]] for one in ("lru" if step == "erase" else "lr")}
            facts.append(Forget(version, photo_digest("p"), False, reached, step == "erase"))
            held &= {"upload"} if step == "forget" else set()
        elif step == "upload":
            # Its clock is right, as the uploads of one photo are ordered by it.
            version = Version(version.source, version.offset, len(facts))
            facts.append(Sampled(version, int(time() * 1000), Photo("p")))
        else:
            facts.append(label("p", version) if step == "label" else Reference(version, Photo("p")))
        held |= {step} - {"forget", "erase"}
        ends[topic][partition] += 1
    chance = random.Random(seed)
    facts += chance.sample(facts, len(facts) // 2)
    chance.shuffle(facts)
    with TemporaryDirectory() as folder, following(Path(folder)) as state:
        for fact in facts:
            state.apply([fact])
        counts = (state.summary.photos, state.summary.references, state.summary.sampled)
        assert counts == tuple(step in held for step in ("label", "reference", "upload"))


def test_erasing_reaches_a_state_that_was_set_aside(tmp_path):
    def erasure(photo_id, source):
        return Forget(Version(source, 0, 1), photo_digest(photo_id), is_erasure=True)

    earlier = erasure("taught anew", "old/0")
    with following(tmp_path) as state:
        state.apply([earlier, label("taught anew", Version("old/0", 1, 2), KEPT)])
        state.apply([label(ID, Version("old/0", 2, 9), WORD)])
        state.apply([Sampled(Version("u/0", 0, 0), int(time() * 1000), Photo("u", (BATCH,)))])
        Rebuild("the topics were recreated", set_aside=True).begin(state, "anew")
        [aside] = tmp_path.glob("set-aside-*")
        assert traces(aside, WORD)

        state.apply([FIRST, earlier, erasure(ID, "new/0")])
        state.compact()
    assert traces(tmp_path, ID, WORD, BATCH) == []
    with closing(State(aside, read_only=True)) as kept:
        assert [example.photo.id for example in kept.view().examples()] == ["taught anew"]


@pytest.mark.parametrize("stream", [None, "kafka"])
def test_an_image_that_comes_late_does_not_bring_an_erased_photo_back(tmp_path, stream):
    photo = Photo(ID, image=f"{WORD}.jpg")
    waiting = [
        Label(Version("l/0", 0, 9), photo, (), VOCABULARY.judged, missed=Missed.FOR_NOW),
        Sampled(Version("u/0", 0, 9), int(time() * 1000), photo, missed=Missed.FOR_NOW),
    ]
    late = [replace(fact, missed=Missed.NO, is_late=True) for fact in waiting]
    with following(tmp_path, stream) as state:
        state.apply(waiting)
        assert state.summary.awaited_images == 2
        state.apply([Forget(Version("l/0", 1, 0), photo_digest(ID), False, {"u": [1]}, True)])
        (state.apply if stream else state.add_late_images)(late)
        state.compact()
        held = state.summary
        assert (held.photos, held.sampled, held.awaited_images) == (0, 0, 0)
        assert state.awaiting_images() == set()
        assert traces(tmp_path, ID, WORD) == []


def test_erasing_does_not_succeed_while_a_view_keeps_the_old_files(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_SECONDS_FOR_SCANS", 0.2)
    with Annotator(tmp_path, "mirflickr") as annotator:
        annotator.learn([{"id": ID, "tags": [WORD], "concepts": ["dog"]}])
        annotator.compact()
        views = [annotator.dataset()]
        with pytest.raises(StateError, match="holds a view from before"):
            annotator.erase(ID)
        views.clear()
        annotator.erase(ID)
        assert traces(tmp_path, ID, WORD) == []
