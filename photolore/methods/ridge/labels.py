"""Reads the labeled photos that a fit looks at one by one: full lists, and verdicts."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from photolore.learning.dataset import Dataset
from photolore.learning.examples import Example, label_matrices
from photolore.methods.ridge import bounds
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.tables import Terms
from photolore.vocabulary.model import Vocabulary

_MOST_COPIES_READ = 100_000
_COPIES_THAT_COUNT = 8
_ALIKE_BY_CHANCE, _COPIES_AN_EXCEPTION = 0.002, 20
_CONCEPTS_TO_JUDGE_BY, _LISTED_IF_FULL = 6, 0.5


@dataclass
class LabeledRows:
    """Some examples, with their labels as photos by concepts."""

    examples: list[Example]
    shown: NDArray[np.bool_]
    judged: NDArray[np.bool_]
    is_open: NDArray[np.bool_]
    """The photo was reviewed, and nothing was said of this concept."""
    is_answer: NDArray[np.bool_]
    """It is the photo's one verdict, beside those that follow from it."""

    def only(self, rows: NDArray[np.bool_]) -> "LabeledRows":
        examples = list(compress(self.examples, rows))
        arrays = self.shown, self.judged, self.is_open, self.is_answer
        return LabeledRows(examples, *(one[rows] for one in arrays))


@dataclass
class TrainingLabels:
    lists: LabeledRows
    """A fair sample of the full lists, which the tables hold."""
    lists_held: int
    """How many it is a sample of."""
    verdicts: LabeledRows
    """All that was said beyond the tables."""
    uncounted: list[Example]
    """What the tables hold, and the fit must take out of them."""


def read_labels(
    dataset: Dataset, lists_held: int, untaught: Callable[[list[Example]], Floats]
) -> TrainingLabels:
    """`untaught` gives photos' probabilities from the vocabulary alone."""
    concepts = len(dataset.vocabulary)
    most_lists, most_reviewed = bounds.LISTS(concepts), bounds.REVIEWED(concepts)
    with_lists = islice((one for one in dataset.examples() if one.judged), lists_held)
    listed, copies = _without_copies(with_lists, most_lists)
    listed = _within_terms(listed, concepts)
    reviewed, _ = _without_copies(dataset.reviewed_examples(), most_reviewed)

    lists = labeled_rows(listed, dataset.vocabulary, dataset.judged_sets)
    lists.judged &= _covered_by_lists(listed, dataset)
    is_partial = _name_only_the_subject(lists, dataset, untaught)
    partial = lists.only(is_partial)

    verdicts = labeled_rows([*reviewed, *partial.examples], dataset.vocabulary, dataset.judged_sets)
    is_covered = _covered_by_lists(verdicts.examples, dataset)
    verdicts.judged &= ~is_covered
    verdicts.judged[len(reviewed) :] = partial.shown & partial.judged
    verdicts.is_open[:] = ~verdicts.judged & ~is_covered.any(axis=1, keepdims=True)
    verdicts.is_open[len(reviewed) :] = partial.judged & ~partial.shown
    verdicts.is_answer[:] = _sole_verdicts(verdicts, dataset)
    verdicts.is_answer[is_covered.any(axis=1)] = False
    uncounted = [*copies, *partial.examples]
    return TrainingLabels(
        lists.only(~is_partial),
        lists_held - len(uncounted),
        verdicts.only(verdicts.judged.sum(axis=1) > 0),
        uncounted,
    )


def _without_copies(examples: Iterator[Example], most: int) -> tuple[list[Example], list[Example]]:
    """Up to `most` of the first examples, and the copies that were passed over."""
    read = list(islice(examples, most))
    while True:
        is_copy = _copies(read)
        is_enough = 2 * (~is_copy).sum() >= most
        if is_enough or len(read) > _MOST_COPIES_READ or not (more := list(islice(examples, most))):
            return list(compress(read, ~is_copy))[:most], list(compress(read, is_copy))
        read += more


def _copies(examples: Sequence[Example]) -> NDArray[np.bool_]:
    """A thousand copies of a photo say no more than a few. But where photos that look alike have
    differing labels, they are no copies, and their numbers matter."""
    looks = [
        (frozenset(one.photo.tags), one.photo.title, one.features.pixels if one.features else 0)
        for one in examples
    ]
    keys = [(look, one.concepts, one.verdicts) for look, one in zip(looks, examples, strict=True)]
    alike, same, met = Counter(looks), Counter(keys), Counter[object]()
    few = _COPIES_THAT_COUNT + _ALIKE_BY_CHANCE * len(same)
    is_copy = np.zeros(len(examples), bool)
    for row, key in enumerate(keys):
        if same[key] > few:
            met[key] += 1
            is_copy[row] = met[key] > few + _COPIES_AN_EXCEPTION * (alike[key[0]] - same[key])
    return is_copy


def _within_terms(examples: list[Example], concepts: int) -> list[Example]:
    return examples[: Terms.of(examples).photos_within(bounds.SOLVED_TERMS(concepts))]


def labeled_rows(
    examples: list[Example], vocabulary: Vocabulary, judged_sets: Mapping[str, Sequence[str]]
) -> LabeledRows:
    shown, judged = label_matrices(examples, vocabulary, judged_sets, implied=True)
    # A confirmed dog confirms animal too.
    if any(one.verdicts for one in examples):
        broader = (shown @ vocabulary.ancestor_matrix) & ~judged
        shown, judged = shown | broader, judged | broader
    return LabeledRows(examples, shown, judged, np.zeros_like(shown), np.zeros_like(shown))


def _sole_verdicts(verdicts: LabeledRows, dataset: Dataset) -> NDArray[np.bool_]:
    above = dataset.vocabulary.ancestor_matrix
    confirmed, rejected = verdicts.judged & verdicts.shown, verdicts.judged & ~verdicts.shown
    stated = (confirmed & ~(confirmed @ above)) | (rejected & ~(rejected @ above.T))
    return stated & (stated.sum(axis=1, keepdims=True) == 1)


def _covered_by_lists(examples: Sequence[Example], dataset: Dataset) -> NDArray[np.bool_]:
    names = sorted({one.judged for one in examples})
    bare = [Example(examples[0].photo, judged=name) for name in names]
    _, masks = label_matrices(bare, dataset.vocabulary, dataset.judged_sets)
    return masks[np.searchsorted(names, [one.judged for one in examples])]


def _name_only_the_subject(
    lists: LabeledRows, dataset: Dataset, untaught: Callable[[list[Example]], Floats]
) -> NDArray[np.bool_]:
    """Which lists to read as confirmations. Those of a single subject are, if they keep leaving
    out what the tags name, and for too many concepts for the tags to be at fault."""
    is_implied = lists.shown @ dataset.vocabulary.ancestor_matrix
    is_single = (lists.shown & ~is_implied).sum(axis=1) == 1
    if 2 * is_single.sum() <= len(is_single):
        return np.zeros_like(is_single)
    single = lists.only(is_single)
    is_named = (untaught(single.examples) > 0.5) & single.judged
    named, listed = is_named.sum(axis=0), (is_named & single.shown).sum(axis=0)
    shares = listed[named > 0] / named[named > 0]
    left_out = int((shares < 1).sum())
    return is_single & bool(left_out >= _CONCEPTS_TO_JUDGE_BY and shares.mean() < _LISTED_IF_FULL)
