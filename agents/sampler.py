"""Picks the uploads that belong in the sample, and makes their facts.

An upload is picked if its digest is among the lowest of those held, sent and waiting. In a flood,
most picks are outranked moments later, so they wait in memory and only the lowest are sent.
"""

from bisect import insort
from collections.abc import Sequence
from time import monotonic, time
from typing import Any

from msgspec import msgpack
from xxhash import xxh3_128_digest

from photolore.agents.context import Context, facts_output
from photolore.annotating.scored_batch import ImagesByPath
from photolore.decoding import photo_decoder
from photolore.events.image_features import ImageFeatures, kept_exif
from photolore.learning.facts import (
    DIGEST_BYTES,
    Missed,
    Sampled,
    SampleFact,
    Unsampled,
    Version,
    digest_of,
    sample_cutoff,
)
from photolore.state.sample import Sample
from photolore.streams.reannotating import sent_at
from photolore.streams.records import Output, Record

PICKS_PER_SECOND = 1000
# A larger batch means that the worker is busy, and one send a second then costs it less.
_LARGEST_CALM_BATCH = 500
_MOST_PHOTO_BYTES = 16_384
_SECONDS_IN_FLIGHT = 30
_HIGHEST = b"\xff" * DIGEST_BYTES
_encode = msgpack.Encoder().encode


class Sampler:
    """Use it on the event loop alone."""

    def __init__(self, context: Context, sample: Sample) -> None:
        self._context, self._sample = context, sample
        self._waiting: dict[bytes, Sampled] = {}
        self._sent: dict[bytes, float] = {}
        self._known: set[bytes] = set()
        """The digests of the uploads held or sent."""
        self._lowest: list[bytes] = []
        self._allowance = PICKS_PER_SECOND

    def take(self, records: Sequence[Record], ids: Sequence[Any], images: ImagesByPath) -> Output:
        """The facts to send with the answers to these good uploads and withdrawals."""
        size, lowest, known = self._context.settings.sample, self._lowest, self._known
        if not size:
            # Other workers' pages learn of withdrawals in this way.
            nulls = [one for one in zip(records, ids, strict=True) if one[0].value is None]
            now = int(time() * 1000)
            return self._output(
                [self._fact(one, xxh3_128_digest(key), images, now) for one, key in nulls]
            )
        bound = lowest[-1] if len(lowest) >= size else _HIGHEST
        picked = [
            (record, digest)
            for record, digest in zip(records, map(xxh3_128_digest, ids), strict=True)
            if digest <= bound or digest in known or record.value is None
        ]
        facts: list[SampleFact] = []
        now, cutoff = int(time() * 1000), sample_cutoff()
        for record, digest in picked:
            fact = self._fact(record, digest, images, now)
            # What takes out or replaces a held upload must not be lost in a crash.
            if record.value is None or digest in known:
                self._waiting.pop(digest, None)
                facts.append(fact)
            elif isinstance(fact, Sampled) and fact.since >= cutoff:
                if digest not in self._waiting:
                    insort(lowest, digest)
                self._waiting[digest] = fact
                if len(lowest) > size:
                    self._waiting.pop(lowest.pop(), None)
            else:
                self._waiting.pop(digest, None)
        if len(records) <= _LARGEST_CALM_BATCH:
            facts += self._release()
        return self._output(facts)

    def renew(self, allowance: int = PICKS_PER_SECOND) -> Output:
        """Call it each second. It catches up with the state, and gives the picks to send now."""
        held, since = self._sample.digests, monotonic() - _SECONDS_IN_FLIGHT
        self._sent = {digest: at for digest, at in self._sent.items() if at > since}
        self._known = set(held)
        ranked = sorted([*held, *({*self._sent, *self._waiting} - self._known)])
        self._known.update(self._sent)
        size = self._context.settings.sample
        self._lowest, self._allowance = ranked[:size], allowance
        for digest in ranked[size:]:
            self._waiting.pop(digest, None)
        return self._output(self._release())

    def _release(self) -> list[Sampled]:
        digests = sorted(self._waiting)[: self._allowance] if self._allowance else []
        self._allowance -= len(digests)
        self._known.update(digests)
        self._sent |= dict.fromkeys(digests, monotonic())
        return [self._waiting.pop(digest) for digest in digests]

    def _fact(self, record: Record, digest: bytes, images: ImagesByPath, now: int) -> SampleFact:
        source = self._context.source(record.topic, record.partition)
        version = Version(source, record.offset, sent_at(record))
        if record.value is None:
            self._sent.pop(digest, None)
            return Unsampled(version, now, digest)
        photo = photo_decoder.decode(record.value)
        photo.exif, photo.kept = kept_exif(photo.exif), None
        if len(record.value) > _MOST_PHOTO_BYTES and len(_encode(photo)) > _MOST_PHOTO_BYTES:
            return Unsampled(version, now, digest)
        since = version.timestamp if 0 < version.timestamp < now else now
        seen = images.get(photo.image)
        features = seen if isinstance(seen, ImageFeatures) else None
        return Sampled(version, since, photo, features, Missed.of(seen))

    def _output(self, facts: Sequence[SampleFact]) -> Output:
        return facts_output(
            self._context, facts, lambda fact: Unsampled(fact.version, fact.since, digest_of(fact))
        )
