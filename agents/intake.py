"""The intake: labeled and reference photos in; facts and rejections out."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from photolore.agents.context import BatchSizer, Context, Thread, facts_output, tell
from photolore.agents.rejecting import Refused, id_of_null, isolating, rejections_of
from photolore.errors import EventError
from photolore.events import Rejection
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import Forget, Missed, PhotoFact, Version
from photolore.learning.intake import Intake
from photolore.streams.forgetting import ForgetScope
from photolore.streams.records import Batch, Output, Record
from photolore.vocabulary.model import Vocabulary

log = logging.getLogger(__name__)


class IntakeAgent:
    def __init__(self, context: Context) -> None:
        self._context, self._thread = context, Thread("intake")
        self._intakes: dict[str, Intake] = {}
        self.pace = BatchSizer.for_images() if context.image_encoder else BatchSizer()

    async def handle(self, batch: Batch) -> None:
        if not batch.records:
            return await batch.finish()
        work = partial(self.pace.timed, len(batch.records), partial(self._take, batch.records))
        outputs, rejections = await self._thread.run(work)
        report = partial(tell, self._context, lambda observer: observer.rejected(rejections))
        await batch.finish(outputs, report if rejections else None)

    def _take(self, records: Sequence[Record]) -> tuple[list[Output], list[Rejection]]:
        refused: Refused = []
        outputs = []
        for (topic, partition), run in groupby(records, lambda one: (one.topic, one.partition)):
            take = partial(self._take_run, self._context.source(topic, partition))
            for output, errors in isolating(take, list(run), refused):
                outputs.append(output)
                refused += errors
        rejections, output = rejections_of(self._context, refused)
        return [*outputs, output] if rejections else outputs, rejections

    def _take_run(self, source: str, records: Sequence[Record]) -> tuple[Output, Refused]:
        """Make the facts of records from one partition."""
        context = self._context
        facts: list[PhotoFact] = []
        refused: Refused = []
        for record in (record for record in records if record.value is None):
            try:
                digest, scope = photo_digest(id_of_null(record)), ForgetScope.of(record)
            except EventError as error:
                refused.append((record, error))
            else:
                is_reference = context.names.kind_of(record.topic) == "reference"
                facts.append(
                    Forget(_version(source, record), digest, is_reference, scope.ends, scope.erases)
                )
        events = (record for record in records if record.value is not None)
        for _, run in groupby(events, lambda one: context.vocabulary_at(source, one.offset).digest):
            some = list(run)
            vocabulary = context.vocabulary_at(source, some[0].offset)
            errors = self._admit(vocabulary, source, some, facts)
            # A label may have been sent a moment before the vocabulary that it was made for.
            if vocabulary.digest != context.vocabulary.digest:
                errors = self._admit(context.vocabulary, source, [one for one, _ in errors], facts)
            refused += errors

        def refuse(fact: PhotoFact) -> None:
            topic = context.names.examples
            limit = f"the limit of {context.max_bytes(topic):,} bytes that {topic} has"
            record = next(one for one in records if one.offset == fact.version.offset)
            refused.append((record, EventError("limit", f"the photo is past {limit}")))

        return facts_output(context, facts, refuse), refused

    def _admit(
        self, vocabulary: Vocabulary, source: str, records: list[Record], facts: list[PhotoFact]
    ) -> Refused:
        if not records:
            return []
        if vocabulary.digest not in self._intakes:
            self._intakes[vocabulary.digest] = Intake(
                vocabulary, self._context.image_encoder, waits=False
            )
        admitted = self._intakes[vocabulary.digest].admit(
            [record.value or b"" for record in records],
            lambda at: _version(source, records[at]),
            reference=self._context.names.kind_of(records[0].topic) == "reference",
        )
        for fact in admitted.facts if admitted.unseen else ():
            if fact.missed:
                until = " for now" if fact.missed is Missed.FOR_NOW else ""
                reason = admitted.unseen[fact.photo.id]
                log.warning("%r is learned without its image%s: %s", fact.photo.id, until, reason)
        facts += admitted.facts
        return [(records[at], error) for at, error in sorted(admitted.errors.items())]


def _version(source: str, record: Record) -> Version:
    return Version(source, record.offset, record.timestamp)
