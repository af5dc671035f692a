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

from photolore.learning.counts import numbered
from photolore.methods.base import PHOTOS_PER_STEP
from photolore.methods.ridge import bounds, tables
from photolore.methods.ridge.head import Preconditioner
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.options import RidgeOptions
from photolore.methods.ridge.rows import TrainingRows
from photolore.methods.ridge.solver import Matrix, conjugate_gradients, left_out
from photolore.methods.ridge.strengths import count_strengths, without_own_labels
from photolore.methods.ridge.table_sums import Cohort, TableSums, TermCounts, half_of_pairs
from photolore.methods.ridge.tables import EVERY, TERM_SCALE, Terms
from photolore.methods.ridge.term_table import TermTable
from photolore.methods.ridge.terms import Meanings, TermBank, bank_of
from photolore.methods.ridge.words import Hints, WordWeights, word_features
from photolore.system.memory import give_back_memory
from photolore.words.embedding import WIDTH as EMBEDDING_WIDTH

# Large tables get fewer steps, down to the least, to keep a fit within about this many products.
_PRODUCTS, _LEAST_STEPS, _MOST_STEPS = 1_600_000_000, 8, 25
_THREADS, _CONCEPTS_PER_SOLVE = 2, 64


@dataclass
class WordFit:
    weights: WordWeights
    sums: Floats
    """For each of the rows and each concept, as if that photo had not been learned."""
    strongest: Floats
    is_named: NDArray[np.uint8]


def fit_words(
    sums: TableSums, rows: TrainingRows, bank: TermBank, hints: Hints, options: RidgeOptions
) -> WordFit:
    bank.serves_fits = True
    limit = min(options.max_terms, bounds.SOLVED_TERMS(len(sums.vocabulary)))
    photos, listed = Terms.of(rows.examples), sums.commonest_terms(limit)
    terms = list(dict.fromkeys([*listed, EVERY, *_added_terms(photos, rows)[:limit]]))
    row_of, cohorts = numbered(terms), list(sums.cohorts())
    solved_rows = photos.over(row_of)

    def half_of(cohort: Cohort) -> sparse.csr_array:
        pairs = sums.parts(tables.TAG_TAG, cohort.judged_sets)
        give_back_memory()
        half = half_of_pairs(pairs, row_of, TERM_SCALE, np.float32)
        give_back_memory()
        return half

    # First, as gathering it takes more memory than anything else.
    half = half_of(cohorts[0])
    # Nearly all of the threads' work is matrix products, which need no GIL.
    with ThreadPoolExecutor(_THREADS, "fit") as threads:
        meanings = bank.meanings(bank.rows(terms))
        problem = _Regression(rows, solved_rows, meanings, hints, row_of, options)
        odds, with_own, without_own = np.zeros((3, *rows.targets.shape), np.float32)
        for cohort in cohorts:
            blocks = list(sums.term_counts(cohort, row_of, _CONCEPTS_PER_SOLVE))
            half = half if cohort is cohorts[0] else half_of(cohort)
            gram = problem.gram(
                half, rows.usual(rows.added[:, cohort.columns]), len(cohort.columns)
            )
            solving = [threads.submit(problem.solve, gram, counted) for counted in blocks]
            usual = rows.usual(rows.learned[:, cohort.columns])
            odds[:, cohort.columns] = gram.head.odds(solved_rows, usual)[:, None]
            for counted, solved in zip(blocks, solving, strict=True):
                columns = counted.columns
                (
                    problem.weights.strengths[:, columns],
                    with_own[:, columns],
                    without_own[:, columns],
                ) = count_strengths(counted, meanings, rows, solved_rows)
                solved.result()
            np.maximum(problem.weights.uses, blocks[0].uses[:, 0], out=problem.weights.uses)
        problem.weights.uses += (
            rows.is_labeled & (rows.added > 0).any(axis=1)
        ) @ solved_rows.sign()

    table = TermTable(bank, problem.weights, options.enrichment)
    step = PHOTOS_PER_STEP(odds.shape[1])
    fitted, strongest = np.zeros((2, *odds.shape), np.float32)
    is_named = np.zeros(odds.shape, np.uint8)
    for start in range(0, len(odds), step):
        if table.is_full:
            table = TermTable(bank_of(sums.vocabulary), problem.weights, options.enrichment)
        some = slice(start, start + step)
        term_scores = table.score_terms([one.photo for one in rows.examples[some]])
        fitted[some], is_named[some] = term_scores.sums, term_scores.implied
        strongest[some] = without_own_labels(
            term_scores.strongest, with_own[some], without_own[some]
        )
    return WordFit(
        problem.weights,
        left_out(fitted, rows.term_targets, odds * rows.learned),
        strongest,
        is_named,
    )


