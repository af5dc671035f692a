"""Finds every mistake in a vocabulary, including those that do not keep it from loading."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from photolore.vocabulary.source import Mistake, Source, alias_of, spelling_of
from photolore.vocabulary.structure import structural_mistakes

MOST_MISTAKES = 100


def find_mistakes(source: Source, is_sense: Callable[[str], bool]) -> list[Mistake]:
    """In order of line. `is_sense` says whether WordNet has a sense, such as `dog.n.01`."""
    found = chain(
        source.mistakes,
        structural_mistakes(source),
        _unknown_senses(source, is_sense),
        _doubtful_words(source),
        _shared_former_ids(source),
        _lonely_groups(source),
        _empty_groupings(source),
    )
    return sorted(islice(found, MOST_MISTAKES), key=lambda mistake: mistake.line)


def _unknown_senses(source: Source, is_sense: Callable[[str], bool]) -> Iterator[Mistake]:
    for position, concept in enumerate(source.vocabulary.concepts):
        for sense in concept.senses:
            if not is_sense(sense):
                text = f"WordNet 3.0 has no sense {sense!r}; senses are written as dog.n.01"
                yield Mistake(source.line(position, "senses"), text, fatal=False)


def _doubtful_words(source: Source) -> Iterator[Mistake]:
    owners: dict[str, str] = {}
    for position, concept in enumerate(source.vocabulary.concepts):
        aliases = list(map(spelling_of, concept.aliases or (alias_of(concept.id),)))
        for alias in aliases:
            owner = owners.setdefault(alias, concept.id)
            if spelling_of(owner) != spelling_of(concept.id):
                text = f"{owner!r} and {concept.id!r} share the alias {alias!r}; give it to one"
                yield Mistake(source.line(position, "aliases"), text, fatal=False)
        certain = {*aliases, *map(spelling_of, concept.synonyms)}
        for word in concept.related:
            if spelling_of(word) in certain:
                text = f"{word!r} both names {concept.id!r} and is only related to it; keep one"
                yield Mistake(source.line(position, "related"), text, fatal=False)


def _shared_former_ids(source: Source) -> Iterator[Mistake]:
    heirs: dict[str, str] = {}
    for position, concept in enumerate(source.vocabulary.concepts):
        for former in concept.formerly:
            if (heir := heirs.setdefault(former, concept.id)) != concept.id:
                text = f"only one of {heir!r} and {concept.id!r} can inherit {former!r}'s labels"
                yield Mistake(source.line(position, "formerly"), text, fatal=False)


def _empty_groupings(source: Source) -> Iterator[Mistake]:
    concepts = source.vocabulary.concepts
    broader = {name for concept in concepts for name in concept.broader}
    for position, concept in enumerate(concepts):
        if concept.grouping and concept.id not in broader:
            text = f"the grouping {concept.id!r} is never given; make it another's 'broader'"
            yield Mistake(source.line(position, "grouping"), text, fatal=False)


def _lonely_groups(source: Source) -> Iterator[Mistake]:
    for position, group in enumerate(source.vocabulary.exclusive):
        if len(group) < 2:
            text = "an exclusive group needs two concepts or more, as in [indoor, outdoor]"
            yield Mistake(source.line(position, "exclusive"), text, fatal=False)
