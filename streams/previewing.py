"""Fetches a few recent events, to show what is made of them. It writes and creates nothing."""

from photolore.errors import UsageError
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from photolore.streams.records import Record
from photolore.streams.topic_reader import open_reader

# Transactions' markers and compaction leave offsets that hold no event.
_SPARE_OFFSETS = 100


async def recent_records(connection: Connection, count: int) -> list[tuple[Record, Record | None]]:
    """The newest of each mapped topic, each with what a worker would see. None if it is skipped."""
    pairs: list[tuple[Record, Record | None]] = []
    names = connection.topics
    async with open_cluster(connection, ()) as cluster:
        await cluster.find_topics(list(names.site.values()) or names.inputs)
        if missing := [name for name in names.site.values() if name not in cluster.topics]:
            raise UsageError(f"there is no topic {missing[0]}, or this login may not see it")
        for topic in cluster.topics:
            firsts, ends = await cluster.beginnings(topic), await cluster.ends(topic, stable=True)
            starts = {one: max(firsts[one], ends[one] - count - _SPARE_OFFSETS) for one in ends}
            async with open_reader(cluster, topic, starts, as_sent=True) as reader:
                found = [record async for records in reader.until(ends) for record in records]
            for record in sorted(found, key=lambda one: (one.timestamp, one.offset))[-count:]:
                pairs.append((record, next(iter(cluster.formats.read_now([record])), None)))
    return pairs
