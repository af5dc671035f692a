import json
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from photolore.cli import main
from tests.support import as_json_lines

MARKUP = "<img src=x>"
TAGS = {"zorb": "dog", "quix": "cat", "flum": MARKUP}


def labeled(prefix, count):
    pairs = list(TAGS.items()) * (count // len(TAGS))
    return as_json_lines(
        {"id": f"{prefix}{number}", "tags": [tag], "concepts": [concept]}
        for number, (tag, concept) in enumerate(pairs)
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PHOTOLORE_VOCABULARY", "words.txt")
    (tmp_path / "words.txt").write_text("\n".join([*TAGS.values(), "boat"]))
    (tmp_path / "train.jsonl").write_text(labeled("t", 90))
    (tmp_path / "test.jsonl").write_text(labeled("e", 120))
    return tmp_path


def run(command, status=0):
    done = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def figures(options):
    return json.loads(run(f"evaluate {options} --json").stdout)


def test_the_state_and_a_training_file_give_the_same_figures():
    from_file = figures("test.jsonl --train train.jsonl")
    run("learn train.jsonl")
    assert figures("test.jsonl") == from_file
    assert list(from_file["methods"]) == ["ridge", "manzato", "naive-bayes"]
    assert (from_file["photos"], from_file["learned"]) == (120, 90)
    assert from_file["methods"]["ridge"]["map"] == 1
    assert from_file["concepts_never_shown"] == ["boat"]


def test_no_model_is_saved_into_the_state(folder):
    """One saved after a worker's compaction could hold the words of an erased photo."""
    run("learn train.jsonl")
    run("compact")
    run("evaluate test.jsonl --method ridge")
    assert not list(folder.glob("photolore-state/models/*"))


def test_photos_that_were_learned_cannot_vouch_for_themselves(folder):
    events = (
        {"id": f"v{number}", ("confirmed", "rejected")[number % 2]: ["dog"]}
        for number in range(600)
    )
    (folder / "verdicts.jsonl").write_text(as_json_lines(events))
    run("learn verdicts.jsonl")
    found = figures("verdicts.jsonl --method ridge")
    assert found["already_learned"] == 600
    assert found["methods"]["ridge"]["map"] < 0.6
    assert "had also been learned" in run("evaluate verdicts.jsonl --method ridge").stdout


def test_a_stream_gets_better():
    first, last = figures("test.jsonl --stream --method ridge")["methods"]["ridge"]["curve"]
    assert first["map"] < last["map"] == 1


def test_thresholds_and_the_table_by_concept():
    command = (
        "evaluate test.jsonl --train train.jsonl --method ridge --by-concept --threshold dog=0"
    )
    rows = [line.split() for line in run(command).stdout.splitlines()]
    assert ["dog", "40", "1.000", "0.500"] in rows


def test_the_report_stands_alone_and_keeps_names_as_text(folder):
    run("evaluate test.jsonl --train train.jsonl --method ridge --report report.html")
    tags, attributes, texts = set(), set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, pairs):
            tags.add(tag)
            attributes.update(name for name, _ in pairs)

        def handle_data(self, data):
            texts.append(data)

    Reader().feed((folder / "report.html").read_text())
    assert {MARKUP, "Learning curve", "Calibration", "By concept"} <= set(texts)
    assert "svg" in tags
    assert not (tags & {"img", "script", "link"} or attributes & {"src", "href"})


def test_bad_events_are_reported_and_the_rest_is_scored(folder):
    (folder / "some.jsonl").write_text(labeled("e", 3) + '{"id": "unlabeled"}\n')
    done = run("evaluate some.jsonl --method ridge --json", status=1)
    assert json.loads(done.stdout)["photos"] == 3
    assert "some.jsonl, line 4" in done.stderr


def test_photos_that_show_nothing_still_get_a_report(folder):
    (folder / "none.jsonl").write_text('{"id": "a", "concepts": []}')
    found = figures("none.jsonl --method ridge --report report.html")["methods"]["ridge"]
    assert (found["map"], found["f1_by_photo"]) == (None, 1)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("absent.jsonl", "no file absent.jsonl"),
        ("test.jsonl --method best", "no method 'best'"),
        ("test.jsonl --set colour=red", "'colour'"),
        ("test.jsonl --method ridge:colour=red", "'colour'"),
        ("--report train.jsonl test.jsonl", "would overwrite train.jsonl"),
        ("test.jsonl --report absent/report.html", "cannot be written"),
        ("- --train -", "only once"),
    ],
)
def test_wrong_calls(options, cause):
    assert cause in run(f"evaluate {options}", status=2).stderr
