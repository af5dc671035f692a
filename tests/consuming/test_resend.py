"""Which rejected events may go again. `test_with_workers.py` has the whole round trip."""

import json
import time

from photolore.decoding import encode
from photolore.events import Place, Rejection
from tests.support import as_json_lines, json_lines, photolore


def rejected(peer, topic, event, code="unknown_concept", **options):
    """Send an event, and its rejection as a worker would."""
    value = event if isinstance(event, bytes) else encode(event)
    key = event.get("id") if isinstance(event, dict) else None
    sent = peer.send(topic, key, value, **options)
    rejection = Rejection.of(
        code, "why", Place(sent.topic(), sent.partition(), sent.offset()), value
    )
    peer.send("rejected", key, encode(rejection))
    time.sleep(0.002)
    return rejection


async def test_later_events_keep_a_rejected_one_out(client, peer):
    def label(photo_id, **fields):
        return rejected(
            peer, "labeled", {"id": photo_id, "concepts": ["new"], **fields}, partition=0
        )

    found = [label(name) for name in ("relabeled", "elsewhere", "forgotten", "judged", "twice")]
    found.append(label("withdrawn", batch="bad"))
    peer.send("labeled", "relabeled", {"id": "relabeled", "concepts": []}, partition=0)
    peer.send("labeled", "elsewhere", {"id": "elsewhere", "concepts": []}, partition=1)
    peer.send("labeled", "forgotten", None)
    peer.send("labeled", "judged", {"id": "judged", "confirmed": ["sky"]})
    label("twice")
    await client.forget_batch("bad")
    found.append(label("after", batch="bad"))
    before = peer.read("labeled")

    published = await client.resend(found)
    assert (published.sent, published.outdated) == ({"labeled": 3}, 4)
    again = {key for key, values in peer.read("labeled").items() if len(values) > len(before[key])}
    assert again == {"judged", "twice", "after"}
    assert not (await client.resend(found)).sent


def test_a_mended_file_goes_back_to_each_topic(client, peer, tmp_path):
    rejected(peer, "reference", b'{"id": "text"', "json")
    rejected(peer, "unlabeled", b'{"id": "\xff"}', "json")
    rejected(peer, "unlabeled", b'{"id": "cut", "title": "' + b"x" * (1 << 20) + b'"}', "limit")
    twice = rejected(peer, "labeled", b"[]", "type")
    peer.send("rejected", None, encode(twice))
    listing = photolore("rejections", "list", "--code", "type", *peer.options)
    assert listing.stdout == f"{twice.source}: why [type]\n"

    lines = json_lines(photolore("rejections", "list", "--json", *peer.options).stdout)
    for line in lines:
        if line.get("base64"):
            line["original"] = {"id": "object", "tags": [1.5]}
        elif line["code"] == "json":
            line["original"] += "}"
    foreign = json.loads(encode(Rejection.of("json", "", Place("bank", 0, 0), b'{"id": "x"}')))
    file = tmp_path / "mended.jsonl"
    file.write_text(
        "\ufeff" + as_json_lines([{"id": "plain"}, foreign, *lines]) + "\n", newline="\r\n"
    )
    said = photolore("rejections", "resend", file, *peer.options, status=1).stderr
    assert f"{file}, line 1: this is not a line of" in said
    assert "bank, partition 0, offset 0: it did not come from an input topic" in said
    assert "only the start of this event was kept" in said
    assert f"{twice.source}: the event must be a JSON object" in said
    keyed = {
        topic: [json.loads(one.value()) for one in peer.messages(topic) if one.key()]
        for topic in ("reference", "unlabeled", "labeled")
    }
    assert keyed == {
        "reference": [{"id": "text"}],
        "unlabeled": [{"id": "object", "tags": ["1.5"]}],
        "labeled": [],
    }
