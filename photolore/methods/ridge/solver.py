"""Solves one ridge regression for each concept, all at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Operator = Callable[[Matrix], Matrix]
_TOLERANCE = 1e-3
_SMALL_BLOCK = 64


def conjugate_gradients(
    times: Operator, targets: Matrix, stages: Sequence[tuple[Operator, int]]
) -> Matrix:
    """Solve `times(x) = targets`, where each column may have a matrix of its own.

    A stage is a rough inverse of `times`, and the most steps to take with it. The first starts
    from zero, so that the result depends on the tables alone.
    """
    solution, residual = np.zeros_like(targets), targets.copy()
    good_enough = np.full(targets.shape[1], 1e-12)
    for roughly_divide, steps in stages:
        direction = roughly_divide(residual)
        size = _dots(residual, direction)
        good_enough = np.maximum(size * _TOLERANCE**2, good_enough)
        for steps_left in reversed(range(steps)):
            unsolved = size > good_enough
            if not unsolved.any():
                break
            product = times(direction)
            length = unsolved * size / np.maximum(_dots(direction, product), 1e-30)
            solution += length * direction
            product *= length
            residual -= product
            if steps_left:
                correction = roughly_divide(residual)
                size, last_size = _dots(residual, correction), size
                direction *= unsolved * size / np.maximum(last_size, 1e-30)
                direction += correction
    return solution


def _dots(left: Matrix, right: Matrix) -> Matrix:
    return np.einsum("ij,ij->j", left, right)


def inverse_root(positive_definite: Matrix) -> Matrix:
    """The lower triangular R whose RᵀR is the inverse. Its leading blocks do the same for theirs.

    It is made of NumPy's products, which let other threads run. SciPy's LAPACK calls do not.
    """
    root = np.zeros_like(positive_definite)
    _fill_root(positive_definite, root)
    return root


def _fill_root(matrix: Matrix, root: Matrix) -> None:
    if len(matrix) <= _SMALL_BLOCK:
        root[:] = np.tril(np.linalg.inv(np.linalg.cholesky(matrix)))
        return
    first, second = slice(len(matrix) // 2), slice(len(matrix) // 2, None)
    _fill_root(matrix[first, first], root[first, first])
    across = matrix[second, first] @ root[first, first].T
    _fill_root(matrix[second, second] - across @ across.T, root[second, second])
    root[second, first] = -root[second, second] @ (across @ root[first, first])


def left_out(fitted: Matrix, targets: Matrix, odds: Matrix) -> Matrix:
    """Each photo's score had it not been learned. `odds` is h/(1-h), of its leverage h."""
    return fitted - (targets - fitted) * odds


def odds_of(leverage: Matrix, weights: Matrix) -> Matrix:
    """For a weight of 1, where `leverage` is from an XᵀX that has the photo with `weights`."""
    return leverage / np.maximum(1 - weights * leverage, 0.01)
