"""Turns what a state holds back into events, for another state or a Kafka group."""

from collections.abc import Iterable, Iterator

from msgspec.structs import astuple

from photolore.events import LabeledPhoto, Photo
from photolore.facts import Label, oldest_first
from photolore.state.view import View


def labeled_events(view: View) -> Iterator[LabeledPhoto]:
    """Every label that counts or that a withdrawal could bring back, each photo's oldest first."""
    for facts in view.facts():
        for label in oldest_first([fact for fact in facts if isinstance(fact, Label)]):
            event = _event(label, view)
            if event.concepts is not None or event.confirmed or event.rejected:
                yield event


def reference_events(view: View) -> Iterator[Photo]:
    return (example.photo for example in view.reference_examples())


def _event(label: Label, view: View) -> LabeledPhoto:
    vocabulary = view.vocabulary

    def ids(keys: Iterable[str]) -> tuple[str, ...]:
        column_of = vocabulary.column_of_key
        return tuple(vocabulary.ids[column_of[key]] for key in keys if key in column_of)

    concepts, verdicts = label.concepts, dict(label.verdicts)
    if concepts is not None and label.judged != vocabulary.judged:
        judged = view.judged_sets[label.judged]
        if not set(judged).issuperset(vocabulary.keys):
            # As a full list, it would speak against the concepts that were added since.
            verdicts = {key: key in concepts for key in judged} | verdicts
            concepts = None
    return LabeledPhoto(
        *astuple(label.photo),
        concepts=None if concepts is None else ids(concepts),  # type: ignore[misc]
        confirmed=ids(key for key in verdicts if verdicts[key]),
        rejected=ids(key for key in verdicts if not verdicts[key]),
        batch=label.batch,
    )
