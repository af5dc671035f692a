"""Workers in this process, on a real broker: what a group shares, and when a state is rebuilt."""

import asyncio
import json
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import pytest

from photolore import Annotator
from photolore.agents import on_kafka
from photolore.agents.on_kafka import KafkaWorker
from photolore.agents.process import running
from photolore.agents.rebuilding import rebuild_needed
from photolore.client import Client
from photolore.errors import BrokerError, UsageError, VocabularyError
from photolore.settings import Settings
from photolore.state.store import State
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from photolore.streams.lease import SESSION_SECONDS
from photolore.streams.sending import Sender
from photolore.streams.topics import Topic
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from tests.workers import PATIENCE, eventually


def vocabulary_of(*ids):
    return Vocabulary("ours", tuple(Concept(name, (name,)) for name in ids))


FIRST, SECOND = vocabulary_of("dog", "sky"), vocabulary_of("dog", "tree")


def labeled(photo_id, *concepts, **more):
    return {"id": photo_id, "tags": ["zork"], "concepts": concepts, **more}


def held(worker):
    return {example.photo.id: example for example in worker.state.view().examples()}


async def until(condition):
    await asyncio.to_thread(eventually, condition)


@pytest.fixture
def connection(broker, prefix):
    return Connection(broker.address, prefix, partitions=2)


@pytest.fixture
async def client(connection):
    async with Client(connection) as opened:
        yield opened


@pytest.fixture
def work(connection, tmp_path):
    @asynccontextmanager
    async def start(name="state", vocabulary=FIRST, change_group=False, **settings):
        with closing(State(tmp_path / name)) as state:
            worker = KafkaWorker(
                state, Settings(**settings), connection, vocabulary, change_group=change_group
            )
            async with running(worker):
                await asyncio.wait_for(worker.is_ready.wait(), PATIENCE)
                yield worker

    return start


async def test_forgets_and_withdrawals_reach_every_worker_and_leave_kafka(
    work, outsider, client, monkeypatch
):
    monkeypatch.setattr(on_kafka, "_SECONDS_BETWEEN_TOMBSTONES", (0.1, 0.3))
    async with work("one") as one:
        outsider.send("labeled", [labeled("a", "dog"), labeled("b", "dog"), labeled("private")])
        outsider.send("labeled", [labeled("a", "sky", batch="bad"), labeled("c", batch="bad")])
        outsider.send("reference", [{"id": "r"}, {"id": "b"}, ("b", None)])
        await client.forget_batch("bad")
        outsider.send("labeled", [labeled("d", "sky", batch="bad")])
        await client.forget("private")
        async with work("two", vocabulary=None) as two:
            await one.refreshed()
            concepts = {name: example.concepts for name, example in held(two).items()}
            assert concepts == {"a": ("dog",), "b": ("dog",), "d": ("sky",)}
            assert one.status() == two.status()
            assert two.status()["references"] == 1

        def compacted():
            last = {message.key(): message.value() for message in outsider.messages("examples")}
            return b"".join(filter(None, last.values()))

        await until(lambda: b"private" not in compacted())


async def test_a_vocabulary_changes_under_running_workers(work, outsider, client):
    async with work() as worker:
        for number in range(3):
            added = vocabulary_of("dog", "sky", *(f"new{one}" for one in range(number + 1)))
            await client.change_vocabulary(added)
            outsider.send("labeled", [labeled(f"p{number}", f"new{number}")])
        await worker.refreshed()
        assert len(held(worker)) == 3
        assert worker.pipeline.vocabulary.ids == added.ids
    async with work(vocabulary=FIRST) as restarted:
        assert restarted.pipeline.vocabulary.ids == added.ids
    assert outsider.rejections() == []


async def test_a_label_is_judged_under_the_vocabulary_of_its_time(work, outsider, client):
    assert await client.change_vocabulary(FIRST) is None
    outsider.send("labeled", [labeled("before", "sky"), labeled("hasty", "tree")])
    assert await client.change_vocabulary(SECOND) == FIRST
    outsider.send("labeled", [labeled("after", "dog"), labeled("late", "sky")])
    async with work(vocabulary=None) as worker:
        judged = {name: example.judged for name, example in held(worker).items()}
    assert judged == {"before": FIRST.judged, "hasty": SECOND.judged, "after": SECOND.judged}
    assert [json.loads(one["original"])["id"] for one in outsider.rejections()] == ["late"]
    with pytest.raises(VocabularyError, match="shares no concept"):
        await client.change_vocabulary(vocabulary_of("other"))


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_send_that_arrives_after_a_withdrawal_is_made_good(
    work, outsider, monkeypatch, restarts
):
    send, is_frozen, thaw = Sender.send, asyncio.Event(), asyncio.Event()

    async def freezing_once(sender, outputs):
        outputs = list(outputs)
        if not is_frozen.is_set() and any(b"p" in output.keys for output in outputs):
            is_frozen.set()
            await thaw.wait()
        await send(sender, outputs)

    def values():
        return [bool(message.value()) for message in outsider.messages("annotations")]

    monkeypatch.setattr(Sender, "send", freezing_once)
    async with work("frozen") as frozen:
        outsider.send("unlabeled", [{"id": "p"}])
        await is_frozen.wait()
        # It leaves the group with its send under way, and another takes over.
        frozen._session.uploads._consumer.unsubscribe()
        async with work("next"):
            outsider.send("unlabeled", [("p", None)])
            await until(lambda: values() == [True, False])
            await asyncio.sleep(SESSION_SECONDS / 2)
            thaw.set()
            await until(lambda: values() == [True, False, True] + ([] if restarts else [False]))
    if restarts:
        async with work("frozen"):
            await until(lambda: values() == [True, False, True, False])


