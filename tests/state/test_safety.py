"""A state that cannot be used says why, and nothing in it is destroyed."""

import resource
import signal
import subprocess
import time

import pytest

from photolore import Annotator
from photolore.errors import StateError
from tests.support import PHOTOLORE, as_json_lines, json_lines, photolore

DOG = {"id": "p1", "tags": ["rex"], "concepts": ["dog"]}


@pytest.fixture
def state(tmp_path):
    with Annotator(tmp_path / "state", "mirflickr") as annotator:
        annotator.learn([DOG])
    return tmp_path / "state"


def files_of(folder):
    return {path: path.read_bytes() for path in (folder / "db").iterdir() if "LOG" not in path.name}


def status_of(state):
    return json_lines(photolore("status", "--json", "--state", state).stdout)[0]


def many_labels(count):
    return as_json_lines(
        {"id": f"p{n}", "tags": [f"tag{n}", f"tag{n % 97}"], "concepts": ["dog"]}
        for n in range(count)
    )


def test_a_second_writer_is_refused_and_readers_are_not(state):
    with Annotator(state):
        refused = photolore("learn", "-", "--state", state, status=1)
        assert "in use by another process" in refused.stderr
        assert status_of(state)["photos"] == 1


def test_a_newer_format_is_left_alone(state):
    (state / "FORMAT").write_text("99\n")
    before = files_of(state)
    for read_only in (False, True):
        with pytest.raises(StateError, match=r"format version 99.*Upgrade"):
            Annotator(state, read_only=read_only)
    assert files_of(state) == before


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*", "CURRENT"])
def test_damage_is_named_and_left_alone(state, pattern):
    for file in (state / "db").glob(pattern):
        file.write_bytes(b"\x07" * file.stat().st_size)
    before = files_of(state)
    with pytest.raises(StateError, match="damaged"):
        Annotator(state)
    assert files_of(state).items() >= before.items()


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "holiday.txt").write_text("mine")
    with pytest.raises(StateError, match="holds other files"):
        Annotator(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["holiday.txt"]


def test_a_full_disk_keeps_what_was_learned(state):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = status_of(state)
    labels = many_labels(9000)
    failed = photolore(
        "learn", "-", "--state", state, stdin=labels, status=1, preexec_fn=small_disk
    )
    assert "disk is full" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert status_of(state)["photos"] >= before["photos"]
    photolore("learn", "-", "--state", state, stdin=labels)
    assert status_of(state)["photos"] == 9000


def test_a_killed_learner_counts_nothing_twice(tmp_path):
    labels = tmp_path / "labels.jsonl"
    labels.write_text(many_labels(40_000))
    learn = ["learn", labels, "--vocabulary", "mirflickr", "--state"]
    killed = tmp_path / "killed"
    with subprocess.Popen([*PHOTOLORE, *learn, killed]) as learner:
        while (
            learner.poll() is None and sum(f.stat().st_size for f in killed.glob("db/*.log")) < 1e6
        ):
            time.sleep(0.01)
        learner.kill()
    photolore(*learn, killed)
    photolore(*learn, tmp_path / "clean")
    assert status_of(killed) == status_of(tmp_path / "clean")


def test_a_view_does_not_see_later_writes(state):
    with Annotator(state) as annotator:
        before = annotator.dataset()
        annotator.forget("p1")
        assert [example.photo.id for example in before.examples()] == ["p1"]
        assert list(annotator.dataset().examples()) == []


def test_compacting_leaves_no_trace_of_a_forgotten_photo(state):
    secret = {"id": "p2", "tags": ["qzjxkvwpyf"], "concepts": ["dog"]}
    photolore("learn", "-", "--state", state, stdin=as_json_lines([secret]))

    def traces():
        return [f for f in state.rglob("*") if f.is_file() and b"qzjxkvwpyf" in f.read_bytes()]

    assert traces()
    photolore("forget", "p2", "--state", state)
    photolore("compact", "--state", state)
    assert traces() == []


def test_positions_and_names_are_never_stored(state):
    exif = {"GPSLatitude": 48.85, "Artist": "somebody", "ExposureTime": 0.5}
    with Annotator(state) as annotator:
        annotator.learn([DOG | {"exif": exif}])
        [example] = annotator.dataset().examples()
    assert example.photo.exif == {"ExposureTime": 0.5}
