"""Ways in which people choose what to label. Every label made here is true."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from photolore.annotating.pipeline import Pipeline
from photolore.evaluation.metrics import Answers, Truth, measure
from photolore.evaluation.trials import answers_of
from photolore.learning.examples import Example
from photolore.vocabulary.model import Vocabulary

MIXED = 200


class Outcome:
    """Answers, against the truth."""

    def __init__(self, truth: Truth, answers: Answers, vocabulary: Vocabulary) -> None:
        self.measures = measure(truth, answers, vocabulary.ids)
        self._shown, self._chosen, self._column_of = (
            truth.shown,
            answers.chosen,
            vocabulary.column_of_id,
        )
        right = (answers.chosen & truth.shown).sum()
        self.precision, self.recall = (
            right / max(answers.chosen.sum(), 1),
            right / truth.shown.sum(),
        )

    def false_share(self, concept: str) -> float:
        """Of the photos without the concept, those that are given it."""
        column = self._column_of[concept]
        return float(self._chosen[~self._shown[:, column], column].mean())

    def recall_of(self, concept: str) -> float:
        column = self._column_of[concept]
        return float(self._chosen[self._shown[:, column], column].mean())


def shown(example: Example) -> set[str]:
    return {*example.concepts, *example.implied}


def unlabeled(examples: Iterable[Example]) -> list[Example]:
    return [Example(one.photo, features=one.features) for one in examples]


def showing(examples: Iterable[Example], concept: str) -> list[Example]:
    return [one for one in examples if concept in shown(one)]


def listing_only(example: Example, concept: str, vocabulary: Vocabulary) -> Example:
    above = vocabulary.ancestors[vocabulary.column_of_key[concept]]
    implied = sorted(vocabulary.keys[column] for column in above)
    return replace(example, concepts=(concept,), implied=tuple(implied))


def with_verdicts(examples: Iterable[Example], asked: Iterable[Iterable[str]]) -> list[Example]:
    """Each photo with verdicts on the concepts asked of it. One with none is not sent."""
    reviewed = []
    for one, concepts in zip(examples, asked, strict=True):
        if verdicts := tuple((key, key in shown(one)) for key in sorted(concepts)):
            confirmed = tuple(key for key, is_shown in verdicts if is_shown)
            reviewed.append(Example(one.photo, confirmed, verdicts=verdicts, features=one.features))
    return reviewed


def confirming(examples: Sequence[Example], concept: str) -> list[Example]:
    return with_verdicts(examples, [[concept]] * len(examples))


def confirming_all(examples: Sequence[Example]) -> list[Example]:
    return with_verdicts(examples, map(shown, examples))


def judging_answers(examples: Sequence[Example], pipeline: Pipeline) -> list[Example]:
    return with_verdicts(examples, _given(examples, pipeline))


def rejecting_answers(examples: Sequence[Example], pipeline: Pipeline) -> list[Example]:
    given = zip(_given(examples, pipeline), examples, strict=True)
    return with_verdicts(examples, (concepts - shown(one) for concepts, one in given))


def _given(examples: Sequence[Example], pipeline: Pipeline) -> list[set[str]]:
    keys = np.array(pipeline.vocabulary.keys)
    return [set(keys[row].tolist()) for row in answers_of(pipeline, examples).chosen]


def copies(example: Example, count: int) -> list[Example]:
    return [replace(example, photo=replace(example.photo, id=f"copy{n}")) for n in range(count)]


def albums(vocabulary: Vocabulary) -> dict[str, Callable[[Sequence[Example], str], list[Example]]]:
    """By name, ways to teach one concept from photos whose labels are known."""

    def unrelated(photos: Sequence[Example], concept: str) -> list[Example]:
        return [one for one in photos if concept not in shown(one)][:5]

    return {
        "ten lists that name only it": lambda photos, concept: [
            listing_only(one, concept, vocabulary) for one in showing(photos, concept)[:10]
        ],
        "twenty full lists that show it": lambda photos, concept: showing(photos, concept)[:20],
        f"{MIXED} mixed photos, and all that show it": lambda photos, concept: [
            *photos[:MIXED],
            *showing(photos[MIXED:], concept),
        ],
        "thirty confirmations": lambda photos, concept: confirming(
            showing(photos, concept)[:30], concept
        ),
        "those, and five unrelated lists": lambda photos, concept: [
            *confirming(showing(photos, concept)[:30], concept),
            *unrelated(photos, concept),
        ],
    }