async def test_of_two_founders_one_wins(work, client):
    async def found(name, vocabulary):
        async with work(name, vocabulary) as worker:
            return worker.vocabulary

    outcomes = await asyncio.gather(found("a", FIRST), found("b", SECOND), return_exceptions=True)
    assert outcomes.count(await client.vocabulary()) == 1
    assert sum(isinstance(outcome, UsageError) for outcome in outcomes) == 1


async def test_conflicting_settings_stop_a_worker_and_destroy_nothing(work):
    async with work() as worker:
        await worker.learn([json.dumps(labeled("a", "dog")).encode()])
    for conflict, way_out in (
        ({"vocabulary": SECOND}, "vocabulary apply --broker"),
        ({"method": "naive-bayes"}, "runs --method ridge with no --images.*--change-group"),
    ):
        with pytest.raises(UsageError, match=way_out):
            async with work(**conflict):
                pass
    async with work(vocabulary=SECOND, method="naive-bayes", change_group=True) as worker:
        assert worker.pipeline.name.startswith("naive-bayes:")
        assert (worker.vocabulary.ids, list(held(worker))) == (SECOND.ids, ["a"])


async def test_a_state_taught_locally_is_refused_with_the_way_out(work, tmp_path):
    with Annotator(tmp_path / "state", FIRST) as annotator:
        annotator.learn([labeled("local", "dog")])
    with pytest.raises(UsageError, match=r"Kafka never saw.*photolore export.*photolore publish"):
        async with work():
            pass
    with Annotator(tmp_path / "state") as annotator:
        assert annotator.status().photos == 1


async def test_recreated_topics_set_the_state_aside_under_a_running_worker(work, outsider):
    async with work() as worker:
        outsider.send("labeled", [labeled("old", "dog")])
        await worker.refreshed()
        outsider.delete(*outsider.topics())
        await until(lambda: list(worker.state.folder.glob("set-aside-*")))
        await until(lambda: worker.pipeline and not worker.problem)
        outsider.send("labeled", [labeled("new", "sky")])
        outsider.send("unlabeled", [{"id": "p"}])
        await worker.refreshed()
        assert list(held(worker)) == ["new"]
        await until(lambda: "p" in outsider.annotations())
    [aside] = worker.state.folder.glob("set-aside-*")
    with Annotator(aside, read_only=True) as kept:
        assert [example.photo.id for example in kept.dataset().examples()] == ["old"]


async def test_a_label_on_a_recreated_topic_replaces_one_with_a_higher_offset(work, outsider):
    async with work() as worker:
        outsider.send("labeled", [labeled("a", "dog")] * 5)
        await worker.refreshed()
    outsider.delete("labeled")
    eventually(lambda: "labeled" not in outsider.topics())
    outsider.create("labeled", partitions=2)
    outsider.send("labeled", [labeled("a", "sky")])
    async with work() as worker:
        assert held(worker)["a"].concepts == ("sky",)


async def test_lost_examples_are_made_again_from_the_labels_that_kafka_has(work, outsider):
    async with work() as worker:
        outsider.send("labeled", [labeled("a", "dog")])
        await worker.refreshed()
    outsider.delete("examples")
    eventually(lambda: "examples" not in outsider.topics())
    async with work() as worker:
        assert list(held(worker)) == ["a"]


async def test_a_worker_that_was_away_past_the_tombstones_rebuilds(work, outsider, caplog):
    async with work("away") as away:
        outsider.send("labeled", [labeled("a", "dog"), labeled("b", "dog")])
        await away.refreshed()
    async with work("present") as present:
        await present.forget(["a"])
        await present.refreshed()
    outsider.configure("examples", delete_retention_ms=100)
    await asyncio.sleep(1)
    async with work("away") as away:
        assert "away for longer than Kafka keeps tombstones" in caplog.text
        assert list(held(away)) == ["b"]


def test_tombstones_that_are_kept_for_ever_never_cost_a_state():
    # Redpanda has said "never" in this way. Apache Kafka does not take the value.
    topic = Topic("examples", "id", 1, {"delete.retention.ms": "-1"})
    summary = SimpleNamespace(stream="ours", offsets={0: 1}, followed_at=0)
    state = SimpleNamespace(summary=summary)
    assert rebuild_needed(state, "ours", {0: 2}, topic.tombstone_seconds) is None