def _added_terms(photos: Terms, rows: TrainingRows) -> list[str]:
    """The terms of the photos that the tables lack: those of labeled ones first, then by use."""
    importance = (rows.added > 0).any(axis=1) * np.where(rows.is_labeled, len(rows.examples), 1)
    uses = importance @ photos.rows.sign()
    return [photos.names[at] for at in np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]]


@dataclass
class _Gram:
    """One cohort's XᵀX, which is `half` plus its transpose."""

    half: sparse.csr_array
    head: Preconditioner
    steps: int
    """The most that conjugate gradients may take."""


class _Regression:
    def __init__(
        self,
        rows: TrainingRows,
        photos: sparse.csr_array,
        meanings: Meanings,
        hints: Hints,
        row_of: dict[str, int],
        options: RidgeOptions,
    ) -> None:
        self._is_added = is_added = rows.added.any(axis=1)
        self._photos, self._added = photos[is_added], rows.added[is_added]
        self._targets, self._prior = rows.term_targets[is_added], hints.prior(meanings)
        self._penalty, concepts = options.penalty, rows.targets.shape[1]
        forms = set(chain.from_iterable(meanings.forms)) if options.enrichment else set()
        words = [*row_of, *sorted(forms.difference(row_of))]
        self.weights = WordWeights(
            words,
            np.zeros((len(words), concepts), np.float32),
            np.zeros((EMBEDDING_WIDTH, concepts), np.float32),
            meanings.matches.copy(),
            np.zeros(len(row_of), np.float32),
            hints,
        )
        self._words = word_features(meanings, self.weights.feature_of, options.enrichment)
        embeddings = meanings.embeddings
        self._embeddings = embeddings if options.enrichment else np.zeros_like(embeddings)

    def _to_terms(self, unknowns: Matrix) -> Matrix:
        by_term: Matrix = self._words @ unknowns[:-EMBEDDING_WIDTH]
        by_term += self._embeddings @ unknowns[-EMBEDDING_WIDTH:]
        return by_term

    def _to_unknowns(self, by_term: Matrix) -> Matrix:
        return np.concatenate([self._words.T @ by_term, self._embeddings.T @ by_term])

    def gram(self, half: sparse.csr_array, usual: Floats, concepts: int) -> _Gram:
        affordable = _PRODUCTS // max(1, half.nnz * concepts)
        steps, whole = min(max(affordable, _LEAST_STEPS), _MOST_STEPS), half
        # Each concept weighs the added photos its own way. The head takes them as most do.
        if (usual := usual[self._is_added]).any():
            whole = (half + self._photos.T @ (sparse.diags_array(usual / 2) @ self._photos)).tocsr()
        return _Gram(
            half, Preconditioner(whole, self._words, self._embeddings, self._penalty), steps
        )

    def solve(self, gram: _Gram, counted: TermCounts) -> None:
        """Fill in some concepts' weights."""
        half, head, columns = gram.half, gram.head, counted.columns
        photos, added = self._photos, self._added[:, columns]

        def gram_times(by_term: Matrix) -> Matrix:
            with ThreadPoolExecutor(1, "fit") as beside:
                other_half = beside.submit(half.T.dot, by_term)
                product: Matrix = half @ by_term
            product += other_half.result()
            if photos.nnz:
                product += photos.T @ (added * (photos @ by_term))
            return product

        def times(unknowns: Matrix) -> Matrix:
            product = self._to_unknowns(gram_times(self._to_terms(unknowns)))
            product += self._penalty * unknowns
            return product

        targets = counted.sums + photos.T @ (added * self._targets[:, columns])
        unexplained = self._to_unknowns(targets - gram_times(self._prior.take(columns, 1)))
        # Most of the error lies in the commonest words. A step on those alone saves about eight.
        stages = [(head.divide_words, 1), (head.roughly_divide, gram.steps)]
        solution = conjugate_gradients(times, unexplained, stages)
        self.weights.by_word[:, columns] = solution[:-EMBEDDING_WIDTH]
        self.weights.by_embedding[:, columns] = solution[-EMBEDDING_WIDTH:]
