"""What `reannotate` puts before the workers, with events arriving at the worst moments."""

import asyncio
import json
import time

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from photolore.streams import reannotating
from photolore.streams.topics import partition_of
from tests.consuming.kafka_peer import PARTITIONS

HOME = partition_of(b"a", PARTITIONS)
ELSEWHERE = (HOME + 1) % PARTITIONS


@pytest.fixture(autouse=True)
def _workers_that_keep_up(peer, client):
    """Put the workers' offsets far ahead, so that only the topic is under test."""
    set_worker_offsets(peer, 1 << 40)


def set_worker_offsets(peer, offset):
    group = peer.consumer("annotators")
    offsets = [TopicPartition(f"{peer.prefix}.unlabeled", n, offset) for n in range(PARTITIONS)]
    group.commit(offsets=offsets, asynchronous=False)
    group.close()


def upload(peer, photo_id, title="", keyed=True, **options):
    time.sleep(0.002)
    peer.send("unlabeled", photo_id if keyed else None, {"id": photo_id, "title": title}, **options)


def copies(peer):
    return sorted(
        (one.key().decode(), json.loads(one.value())["title"] if one.value() else "withdrawn")
        for one in peer.messages("unlabeled")
        if reannotating.COPY_HEADER in dict(one.headers() or ())
    )


def once_before(monkeypatch, step, action):
    original, actions = getattr(reannotating.Copier, step), [action]

    async def preceded(*arguments):
        while actions:
            actions.pop()()
        return await original(*arguments)

    monkeypatch.setattr(reannotating.Copier, step, preceded)


async def test_only_current_uploads_are_copied(client, peer):
    upload(peer, "a", "old", partition=ELSEWHERE)
    upload(peer, "a", "new")
    upload(peer, "gone")
    peer.send("unlabeled", "gone", None)
    upload(peer, "gone elsewhere", keyed=False, partition=0)
    peer.send("unlabeled", "gone elsewhere", None, partition=1)
    peer.send("unlabeled", "back", None)
    upload(peer, "back", "again", keyed=False)
    upload(peer, "spoiled", "good")
    peer.send("unlabeled", "spoiled", {"id": "spoiled", "tags": 7})
    peer.send("unlabeled", None, None)
    current = [("a", "new"), ("back", "again"), ("spoiled", "good")]
    assert await client.reannotate() == 3
    assert copies(peer) == current
    assert await client.reannotate() == 3
    assert copies(peer) == sorted(current * 2)


async def test_an_empty_topic_needs_no_worker(client, peer):
    set_worker_offsets(peer, 0)
    assert await client.reannotate() == 0


@pytest.mark.parametrize("partition", [HOME, ELSEWHERE])
@pytest.mark.parametrize("event", [None, {"id": "a", "title": "newer"}])
async def test_an_event_that_gets_in_first_aborts_the_copy(
    client, peer, monkeypatch, partition, event
):
    upload(peer, "a", "old")
    upload(peer, "b", "kept")
    once_before(
        monkeypatch, "_write", lambda: peer.send("unlabeled", "a", event, partition=partition)
    )
    assert await client.reannotate() == 1
    assert copies(peer) == [("b", "kept")]


@pytest.mark.parametrize(("partition", "repeated"), [(HOME, []), (ELSEWHERE, [("a", "withdrawn")])])
async def test_a_withdrawal_that_could_overtake_the_copy_is_repeated(
    client, peer, monkeypatch, partition, repeated
):
    upload(peer, "a", "old")
    once_before(
        monkeypatch, "_handled", lambda: peer.send("unlabeled", "a", None, partition=partition)
    )
    await client.reannotate()
    assert copies(peer) == [("a", "old"), *repeated]
    assert await client.reannotate() == 0


async def test_an_upload_that_outlived_its_withdrawal_stays_out(client, peer):
    days_ago = [int((time.time() - days * 86400) * 1000) for days in (9, 8)]
    upload(peer, "a", "withdrawn long ago", partition=ELSEWHERE, timestamp=days_ago[0])
    upload(peer, "b", "recent", partition=ELSEWHERE)
    peer.send("unlabeled", "a", None, timestamp=days_ago[1])
    admin = AdminClient({"bootstrap.servers": peer.address})
    for done in admin.delete_records(
        [TopicPartition(f"{peer.prefix}.unlabeled", HOME, 1)]
    ).values():
        done.result(60)
    assert await client.reannotate() == 1
    assert copies(peer) == [("b", "recent")]


async def test_it_keeps_only_one_round_ahead_of_the_workers(client, peer, monkeypatch):
    monkeypatch.setattr(reannotating, "_COPIES_PER_ROUND", 2)
    set_worker_offsets(peer, 0)
    await client.publish({"id": number, "title": "t"} for number in range(5))
    running = asyncio.create_task(client.reannotate())
    while not await asyncio.to_thread(copies, peer):
        assert not running.done()
    await asyncio.sleep(1)
    assert len(copies(peer)) <= 2
    set_worker_offsets(peer, 1 << 40)
    assert await running == 5


async def test_it_gets_through_a_topic_where_every_large_round_is_overtaken(
    client, peer, monkeypatch
):
    await client.publish({"id": number, "title": "t"} for number in range(100))
    write, withdrawn = reannotating.Copier._write, []

    async def overtaken_if_large(copier, events):
        if len(events) > 40:
            withdrawn.append(next(iter(events)))
            await client.withdraw(withdrawn[-1])
        return await write(copier, events)

    monkeypatch.setattr(reannotating.Copier, "_write", overtaken_if_large)
    assert await client.reannotate() == 100 - len(withdrawn) > 95
    assert {key for key, _ in copies(peer)} == set(map(str, range(100))) - set(withdrawn)
