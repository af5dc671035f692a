"""Reads and writes topics with confluent-kafka, which shares no code with our client."""

import json

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition

PARTITIONS = 6


class Peer:
    def __init__(self, address, prefix):
        self.address, self.prefix = address, prefix
        self.options = ["--broker", address, "--prefix", prefix]
        self._producer = Producer(
            {"bootstrap.servers": address, "message.max.bytes": 4 << 20, "log_level": 0}
        )

    def send(self, topic, key, value, **options):
        """Send one event, and return its acknowledgement."""
        value = json.dumps(value) if isinstance(value, dict) else value
        done = []
        self._producer.produce(
            f"{self.prefix}.{topic}", value, key, on_delivery=lambda *r: done.extend(r), **options
        )
        self._producer.flush(60)
        assert done[0] is None
        return done[1]

    def consumer(self, group="peer"):
        return Consumer(
            {
                "bootstrap.servers": self.address,
                "group.id": f"{self.prefix}.{group}",
                "enable.partition.eof": True,
                "enable.auto.commit": False,
                "fetch.wait.max.ms": 10,
            }
        )

    def messages(self, topic):
        """All committed messages, partition by partition."""
        consumer, found, left = self.consumer(), [], PARTITIONS
        consumer.assign([TopicPartition(f"{self.prefix}.{topic}", n, -2) for n in range(left)])
        while left:
            message = consumer.poll(60)
            if message.error():
                assert message.error().code() == KafkaError._PARTITION_EOF
                consumer.pause([TopicPartition(message.topic(), message.partition())])
                left -= 1
            else:
                found.append(message)
        consumer.close()
        return sorted(found, key=lambda one: (one.partition(), one.offset()))

    def read(self, topic):
        """By key, its values in order."""
        by_key = {}
        for message in self.messages(topic):
            key = message.key() and message.key().decode()
            by_key.setdefault(key, []).append(message.value() and json.loads(message.value()))
        return by_key
