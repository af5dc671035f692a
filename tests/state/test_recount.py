"""Any history of events leaves the state that a recount of its outcome would."""

import random
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.events import Photo
from photolore.learning.counts import total
from photolore.learning.dataset import MemoryDataset, photo_digest
from photolore.learning.examples import Example
from photolore.learning.facts import Forget, ForgetBatch, Label, NewVocabulary, Version
from photolore.methods import find_method
from photolore.state import store, tables
from photolore.state.store import State
from photolore.vocabulary.model import Concept, Vocabulary

CONCEPTS = ("cat", "dog", "sky")
VOCABULARY = Vocabulary("three", tuple(Concept(name, (name,)) for name in CONCEPTS))
FIRST = NewVocabulary(Version("control", 0, 0), VOCABULARY)

ids = st.sampled_from("abcd")
batches = st.sampled_from(["", "x", "y"])
tags = st.lists(st.sampled_from(["Cat", "cat", "dogs", "blue", "sky", "猫"]), max_size=4).map(tuple)
concept_lists = st.sets(st.sampled_from(CONCEPTS)).map(lambda chosen: tuple(sorted(chosen)))
said = st.sampled_from([True, False, None])
steps = st.one_of(
    st.tuples(st.just("label"), ids, batches, tags, concept_lists),
    st.tuples(st.just("verdict"), ids, batches, st.sampled_from(CONCEPTS), said),
    st.tuples(st.just("forget"), ids),
    st.tuples(st.just("withdraw"), st.sampled_from("xy")),
)


def fact_of(step, version):
    match step:
        case ("label", photo, batch, words, concepts):
            return Label(version, Photo(photo, words), concepts, VOCABULARY.judged, batch=batch)
        case ("verdict", photo, batch, concept, None):
            return Label(version, Photo(photo), None, batch=batch, cleared=(concept,))
        case ("verdict", photo, batch, concept, shown):
            return Label(version, Photo(photo), None, verdicts=((concept, shown),), batch=batch)
        case ("forget", photo):
            return Forget(version, photo_digest(photo))
        case ("withdraw", batch):
            return ForgetBatch(version, batch)


def outcome(history):
    """The examples that a history leaves, worked out the slow and obvious way."""
    kept = []
    for step in history:
        if step[0] == "forget":
            kept = [old for old in kept if old[1] != step[1]]
        elif step[0] == "withdraw":
            kept = [old for old in kept if old[2] != step[1]]
        else:
            kept.append(step)
    examples = []
    for photo in {step[1] for step in kept}:
        lists = [step for step in kept if step[:2] == ("label", photo)]
        verdicts = {step[3]: step[4] for step in kept if step[:2] == ("verdict", photo)}
        words = next((step[3] for step in reversed(lists) if step[3]), ())
        concepts = lists[-1][4] if lists else ()
        verdicts = {name: shown for name, shown in verdicts.items() if shown is not None}
        if not lists and not verdicts:
            continue
        shown = tuple(name for name in CONCEPTS if verdicts.get(name, name in concepts))
        judged = VOCABULARY.judged if lists else ""
        examples.append(
            Example(Photo(photo, words), shown, judged, tuple(sorted(verdicts.items())))
        )
    return MemoryDataset(VOCABULARY, examples)


def contents(dataset, method):
    held = dataset.tables(find_method(method).tally)
    summed = {name: total(parts).as_dict() for name, parts in held.items()}
    return (
        dataset.photos,
        dataset.fingerprint,
        list(dataset.examples()),
        list(dataset.reviewed_examples()),
        {name: cells for name, cells in summed.items() if cells},
    )


def held_after(facts, method, seed, stream=None):
    chance = random.Random(seed)
    with TemporaryDirectory() as folder, closing(State(Path(folder), method=method)) as state:
        if stream:
            state.follow(stream)
        facts = [FIRST, *facts]
        while facts:
            size = chance.randint(1, 6)
            state.apply(facts[:size])
            facts = facts[size:]
        return contents(state.view(), method)


@pytest.mark.parametrize("method", ["ridge", "manzato"])
@settings(max_examples=60)
@given(history=st.lists(steps, max_size=25), seed=st.integers(0, 99))
def test_any_history_gives_the_tables_of_a_recount(method, history, seed):
    facts = [fact_of(step, Version("", at, 0)) for at, step in enumerate(history)]
    assert held_after(facts, method, seed) == contents(outcome(history), method)


@settings(max_examples=80)
@given(
    history=st.lists(st.tuples(steps, st.sampled_from("pq")), max_size=20), seed=st.integers(0, 99)
)
def test_facts_may_come_late_twice_and_in_any_order(history, seed):
    facts = [fact_of(step, Version(source, at, at)) for at, (step, source) in enumerate(history)]
    chance = random.Random(seed)
    arriving = facts + [fact for fact in facts if chance.random() < 0.5]
    chance.shuffle(arriving)
    expected = contents(outcome([step for step, _ in history]), "ridge")
    assert held_after(arriving, "ridge", seed, stream="kafka") == expected


@settings(max_examples=80)
@given(
    history=st.lists(st.tuples(steps, st.sampled_from("pqr"), st.integers(0, 5)), max_size=20),
    seed=st.integers(0, 99),
)
def test_workers_agree_when_clocks_run_backwards(history, seed):
    facts = [
        fact_of(step, Version(part, at, time)) for at, (step, part, time) in enumerate(history)
    ]
    by_source = sorted(facts, key=lambda fact: fact.version.source)
    assert held_after(facts, "ridge", seed, "kafka") == held_after(by_source, "ridge", 0, "kafka")


def test_sealed_segments_and_rebuilds_keep_the_sums(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_SEALED_SIZE", 60)
    monkeypatch.setattr(tables, "LARGEST_SUM", 300)
    monkeypatch.setattr(store, "_LEAST_SUBTRACTED_FOR_REBUILD", 25)
    chance, history = random.Random(0), []
    with closing(State(tmp_path)) as state:
        state.apply([FIRST])
        for at in range(80):
            words = tuple(f"tag{chance.randrange(40)}" for _ in range(6))
            history.append(("label", f"p{chance.randrange(12)}", "", words, ("dog",)))
            state.apply([fact_of(history[-1], Version("", at, 0))])
            assert contents(state.view(), "ridge") == contents(outcome(history), "ridge")
        assert state.summary.subtracted <= 25


def test_a_fit_leaves_its_sums_to_the_next_process(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_SEALED_SIZE", 1)
    monkeypatch.setattr(tables, "_DENSE_FROM", 1)
    history = [("label", f"p{at % 9}", "", (f"tag{at}", "sky"), ("dog",)) for at in range(12)]
    with closing(State(tmp_path)) as state:
        state.apply([FIRST])
        for at, step in enumerate(history[:-1]):
            state.apply([fact_of(step, Version("", at, 0))])
        earlier = state.view()
        summed = contents(earlier, "ridge")
        state.apply([fact_of(history[-1], Version("", len(history), 0))])
        assert {len(segments) for segments in state.summary.tables.values()} == {2}
        assert contents(earlier, "ridge") == summed
    with closing(State(tmp_path, read_only=True)) as state:
        assert contents(state.view(), "ridge") == contents(outcome(history), "ridge")
