"""What reading in context takes, and what it gives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from photolore.methods.ridge.log_odds import Floats

Integers = NDArray[np.integer]


class Uses(NamedTuple):
    """Some photos' terms, end to end."""

    terms: Integers
    """Their rows in the bank."""
    photos: Integers
    starts: Integers
    sizes: Integers
    """These two are by photo."""


class ContextChanges(NamedTuple):
    """The matches that the context changed or made, an entry for each."""

    uses: Integers
    """The use whose match it is. Of several hints, it is the photo's first use."""
    columns: Integers
    before: Floats
    after: Floats
    is_own: NDArray[np.bool_]
    """Whether the match is of the concept itself, and not through a narrower one."""
