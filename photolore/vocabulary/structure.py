"""How a vocabulary's concepts refer to each other, and the mistakes in that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import or_

from photolore.vocabulary.model import CUES
from photolore.vocabulary.source import Mistake, Source, nearest, spelling_of

MOST_CONCEPTS = 20_000
LONGEST_ID = 200
MOST_IMPLICATIONS = 1_000_000
"""Pairs of a concept and a broader one, however far up."""


def exclusive_groups(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, ...]]:
    """Pairs joined into groups whose members all exclude each other."""
    rivals: dict[str, set[str]] = defaultdict(set)
    for one, other in pairs:
        if one != other:
            rivals[one].add(other)
            rivals[other].add(one)
    ungrouped = {name: set(others) for name, others in rivals.items()}
    for name in sorted(rivals):
        while ungrouped[name]:
            group = {name, min(ungrouped[name])}
            for candidate in sorted(rivals[name]):
                if group <= rivals[candidate]:
                    group.add(candidate)
            for member in group:
                ungrouped[member] -= group
            yield tuple(sorted(group))


def structural_mistakes(source: Source) -> Iterator[Mistake]:
    """Lazily, as suggesting a name is slow in a large vocabulary and loading needs only one."""
    concepts = len(source.vocabulary)
    if not concepts and not source.mistakes:
        yield Mistake(0, "it has no concepts; list at least one")
    elif concepts > MOST_CONCEPTS:
        yield Mistake(0, f"it has {concepts:,} concepts, and the limit is {MOST_CONCEPTS:,}")
    else:
        yield from _bad_ids(source)
        yield from _unknown_names(source)
        yield from _hierarchy_mistakes(source)


def _bad_ids(source: Source) -> Iterator[Mistake]:
    first_of_id: dict[str, int] = {}
    first_of_key: dict[str, int] = {}
    first_of_uri: dict[str, int] = {}
    for position, concept in enumerate(source.vocabulary.concepts):
        line = source.line(position)
        first = first_of_id.setdefault(spelling_of(concept.id), position)
        key_owner = first_of_key.setdefault(concept.key or concept.id, position)
        if not 0 < len(concept.id) <= LONGEST_ID:
            yield Mistake(line, f"an id needs 1 to {LONGEST_ID} characters")
        elif any(character < " " for character in concept.id):
            yield Mistake(line, f"the id {concept.id!r} holds a control character; remove it")
        elif first != position:
            where = f" on line {source.line(first)}" if line else ""
            text = f"{concept.id!r} is already listed{where}; keep one of the two"
            yield Mistake(line, text, fatal=concept != source.vocabulary.concepts[first])
        elif key_owner != position:
            other = source.vocabulary.ids[key_owner]
            yield Mistake(line, f"{concept.id!r} and {other!r} share a 'key'; remove it")
        elif concept.uri and first_of_uri.setdefault(concept.uri, position) != position:
            other = source.vocabulary.ids[first_of_uri[concept.uri]]
            yield Mistake(line, f"{concept.id!r} and {other!r} share a 'uri'; give it to one")


def _unknown_names(source: Source) -> Iterator[Mistake]:
    vocabulary = source.vocabulary
    ids = vocabulary.column_of_id
    for position, concept in enumerate(vocabulary.concepts):
        for name in concept.broader:
            if name not in ids:
                yield Mistake(
                    source.line(position, "broader"),
                    f"{name!r}, given as broader than {concept.id!r}, is not a concept"
                    f"{nearest(name, ids.keys() - {concept.id})}",
                )
        if concept.cue and concept.cue not in CUES:
            text = f"unknown cue {concept.cue!r}{nearest(concept.cue, CUES)}"
            yield Mistake(source.line(position, "cue"), text)
    for position, group in enumerate(vocabulary.exclusive):
        for name in group:
            if name not in ids:
                text = f"{name!r}, in an exclusive group, is not a concept{nearest(name, ids)}"
                yield Mistake(source.line(position, "exclusive"), text)


def _contradictions(source: Source) -> Iterator[Mistake]:
    vocabulary = source.vocabulary
    broader = {name for concept in vocabulary.concepts for name in concept.broader}
    if not vocabulary.exclusive or not broader.issubset(vocabulary.ids):
        return
    groups_of: dict[str, list[int]] = {}
    for position, group in enumerate(vocabulary.exclusive):
        for name in group:
            groups_of.setdefault(name, []).append(position)
    for name, above in zip(vocabulary.ids, vocabulary.ancestors, strict=True):
        met: dict[int, str] = {}
        for implied in (name, *(vocabulary.ids[column] for column in above)):
            for position in groups_of.get(implied, ()):
                if (other := met.setdefault(position, implied)) != implied:
                    clash = f"both {other!r} and {implied!r}, which exclude each other"
                    if other == name:
                        clash = f"{implied!r}, and also excludes it"
                    text = f"{name!r} implies {clash}; change 'broader' or the exclusive group"
                    yield Mistake(source.line(position, "exclusive"), text)


def _hierarchy_mistakes(source: Source) -> Iterator[Mistake]:
    vocabulary = source.vocabulary
    broader = {each.id: each.broader for each in vocabulary.concepts}
    try:
        broadest_first = [
            one for one in TopologicalSorter(broader).static_order() if one in broader
        ]
    except CycleError as error:
        circle = error.args[1][::-1]
        yield Mistake(
            source.line(vocabulary.column_of_id[circle[0]], "broader"),
            f"'broader' runs in a circle ({' > '.join(circle)}); remove one of these links",
        )
        return
    # A bit for each concept implied, itself included: as lists, a long chain would take gigabytes.
    implied: dict[str, int] = {}
    for bit, name in enumerate(broadest_first):
        implied[name] = reduce(or_, (implied.get(one, 0) for one in broader[name]), 1 << bit)
    counts = {name: bits.bit_count() - 1 for name, bits in implied.items()}
    if (total := sum(counts.values())) > MOST_IMPLICATIONS:
        deepest = max(counts, key=counts.__getitem__)
        yield Mistake(
            source.line(vocabulary.column_of_id[deepest], "broader"),
            f"{deepest!r} implies {counts[deepest]:,} broader concepts, and all together imply"
            f" {total:,}; the limit is {MOST_IMPLICATIONS:,}, so make 'broader' less deep",
        )
    else:
        yield from _contradictions(source)
