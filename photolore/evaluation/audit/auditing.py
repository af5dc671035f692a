"""One audit, from the labeled photos to the report."""

from collections.abc import Callable
from math import ceil

import numpy as np

from photolore.errors import UsageError
from photolore.evaluation.audit.faults import Faults
from photolore.evaluation.audit.report import Audit, Suspect
from photolore.evaluation.audit.suspects import ScoredLabels, cross_validate
from photolore.learning.dataset import Dataset, batched

MOST_CELLS = 250_000_000
"""Photos times concepts. Each takes four bytes."""
_PHOTOS_PER_ROUND = 50_000


def audit_labels(
    dataset: Dataset,
    top: int = 20,
    advance: Callable[[int], object] = lambda photos: None,
) -> Audit:
    """The faults in all that is labeled, and the `top` suspects. `advance` is told of progress."""
    vocabulary = dataset.vocabulary
    shape = (dataset.photos, len(vocabulary))
    if not dataset.photos:
        raise UsageError("there are no labeled photos to audit")
    if shape[0] * shape[1] > MOST_CELLS:
        raise UsageError(
            f"an audit takes at most {MOST_CELLS // shape[1]:,} photos of {shape[1]:,} concepts,"
            f" and there are {shape[0]:,}; audit them as several files"
        )
    labels = ScoredLabels(np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape, np.float16))
    ids: list[str] = []
    suspects: list[Suspect] = []
    with_images = 0
    # Rounds of equal size, so that the last has as much to learn from as the others.
    size = ceil(dataset.photos / ceil(dataset.photos / _PHOTOS_PER_ROUND))
    for examples in batched(dataset.examples(), size):
        some, found = cross_validate(examples, dataset, top, advance)
        rows = slice(len(ids), len(ids) + len(examples))
        labels.shown[rows], labels.judged[rows] = some.shown, some.judged
        labels.scores[rows] = some.scores
        ids += (example.photo.id for example in examples)
        with_images += sum(example.features is not None for example in examples)
        suspects = sorted(suspects + found, key=lambda suspect: -suspect.suspicion)[:top]
    faults = Faults(vocabulary, ids, labels)
    return Audit(
        len(ids), with_images, faults.nonsense(), faults.inconsistency(), faults.overuse(), suspects
    )
