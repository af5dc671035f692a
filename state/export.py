"""Turns what a state holds back into events, for another state or a Kafka group."""

from collections.abc import Iterable, Iterator

from msgspec.structs import asdict

from photolore.events import LabeledPhoto, Photo
from photolore.learning.facts import Label, oldest_first
from photolore.state.view import View
from photolore.vocabulary.model import Vocabulary


def labeled_events(view: View) -> Iterator[LabeledPhoto]:
    """Every label that counts or that a withdrawal could bring back, each photo's oldest first."""
    for facts in view.facts():
        for label in oldest_first([fact for fact in facts if isinstance(fact, Label)]):
            event = _event(
                label, label.covers or view.judged_sets.get(label.judged, ()), view.vocabulary
            )
            if event.has_labels:
                yield event


def reference_events(view: View) -> Iterator[Photo]:
    return (example.photo for example in view.reference_examples())


def _event(label: Label, judged: Iterable[str], vocabulary: Vocabulary) -> LabeledPhoto:
    def ids(keys: Iterable[str]) -> tuple[str, ...]:
        column_of = vocabulary.column_of_key
        return tuple(vocabulary.ids[column_of[key]] for key in keys if key in column_of)

    verdicts, judged_ids = dict(label.verdicts), ids(sorted(judged))
    return LabeledPhoto(
        **asdict(label.photo),
        concepts=ids(label.concepts or ()) if judged_ids else None,
        confirmed=ids(key for key in verdicts if verdicts[key]),
        rejected=ids(key for key in verdicts if not verdicts[key]),
        cleared=ids(label.cleared),
        batch=label.batch,
        # A list from before a concept was added must not speak against that concept.
        judged_concepts=judged_ids if len(judged_ids) < len(vocabulary) else (),
    )
