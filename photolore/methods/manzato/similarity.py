"""Resnik and Wu-Palmer similarity of WordNet's nouns, with the values that NLTK gives."""

from functools import cache, lru_cache

from photolore.methods.manzato.nouns import information, name_of, noun

Senses = tuple[int, ...]


def resnik(one: Senses, other: Senses) -> float:
    """The best over the pairs of their senses. Both must have one."""
    return max(map(information, _classes(one) & _classes(other)))


@lru_cache(100_000)
def wu_palmer(one: int, other: int) -> float:
    if one == other:
        return 1.0  # NLTK puts some senses at less than 1 from themselves
    shared = _steps_up(one).keys() & _steps_up(other).keys()
    level = max(map(_least_depth, shared))
    lowest = [sense for sense in shared if _least_depth(sense) == level]
    subsumer = one if one in lowest else min(lowest, key=name_of) if lowest[1:] else lowest[0]
    depth = _greatest_depth(subsumer) + 1
    return 2 * depth / (2 * depth + _distance(one, subsumer) + _distance(other, subsumer))


def _distance(sense: int, ancestor: int) -> int:
    """The shortest way may pass above the ancestor."""
    own = _steps_up(sense)
    return min([own[above] + steps for above, steps in _steps_up(ancestor).items()])


@lru_cache(20_000)
def _classes(senses: Senses) -> frozenset[int]:
    return frozenset().union(*map(_steps_up, senses))


@lru_cache(20_000)
def _steps_up(sense: int) -> dict[int, int]:
    """The sense and all above it, each with the fewest steps to it."""
    found = {sense: 0}
    for parent in noun(sense).parents:
        for above, steps in _steps_up(parent).items():
            if steps < found.get(above, steps + 1):
                found[above] = steps + 1
    return found


@cache
def _least_depth(sense: int) -> int:
    return 1 + min(map(_least_depth, noun(sense).parents), default=-1)


@cache
def _greatest_depth(sense: int) -> int:
    return 1 + max(map(_greatest_depth, noun(sense).parents), default=-1)
