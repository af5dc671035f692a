import json

import numpy as np
import pytest
from msgspec.structs import replace

from photolore.errors import UsageError
from photolore.evaluation.audit import audit_labels, auditing
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import as_json_lines, examples_of, photolore

VOCABULARY = Vocabulary(
    "test",
    (
        *(Concept(name, (name,)) for name in ("animal", "car", "man", "woman", "hand", "nice")),
        Concept("dog", ("dog",), broader=("animal",)),
        Concept("single", ("single",), cue="one_person"),
        Concept("nobody", ("nobody",), cue="no_person"),
        Concept("cute", ("cute",), abstract=True),
    ),
    (("single", "nobody"),),
)
DOG = (["beagle"], ["animal", "dog", "nobody"])
CAR = (["sedan"], ["car", "nobody"])
MAN = (["beard"], ["man", "single"])
WOMAN = (["bride"], ["woman", "single"])
CLEAN = [DOG, CAR, MAN, WOMAN] * 40


def audited(*labeled, more=(), top=20):
    examples = [*examples_of(VOCABULARY, labeled), *more]
    return audit_labels(MemoryDataset(VOCABULARY, examples), top)


def photos_by_concepts(findings):
    return {" ".join(finding.concepts): finding.photos for finding in findings}


def test_clean_labels_have_no_faults():
    found = audited(*CLEAN)
    assert (found.nonsense, found.inconsistency, found.overuse, found.suspects) == ([],) * 4


def test_logical_nonsense():
    found = audited(([], ["single", "nobody"]), ([], ["single", "man", "woman"]), ([], ["dog"]))
    assert photos_by_concepts(found.nonsense) == {
        "single nobody": ["e0"],
        "single man woman": ["e1"],
        "dog animal": ["e2"],
    }


def test_what_was_not_judged_is_no_fault():
    found = audited(*CLEAN, more=[Example(Photo("v", ("beagle",)), ("dog",), "", (("dog", True),))])
    assert not found.nonsense and not found.suspects


def test_a_photo_of_which_nothing_is_known_is_no_suspect():
    assert not audited(*CLEAN, ([], ["hand", "nice"])).suspects


def test_a_body_part_that_is_sometimes_a_person_is_inconsistent():
    hands = [(["fingers"], ["hand", "single"]), (["fingers"], ["hand", "nobody"])] * 20
    owners = [(["beagle", "beard"], ["animal", "dog", "man", "single"])] * 30
    found = audited(*CLEAN, *hands, *owners)
    assert list(photos_by_concepts(found.inconsistency)) == ["hand single nobody"]


def test_the_exception_to_a_habit_is_inconsistent():
    found = audited((["beard"], ["man"]), *CLEAN)
    assert photos_by_concepts(found.inconsistency) == {"man single": ["e0"]}


def test_overuse_is_common_and_either_abstract_or_arbitrary():
    labeled = [
        (tags, concepts + ["nice"] * (at % 3 > 0) + ["cute"] * (at % 2))
        for at, (tags, concepts) in enumerate(CLEAN)
    ]
    assert photos_by_concepts(audited(*labeled).overuse).keys() == {"nice", "cute"}


@pytest.mark.parametrize("photos_per_round", [50_000, 100])
def test_swapped_labels_come_first_with_the_concept_and_why(monkeypatch, photos_per_round):
    monkeypatch.setattr(auditing, "_PHOTOS_PER_ROUND", photos_per_round)
    found = audited((DOG[0], CAR[1]), (CAR[0], DOG[1]), *CLEAN, top=2)
    doubts = {one.id: {doubt.concept: doubt for doubt in one.doubts} for one in found.suspects}
    assert doubts.keys() == {"e0", "e1"}
    assert doubts["e0"]["car"].labeled and not doubts["e0"]["dog"].labeled
    assert "beagle" in doubts["e0"]["dog"].why


def test_held_embeddings_are_used_without_an_image_model():
    kinds = [CAR[1], *[DOG[1], CAR[1]] * 60]
    examples = examples_of(VOCABULARY, [([], concepts) for concepts in kinds])
    looks = [0, *[0, 1] * 60]
    seen = [
        replace(one, features=ImageFeatures("test", np.eye(8, dtype=np.float16)[look].tobytes(), 0))
        for one, look in zip(examples, looks, strict=True)
    ]
    found = audited(more=seen)
    assert found.with_images == len(seen)
    assert [suspect.id for suspect in found.suspects] == ["e0"]


def test_past_its_limit_it_refuses(monkeypatch):
    monkeypatch.setattr(auditing, "MOST_CELLS", 100)
    with pytest.raises(UsageError, match="at most 10 photos"):
        audited(*CLEAN)


def test_the_command_reads_a_file_or_the_state(tmp_path):
    events = [{"id": "odd\x1b[2J", "tags": ["sedan"], "concepts": ["dog"]}]
    for at in range(20):
        events.append({"id": f"d{at}", "tags": ["beagle"], "concepts": ["animals", "dog"]})
        events.append({"id": f"c{at}", "tags": ["sedan"], "concepts": ["transport", "car"]})
    file, state = tmp_path / "labels.jsonl", ["--state", tmp_path / "state"]
    file.write_text(as_json_lines(events))
    assert "no state" in photolore("audit", *state, status=2).stderr

    text = as_json_lines(events) + "broken\n"
    done = photolore("audit", "-", "--vocabulary", "mirflickr", *state, stdin=text, status=1)
    assert "dog implies animals" in done.stdout and "odd\\x1b[2J" in done.stdout
    assert "line 42" in done.stderr
    assert not (tmp_path / "state").exists()

    photolore("learn", file, "--vocabulary", "mirflickr", *state)
    report = json.loads(photolore("audit", "--json", "--top", 1, *state).stdout)
    assert [suspect["id"] for suspect in report["suspects"]] == [events[0]["id"]]
    assert json.loads(photolore("audit", file, "--json", "--top", 1, *state).stdout) == report
