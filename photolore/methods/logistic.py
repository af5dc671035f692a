"""A logistic regression for each concept: thousands of tiny ones, solved together."""

import numpy as np
from numpy.typing import NDArray

_NEWTON_STEPS = 30
# Each step squares the error, so after one this small there is next to none.
_LAST_CHANGE = 0.003


def fit_logistic(
    inputs: NDArray[np.float32],
    targets: NDArray[np.float32],
    weights: NDArray[np.float32 | np.bool_],
    start: NDArray[np.float64],
    firmness: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Each input's slope, held near `start` with `firmness`, in photos' worth of evidence.

    Concepts are the first axis, and photos the last.
    """
    slopes, across = start.copy(), inputs.transpose(0, 2, 1)
    # As tanh(logit / 2), a probability runs from -1 to 1.
    signs = targets * 2 - 1
    mean_squares = inputs @ across / inputs.shape[2]
    for _ in range(_NEWTON_STEPS):
        likely = np.tanh((slopes[:, None] / 2).astype(np.float32) @ inputs)[:, 0]
        gradient = (inputs @ ((signs - likely) * weights)[..., None])[..., 0] / 2
        weighted = inputs * ((1 - likely * likely) * weights)[:, None]
        curvature = weighted @ across / 4 + firmness[:, None] * np.eye(len(start.T))
        change = np.linalg.solve(curvature, (gradient - firmness * (slopes - start))[..., None])
        # Far from the optimum a full step overshoots, so bound how far it moves the typical logit.
        moved_squared = (change * (mean_squares @ change)).sum(axis=1)
        slopes += change[..., 0] / np.sqrt(np.maximum(moved_squared, 1))
        if np.abs(change).max() < _LAST_CHANGE:
            break
    return slopes
