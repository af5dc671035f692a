"""Readers beside a writer see one whole state, and write nothing."""

import random
import subprocess
import sys
from contextlib import closing

import pytest

from photolore import Annotator
from photolore.state.database import Database
from tests.support import PHOTOLORE, photolore

DOG = {"id": "p1", "tags": ["rex"], "concepts": ["dog"]}
# Each write adds a key and counts it. A flush deletes the log that a reader may be about to read.
WRITER = """
import sys, pathlib, itertools, time
from photolore.state.database import Database
database = Database(pathlib.Path(sys.argv[1]), read_only=False)
for count in itertools.count(1):
    database.write({b"k%09d" % count: b"", b"count": b"%d" % count}, sync=False)
    if count == 1:
        print(flush=True)
    if count % 5 == 0:
        database._db.flush(False)
    time.sleep(0.001)
"""


@pytest.fixture
def state(tmp_path):
    with Annotator(tmp_path / "state", "mirflickr") as annotator:
        annotator.learn([DOG])
    return tmp_path / "state"


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_reader_has_every_write_before_the_latest_that_it_sees(tmp_path):
    counts = set()
    command = [sys.executable, "-c", WRITER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            while len(counts) < 200:
                assert writer.poll() is None
                with closing(Database(tmp_path, read_only=True)) as reader:
                    counts.add(count := int(reader.get([b"count"])[0]))
                    assert sum(1 for _ in reader.snapshot().scan(b"k")) == count
        finally:
            writer.kill()


def test_a_reader_keeps_the_large_values_that_the_writer_compacts_away(tmp_path):
    large = random.Random(0).randbytes(200_000)
    with closing(Database(tmp_path, read_only=False)) as writer:
        writer.write({b"large": large})
        writer.compact()
        with closing(Database(tmp_path, read_only=True)) as reader:
            writer.write({b"large": None})
            writer.compact()
            assert not list(tmp_path.glob("db/*.blob"))
            assert reader.get([b"large"]) == [large]


def test_a_reader_writes_nothing_after_a_photo_was_forgotten(state):
    with Annotator(state, read_only=True) as reader:
        photolore("forget", "p1", "--state", state)
        photolore("compact", "--state", state)
        before = files_of(state)
        assert reader.annotate([{"id": "u", "tags": ["rex"]}])
    with Annotator(state, read_only=True) as reader:
        reader.annotate([{"id": "u", "tags": ["rex"]}])
    assert files_of(state) == before


def test_readers_work_on_a_read_only_mount(state, tmp_path):
    mount = 'mount --bind -o ro "$0" "$0" && ! touch "$0/probe" && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, state]
    if sys.platform != "linux" or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    for command in (["status"], ["explain", "rex"], ["snapshot", tmp_path / "backup.gz"]):
        done = subprocess.run(
            [*mounted, *PHOTOLORE, *command, "--state", state], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
