"""What methods learn from: a photo with all that is currently said about it."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.events import Photo
from photolore.sight import Sight
from photolore.vocabulary.model import Vocabulary


class Example(Struct, frozen=True, gc=False):
    """A labeled photo, or a reference photo (which judges nothing). Concepts are given by key."""

    photo: Photo
    concepts: tuple[str, ...] = ()
    """Sorted: the concepts that it shows, verdicts applied."""
    judged: str = ""
    """Names the set of concepts that its full list covered; empty if it has only verdicts."""
    verdicts: tuple[tuple[str, bool], ...] = ()
    """Sorted: single concepts confirmed or rejected. These are judged too."""
    sight: Sight | None = None
    implied: tuple[str, ...] = ()
    """Sorted: the broader concepts that `concepts` leaves out. A label `dog` is no evidence
    against `animal`."""


def label_matrices(
    examples: Sequence[Example], vocabulary: Vocabulary, judged_sets: Mapping[str, Sequence[str]]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Photos by concepts: which are shown, and which were judged at all."""
    column_of = vocabulary.column_of_key
    shown = np.zeros((len(examples), len(vocabulary)), bool)
    judged = np.zeros_like(shown)
    masks = {name: judged_mask(keys, vocabulary) for name, keys in judged_sets.items()}
    for row, example in enumerate(examples):
        if example.judged:
            judged[row] = masks[example.judged]
        for key in example.concepts:
            if key in column_of:
                shown[row, column_of[key]] = True
        for key, _ in example.verdicts:
            if key in column_of:
                judged[row, column_of[key]] = True
    return shown, judged


def judged_mask(keys: Sequence[str], vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Which of today's concepts are among `keys`."""
    among = set(keys)
    return np.array([key in among for key in vocabulary.keys], bool)
