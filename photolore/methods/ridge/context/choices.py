"""Chooses among each ambiguous term's meanings by the photo's other terms."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from photolore.methods.ridge.context.clues import ClueSums, ClueTable
from photolore.methods.ridge.context.screening import Contenders, Screen
from photolore.methods.ridge.context.uses import ContextChanges, Integers, Uses
from photolore.methods.ridge.growing import Growing, GrowingLists
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.matching import BROADER_STRENGTH
from photolore.vocabulary.model import Vocabulary
from photolore.words.choices import MOST_CHOICES, Choice, contenders
from photolore.words.concepts import CHANCES, KIND, STRENGTHS, ConceptIndex, strength_of
from photolore.words.embedding import unit
from photolore.words.lexicon import VECTOR_WIDTH, lexicon
from photolore.words.reading import Reading

# A meaning's log-odds rise with its nearness to the other terms, a cosine, and with each sign.
_PER_NEARNESS, _PER_SIGN, _MOST_SIGNS = 16.0, 5.0, 2.0
_NEAR_FROM, _NAMED_NEAR_FROM = 0.14, 0.03
_AS_USUAL = 0.5
"""A definition misses much that goes with a named concept, as racing does with `horse`."""
_DOUBT_PER_LENGTH, _MOST_DOUBT = 0.06, 0.14
"""A sense that only WordNet ties to a concept loses where many terms are there and none is near."""
_NEVER_DOUBTED = 0.94
_LEAST_CHANGE = 0.04

_CHOICE = [
    *((name, np.int32) for name in ("vector", "place", "sign")),
    *((name, np.float32) for name in ("chance", "near_from", "needs_support")),
    *((name, np.float32) for name in ("own_nearness", "own_sign")),  # the term's share of the sums
]
_MATCH = [
    ("column", np.int32),
    *((name, np.float32) for name in ("read", "alone", "most")),
    ("given_by", bool, MOST_CHOICES),
    ("is_own", bool),
]


class ChoiceTable:
    def __init__(self, vocabulary: Vocabulary, concepts: ConceptIndex) -> None:
        self._ancestors, self._concepts = vocabulary.ancestors, concepts
        self._clues, self._screen = ClueTable(), Screen()
        self._vectors = Growing(VECTOR_WIDTH, np.float32)
        self._choices, self._matches = GrowingLists(_CHOICE), GrowingLists(_MATCH)

    def extend(self, readings: Sequence[Reading], tokens: Mapping[str, Sequence[int]]) -> None:
        """`tokens` are those of the readings' terms."""
        clues = self._clues.extend(readings, tokens)
        ambiguous = {row: one.choices for row, one in enumerate(readings) if one.choices}
        if not ambiguous:
            self._choices.extend(len(readings), {})
            self._matches.extend(len(readings), {})
            self._screen.extend(clues)
            return
        choices = [choice for some in ambiguous.values() for choice in some]
        rows = np.array([row for row, some in ambiguous.items() for _ in some], np.intp)
        own = clues[rows] * np.array([readings[row].is_own_clue for row in rows], bool)[:, None]
        vectors = self._vectors_of(choices, own[:, :VECTOR_WIDTH])
        nearness = np.vecdot(vectors, own[:, :VECTOR_WIDTH]).tolist()

        records: dict[int, list[tuple[Any, ...]]] = {row: [] for row in ambiguous}
        for at, (row, choice) in enumerate(zip(rows.tolist(), choices, strict=True)):
            records[row].append(
                (
                    *(len(self._vectors.rows) + at, len(records[row]), choice.sign, choice.chance),
                    _NEAR_FROM if choice.named is None else _NAMED_NEAR_FROM,
                    choice.needs_support,
                    *(nearness[at], own.item(at, VECTOR_WIDTH + choice.sign)),
                )
            )
        self._vectors.extend(vectors)
        self._choices.extend(len(readings), records)
        matches = {row: list(self._matches_of(readings[row])) for row in ambiguous}
        self._matches.extend(len(readings), matches)

        self._screen.extend(clues, _to_screen(readings, vectors))

    def _vectors_of(self, choices: list[Choice], own_topics: Floats) -> Floats:
        vectors = lexicon().vectors_of([choice.sense for choice in choices])
        named = {at: choice.named for at, choice in enumerate(choices) if choice.named is not None}
        if named:
            concepts = self._concepts.vectors_of(list(named.values()))
            vectors[list(named)] += _AS_USUAL * (own_topics[list(named)] + concepts)
        return unit(vectors)

    def _matches_of(self, reading: Reading) -> Iterator[tuple[Any, ...]]:
        read = self._with_broader({match.column: match.strength for match in reading.matches})
        gives = [self._with_broader(choice.gives) for choice in reading.choices]
        for column in sorted(set().union(*gives)):
            given_by = [column in one for one in gives]
            most = max(one.get(column, 0) for one in (read, *gives))
            chance = sum(choice.chance for choice in compress(reading.choices, given_by))
            yield (
                *(column, read.get(column, 0), min(most, strength_of(chance)), most),
                given_by + [False] * (MOST_CHOICES - len(given_by)),
                any(column in choice.gives for choice in reading.choices),
            )

    def _with_broader(self, strengths: dict[int, float]) -> dict[int, float]:
        found = strengths.copy()
        for column, strength in strengths.items():
            for broader in self._ancestors[column]:
                found[broader] = max(found.get(broader, 0), strength * BROADER_STRENGTH)
        return found

    def changes(self, uses: Uses) -> ContextChanges | None:
        passed = self._screen.passed(uses)
        if not len(passed):
            return None
        rows = uses.terms.take(passed)
        photos = uses.photos.take(passed)
        is_first = np.diff(photos, prepend=-1) > 0
        clues = self._clues.sums(uses, photos[is_first])
        chances = self._chances(rows, is_first.cumsum() - 1, clues)
        owners, matches = self._matches.of(rows)
        chance = np.vecdot(chances.take(owners, 0), matches["given_by"])
        now = np.minimum(np.interp(chance, CHANCES, STRENGTHS).astype(np.float32), matches["most"])
        [moved] = (np.abs(now - matches["alone"]) > _LEAST_CHANGE).nonzero()
        now, matches = now[moved], matches.take(moved)
        read = matches["read"]
        now = np.where(now < matches["alone"], np.minimum(read, now), np.maximum(read, now))
        return ContextChanges(
            passed[owners[moved]], matches["column"], read, now, matches["is_own"]
        )

    def _chances(self, rows: Integers, photos: Integers, clues: ClueSums) -> Floats:
        """Terms by choices. `photos` has each term's row of `clues`, which hold its own too."""
        uses, choices = self._choices.of(rows)
        photos, vectors = photos.take(uses), self._vectors.rows.take(choices["vector"], 0)
        lengths = clues.lengths.take(photos)
        nearness = (np.vecdot(clues.topics[photos], vectors) - choices["own_nearness"]) / lengths
        doubt = np.minimum((lengths - 1) * _DOUBT_PER_LENGTH, _MOST_DOUBT)
        support = np.maximum(nearness - choices["near_from"], -doubt * choices["needs_support"])
        signs = (clues.signs[photos, choices["sign"]] - choices["own_sign"]).clip(-1, _MOST_SIGNS)
        odds = choices["chance"] * np.exp(_PER_NEARNESS * support + _PER_SIGN * signs)
        chances = np.zeros((len(rows), MOST_CHOICES), np.float32)
        chances[uses, choices["place"]] = odds / np.bincount(uses, odds).take(uses)
        return chances


def _to_screen(readings: Sequence[Reading], vectors: Floats) -> Contenders:
    found, doubted, at = [], [], 0
    for row, reading in enumerate(readings):
        if choices := reading.choices:
            is_sure = any(match.strength >= KIND for match in reading.matches)
            for place, choice in compress(enumerate(choices, at), contenders(choices)):
                found.append((row, place, choice.sign, is_sure or not choice.gives))
            if 0.5 < sum(one.chance for one in choices if one.needs_support) < _NEVER_DOUBTED:
                doubted.append(row)
            at += len(choices)
    rows, places, signs, is_rival = np.array(found, np.intp).reshape(-1, 4).T
    return Contenders(rows, vectors[places], signs, is_rival > 0, np.array(doubted, np.intp))
