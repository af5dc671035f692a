"""Scores to annotations, as JSON. It is pieced together from fragments, as an object for each
concept would take longer than the scoring; objects are decoded from it for those who want them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
        self._model = model
        openings = [f'{{"id":{name},"score":' for name in _texts(concept_ids)]
        scores = _texts((np.arange(_SCORE_STEPS + 1) / _SCORE_STEPS).tolist())
        closings = [f',"source":{name}}}' for name in _texts(sources)]
        groups = (
            ['{"id":', ',"concepts":[', self._ending({})],
            openings,
            scores,
            [f"{closing}," for closing in closings],
            closings,
        )
        self._fragments = np.array([one for group in groups for one in group], object)
        starts = np.cumsum(list(map(len, groups))).tolist()
        self._openings, self._scores, self._closings, self._last_closings, _ = starts

    def _ending(self, extras: Mapping[str, Any]) -> str:
        [whole] = _texts([Annotation("", [], self._model, **extras)])
        return whole.partition('"concepts":[')[2] + "\n"

    def render(
        self,
        ids: Sequence[str],
        scores: Scores,
        listed: NDArray[np.bool_],
        extras: Mapping[int, Mapping[str, Any]],
    ) -> Annotations:
        """`extras` holds, by row, the optional fields of `Annotation`."""
        cells = np.flatnonzero(listed)
        rows = cells // listed.shape[1]
        steps = np.rint(scores.values.take(cells) * _SCORE_STEPS).astype(np.intp)
        order = np.argsort(rows * (_SCORE_STEPS + 1) - steps, kind="stable")
        cells, steps = cells[order], steps[order]
        counts = np.bincount(rows, minlength=len(ids))

        # A photo takes four fragments, and each of its concepts three.
        ends = np.cumsum(4 + 3 * counts)
        starts, places = ends - 4 - 3 * counts, 4 * rows + 3 * np.arange(1, len(cells) + 1)
        picks = np.zeros(ends[-1], np.intp)
        picks[places] = self._openings + cells - rows * listed.shape[1]
        picks[places + 1] = self._scores + steps
        picks[places + 2] = scores.sources.take(cells) + np.intp(self._closings)
        picks[ends - 2] += self._last_closings - self._closings
        picks[starts + 2], picks[ends - 1] = 1, 2
        fragments = self._fragments.take(picks)
        fragments[starts + 1] = np.array(_texts(ids), object)
        for row, fields in extras.items():
            fragments[ends[row] - 1] = self._ending(fields)
        return Annotations(
            "".join(fragments.tolist()).encode(),
            len(ids),
            len(ids) - int(np.count_nonzero(counts)),
            sum("image_error" in fields for fields in extras.values()),
        )


def _texts(values: Sequence[object]) -> list[str]:
    """Each value's JSON."""
    return _encoder.encode_lines(values).decode().split("\n")[:-1]
