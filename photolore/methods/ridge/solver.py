"""Solves one ridge regression for each concept, all at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

Matrix = NDArray[np.floating[Any]]
_TOLERANCE = 1e-3


def conjugate_gradients(
    times: Callable[[Matrix], Matrix],
    roughly_divide: Callable[[Matrix], Matrix],
    targets: Matrix,
    steps: int,
) -> Matrix:
    """Solve `times(x) = targets`, where each column may have a matrix of its own.

    It always starts from zero, so that the result depends on the tables alone.
    """
    solution, residual = np.zeros_like(targets), targets.copy()
    direction = roughly_divide(residual)
    size = _dots(residual, direction)
    good_enough = np.maximum(size * _TOLERANCE**2, 1e-12)
    for _ in range(steps):
        unsolved = size > good_enough
        if not unsolved.any():
            break
        product = times(direction)
        length = unsolved * size / np.maximum(_dots(direction, product), 1e-30)
        solution += length * direction
        residual -= length * product
        correction = roughly_divide(residual)
        size, last_size = _dots(residual, correction), size
        direction = correction + unsolved * size / np.maximum(last_size, 1e-30) * direction
    return solution


def _dots(left: Matrix, right: Matrix) -> Matrix:
    return np.einsum("ij,ij->j", left, right)


def inverse(positive_definite: Matrix) -> Matrix:
    factor = linalg.cholesky(positive_definite, lower=True, check_finite=False)
    half, _ = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)
    return half + np.tril(half, -1).T


def left_out(fitted: Matrix, shown: NDArray[np.bool_], odds: Matrix) -> Matrix:
    """Each photo's score had it not been learned. `odds` is h/(1-h), of its leverage h."""
    return fitted - (shown - fitted) * odds


def odds_of(leverage: Matrix) -> Matrix:
    leverage = np.clip(leverage, 0, 0.99)
    return leverage / (1 - leverage)
