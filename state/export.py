"""Turns what a state holds back into events, for another state or a Kafka group."""

from collections.abc import Iterable, Iterator

from msgspec.structs import astuple, replace

from photolore.events import LabeledPhoto, Photo
from photolore.facts import Label, oldest_first, settle
from photolore.state.view import View
from photolore.vocabulary.model import Vocabulary


def labeled_events(view: View) -> Iterator[LabeledPhoto]:
    """Every label that counts or that a withdrawal could bring back, each photo's oldest first."""
    current = {
        name for name, keys in view.judged_sets.items() if {*keys} >= {*view.vocabulary.keys}
    }
    for facts in view.facts():
        labels = oldest_first([fact for fact in facts if isinstance(fact, Label)])
        if not all(label.judged in current for label in labels if label.judged):
            labels = [_settled(labels, view, current)]
        for label in labels:
            event = _event(label, view.vocabulary)
            if event.concepts is not None or event.confirmed or event.rejected:
                yield event


def _settled(labels: list[Label], view: View, current: set[str]) -> Label:
    """One label for all of a photo's, some of which are from before a concept was added."""
    example = settle(labels).labeled
    assert example is not None
    label = replace(labels[-1], photo=example.photo, batch="", verdicts=example.verdicts)
    if example.judged in current:
        return replace(label, concepts=example.concepts)
    # As a full list, it would speak against the concepts that it did not judge.
    shown = {*example.concepts, *example.implied}
    verdicts = {key: key in shown for key in view.judged_sets[example.judged]}
    return replace(label, concepts=None, verdicts=tuple((verdicts | dict(label.verdicts)).items()))


def reference_events(view: View) -> Iterator[Photo]:
    return (example.photo for example in view.reference_examples())


def _event(label: Label, vocabulary: Vocabulary) -> LabeledPhoto:
    def ids(keys: Iterable[str]) -> tuple[str, ...]:
        column_of = vocabulary.column_of_key
        return tuple(vocabulary.ids[column_of[key]] for key in keys if key in column_of)

    concepts, verdicts = label.concepts, dict(label.verdicts)
    return LabeledPhoto(
        *astuple(label.photo),
        concepts=None if concepts is None else ids(concepts),  # type: ignore[misc]
        confirmed=ids(key for key in verdicts if verdicts[key]),
        rejected=ids(key for key in verdicts if not verdicts[key]),
        batch=label.batch,
    )
