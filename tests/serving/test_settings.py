"""Settings that change answers belong to the group, and change under running workers."""

import json

import pytest

from photolore.client import Client
from photolore.errors import UsageError
from tests.support import photolore
from tests.workers import eventually

PHOTO = {"id": "p", "tags": ["dog", "sky"]}


def given(worker):
    return {concept["id"] for concept in worker.ask("/annotate", PHOTO)[1]["concepts"]}


def refusal(worker):
    assert worker.process.wait(180) == 2, worker.log
    return worker.log


@pytest.mark.kafka
def test_all_workers_follow_a_change_and_no_restart_undoes_it(serve, outsider, concepts):
    group = outsider.options
    first = serve(*group, "--vocabulary", concepts, "--deny", "dog", "--change-group").ready()
    second = serve(*group, name="second").ready()
    assert given(first) == given(second) == {"sky"}
    told = refusal(serve(*group, "--deny", "dog", "--threshold", "sky=0.99", name="other"))
    assert "`photolore settings set --broker HOST:PORT --threshold sky=0.99`" in told

    photolore("settings", "unset", *group, "--deny", "dog")
    photolore("settings", "set", *group, "--threshold", "sky=1", "--set", "max-terms=500")
    eventually(lambda: given(first) == given(second) == {"dog"})
    outsider.send("unlabeled", [PHOTO])
    assert [one["id"] for one in outsider.annotations_of("p")["p"]["concepts"]] == ["dog"]

    first.terminate()
    assert given(first.start().ready()) == {"dog"}
    assert "--deny dog is ignored" in first.log
    assert first.status()["settings"] == second.status()["settings"]

    status, changed = second.ask("/settings?wait", {"thresholds": {"sky": None}})
    assert (status, given(second)) == (200, {"dog", "sky"})
    assert (changed["thresholds"], changed["options"]) == ({}, {"max_terms": 500})
    assert json.loads(photolore("settings", "show", *group).stdout) == changed
    eventually(lambda: first.status()["settings"] == changed)

    eventually(lambda: first.status()["sampled"] == second.status()["sampled"] == 1)
    assert "--sample 0`" in refusal(serve(*group, "--sample", "0", name="other"))
    photolore("settings", "set", *group, "--sample", "0")
    eventually(lambda: first.status()["sampled"] == second.status()["sampled"] == 0)


@pytest.mark.kafka
async def test_a_group_with_no_worker_yet_has_no_settings(broker, prefix):
    async with Client(broker.address, prefix) as client:
        with pytest.raises(UsageError, match="no worker of this release has joined"):
            await client.change_settings(deny=["dog"])


def test_embedded_a_change_lasts_until_the_options_change(serve, concepts):
    worker = serve("--vocabulary", concepts, "--deny", "dog").ready()
    for wrong, status, said in (
        ({"deny": ["dgo"]}, 409, "the nearest is 'dog'"),
        ({"allow": ["dgo"]}, 409, "the nearest is 'dog'"),
        ({"deny": ["sky"], "allow": ["sky"]}, 409, "both"),
        ({"deny": ["sky"], "options": {"penalty": -1}}, 409, "penalty"),
        ({"thresholds": {"sky": 7}}, 400, "thresholds"),
        ({"method": "mufin"}, 400, "method"),
    ):
        answer = worker.ask("/settings?wait", wrong)
        assert answer[0] == status and said in answer[1]["reason"]
    assert given(worker) == {"sky"}

    worker.ask("/settings?wait", {"allow": ["dog"], "deny": ["sky"]})
    assert given(worker) == {"dog"}
    worker.kill()
    assert given(worker.start().ready()) == {"dog"}
    worker.terminate()
    assert given(serve("--vocabulary", concepts, "--deny", "tree").ready()) == {"dog", "sky"}
