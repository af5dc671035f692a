"""Fits the weights of terms.

The unknowns are a weight for each word and each embedding dimension; a term's weight is its prior
plus theirs.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.counts import numbered, positions
from photolore.methods.ridge import tables
from photolore.methods.ridge.evidence import (
    Cohort,
    Evidence,
    TermCounts,
    Terms,
    half_of_pairs,
    term_limit,
)
from photolore.methods.ridge.head import Head
from photolore.methods.ridge.options import Options
from photolore.methods.ridge.solver import Matrix, conjugate_gradients, left_out
from photolore.methods.ridge.tables import EVERY, TERM_SCALE
from photolore.methods.ridge.terms import Meanings, TermBank
from photolore.methods.ridge.words import WordWeights, for_pooling, pooled, strength, word_features
from photolore.words.embedding import WIDTH as EMBEDDING_WIDTH

# Large tables get fewer steps, down to the least, to keep a fit within about this many products.
_PRODUCTS, _LEAST_STEPS, _MOST_STEPS = 1_600_000_000, 8, 25
_THREADS, _CONCEPTS_PER_SOLVE = 2, 64
# A few photos that all show one concept say little about how common it is.
_BASE_RATE_PHOTOS = 20


@dataclass
class WordFit:
    weights: WordWeights
    sums: NDArray[np.float32]
    """For each photo of the sample and each concept, as if that photo had not been learned."""
    strongest: NDArray[np.float32]


def fit_words(evidence: Evidence, bank: TermBank, options: Options) -> WordFit:
    limit = min(options.max_terms, term_limit(len(evidence.vocabulary)))
    listed, reviewed = evidence.commonest_terms(limit), Terms.of(evidence.verdicts.examples)
    terms = [*listed, *sorted({EVERY, *reviewed.names}.difference(listed))[:limit]]
    row_of, cohorts = numbered(terms), list(evidence.cohorts())

    def half_of(cohort: Cohort) -> sparse.csr_array:
        pairs = evidence.parts(tables.TAG_TAG, cohort.judged_sets)
        return half_of_pairs(pairs, row_of, TERM_SCALE, np.float32)

    odds = np.zeros(evidence.sample.shown.shape, np.float32)
    strongest = np.zeros_like(odds)
    # Nearly all of the threads' work is matrix products, which need no GIL.
    with ThreadPoolExecutor(_THREADS, "fit") as threads:
        first_half = threads.submit(half_of, cohorts[0])
        problem = _Problem(evidence, reviewed, bank.meanings(bank.rows(terms)), row_of, options)
        sample = _Sample(evidence, bank, row_of)
        for cohort in cohorts:
            blocks = list(evidence.term_counts(cohort, row_of, _CONCEPTS_PER_SOLVE))
            half = first_half.result() if cohort is cohorts[0] else half_of(cohort)
            gram = problem.gram(half, len(cohort.columns))
            solving = [threads.submit(problem.solve, gram, counted) for counted in blocks]
            odds[:, cohort.columns] = gram.head.odds(sample.solved_rows)[:, None]
            for counted, solved in zip(blocks, solving, strict=True):
                strongest[:, counted.columns] = problem.count_strengths(counted, sample)
                solved.result()
    fitted = sample.rows @ problem.weights.weights(sample.meanings, options.enrichment)
    return WordFit(problem.weights, left_out(fitted, evidence.sample.shown, odds), strongest)


@dataclass
class _Gram:
    """One cohort's XᵀX, which is `half` plus its transpose."""

    half: sparse.csr_array
    head: Head
    steps: int
    """The most that conjugate gradients may take."""


class _Sample:
    """The calibration sample's X, over its own terms and over those that are solved for."""

    def __init__(self, evidence: Evidence, bank: TermBank, row_of: dict[str, int]) -> None:
        terms, self.labeled = evidence.sample_terms, evidence.sample
        self.rows, self.meanings = terms.rows, bank.meanings(bank.rows(terms.names))
        self.solved_row, self.solved_rows = positions(terms.names, row_of), terms.over(row_of)


