import gzip
import os
import re
import subprocess
import sys

import pytest

from photolore.cli import COMMANDS
from tests.support import as_json_lines, json_lines, photolore

LABELS = as_json_lines(
    [
        *({"id": f"r{n}", "tags": ["zorblax"], "concepts": ["dog", "animals"]} for n in range(4)),
        {"id": "r0", "tags": ["zorblax"], "concepts": ["car"], "batch": "vendor"},
        {"id": "r1", "confirmed": ["night"]},
        {"id": "s", "tags": ["blue"], "concepts": ["sky"]},
    ]
)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def taught():
    photolore("learn", "-", "--vocabulary", "mirflickr", stdin=LABELS)


def status(*arguments):
    return json_lines(photolore("status", "--json", *arguments).stdout)[0]


def concepts(tags, *arguments, **options):
    event = as_json_lines([{"id": "a", "tags": tags}])
    [annotation] = json_lines(photolore("annotate", "-", *arguments, stdin=event, **options).stdout)
    return [concept["id"] for concept in annotation["concepts"]]


def test_help_lists_every_command_and_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "photolore", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert all(f"  {command} " in shown.stdout for command in COMMANDS)
    assert not any(f" {module}\n" in shown.stderr for module in ("numpy", "aiokafka", "aiohttp"))


def test_a_missing_state_counts_as_empty_and_is_not_created(tmp_path):
    done = photolore("annotate", "-", stdin='{"id": 1, "tags": ["Dogs"]}')
    assert "there is no state" in done.stderr
    assert {"id": "dog", "source": "direct"}.items() <= next(
        one for one in json_lines(done.stdout)[0]["concepts"] if one["id"] == "dog"
    ).items()
    assert list(tmp_path.iterdir()) == []


def test_a_state_remembers_its_vocabulary_and_serves_every_method(taught):
    assert status()["photos"] == 5
    assert "dog" in concepts(["zorblax"])
    assert "dog" in concepts(["dogs"], "--method", "manzato")
    assert len(concepts([], "--all-scores")) == 24


def test_bad_lines_are_named_and_the_good_ones_go_on(tmp_path):
    (tmp_path / "photos.jsonl").write_text('{"id": "a", "concepts": []}\n{"id\n{"id": "b"}\n')
    done = photolore("annotate", "photos.jsonl", status=1)
    assert [annotation["id"] for annotation in json_lines(done.stdout)] == ["a", "b"]
    assert "photos.jsonl, line 2: the event is not valid JSON" in done.stderr
    assert "line 3: a labeled photo needs" in photolore("learn", "photos.jsonl", status=1).stderr
    assert status()["photos"] == 1


def test_bad_lines_of_files_that_are_learned_together_keep_their_places(tmp_path):
    (tmp_path / "one.jsonl").write_text('{"id": "a"}\n{"id": "b", "concepts": []}\n')
    (tmp_path / "two.jsonl").write_text('{"id": "c", "concepts": []}\n\n{"id": "d"}\n')
    problems = photolore("learn", "one.jsonl", "two.jsonl", status=1).stderr
    assert "one.jsonl, line 1: a labeled photo needs" in problems
    assert "two.jsonl, line 3: a labeled photo needs" in problems
    assert status()["photos"] == 2


@pytest.mark.parametrize(
    "call",
    [
        ["learn", "missing.jsonl"],
        ["annotate", "-", "--vocabulary", "nothing"],
        ["annotate", "-", "--threshold", "dog=high"],
        ["forget"],
        ["forget", "p1"],
        ["export"],
        ["snapshot", "file"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_exits_with_2_and_creates_nothing(call, tmp_path):
    assert "Traceback" not in photolore(*call, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_ids_to_forget_can_be_piped_as_windows_saves_them(taught):
    photolore("forget", "-", stdin="\ufeffr0\r\nr1 \r\n\r\n")
    assert status()["photos"] == 3


def test_options_can_be_variables(taught):
    assert "dog" not in concepts(["dog"], env=os.environ | {"PHOTOLORE_DENY": "dog,car"})
    assert concepts(["dog"], "--threshold", "1", "--threshold", "sky=0") == ["sky"]


def test_explain_names_the_stages_and_the_tags(taught):
    story = photolore("explain", "Zorblax", "puppies").stdout
    assert all(stage in story for stage in ("filter", "enrich", "classify", "post-process"))
    assert "'Zorblax' read as 'zorblax'" in story
    assert "for: " in story


def test_a_snapshot_restores_whole_and_only_into_a_new_folder(taught, tmp_path):
    photolore("snapshot", "backup.gz")
    photolore("restore", "backup.gz", "--state", "copy")
    assert status("--state", "copy") == status()
    photolore("forget", "--batch", "vendor", "--state", "copy")
    assert status("--state", "copy")["fingerprint"] != status()["fingerprint"]
    assert "not empty" in photolore("restore", "backup.gz", status=1).stderr

    whole = (tmp_path / "backup.gz").read_bytes()
    (tmp_path / "cut.gz").write_bytes(whole[:-9])
    (tmp_path / "newer.gz").write_bytes(gzip.compress(b"photolore snapshot 99\n"))
    assert "damaged" in photolore("restore", "cut.gz", "--state", "new", status=1).stderr
    assert "Upgrade" in photolore("restore", "newer.gz", "--state", "new", status=1).stderr
    assert list((tmp_path / "new").iterdir()) == []


def test_an_export_teaches_another_state_the_same_batches_included(taught):
    exported = photolore("export").stdout
    photolore("learn", "-", "--vocabulary", "mirflickr", "--state", "other", stdin=exported)
    assert status("--state", "other") == status()
    for state in ("other", "photolore-state"):
        photolore("forget", "--batch", "vendor", "--state", state)
    assert status("--state", "other") == status()


def test_an_export_says_nothing_of_concepts_added_later(tmp_path):
    (tmp_path / "old.txt").write_text("dog\ncat\n")
    (tmp_path / "new.txt").write_text("dog\ncat\nowl\n")
    labels = [{"id": "a", "concepts": ["cat"]}, {"id": "a", "concepts": ["dog"], "batch": "fix"}]
    photolore("learn", "-", "--vocabulary", "old.txt", stdin=as_json_lines(labels))
    photolore("learn", "-", "--vocabulary", "new.txt")
    assert json_lines(photolore("export").stdout) == [
        label | {"judged_concepts": ["cat", "dog"]} for label in labels
    ]


def test_a_file_shared_with_a_second_process_keeps_its_order_and_its_rejections(taught):
    lines = [f'{{"id": "{n}", "tags": ["zorblax", "dog", "tag{n}"]}}' for n in range(150_000)]
    bad = range(7, len(lines), 5000)
    for at in bad:
        lines[at] = "{"
    done = photolore("annotate", "-", stdin="\n".join(lines), status=1)
    annotations = json_lines(done.stdout)
    assert [one["id"] for one in annotations] == [str(n) for n in range(len(lines)) if n not in bad]
    assert all("dog" in [concept["id"] for concept in one["concepts"]] for one in annotations)
    assert re.findall(r"line (\d+)", done.stderr) == [str(at + 1) for at in bad]
