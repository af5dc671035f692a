"""Counting in another process gives the same tables, whatever happens on the way."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from photolore import Annotator, api
from photolore.learning.counts import total
from photolore.methods.ridge.tables import TALLY
from photolore.state.store import State


def photos(numbers, concept):
    return [
        {"id": f"p{n}", "tags": [f"t{n % 7}", f"u{n % 11}", concept], "concepts": [concept]}
        for n in numbers
    ]


STEPS = [photos(range(60), "dog"), photos(range(40, 90), "sky"), photos(range(10), "dog")]


def tables(folder):
    with closing(State(folder, read_only=True)) as state:
        held = state.view().tables(TALLY)
        return {name: total(parts).as_dict() for name, parts in held.items()}


def are_stored(folder):
    with closing(State(folder, read_only=True)) as state:
        return bool(state.summary.tally)


@pytest.fixture
def expected(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "_PHOTOS_FOR_TWO_CORES", 1)
    monkeypatch.setattr(api, "CORES", 2)
    with Annotator(tmp_path / "plain", "mirflickr") as annotator:
        for step in STEPS:
            annotator.learn(step)
    return tables(tmp_path / "plain")


def counting_process():
    [child] = [one for one in psutil.Process().children() if "photolore-counting" in one.cmdline()]
    return child


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_tables_are_the_same_meanwhile_and_afterwards(tmp_path, expected, is_killed):
    folder = tmp_path / "aside"
    with Annotator(folder, "mirflickr") as annotator:
        annotator.learn(STEPS[0])
        with annotator.learning_many(100):
            annotator.learn(STEPS[1])
            if is_killed:
                os.kill(counting_process().pid, signal.SIGKILL)
            annotator.learn(STEPS[2])
            assert not are_stored(folder)
            assert tables(folder) == expected
    assert are_stored(folder)
    assert tables(folder) == expected


def test_after_an_interruption_the_next_writer_counts_again(tmp_path, expected):
    folder = tmp_path / "aside"

    def interrupted():
        with Annotator(folder, "mirflickr") as annotator, annotator.learning_many(100):
            for step in STEPS:
                annotator.learn(step)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert tables(folder) == expected
    Annotator(folder).close()
    assert are_stored(folder)
    assert tables(folder) == expected


def test_a_small_job_on_a_large_state_is_counted_as_it_goes(tmp_path, expected):
    with Annotator(tmp_path / "plain") as annotator, annotator.learning_many(5):
        assert are_stored(tmp_path / "plain")