class _Problem:
    def __init__(
        self,
        evidence: Evidence,
        reviewed: Terms,
        meanings: Meanings,
        row_of: dict[str, int],
        options: Options,
    ) -> None:
        self._evidence, self._meanings, self._row_of = evidence, meanings, row_of
        self._penalty, concepts = options.penalty, len(evidence.vocabulary)
        forms = set(chain.from_iterable(meanings.forms)) if options.enrichment else set()
        words = [*row_of, *sorted(forms.difference(row_of))]
        self.weights = WordWeights(
            words,
            np.zeros((len(words), concepts), np.float32),
            np.zeros((EMBEDDING_WIDTH, concepts), np.float32),
            meanings.matches.copy(),
        )
        self._words = word_features(meanings, self.weights.feature_of, options.enrichment)
        embeddings = meanings.embeddings
        self._embeddings = embeddings if options.enrichment else np.zeros_like(embeddings)
        self._reviewed = reviewed.over(self._row_of)

    def _to_terms(self, unknowns: Matrix) -> Matrix:
        by_term: Matrix = self._words @ unknowns[:-EMBEDDING_WIDTH]
        by_term += self._embeddings @ unknowns[-EMBEDDING_WIDTH:]
        return by_term

    def _to_unknowns(self, by_term: Matrix) -> Matrix:
        return np.concatenate([self._words.T @ by_term, self._embeddings.T @ by_term])

    def gram(self, half: sparse.csr_array, concepts: int) -> _Gram:
        affordable = _PRODUCTS // max(1, half.nnz * concepts)
        steps = min(max(affordable, _LEAST_STEPS), _MOST_STEPS)
        return _Gram(half, Head(half, self._words, self._embeddings, self._penalty), steps)

    def solve(self, gram: _Gram, counted: TermCounts) -> None:
        """Fill in some concepts' weights."""
        half, head, columns = gram.half, gram.head, counted.columns
        reviewed, verdicts = self._reviewed, self._evidence.verdicts
        asked = verdicts.judged[:, columns]

        def gram_times(by_term: Matrix) -> Matrix:
            with ThreadPoolExecutor(1, "fit") as beside:
                other_half = beside.submit(half.T.dot, by_term)
                product: Matrix = half @ by_term
            product += other_half.result()
            if reviewed.nnz:
                product += reviewed.T @ (asked * (reviewed @ by_term))
            return product

        def times(unknowns: Matrix) -> Matrix:
            product = self._to_unknowns(gram_times(self._to_terms(unknowns)))
            product += self._penalty * unknowns
            return product

        targets = counted.sums + reviewed.T @ (verdicts.shown[:, columns] & asked)
        unexplained = self._to_unknowns(targets - gram_times(self._meanings.prior.take(columns, 1)))
        # Most of the error lies in the commonest words. A step on those alone saves about eight.
        stages = [(head.divide_words, 1), (head.roughly_divide, gram.steps)]
        solution = conjugate_gradients(times, unexplained, stages)
        self.weights.by_word[:, columns] = solution[:-EMBEDDING_WIDTH]
        self.weights.by_embedding[:, columns] = solution[-EMBEDDING_WIDTH:]

    def count_strengths(self, counted: TermCounts, sample: _Sample) -> NDArray[np.float32]:
        """Fill in some concepts' strengths. Returns each sampled photo's strongest, left out."""
        evidence, columns, row_of = self._evidence, counted.columns, self._row_of
        asked, has_term = evidence.verdicts.judged[:, columns], self._reviewed.sign().T
        shown, uses = counted.shown, counted.uses
        base_rates = shown[row_of[EVERY]] / (uses[row_of[EVERY]] + _BASE_RATE_PHOTOS)
        base_rates = np.minimum(base_rates, np.float32(0.99))
        shown = shown + has_term @ (evidence.verdicts.shown[:, columns] & asked)
        judged = uses + has_term @ asked
        strengths = strength(self._meanings.matches.take(columns, 1), shown, judged, base_rates)
        strengths[row_of[EVERY]] = 0
        self.weights.strengths[:, columns] = strengths

        # A term's strength without one photo depends only on whether that photo shows the concept.
        matches, at = sample.meanings.matches.take(columns, 1), sample.solved_row
        is_counted = ((at >= 0) & (at != row_of[EVERY]))[:, None]
        others = np.maximum(judged[at] - 1, 0) * is_counted
        without = [
            sample.rows.sign()
            @ for_pooling(
                strength(matches, np.clip(shown[at] - own, 0, others), others, base_rates)
            )
            for own in (1, 0)
        ]
        return pooled(np.where(sample.labeled.shown[:, columns], *without))
