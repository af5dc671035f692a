"""Which of a word's senses a tag means."""

from collections.abc import Iterator
from itertools import groupby
from math import exp

from photolore.words.compiling.wordnet_files import Nouns, Use
from photolore.words.embedding import embed

# WordNet counted its senses in books and newspapers. Tags lean to what can be seen.
_VISIBILITY = {
    "noun.animal": 7.0,
    "noun.plant": 5.0,
    "noun.object": 5.0,
    "noun.artifact": 5.0,
    "noun.food": 5.0,
    "noun.phenomenon": 5.0,
    "noun.Tops": 5.0,
    "noun.body": 3.0,
    "noun.substance": 3.0,
    "noun.person": 2.0,
    "noun.location": 2.0,
    "noun.time": 2.0,
    "noun.event": 2.0,
}
_NAME_WEIGHTS = {"noun.location": 12.0, "noun.person": 1.0}
_VERB_WEIGHT = 0.15
_OTHER_WEIGHT = 2.0
_SELDOM = 0.25
_SHARPNESS = 7.0
_COMMON = 25
_BATCH = 2000

_Choice = tuple[str, int, str]
"""A lemma, the position of one of its uses, and that use's sense."""


def sense_weights(
    uses: dict[str, list[Use]], nouns: Nouns, frequencies: dict[str, int]
) -> dict[str, list[float]]:
    """For each use of each lemma, how likely a tag is to mean it, beside the lemma's others."""
    weights = {
        lemma: [_weight(use, nouns) for use in found] if len(found) > 1 else [1.0]
        for lemma, found in uses.items()
    }
    choices = [
        (lemma, at, use.sense)
        for lemma, found in uses.items()
        if len(found) > 1 and frequencies.get(lemma, 0) >= _COMMON
        for at, use in enumerate(found)
        if use.sense[0] == "n"
    ]
    # Most senses were never counted. An embedding knows which of them people write about.
    for lemma, found in groupby(zip(choices, _likeness(choices, nouns), strict=True), _lemma):
        factors = {at: exp(_SHARPNESS * alike) for (_, at, _), alike in found}
        own = weights[lemma]
        scale = sum(own[at] for at in factors) / sum(own[at] * f for at, f in factors.items())
        for at, factor in factors.items():
            own[at] *= factor * scale
    return weights


def _lemma(scored: tuple[_Choice, float]) -> str:
    return scored[0][0]


def _likeness(choices: list[_Choice], nouns: Nouns) -> Iterator[float]:
    """How near each lemma's embedding is to that of the sense's description."""
    for start in range(0, len(choices), _BATCH):
        batch = choices[start : start + _BATCH]
        words = embed([lemma for lemma, _, _ in batch])
        senses = embed([_description(lemma, sense, nouns) for lemma, _, sense in batch])
        yield from (words * senses).sum(axis=1).tolist()


def _weight(use: Use, nouns: Nouns) -> float:
    weight = (use.times_seen + 1 / use.number) ** 0.8 / use.number**0.5
    if use.sense[0] != "n":
        return weight * (_VERB_WEIGHT if use.sense[0] == "v" else _OTHER_WEIGHT)
    if nouns.links[use.sense].is_name:
        return weight * _NAME_WEIGHTS.get(use.kind, _OTHER_WEIGHT)
    # An `oak` is a tree before it is timber, a `fox` no pelt and a `trout` no dish.
    is_material = any(nouns.is_a(use.sense, material, steps=1) for material in ("wood", "fur"))
    if use.kind == "noun.food" and any(nouns.is_a(use.sense, dish) for dish in ("fish", "seafood")):
        return weight * _SELDOM
    seldom = _SELDOM if is_material or use.sense in nouns.marked else 1.0
    return weight * seldom * _VISIBILITY.get(use.kind, 1.0)


def _description(lemma: str, sense: str, nouns: Nouns) -> str:
    classes = [nouns.lemmas[other][0] for other in sorted(nouns.above(sense, 2) - {sense})]
    text = " ".join([*nouns.lemmas[sense], *classes, nouns.glosses[sense]]).replace("_", " ")
    return " ".join(word for word in text.split()[:24] if lemma not in word.lower())
