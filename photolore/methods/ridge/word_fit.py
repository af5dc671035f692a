"""Fits the weights of terms.

The unknowns are a weight for each word and each embedding dimension; a term's weight is its prior
plus theirs. The commonest words and the embedding form the head of the system, which is inverted
exactly. That gives each photo's leverage, and makes conjugate gradients quick on the rest.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.counts import commonest, gather, numbered, positions
from photolore.methods.ridge import tables
from photolore.methods.ridge.evidence import Cohort, Evidence, Labeled, term_limit
from photolore.methods.ridge.options import Options
from photolore.methods.ridge.solver import Matrix, conjugate_gradients, inverse, left_out, odds_of
from photolore.methods.ridge.tables import EVERY, TERM_SCALE, term_rows
from photolore.methods.ridge.terms import Meanings, TermBank
from photolore.methods.ridge.words import WordWeights, for_pooling, pooled, strength, word_features
from photolore.words.embedding import WIDTH as EMBEDDING_WIDTH

_HEAD_WORDS = 1500
_HEAD_PAIRS, _HEAD_TERMS = 4_000_000, 3_000
# Large tables get fewer steps, down to the least, to keep a fit within about this many products.
_PRODUCTS, _LEAST_STEPS, _MOST_STEPS = 10_000_000_000, 10, 25
_PHOTOS_PER_STEP = 2_000
_CONCEPTS_PER_SOLVE = 64
# A few photos that all show one concept say little about how common it is.
_BASE_RATE_PHOTOS = 20


@dataclass
class WordFit:
    weights: WordWeights
    sums: NDArray[np.float32]
    """For each photo of the sample and each concept, as if that photo had not been learned."""
    strongest: NDArray[np.float32]


def fit_words(evidence: Evidence, bank: TermBank, options: Options) -> WordFit:
    concepts = len(evidence.vocabulary)
    limit = min(options.max_terms, term_limit(concepts))
    listed = commonest(evidence.parts(tables.USES), limit)
    reviewed, _ = _scaled_rows(evidence.verdicts)
    terms = [*listed, *sorted({EVERY, *reviewed}.difference(listed))[:limit]]
    meanings = bank.meanings(bank.rows(terms))
    forms = set(chain.from_iterable(meanings.forms)) if options.enrichment else set()
    all_words = [*terms, *sorted(forms.difference(terms))]
    weights = WordWeights(
        all_words,
        np.zeros((len(all_words), concepts), np.float32),
        np.zeros((EMBEDDING_WIDTH, concepts), np.float32),
        meanings.matches.copy(),
    )
    problem = _Problem(evidence, meanings, weights, options)
    sample = _Sample(evidence.sample, bank, problem.row_of)
    odds = np.zeros(evidence.sample.shown.shape, np.float32)
    strongest = np.zeros_like(odds)
    for cohort in evidence.cohorts():
        odds[:, cohort.columns] = problem.solve(cohort, sample.solved_rows)[:, None]
        strongest[:, cohort.columns] = problem.count_strengths(cohort, sample)
    fitted = sample.rows @ weights.weights(sample.meanings, options.enrichment)
    return WordFit(weights, left_out(fitted, evidence.sample.shown, odds), strongest)


class _Sample:
    """The calibration sample's X, over its own terms and over those that are solved for."""

    def __init__(self, labeled: Labeled, bank: TermBank, row_of: dict[str, int]) -> None:
        terms, self.rows = _scaled_rows(labeled)
        self.labeled, self.meanings = labeled, bank.meanings(bank.rows(terms))
        self.solved_row = positions(terms, row_of)
        self.solved_rows = _renumbered(self.rows, self.solved_row, len(row_of))


