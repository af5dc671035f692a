"""Corrections of uploads that lie on a site's own topic, or that Kafka no longer holds."""

from confluent_kafka import OFFSET_END, TopicPartition

from tests.workers import PATIENCE, Outsider, WorkerProcess, eventually


def test_a_sampled_upload_is_corrected_wherever_its_event_is(broker, prefix, tmp_path):
    outsider, site = Outsider(broker.address, prefix), f"{prefix}.site"
    outsider.create("site")
    outsider.send("site", [{"id": one, "tags": ["dog", "sky"]} for one in ("held", "gone")])

    def correct(concept, *ids):
        labels = [{"id": one, "rejected": [concept]} for one in ids]
        assert worker.ask("/learn?reannotate", labels)[0] == 200

    def given(photo_id):
        annotation = outsider.annotations()[photo_id]
        return annotation and [one["id"] for one in annotation["concepts"]]

    (tmp_path / "concepts.txt").write_text("dog\nsky\n")
    options = ["--topic", f"unlabeled={site}", "--vocabulary", tmp_path / "concepts.txt"]
    with WorkerProcess(tmp_path, *outsider.options, *options) as worker:
        eventually(lambda: worker.status().get("sampled") == 2)
        correct("sky", "held", "gone")
        eventually(lambda: given("held") == given("gone") == ["dog"])

        outsider.send("site", [("gone", None)])
        eventually(lambda: given("gone") is None)
        copies = outsider.admin.list_topics(timeout=PATIENCE).topics[f"{prefix}.unlabeled"]
        places = [(site, 0), *((copies.topic, number) for number in copies.partitions)]
        expired = [TopicPartition(*place, OFFSET_END) for place in places]
        for deleting in outsider.admin.delete_records(expired).values():
            deleting.result(PATIENCE)
        correct("dog", "held", "gone")
        eventually(lambda: given("held") == [])
        assert given("gone") is None and not outsider.messages("site")
