"""What methods learn from: a photo with all that is currently said about it."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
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
    features: ImageFeatures | None = None
    implied: tuple[str, ...] = ()
    """Sorted: the broader concepts that `concepts` leaves out. A label `dog` is no evidence
    against `animal`."""


def label_matrices(
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    judged_sets: Mapping[str, Sequence[str]],
    *,
    implied: bool = False,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Photos by concepts: which are shown (or `implied`), and which were judged at all."""
    lists = [one.concepts + one.implied if implied else one.concepts for one in examples]
    asked = [[key for key, _ in one.verdicts] if one.verdicts else () for one in examples]
    keys_of = {**judged_sets, "": ()}
    row_of = {name: row for row, name in enumerate(keys_of)}
    listed = _marked(list(keys_of.values()), vocabulary)[[row_of[one.judged] for one in examples]]
    return _marked(lists, vocabulary), listed | _marked(asked, vocabulary)


def _marked(lists: Sequence[Sequence[str]], vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Lists by concepts. Keys that the vocabulary no longer has are left out."""
    keys = chain.from_iterable(lists)
    columns = np.fromiter(map(vocabulary.column_of_key.get, keys, repeat(-1)), np.intp)
    rows = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), np.intp, len(lists)))
    marked = np.zeros((len(lists), len(vocabulary)), bool)
    marked[rows[columns >= 0], columns[columns >= 0]] = True
    return marked


def judged_mask(keys: Sequence[str], vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Which of today's concepts are among `keys`."""
    mask: NDArray[np.bool_] = _marked([keys], vocabulary)[0]
    return mask
