"""A separate service that keeps a concept search index of Photolore's annotations in SQLite.

    python examples/search_index.py follow
    python examples/search_index.py search sky clouds

Each update replaces all of its photo's rows, so repeats, re-annotation and withdrawals need no
code of their own. The position in the topic is saved in the same transaction as the rows, so
the service can be killed at any moment.
"""

import asyncio
import json
import sqlite3
from contextlib import closing, suppress

import click

from photolore.client import Client, Page, PositionLost
from photolore.errors import PhotoloreError

TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS shows (
    photo TEXT, concept TEXT, score REAL, PRIMARY KEY (photo, concept)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_concept ON shows (concept, score);
CREATE TABLE IF NOT EXISTS position (source TEXT PRIMARY KEY, next_offset INTEGER);
"""

index_option = click.option("--index", default="search-index.db", help="The SQLite file.")


def apply(index: sqlite3.Connection, page: Page) -> None:
    latest = {update.id: update.annotation for update in page.updates}
    rows = [
        (photo, concept.id, concept.score)
        for photo, annotation in latest.items()
        if annotation
        for concept in annotation.concepts
    ]
    with index:
        index.executemany("DELETE FROM shows WHERE photo = ?", zip(latest))
        index.executemany("INSERT OR REPLACE INTO shows VALUES (?, ?, ?)", rows)
        index.executemany("INSERT OR REPLACE INTO position VALUES (?, ?)", page.position.items())


async def keep_up(index: sqlite3.Connection, broker: str, prefix: str, to_end: bool) -> None:
    position = dict(index.execute("SELECT source, next_offset FROM position"))
    async with Client(broker, prefix) as client:
        async for page in client.pages(position or "beginning", to_end=to_end):
            apply(index, page)


@click.group()
def main() -> None:
    """A concept search index of Photolore's annotations."""


@main.command()
@index_option
@click.option("--broker", default="127.0.0.1:9092", envvar="PHOTOLORE_BROKER")
@click.option("--prefix", default="photos", envvar="PHOTOLORE_PREFIX")
@click.option("--to-end", is_flag=True, help="Stop once the index has caught up.")
def follow(index: str, broker: str, prefix: str, to_end: bool) -> None:
    """Keep the index up to date, until Ctrl-C."""
    try:
        with closing(sqlite3.connect(index)) as database, suppress(KeyboardInterrupt):
            database.executescript(TABLES)
            asyncio.run(keep_up(database, broker, prefix, to_end))
    except PositionLost as error:
        # Going on could leave withdrawn photos in the index for ever.
        raise click.ClickException(f"{error}: follow into a new --index.") from None
    except (PhotoloreError, sqlite3.Error) as error:
        raise click.ClickException(str(error)) from None


@main.command()
@click.argument("concepts", nargs=-1, required=True)
@index_option
@click.option("--limit", default=20, help="The most photos to list.")
def search(concepts: tuple[str, ...], index: str, limit: int) -> None:
    """List the photos that show all CONCEPTS, the surest first."""
    query = """
        SELECT photo, min(score) AS score FROM shows
        WHERE concept IN (SELECT value FROM json_each(?))
        GROUP BY photo HAVING count(*) = ? ORDER BY score DESC, photo LIMIT ?
    """
    try:
        with closing(sqlite3.connect(index)) as database:
            found = database.execute(query, (json.dumps(concepts), len(set(concepts)), limit))
            for photo, score in found:
                click.echo(json.dumps({"id": photo, "score": score}))
    except sqlite3.Error as error:
        raise click.ClickException(
            f"cannot search {index} ({error}). Run `follow` first."
        ) from None


if __name__ == "__main__":
    main()
