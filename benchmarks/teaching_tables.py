"""The accuracy tables for labels that are true, but no fair sample."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks import peers, teaching
from benchmarks.mirflickr import fitted, markdown, photos, truth_of, vocabulary
from photolore.evaluation.metrics import Answers
from photolore.evaluation.text import figure
from photolore.evaluation.trials import answers_of
from photolore.learning.dataset import MemoryDataset
from photolore.learning.examples import Example
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder

REFERENCES = 3000
Learner = Callable[[Sequence[Example]], Answers]


def _learners(with_references: bool) -> Iterator[tuple[str, list[Example], Learner]]:
    """Each one's name, the photos to teach it from, and its answers for the test photos."""
    for model in (None, DEFAULT_IMAGE_MODEL):
        train, test = photos("train", model), photos("test", model)
        image_encoder = open_image_encoder(Settings()) if model else None
        name = "`ridge`, with pixels" if model else "`ridge`"

        def ridge(references, examples, image_encoder=image_encoder, test=test):
            dataset = MemoryDataset(vocabulary(), examples, references)
            return answers_of(fitted("ridge", dataset, image_encoder), test)

        yield name, train, partial(ridge, ())
        if with_references:
            references = teaching.unlabeled(train[-REFERENCES:])
            yield f"{name}, {REFERENCES:,} references", train, partial(ridge, references)
    for peer in ("scikit-learn", "River"):
        yield peer, photos("train"), partial(_peer, peer)


def _peer(name: str, examples: Sequence[Example]) -> Answers:
    ids, test = vocabulary().ids, photos("test")
    if not examples:
        return Answers(
            np.zeros((len(test), len(ids)), np.float32), np.zeros((len(test), len(ids)), bool)
        )
    size = min(size for size in peers.CHOSEN[name] if size >= len(examples))
    return peers.answers(name, size, examples, test, ids)


def _outcome(answers: Answers) -> teaching.Outcome:
    return teaching.Outcome(truth_of(photos("test")), answers, vocabulary())


def albums() -> str:
    """Over the rare concepts: the worst rise of false answers, and the worst fall of recall."""
    rates, ways = truth_of(photos("test")).shown.mean(axis=0), teaching.albums(vocabulary())
    rare, rows = (
        [name for name, rate in zip(vocabulary().ids, rates, strict=True) if rate < 0.1],
        [],
    )
    for name, train, learn in _learners(with_references=True):
        before, row = _outcome(learn([])), [name]
        for way in ways.values():
            after = {concept: _outcome(learn(way(train, concept))) for concept in rare}
            rise = max(after[one].false_share(one) - before.false_share(one) for one in rare)
            fall = min(after[one].recall_of(one) - before.recall_of(one) for one in rare)
            row.append(f"{100 * rise:+z.1f} / {100 * fall:+z.1f}")
        rows.append(row)
    return markdown(["method", *ways], rows)


def verdicts() -> str:
    """mAP, F1 by photo, precision and recall."""
    untaught, keys = fitted("ridge", []), vocabulary().keys
    ways = {
        "nothing": lambda _: [],
        "a verdict on each answer for 5,000 photos": lambda train: teaching.judging_answers(
            train[:5000], untaught
        ),
        "only rejections of the answers for 1,000": lambda train: teaching.rejecting_answers(
            train[:1000], untaught
        ),
        "only confirmations of all that 1,000 show": lambda train: teaching.confirming_all(
            train[:1000]
        ),
        "a verdict on every concept for 1,000": lambda train: teaching.with_verdicts(
            train[:1000], [keys] * 1000
        ),
        "the full lists of those 1,000": lambda train: train[:1000],
    }
    learners, rows = list(_learners(with_references=False)), []
    for way, labels in ways.items():
        found = [_outcome(learn(labels(train))) for _, train, learn in learners]
        cells = (
            (one.measures.map, one.measures.f1_by_photo, one.precision, one.recall) for one in found
        )
        rows.append([way, *(" / ".join(figure(one).lstrip("0") for one in cell) for cell in cells)])
    return markdown(["taught", *(name for name, *_ in learners)], rows)
