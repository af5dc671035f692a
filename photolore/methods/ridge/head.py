"""The head of the words' regression: its commonest words and the embedding, inverted exactly.

That gives each photo's leverage, and makes conjugate gradients quick on the rest. The unknowns are
in the order of the fit: all words, then the embedding.
"""

import numpy as np
from scipy import sparse

from photolore.learning.counts import row_numbers
from photolore.methods.ridge.solver import Matrix, inverse_root, odds_of

_WORDS = 1500
_MOST_PAIRS, _COMMON_TERMS = 2_000_000, 3_000
_PHOTOS_PER_STEP, _TERMS_PER_STEP = 500, 4000


class Preconditioner:
    """The system's densest block, inverted, and the diagonal of the rest."""

    def __init__(
        self, half: sparse.csr_array, words: sparse.csr_array, embeddings: Matrix, penalty: float
    ) -> None:
        """`half` plus its transpose is XᵀX. `words` and `embeddings` have a row for each term."""
        self._embeddings, self._penalty = embeddings, penalty
        self._diagonal = words.power(2).T @ (2 * half.diagonal())
        order = np.argsort(-self._diagonal, kind="stable")
        self._head, self._tail = order[:_WORDS], order[_WORDS:]
        self._head_words, self._tail_words = words[:, self._head], words[:, self._tail]
        self._rows = np.append(self._head, len(order) + np.arange(embeddings.shape[1]))
        # In a large table the commonest terms carry most of the block, for a fraction of the work.
        common = slice(_COMMON_TERMS if half.nnz > _MOST_PAIRS else None)
        block = _block(half[common, common], self._head_words[common], embeddings[common])
        # Single precision leaves an error that grows with the counts; the ridge must exceed it.
        block[np.diag_indices_from(block)] += penalty + 1e-6 * block.diagonal()
        self._root = inverse_root(block).astype(np.float32, order="F")
        self._inverse = self._root.T @ self._root

    def divide_words(self, residual: Matrix) -> Matrix:
        """Solve for the head's words, as if there were no other unknowns."""
        # Their block's inverse is that of the head, less what the embedding's rows of R add to it.
        words, divided = len(self._head), np.zeros_like(residual)
        common, by_embedding = residual[self._head], self._root[words:, :words]
        both = self._inverse[:words, :words] @ common
        divided[self._head] = both - by_embedding.T @ (by_embedding @ common)
        return divided

    def roughly_divide(self, residual: Matrix) -> Matrix:
        divided, words = np.empty_like(residual), len(self._diagonal)
        np.divide(residual[:words], (self._diagonal + self._penalty)[:, None], divided[:words])
        divided[self._rows] = self._inverse @ residual[self._rows]
        return divided

    def odds(self, photos: sparse.csr_array, weights: Matrix) -> Matrix:
        """Of each photo's leverage. Exact for the head; each rarer word adds its own, as if it met
        no other."""
        words, leverage = len(self._head), np.empty(photos.shape[0], np.float32)
        head = photos @ self._head_words
        for start in range(0, len(leverage), _PHOTOS_PER_STEP):
            some = slice(start, start + _PHOTOS_PER_STEP)
            through = head[some] @ self._root.T[:words]
            through[:, words:] += photos[some] @ self._embeddings @ self._root.T[words:, words:]
            leverage[some] = np.vecdot(through, through)
        tail = (photos @ self._tail_words).power(2)
        own = tail.data * weights[row_numbers(tail)]
        others = np.maximum(self._diagonal[self._tail][tail.indices] - own, 0)
        tail.data = tail.data / (others + self._penalty)
        return odds_of(leverage, weights) + tail.sum(axis=1)


def _block(half: sparse.csr_array, words: sparse.csr_array, embeddings: Matrix) -> Matrix:
    """FᵀXᵀXF, where F is `words` and `embeddings` side by side."""
    by_word, half_words, half_embeddings = words.T.tocsr(), half @ words, half @ embeddings
    across = by_word @ half_embeddings + half_words.T @ embeddings
    among_words = (by_word @ half_words).toarray()
    # In double precision, a slice at a time: whole, the two copies take hundreds of megabytes.
    steps = (slice(at, at + _TERMS_PER_STEP) for at in range(0, len(embeddings), _TERMS_PER_STEP))
    among_dimensions = np.sum(
        [embeddings[some].T @ half_embeddings[some].astype(float) for some in steps], axis=0
    )
    return np.block(
        [[among_words + among_words.T, across], [across.T, among_dimensions + among_dimensions.T]]
    )
