"""Kafka: topics, events in and out, and the local broker."""
