"""Changes a running group from outside: its vocabulary, its settings and what it has learned."""

from collections.abc import Sequence

from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.streams import sharing
from photolore.streams.cluster import open_cluster
from photolore.streams.connection import Connection
from photolore.streams.forgetting import forgetting
from photolore.streams.group import open_group
from photolore.streams.sending import open_sender
from photolore.vocabulary.model import Vocabulary


async def group_vocabulary(connection: Connection) -> Vocabulary | None:
    """The group's vocabulary, or None if it has none yet."""
    async with (
        open_cluster(connection) as cluster,
        open_sender(cluster) as sender,
        open_group(cluster, sender) as group,
    ):
        return group.revisions[-1].vocabulary if group.revisions else None


async def change_vocabulary(connection: Connection, vocabulary: Vocabulary) -> Vocabulary | None:
    """Give the group a vocabulary, which its workers take up at once. Returns the one before."""
    async with (
        open_cluster(connection) as cluster,
        open_sender(cluster) as sender,
        open_group(cluster, sender) as group,
    ):
        before = group.revisions[-1].vocabulary if group.revisions else None
        await group.revise(vocabulary)
        return before


async def change_settings(connection: Connection, change: SettingsChange) -> GroupSettings:
    """Change the group's settings, which its workers take up at once. Returns the new ones."""
    async with (
        open_cluster(connection) as cluster,
        open_sender(cluster) as sender,
        open_group(cluster, sender) as group,
    ):
        return await sharing.change(group, change)


async def forget_photos(connection: Connection, ids: Sequence[str]) -> None:
    """Have every worker unlearn photos. Returns once that is durable."""
    topics = [connection.topics.labeled, connection.topics.reference]
    async with open_cluster(connection, topics) as cluster, open_sender(cluster) as sender:
        await sender.send(await forgetting(cluster, ids))


async def withdraw_batch(connection: Connection, name: str) -> None:
    """Have every worker take out the labels that a batch has sent so far."""
    async with (
        open_cluster(connection) as cluster,
        open_sender(cluster) as sender,
        open_group(cluster, sender) as group,
    ):
        await group.withdraw(name)