async def test_labels_behind_an_open_transaction_are_waited_for(work, outsider, client):
    other = outsider.producer(transactional_id=outsider.prefix)
    other.init_transactions(PATIENCE)
    other.begin_transaction()
    outsider.send("labeled", [labeled("theirs", "dog")], other, partition=0)
    outsider.send(
        "labeled", [labeled("kept", "dog"), labeled("mistake", "dog", batch="bad")], partition=0
    )
    await client.forget_batch("bad")
    async with work() as worker:  # It does not hold up a worker's start.
        waiting = asyncio.create_task(worker.refreshed())
        assert not (await asyncio.wait([waiting], timeout=3))[0]
        await asyncio.to_thread(other.commit_transaction, PATIENCE)
        await waiting
        assert held(worker).keys() == {"theirs", "kept"}


@pytest.mark.parametrize(
    ("topic", "policy", "message"),
    [
        ("examples", "delete", "needs compaction.*cleanup.policy=compact"),
        ("control", "compact,delete", "needs compaction alone"),
        ("labeled", "compact", "cleanup.policy=delete"),
    ],
)
async def test_an_administrators_topics_are_checked(work, outsider, topic, policy, message):
    outsider.create(topic, cleanup_policy=policy)
    with pytest.raises(BrokerError, match=message):
        async with work():
            pass


async def test_topics_are_created_as_asked_or_the_reason_is_given(broker, prefix):
    with pytest.raises(BrokerError, match=r"cannot create the topic.*--replication"):
        async with open_cluster(Connection(broker.address, prefix, replication=3)):
            pass
    async with open_cluster(Connection(broker.address, prefix, partitions=3)) as cluster:
        partitions = {name: topic.partitions for name, topic in cluster.topics.items()}
    assert partitions == dict.fromkeys(cluster.names.all, 3) | {cluster.names.control: 1}


async def test_changes_of_settings_at_one_moment_all_count(work, client):
    async with work() as worker:
        await asyncio.gather(
            client.change_settings(deny=["dog"]),
            client.change_settings(thresholds={"sky": 0.7}),
            client.change_settings(precision=0.9),
        )
        await worker.refreshed()
        used = worker.pipeline.settings
        assert (used.deny, used.thresholds, used.precision) == (("dog",), {"sky": 0.7}, 0.9)
        assert (await client.settings()).deny == ("dog",)
        assert len(worker.state.vocabularies) == 1


async def test_settings_outlast_a_rename_and_parameters_stay_with_their_method(work, client):
    async with work(deny=("dog",), options={"penalty": "20"}) as old:
        hound = Concept("hound", ("dog",), formerly=("dog",))
        await client.change_vocabulary(Vocabulary("ours", (hound, FIRST.concepts[1])))
        async with work("restarted", vocabulary=None, deny=("dog",)) as restarted:
            assert restarted.pipeline.settings.deny == ("hound",)
        mufin = {"method": "mufin", "options": {"neighbours": 9}, "change_group": True}
        async with work("new", vocabulary=None, **mufin) as new:
            await old.refreshed()
            assert old.pipeline.settings.deny == new.pipeline.settings.deny == ("hound",)
            assert old.pipeline.settings.options == {"penalty": 20}
            assert new.pipeline.settings.options == {"neighbours": 9}


async def test_a_group_of_release_0_1_takes_its_first_workers_settings(work, outsider):
    def revision(number):
        fields = {
            "type": "revision/1",
            "number": number,
            "vocabulary": {"name": "ours", "concepts": [{"id": "dog"}, {"id": f"v{number}"}]},
            "shared": {"method": "ridge", "image_model": None},
            "begins": {},
            "example_partitions": 2,
        }
        return f"key{number}", json.dumps(fields)

    outsider.create("control", cleanup_policy="compact")
    outsider.send("control", [revision(0)])
    async with work(vocabulary=None, deny=("dog",)) as worker:
        outsider.send("control", [revision(2)])
        await worker.refreshed()
        assert worker.pipeline.vocabulary.ids == ("dog", "v2")
        assert worker.pipeline.settings.deny == ("dog",)


async def test_a_worker_joins_a_group_with_an_earlier_edition_of_a_bundled_vocabulary(work):
    bundled = load_vocabulary("everyday")
    earlier = Vocabulary("everyday", tuple(Concept(name, (name,)) for name in bundled.ids))
    async with work(vocabulary=earlier):
        pass
    async with work(vocabulary=bundled) as worker:
        assert worker.vocabulary.digest == earlier.digest


async def test_a_worker_joins_a_group_whose_vocabulary_has_no_uris_yet(work):
    async with work():
        pass
    concepts = tuple(Concept(name, (name,), uri=f"urn:{name}") for name in FIRST.ids)
    async with work(vocabulary=Vocabulary(FIRST.name, concepts)) as worker:
        assert worker.vocabulary.digest == FIRST.digest
