"""The learner: facts and tombstones in, and into the state."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from photolore.agents.context import Context, Thread, tell
from photolore.agents.drift_monitor import DriftMonitor
from photolore.agents.new_labels import NewLabels
from photolore.agents.refitting import Refitter
from photolore.errors import BrokerError
from photolore.learning.facts import Fact, Label, NewVocabulary, is_erasure
from photolore.state.store import State
from photolore.streams.records import Batch, Record

_decode = msgspec.msgpack.Decoder(Fact).decode
log = logging.getLogger(__name__)


class LearnerAgent:
    def __init__(
        self, context: Context, state: State, refitter: Refitter, drift: DriftMonitor
    ) -> None:
        self._context, self._state, self._refitter, self._drift = context, state, refitter, drift
        self.thread = Thread("learner")
        """Every write to the state is made on it."""

    async def handle(self, batch: Batch) -> None:
        facts, tombstoned = await self.thread.run(partial(_read, batch.records))
        pipeline, before = self._context.pipeline, self._state.summary.fingerprint
        labels = [fact for fact in facts if isinstance(fact, Label) and not fact.is_late]
        apply = partial(self._apply, batch, facts, tombstoned)
        if pipeline:
            new = await self.thread.run(partial(self._watch, labels, apply))
            if labels:
                tell(self._context, lambda observer: observer.learned(labels, new, pipeline))
        else:
            await self.thread.run(apply)
        if erased := {fact.digest for fact in facts if is_erasure(fact)}:
            tell(self._context, lambda observer: observer.erased(erased))
        if facts or tombstoned:
            self._refitter.changed()
        if self._state.summary.fingerprint != before:
            self._refitter.adjuster.changed()
        await batch.finish()

    def _watch(self, labels: list[Label], apply: Callable[[], None]) -> list[Label]:
        """Note what a write teaches. Returns some of its labels that are new."""
        new, before = NewLabels(self._state, labels), self._state.summary.fingerprint
        apply()
        kept = new.kept()
        if (after := self._state.summary.fingerprint) != before:
            self._drift.learned(labels, after)
            self._refitter.adjuster.learned(kept, after)
        return kept

    def _apply(self, batch: Batch, facts: list[Fact], tombstoned: list[bytes]) -> None:
        # Asked here, as the state may have been cleared since the batch was taken up.
        if batch.is_void:
            return
        new = [fact.vocabulary for fact in facts if isinstance(fact, NewVocabulary)]
        known = {"", *(vocabulary.judged for vocabulary in (*self._state.vocabularies, *new))}
        if not known.issuperset(fact.judged for fact in facts if isinstance(fact, Label)):
            names = self._context.names
            raise BrokerError(
                f"{names.examples} holds labels of a vocabulary that {names.control} has lost."
                " Apply each earlier vocabulary again, oldest first, with `photolore vocabulary"
                " apply --broker`"
            )
        self._state.apply(facts, offsets=batch.offsets, tombstoned=tombstoned)


def _read(records: Sequence[Record]) -> tuple[list[Fact], list[bytes]]:
    """Keep the last record of each key, as compaction does."""
    facts, tombstoned = [], []
    for key, record in {record.key: record for record in records}.items():
        if record.value is not None:
            try:
                facts.append(_decode(record.value))
            except (msgspec.DecodeError, UnicodeDecodeError):
                place = (record.topic, record.partition, record.offset)
                log.error("skipped %s, partition %d, offset %d: no worker wrote it", *place)
        elif key:
            tombstoned.append(key)
    return facts, tombstoned
