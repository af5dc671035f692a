"""Scores to annotations, as JSON. It is pieced together from fragments, as an object for each
concept would take longer than the scoring; objects are decoded from it for those who want them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from photolore.events import Annotation
from photolore.methods.base import Scores

_SCORE_STEPS = 10_000
_encoder, _decoder = msgspec.json.Encoder(), msgspec.json.Decoder(Annotation)


@dataclass
class Annotations(Sequence[Annotation]):
    """The annotations of a batch of photos, in order."""

    lines: bytes
    """JSON Lines."""
    photos: int
    without_concepts: int
    image_errors: int

    @classmethod
    def joined(cls, parts: Iterable["Annotations"]) -> "Annotations":
        parts = list(parts)
        return cls(
            b"".join(part.lines for part in parts),
            sum(part.photos for part in parts),
            sum(part.without_concepts for part in parts),
            sum(part.image_errors for part in parts),
        )

    @cached_property
    def encoded(self) -> list[bytes]:
        """Each one's JSON."""
        return self.lines.split(b"\n")[:-1]

    def __len__(self) -> int:
        return self.photos

    def __iter__(self) -> Iterator[Annotation]:
        return iter(_decoder.decode_lines(self.lines))

    @overload
    def __getitem__(self, at: int) -> Annotation: ...
    @overload
    def __getitem__(self, at: slice) -> list[Annotation]: ...
    def __getitem__(self, at: int | slice) -> Annotation | list[Annotation]:
        if isinstance(at, slice):
            return list(map(_decoder.decode, self.encoded[at]))
        return _decoder.decode(self.encoded[at])


class Renderer:
    """Writes the annotations of one model."""

    def __init__(self, concept_ids: Sequence[str], sources: Sequence[str], model: str) -> None:
        self._model, self._sources = model, len(sources)
        openings = [b'{"id":%s,"score":' % name for name in _each_json(concept_ids)]
        # For each concept and source: with a comma, and as the last of its list.
        fragments = [
            b'%s0.0000,"source":%s}%s' % (opening, source, comma)
            for opening in openings
            for source in _each_json(sources)
            for comma in (b",", b"")
        ]
        fragments.append(self._ending({}))
        self._fragments = np.array(fragments, object)
        self._sizes, self._opening_sizes = _sizes(fragments), _sizes(openings)

    def _ending(self, extras: Mapping[str, Any]) -> bytes:
        whole = _encoder.encode_lines([Annotation("", [], self._model, **extras)])
        return whole.partition(b'"concepts":[')[2]

    def render(
        self,
        ids: Sequence[str],
        scores: Scores,
        listed: NDArray[np.bool_],
        extras: Mapping[int, Mapping[str, Any]],
    ) -> Annotations:
        """`extras` holds, by row, the optional fields of `Annotation`."""
        rows, columns, steps = _in_falling_order(scores.values, listed)
        counts = np.bincount(rows, minlength=len(ids))
        # A photo takes a beginning, a fragment for each concept, and an ending.
        ends = np.cumsum(counts + 2)
        beginnings, places = ends - counts - 2, 2 * rows + np.arange(1, len(rows) + 1)
        picks = np.full(ends[-1], -1)
        picks[places] = 2 * (columns * self._sources + scores.sources[rows, columns])
        picks[ends - 2] += 1
        fragments, sizes = self._fragments.take(picks), self._sizes.take(picks)

        named = _encoder.encode_lines(ids).replace(b"\n", b',"concepts":[\n{"id":')
        own = (b'{"id":' + named).split(b"\n")[:-1]
        own += [self._ending(fields) for fields in extras.values()]
        own_places = np.concatenate([beginnings, ends[list(extras)] - 1])
        fragments[own_places], sizes[own_places] = np.array(own, object), _sizes(own)

        lines = bytearray().join(fragments.tolist())
        _write_scores(lines, np.cumsum(sizes)[places - 1] + self._opening_sizes[columns], steps)
        image_errors = sum("image_error" in fields for fields in extras.values())
        return Annotations(bytes(lines), len(ids), int((counts == 0).sum()), image_errors)


def _in_falling_order(
    values: NDArray[np.float32], listed: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], ...]:
    """The listed cells' rows, columns and rounded scores: by row, then score, then column."""
    cells = np.flatnonzero(listed)
    rows = cells // listed.shape[1]
    steps = np.rint(values.take(cells) * _SCORE_STEPS).astype(np.intp)
    keys = np.sort(rows << 40 | (_SCORE_STEPS - steps) << 24 | cells - rows * listed.shape[1])
    return rows, keys & 0xFFFFFF, _SCORE_STEPS - (keys >> 24 & 0xFFFF)


def _write_scores(lines: bytearray, places: NDArray[np.intp], steps: NDArray[np.intp]) -> None:
    """Overwrite each `0.0000`."""
    from_each_byte = np.ndarray(len(lines) - 5, "S6", lines, strides=(1,))
    from_each_byte[places] = _score_texts()[steps]


@cache
def _score_texts() -> NDArray[np.bytes_]:
    return np.array([b"%d.%04d" % divmod(step, _SCORE_STEPS) for step in range(_SCORE_STEPS + 1)])


def _each_json(values: Sequence[str]) -> list[bytes]:
    return list(map(_encoder.encode, values))


def _sizes(fragments: Sequence[bytes]) -> NDArray[np.intp]:
    return np.fromiter(map(len, fragments), np.intp, len(fragments))
