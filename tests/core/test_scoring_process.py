import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from photolore.annotating.scored_batch import score_batch
from photolore.annotating.scoring_process import ScoringProcess
from photolore.decoding import encode
from photolore.methods import METHOD_MODULES
from photolore.vocabulary.loading import load_vocabulary
from tests.support import pipeline_of
from tests.workers import eventually

VOCABULARY = load_vocabulary("mirflickr")
EVENTS = [encode({"id": f"p{n}", "tags": ["zorb", "puppy", f"tag{n}"]}) for n in range(3000)]


@pytest.fixture
def scoring_process():
    with closing(ScoringProcess()) as scoring_process:
        yield scoring_process


def process_of(scoring_process):
    return psutil.Process(scoring_process._child.pid)


def test_it_answers_as_this_process_does_with_whichever_pipeline_is_given(scoring_process):
    events = [EVENTS[0], b"{", EVENTS[1]]
    pipelines = [
        pipeline_of(VOCABULARY, [(["zorb"], [concept])] * 30, thresholds={"sky": 0}, deny=("dog",))
        for concept in ("car", "tree")
    ]
    asked = [(one, scoring_process.score(one, events)) for one in (*pipelines, *pipelines)]
    for pipeline, future in asked:
        theirs, ours = future.result(), score_batch(pipeline, events)
        assert [one.id for one in theirs.rendered(pipeline)] == ["p0", "p1"]
        assert theirs.rendered(pipeline) == ours.rendered(pipeline)
        assert (theirs.errors[1].code, str(theirs.errors[1])) == ("json", str(ours.errors[1]))
    car, tree = (future.result().rendered(pipeline)[0] for pipeline, future in asked[:2])
    assert car.concepts != tree.concepts


def test_a_failure_there_leaves_the_later_answers_in_their_places(scoring_process):
    pipeline = pipeline_of(VOCABULARY)
    failing, next_one = (
        scoring_process.score(pipeline, [None]),
        scoring_process.score(pipeline, EVENTS[:1]),
    )
    with pytest.raises(RuntimeError, match="TypeError"):
        failing.result()
    assert next_one.result().scored_steps[0].ids == ["p0"]


def test_pauses_cut_no_message_short(scoring_process):
    pipeline, process = pipeline_of(VOCABULARY), process_of(scoring_process)
    futures = [scoring_process.score(pipeline, EVENTS) for _ in range(20)]
    while not futures[-1].done():
        process.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.001)
    assert [len(future.result().rendered(pipeline)) for future in futures] == [len(EVENTS)] * 20


def test_its_death_fails_what_it_held_and_a_new_process_takes_over(scoring_process):
    pipeline, first = pipeline_of(VOCABULARY), process_of(scoring_process)
    first.suspend()
    futures = [scoring_process.score(pipeline, EVENTS) for _ in range(2)]
    first.kill()
    assert all(future.exception() for future in futures)
    assert scoring_process.score(pipeline, EVENTS[:1]).result().scored_steps[0].ids == ["p0"]
    assert process_of(scoring_process).pid != first.pid


@pytest.mark.parametrize("method", METHOD_MODULES)
def test_every_method_answers_there_as_here(scoring_process, method):
    taught = [(["zorb", "puppy"], ["dog", "animals"])] * 30 + [(["road"], ["car"])] * 30
    pipeline = pipeline_of(VOCABULARY, taught, method=method, explain=True)
    theirs = scoring_process.score(pipeline, EVENTS[:3]).result().rendered(pipeline)
    assert theirs == score_batch(pipeline, EVENTS[:3]).rendered(pipeline)
    assert "dog" in [concept.id for concept in theirs[0].concepts]


def test_it_ends_when_its_parent_is_killed():
    script = (
        "from photolore.annotating.scoring_process import ScoringProcess;"
        " one = ScoringProcess(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_a_new_pipeline_warms_up_between_the_batches_of_the_old(scoring_process):
    old, new = (pipeline_of(VOCABULARY, [(["zorb"], [one])] * 30) for one in ("car", "tree"))
    scoring_process.score(old, EVENTS).result()
    steps = 0
    while scoring_process.warm_up(new).result():
        steps += 1
        answers = scoring_process.score(old, EVENTS[:1]).result()
        assert answers.rendered(old) == score_batch(old, EVENTS[:1]).rendered(old)
    assert steps > 3
    answers = scoring_process.score(new, EVENTS[:1]).result()
    assert answers.rendered(new) == score_batch(new, EVENTS[:1]).rendered(new)