class _Problem:
    def __init__(
        self, evidence: Evidence, meanings: Meanings, weights: WordWeights, options: Options
    ) -> None:
        self._evidence, self._meanings, self._weights = evidence, meanings, weights
        self._penalty = options.penalty
        self.row_of = numbered(meanings.terms)
        self._words = word_features(meanings, weights.feature_of, options.enrichment)
        self._embeddings = meanings.embeddings * np.float32(options.enrichment)
        terms, rows = _scaled_rows(evidence.verdicts)
        self._reviewed = _renumbered(rows, positions(terms, self.row_of), len(self.row_of))

    def _to_terms(self, unknowns: Matrix) -> Matrix:
        single = unknowns.astype(np.float32)
        return self._embeddings @ single[:EMBEDDING_WIDTH] + self._words @ single[EMBEDDING_WIDTH:]

    def _to_unknowns(self, by_term: Matrix) -> Matrix:
        single = by_term.astype(np.float32)
        return np.concatenate([self._embeddings.T @ single, self._words.T @ single], dtype=float)

    def solve(self, cohort: Cohort, sample: sparse.csr_array) -> Matrix:
        """Fill in the cohort's weights. Returns the odds of each sampled photo's leverage."""
        evidence, columns = self._evidence, cohort.columns
        pairs = evidence.parts(tables.TAG_TAG, cohort.judged_sets)
        gram = evidence.symmetric(pairs, self.row_of, TERM_SCALE, np.float32)
        sums = evidence.parts(tables.SCALED_CONCEPT_TAG, cohort.judged_sets)
        targets = evidence.by_concept(sums, self.row_of, cohort) / TERM_SCALE
        head = _Head(gram, self._words, self._embeddings, self._penalty)
        steps = np.clip(_PRODUCTS // max(1, gram.nnz * len(columns)), _LEAST_STEPS, _MOST_STEPS)
        for start in range(0, len(columns), _CONCEPTS_PER_SOLVE):
            some = slice(start, start + _CONCEPTS_PER_SOLVE)
            self._solve_columns(columns[some], gram, head, targets[:, some], int(steps))
        starts = range(0, sample.shape[0], _PHOTOS_PER_STEP)
        odds = [head.odds(sample[start : start + _PHOTOS_PER_STEP]) for start in starts]
        return np.concatenate([np.zeros(0), *odds])

    def _solve_columns(
        self,
        columns: NDArray[np.intp],
        gram: sparse.csr_array,
        head: "_Head",
        targets: Matrix,
        steps: int,
    ) -> None:
        reviewed, verdicts = self._reviewed, self._evidence.verdicts
        asked = verdicts.judged[:, columns]

        def gram_times(by_term: Matrix) -> Matrix:
            return gram @ by_term + reviewed.T @ (asked * (reviewed @ by_term))

        def times(unknowns: Matrix) -> Matrix:
            product = self._to_unknowns(gram_times(self._to_terms(unknowns)))
            return product + self._penalty * unknowns

        targets = targets + reviewed.T @ (verdicts.shown[:, columns] & asked)
        unexplained = self._to_unknowns(targets - gram_times(self._meanings.prior[:, columns]))
        solution = conjugate_gradients(times, head.roughly_divide, unexplained, steps)
        self._weights.by_embedding[:, columns] = solution[:EMBEDDING_WIDTH]
        self._weights.by_word[:, columns] = solution[EMBEDDING_WIDTH:]

    def count_strengths(self, cohort: Cohort, sample: _Sample) -> NDArray[np.float32]:
        """Fill in the cohort's strengths. Returns each sampled photo's strongest, left out."""
        evidence, columns, row_of = self._evidence, cohort.columns, self.row_of
        asked, has_term = evidence.verdicts.judged[:, columns], self._reviewed.sign().T
        counts = evidence.parts(tables.CONCEPT_TAG, cohort.judged_sets)
        uses = gather(evidence.parts(tables.USES, cohort.judged_sets), row_of, {EVERY: 0}).toarray()
        shown = evidence.by_concept(counts, row_of, cohort).astype(np.float32)
        base_rates = shown[row_of[EVERY]] / np.float32(uses[row_of[EVERY], 0] + _BASE_RATE_PHOTOS)
        base_rates = np.minimum(base_rates, np.float32(0.99))
        shown += has_term @ (evidence.verdicts.shown[:, columns] & asked)
        judged = (uses + has_term @ asked).astype(np.float32)
        strengths = strength(self._meanings.matches[:, columns], shown, judged, base_rates)
        strengths[row_of[EVERY]] = 0
        self._weights.strengths[:, columns] = strengths

        # A term's strength without one photo depends only on whether that photo shows the concept.
        matches, at = sample.meanings.matches[:, columns], sample.solved_row
        counted = ((at >= 0) & (at != row_of[EVERY]))[:, None]
        others = np.maximum(judged[at] - 1, 0) * counted
        without = [
            sample.rows.sign()
            @ for_pooling(
                strength(matches, np.clip(shown[at] - own, 0, others), others, base_rates)
            )
            for own in (1, 0)
        ]
        return pooled(np.where(sample.labeled.shown[:, columns], *without))


class _Head:
    """The system's densest block, inverted, and the diagonal of the rest."""

    def __init__(
        self, gram: sparse.csr_array, words: sparse.csr_array, embeddings: Matrix, penalty: float
    ) -> None:
        self._embeddings, self._penalty = embeddings, penalty
        self._diagonal = words.power(2).T @ gram.diagonal().astype(float)
        order = np.argsort(-self._diagonal, kind="stable")
        head, self._tail = order[:_HEAD_WORDS], order[_HEAD_WORDS:]
        self._head_words, self._tail_words = words[:, head], words[:, self._tail]
        self._rows = np.append(np.arange(EMBEDDING_WIDTH), head + EMBEDDING_WIDTH)
        # In a large table the commonest terms carry most of the block, for a fraction of the work.
        common = slice(_HEAD_TERMS if gram.nnz > _HEAD_PAIRS else None)
        gram, words, embeddings = gram[common, common], self._head_words[common], embeddings[common]
        through_gram = (gram @ embeddings).astype(float)
        across = words.T @ through_gram
        among_words = (words.T.tocsr() @ gram @ words).toarray()
        block = np.block([[embeddings.T @ through_gram, across.T], [across, among_words]])
        # Single precision leaves an error that grows with the counts; the ridge must exceed it.
        block[np.diag_indices_from(block)] += penalty + 1e-6 * block.diagonal()
        self._inverse = inverse(block)

    def roughly_divide(self, residual: Matrix) -> Matrix:
        divided = np.empty_like(residual)
        divided[EMBEDDING_WIDTH:] = (
            residual[EMBEDDING_WIDTH:] / (self._diagonal + self._penalty)[:, None]
        )
        divided[self._rows] = self._inverse @ residual[self._rows]
        return divided

    def odds(self, photos: sparse.csr_array) -> Matrix:
        """Exact for the head. Each rarer word adds its own, as if it met no other."""
        split = EMBEDDING_WIDTH
        dense, head = photos @ self._embeddings, photos @ self._head_words
        through = head @ self._inverse[split:]
        leverage = head.multiply(through[:, split:]).sum(axis=1) + np.einsum(
            "ij,ij->i", dense, dense @ self._inverse[:split, :split] + 2 * through[:, :split]
        )
        tail = (photos @ self._tail_words).power(2)
        others = np.maximum(self._diagonal[self._tail][tail.indices] - tail.data, 0)
        tail.data = tail.data / (others + self._penalty)
        return odds_of(leverage) + tail.sum(axis=1)


def _scaled_rows(labeled: Labeled) -> tuple[list[str], sparse.csr_array]:
    terms, rows = term_rows([example.photo for example in labeled.examples])
    return terms, (rows / TERM_SCALE).astype(np.float32)


def _renumbered(rows: sparse.csr_array, places: NDArray[np.int32], width: int) -> sparse.csr_array:
    """Move each column to its place, and drop those whose place is -1."""
    kept = np.flatnonzero(places >= 0)
    ones = np.ones(len(kept), np.float32)
    return rows @ sparse.csr_array((ones, (kept, places[kept])), (len(places), width))
