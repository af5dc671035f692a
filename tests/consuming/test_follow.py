import asyncio
import json
import signal
import subprocess

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from photolore.client import Client, PositionLost
from tests.support import PHOTOLORE, json_lines, photolore


def annotation(photo_id):
    concepts = [{"id": "sky", "score": 0.97, "source": "direct"}]
    return {"id": photo_id, "concepts": concepts, "model": "ridge:1"}


def annotate(peer, *ids, **options):
    for photo_id in ids:
        peer.send("annotations", photo_id, annotation(photo_id), partition=0, **options)


def test_watch_starts_with_what_is_there(peer):
    assert photolore("watch", "--to-end", *peer.options).stdout == ""
    annotate(peer, "a", "b")
    peer.send("annotations", "a", None, partition=0)
    peer.send("annotations", "x", b"\xff", partition=0)
    done = photolore("watch", "--to-end", *peer.options)
    expected = [annotation("a"), annotation("b"), {"id": "a", "withdrawn": True}]
    assert json_lines(done.stdout) == expected
    assert "offset 3 is not an annotation" in done.stderr
    assert json_lines(photolore("watch", "-n", 2, *peer.options).stdout) == expected[:2]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_watch_follows_until_it_is_stopped(peer, client, stop):
    annotate(peer, "old")
    command = [*PHOTOLORE, "watch", "--new", *peer.options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"Nothing yet" in process.stderr.readline()
        annotate(peer, "new")
        assert json.loads(process.stdout.readline()) == annotation("new")
        process.send_signal(stop)
        assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == 0


async def test_a_position_resumes_exactly(client, peer):
    annotate(peer, "a", "b")
    pages = [page async for page in client.pages(to_end=True)]
    position = json.loads(json.dumps(pages[-1].position))
    assert position == await client.position()
    annotate(peer, "c", headers={"traceparent": "00-1"})
    [update] = [update async for update in client.follow(position, to_end=True)]
    assert (update.id, update.headers) == ("c", {"traceparent": "00-1"})
    assert update.annotation.concepts[0].score == 0.97


async def test_a_position_that_expired_or_is_another_topics_is_refused(client, peer):
    position = await client.position()
    annotate(peer, "a", "b")
    async with Client(peer.address, f"{peer.prefix}-other") as other:
        with pytest.raises(PositionLost):
            await anext(other.pages(position))
    admin = AdminClient({"bootstrap.servers": peer.address})
    for done in admin.delete_records([TopicPartition(f"{peer.prefix}.annotations", 0, 1)]).values():
        done.result(60)
    with pytest.raises(PositionLost):
        await asyncio.wait_for(anext(client.pages(position)), 60)
    assert [update.id async for update in client.follow(to_end=True)] == ["b"]
