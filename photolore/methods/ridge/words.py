"""The part of the model that judges terms: from a term's meaning to its say on each concept."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.learning.counts import numbered, positions
from photolore.methods.ridge.terms import Meanings
from photolore.words.embedding import WIDTH

_FORM_WEIGHT = 0.7
_PHOTOS_NO_MATCH_IS_WORTH = 1.0
_PHOTOS_A_MATCH_ADDS = 4.0
POOLING_SQUARINGS = 3
"""A photo's strongest term is found as the 8-norm over its terms, so by a sum, like the rest."""


def word_features(meanings: Meanings, feature_of: dict[str, int], enrich: bool) -> sparse.csr_array:
    """Terms by words: each term is itself, and in part its other forms."""
    forms = meanings.forms if enrich else [()] * len(meanings.terms)
    sizes = np.fromiter(map(len, forms), np.int32, len(forms)) + 1
    bounds = np.zeros(len(forms) + 1, np.int32)
    np.cumsum(sizes, out=bounds[1:])
    values = (_FORM_WEIGHT / np.sqrt(np.maximum(sizes - 1, 1))).astype(np.float32).repeat(sizes)
    values[bounds[:-1]] = 1
    columns = np.empty(len(values), np.int32)
    columns[values < 1] = positions(list(chain.from_iterable(forms)), feature_of)
    columns[bounds[:-1]] = positions(meanings.terms, feature_of)
    cells = values * (columns >= 0), np.maximum(columns, 0), bounds
    features = sparse.csr_array(cells, (len(forms), len(feature_of)))
    features.eliminate_zeros()
    return features


def strength(
    matches: NDArray[np.float32],
    shown: NDArray[np.float32],
    judged: NDArray[np.float32],
    base_rates: NDArray[np.float32],
) -> NDArray[np.float32]:
    """How sure one term alone makes a concept: its match, corrected by the photos that had it."""
    return updated_strength(matches, worth_of_match(matches, judged), shown, judged, base_rates)


def updated_strength(
    before: NDArray[np.float32],
    worth: NDArray[np.float32],
    shown: NDArray[np.float32],
    judged: NDArray[np.float32],
    base_rates: NDArray[np.float32],
) -> NDArray[np.float32]:
    """A strength that was `worth` so many photos, after the `judged` ones too."""
    beyond_chance = (shown - judged * base_rates) / (1 - base_rates)
    return np.maximum((worth * before + beyond_chance) / (worth + judged), 0)


def worth_of_match(
    matches: NDArray[np.float32], judged: NDArray[np.float32]
) -> NDArray[np.float32]:
    """For how many photos a term's match counts, beside the `judged` ones that had the term."""
    # One photo is a coincidence, but three of four should give the concept.
    caution = _PHOTOS_NO_MATCH_IS_WORTH / np.sqrt(np.maximum(judged, 1), dtype=np.float32)
    return caution + _PHOTOS_A_MATCH_ADDS * matches


def for_pooling(strengths: NDArray[np.float32]) -> NDArray[np.float32]:
    # Powers of tiny strengths would be subnormal, which the CPU adds a hundred times slower.
    powers = np.where(strengths < 0.01, np.float32(0), strengths)
    for _ in range(POOLING_SQUARINGS):
        powers *= powers
    return powers


def pooled(sums: NDArray[np.float32]) -> NDArray[np.float32]:
    strongest = np.minimum(sums, 1)
    for _ in range(POOLING_SQUARINGS):
        np.sqrt(strongest, out=strongest)
    return strongest


@dataclass
class Hints:
    """What unlabeled photos say of their common terms. Terms by concepts, added to the prior."""

    terms: list[str]
    weights: NDArray[np.float32]
    uses: NDArray[np.float32]
    """By term: how many of those photos have it."""

    @cached_property
    def row_of(self) -> dict[str, int]:
        return numbered(self.terms)

    def prior(self, meanings: Meanings) -> NDArray[np.float32]:
        if not self.terms:
            return meanings.prior
        rows = positions(meanings.terms, self.row_of)
        return meanings.prior + self.weights[rows] * (rows >= 0)[:, None]


@dataclass
class WordWeights:
    """What was learned about terms. Arrays have a column for each concept."""

    words: list[str]
    """The terms that were solved over, then their other forms."""
    by_word: NDArray[np.float32]
    by_embedding: NDArray[np.float32]
    strengths: NDArray[np.float32]
    """A row for each term that was solved over."""
    uses: NDArray[np.float32]
    """For each of those: how many labeled photos have it."""
    hints: Hints

    @classmethod
    def untaught(cls, concepts: int) -> "WordWeights":
        none, by_embedding = (np.zeros((rows, concepts), np.float32) for rows in (0, WIDTH))
        uses = np.zeros(0, np.float32)
        return cls([], none, by_embedding, none, uses, Hints([], none, uses))

    @cached_property
    def feature_of(self) -> dict[str, int]:
        return numbered(self.words)

    def weights(self, meanings: Meanings, enrich: bool) -> NDArray[np.float32]:
        if not self.words:
            return self.hints.prior(meanings)
        learned = word_features(meanings, self.feature_of, enrich) @ self.by_word
        return self.hints.prior(meanings) + learned + meanings.embeddings @ self.by_embedding

    def uses_of(self, terms: list[str]) -> NDArray[np.float32]:
        """On how many photos, labeled or not, the fit saw each term."""
        seen = np.zeros(len(terms), np.float32)
        for row_of, uses in ((self.feature_of, self.uses), (self.hints.row_of, self.hints.uses)):
            rows = positions(terms, row_of)
            [counted] = np.nonzero((rows >= 0) & (rows < len(uses)))
            seen[counted] += uses[rows[counted]]
        return seen

    def strengths_of(self, meanings: Meanings) -> NDArray[np.float32]:
        rows = positions(meanings.terms, self.feature_of)
        counted = (rows >= 0) & (rows < len(self.strengths))
        strengths = meanings.matches.copy()
        strengths[counted] = self.strengths[rows[counted]]
        return strengths
