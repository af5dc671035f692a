"""Reads the bundled lists of topics and of names."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from photolore.words.lexicon import Topical
from photolore.words.lists import rows_of
from photolore.words.spelling import key_of


class ListedTopic(NamedTuple):
    sense: str
    """A WordNet sense's id, or else the topic's own name."""
    words: list[str]
    borrowed: list[str]


def read_topics(sense_named: Callable[[str], str]) -> list[ListedTopic]:
    def spaced(text: str) -> list[str]:
        return [word.replace("_", " ") for word in text.split()]

    return [
        ListedTopic(
            sense_named(name) if "." in name else name, spaced(words), spaced(" ".join(borrowed))
        )
        for name, words, *borrowed in rows_of("topics.txt")
    ]


def topical_words(topics: list[ListedTopic]) -> dict[str, Topical]:
    found: dict[str, Topical] = defaultdict(Topical)
    for topic in topics:
        for word in topic.words:
            found[key_of(word)].goes_with.append(topic.sense)
        for word in topic.borrowed:
            found[key_of(word)].borrowed_by.append(topic.sense)
    known = {topic.sense for topic in topics}
    for heading, names in rows_of("names.txt"):
        for name in names.split(","):
            found[key_of(name)].name = name
            found[key_of(name)].goes_with += {heading} & known
    return found
