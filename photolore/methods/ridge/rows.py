"""The photos that a fit takes one by one, beside the tables, each with its weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from photolore.learning.examples import Example
from photolore.methods.ridge.balancing import Background, PriorScores, weigh
from photolore.methods.ridge.labels import LabeledRows
from photolore.methods.ridge.log_odds import Floats


@dataclass
class LabelSource:
    """Labels of one kind, and what was believed before them."""

    labeled: LabeledRows
    before: PriorScores
    stream: Background
    in_tables: float
    """How many photos of the tables each stands for. It is 0 if they are not in the tables."""
    asked: Floats
    """By concept, from 0 to 1: how plainly the labels are answers to questions."""


@dataclass
class TrainingRows:
    """Arrays are photos by concepts, unless they say otherwise."""

    examples: list[Example]
    targets: Floats
    term_targets: Floats
    """For the words' regression. Where nothing was said, they are what it gave before."""
    repeated: Floats
    """Weight beside `added`, which counts only for the terms that already gave the concept."""
    added: Floats
    """The weight with which the regression takes it, beyond the tables."""
    learned: Floats
    """The same with the tables: what must be left out to score it as unseen."""
    weights: Floats
    """The weight with which calibration takes it."""
    is_labeled: NDArray[np.bool_]
    """By photo."""
    positives: Floats
    """By concept: the photos labeled with it."""
    contrasts: Floats
    """By concept: the photos to tell those from, labeled or not."""
    fairness: Floats
    """By concept: the labels' share of all weight, or how plainly they answer questions."""
    denials: Floats
    """By concept: the photos that were said to lack it, though it was not given."""
    shares: Floats
    """By photo: how much it counts for the stream as a whole. An album's count less."""

    def usual(self, weights: Floats) -> Floats:
        """By photo, one weight for all concepts, with which they can share an inverse."""
        return np.where(self.is_labeled, weights.mean(axis=1), np.median(weights, axis=1))


def rows_of(
    sources: Sequence[LabelSource], usable: Callable[[Example], bool] = bool
) -> TrainingRows:
    """The usable labeled photos, then the unlabeled ones that make up for what they lack."""

    def usable_rows(examples: Sequence[Example]) -> NDArray[np.bool_]:
        return np.fromiter(map(usable, examples), bool, len(examples))

    unlabeled = sources[0].stream.photos.examples
    is_usable, scale = usable_rows(unlabeled), max(1, *(one.in_tables for one in sources))
    worth = (sources[0].stream.worth * is_usable)[:, None]
    made_up, made_up_targets, made_up_sums = np.zeros(
        (3, *sources[0].stream.photos.scores.shape), np.float32
    )
    positives, contrasts, own, denials, missing = np.zeros((5, made_up.shape[1]), np.float32)
    examples, blocks, shares = [], [], []
    for source in sources:
        some = usable_rows(source.labeled.examples)
        labeled, stream = source.labeled.only(some), source.stream
        before = source.before.only(some)
        weighed = weigh(labeled, before, stream)
        # Calibration sees a sample of the tables, so what is beside them shrinks likewise.
        shrink = np.float32((source.in_tables or 1) / scale)
        thinned = weighed.weights * weighed.thinning
        absent = thinned * (weighed.targets < 0.5) * (1 - before.named) ** 2
        unnamed = worth * (1 - stream.photos.named) ** 2
        each = weighed.missing / np.maximum(absent.sum(axis=0) + unnamed.sum(axis=0), 1e-3)
        made_up += shrink * each * unnamed
        made_up_targets += shrink * each * unnamed * stream.photos.scores
        made_up_sums += shrink * each * unnamed * stream.photos.sums
        learned = weighed.weights * weighed.novelty
        term_targets = np.where(labeled.judged | before.given, weighed.targets, before.sums)
        added = learned - weighed.weights if source.in_tables else learned
        weights = shrink * (thinned + each * absent)
        examples += labeled.examples
        blocks.append(
            (weighed.targets, term_targets, weighed.weights - learned, added, learned, weights)
        )
        shares.append(shrink * weighed.thinning.min(axis=1))
        positives += (labeled.shown & labeled.judged).sum(axis=0)
        contrasts += np.minimum(absent, 1).sum(axis=0)
        own += shrink * thinned.sum(axis=0)
        denials += (labeled.judged & ~labeled.shown & ~before.given).sum(axis=0)
        missing += shrink * weighed.missing

    # Half are learned from, and half calibrated on: those must be unseen, like the stream.
    is_needed, count = made_up.any(axis=1), len(examples)
    made_up = made_up[is_needed]
    means = (one[is_needed] / np.maximum(made_up, 1e-20) for one in (made_up_targets, made_up_sums))
    is_learned = (np.flatnonzero(is_needed) % 2 == 0)[:, None]
    added = 2 * np.float32(scale) * made_up * is_learned
    blocks.append((*means, np.zeros_like(added), added, added, 2 * made_up * ~is_learned))
    targets, term_targets, repeated, added, learned, weights = map(
        np.concatenate, zip(*blocks, strict=True)
    )
    examples = list(chain(examples, compress(unlabeled, is_needed)))
    return TrainingRows(
        examples,
        targets,
        term_targets,
        repeated,
        added,
        learned,
        weights,
        np.arange(len(examples)) < count,
        positives,
        contrasts + worth.sum(),
        np.maximum((own + 1) / (own + missing + 1), sources[-1].asked),
        denials,
        np.concatenate([*shares, np.zeros(len(made_up), np.float32)]),
    )
