"""The sample in a state: bounded, expiring, and the same on every worker."""

import random
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.events import Photo
from photolore.learning import facts
from photolore.learning.dataset import MemoryDataset, photo_digest
from photolore.learning.examples import Example
from photolore.learning.facts import Reference, Sampled, Unsampled, Version, digest_of, fact_key
from photolore.state import layout, store
from photolore.state.store import State
from tests.state.test_recount import FIRST, VOCABULARY

NOW = int(time.time() * 1000)


def upload(at, name, *tags, source="p"):
    return Sampled(Version(source, at, at), NOW, Photo(name, tags))


def withdrawal(at, name, source="p"):
    return Unsampled(Version(source, at, at), NOW, photo_digest(name))


def opened(folder, size, stream="kafka"):
    state = State(Path(folder))
    if stream:
        state.follow(stream)
    state.apply([FIRST])
    state.trim_sample(size)
    return closing(state)


def held(state):
    view = state.view()
    examples = list(view.sampled_examples())
    recount = MemoryDataset(VOCABULARY, references=view.reference_examples(), sampled=examples)
    assert view.sampled == len(examples)
    assert view.references_fingerprint == recount.references_fingerprint
    return [one.photo for one in examples]


def test_the_lowest_digests_are_held_and_the_others_get_tombstones(tmp_path):
    uploads = [upload(at, f"u{at}", "sky") for at in range(100)]
    ranked = sorted(uploads, key=digest_of)
    with opened(tmp_path, 10) as state:
        for start in range(0, 100, 7):
            state.apply(uploads[start : start + 7])
        assert held(state) == [one.photo for one in ranked[:10]]
        assert state.without_tombstones(999) == [
            fact_key(digest_of(f), f.version) for f in ranked[10:]
        ]
    with opened(tmp_path, 0) as state:
        assert (held(state), len(state.without_tombstones(999))) == ([], 100)


@settings(max_examples=40)
@given(
    history=st.lists(st.tuples(st.sampled_from("abcdef"), st.booleans(), st.sampled_from("pq"))),
    seed=st.integers(0, 99),
)
def test_workers_agree_once_the_tombstones_have_gone_round(history, seed):
    chance = random.Random(seed)
    sent = [
        upload(at, name, str(at), source=source) if is_upload else withdrawal(at, name, source)
        for at, (name, is_upload, source) in enumerate(history)
    ]
    last = {digest_of(fact): fact for fact in sent}
    with ExitStack() as stack:
        folders = [stack.enter_context(TemporaryDirectory()) for _ in range(2)]
        states = [stack.enter_context(opened(folder, 3)) for folder in folders]
        for state in states:
            for fact in chance.sample(2 * sent, 2 * len(sent)):
                state.apply([fact])
        tombstones = [key for state in states for key in state.without_tombstones(999)]
        for state in states:
            state.apply([], tombstoned=tombstones)
        first, second = map(held, states)
    assert first == second
    assert len(first) <= 3
    assert all(last[photo_digest(photo.id)].photo == photo for photo in first)


def test_a_replay_never_revives_a_withdrawn_or_replaced_upload(tmp_path):
    with opened(tmp_path, 10) as state:
        state.apply([upload(0, "gone"), upload(1, "kept", "old")])
        state.apply([withdrawal(2, "gone"), upload(3, "kept", "new")])
        state.apply([], tombstoned=state.without_tombstones(99))
        state.apply([upload(0, "gone"), upload(1, "kept", "old")])
        assert held(state) == [Photo("kept", ("new",))]
        state.apply([upload(4, "gone", "back")])
        assert len(held(state)) == 2


def test_nothing_stays_once_it_has_expired(tmp_path, monkeypatch):
    with opened(tmp_path, 10) as state:
        state.apply([upload(0, "a", "sky"), withdrawal(1, "b")])
        monkeypatch.setattr(facts, "SAMPLE_DAYS", 0)
        state.trim_sample(10)
        assert (held(state), len(state.without_tombstones(99))) == ([], 2)
        state.apply([upload(0, "a", "sky")])
        state.apply([], tombstoned=state.without_tombstones(99))
        kinds = {key[:1] for key, _ in state._database.snapshot().scan(b"")}
        assert kinds == {layout.SUMMARY, layout.RULE}


def test_dropped_uploads_ask_for_a_compaction_once_a_day(tmp_path, monkeypatch):
    with opened(tmp_path, 1) as state:
        state.apply([upload(0, "a")])
        state.apply([withdrawal(1, "a")])
        state.trim_sample(1)
        assert not state.summary.forgotten_at
        monkeypatch.setattr(store, "_SECONDS_OF_DROPPED_UPLOADS", -1)
        state.trim_sample(1)
        assert state.summary.forgotten_at


def test_a_reference_is_sampled_too_and_counts_apart(tmp_path):
    photo = Photo("a", ("sky",))
    with opened(tmp_path, 10, stream=None) as state:
        state.apply([upload(0, "a", "sky")])
        sampled_alone = state.summary.references_fingerprint
        state.apply([Reference(Version("", 0, 0), photo)])
        assert held(state) == [photo]
        state.apply([withdrawal(0, "a")])
        assert held(state) == []
        assert list(state.view().reference_examples()) == [Example(photo)]
        assert state.summary.references_fingerprint != sampled_alone
