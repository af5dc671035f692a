"""Scores to annotations, as JSON. It is pieced together from fragments, as an object for each
concept would take longer than the scoring; objects are decoded from it for those who want them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from typing import Any, overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from photolore.events import Annotation
from photolore.methods.base import Scores

_SCORE_STEPS = 10_000
_NOT_CHOSEN = 0x80
_OPENING = b'{"id":'
_encoder, _decoder = msgspec.json.Encoder(), msgspec.json.Decoder(Annotation)


@dataclass
class ScoredPhotos:
    """What to write of some photos: small, and so cheap to pass to another process."""

    ids: list[str]
    cells: NDArray[np.int64]
    """For each listed concept, sorted: the photo's row, the steps by which its score is below 1,
    its column, whether it is listed though not chosen, and its source, in 16, 16, 24, 1 and 7 bits.
    """
    extras: Mapping[int, Mapping[str, Any]]
    """By row, the optional fields of `Annotation`."""
    has_all_scores: bool = False
    kept: Sequence[Mapping[str, Any] | None] = ()
    """By row, if any photo has some. Unlike `extras`, they may come with every photo."""

    @classmethod
    def of(
        cls,
        ids: list[str],
        scores: Scores,
        listed: NDArray[np.bool_],
        extras: Mapping[int, Mapping[str, Any]],
    ) -> "ScoredPhotos":
        [places], width = listed.ravel().nonzero(), listed.shape[1]
        rows = places // width
        below = _SCORE_STEPS - np.rint(scores.values.take(places) * _SCORE_STEPS).astype(np.int64)
        cells = (
            rows << 48 | below << 32 | (places - rows * width) << 8 | scores.sources.take(places)
        )
        if listed is not scores.chosen:
            cells |= ~scores.chosen.take(places) * _NOT_CHOSEN
        cells.sort()
        return cls(ids, cells, extras, listed is not scores.chosen)

    def edited(self, rows: list[int], width: int, edit: Callable[[Scores], None]) -> "ScoredPhotos":
        """With the scores of some photos, given in rising order, changed in place by `edit`."""
        is_edited = np.isin(self.cells >> 48, rows)
        cells, shape = self.cells[is_edited], (len(rows), width)
        at = np.searchsorted(rows, cells >> 48), cells >> 8 & 0xFFFFFF
        scores = Scores(
            np.zeros(shape, np.float32), np.zeros(shape, bool), np.zeros(shape, np.uint8)
        )
        scores.values[at] = 1 - (cells >> 32 & 0xFFFF) / _SCORE_STEPS
        scores.chosen[at], scores.sources[at] = cells & _NOT_CHOSEN == 0, cells & 0x7F
        edit(scores)
        listed = scores.chosen.copy()
        listed[at] |= self.has_all_scores
        new = ScoredPhotos.of([], scores, listed, {}).cells
        new = np.take(rows, new >> 48) << 48 | new & (1 << 48) - 1
        return replace(self, cells=np.sort(np.concatenate([self.cells[~is_edited], new])))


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

    def __init__(
        self,
        concept_ids: Sequence[str],
        sources: Sequence[str],
        model: str,
        names: Sequence[str] = (),
    ) -> None:
        self._made_from = tuple(concept_ids), tuple(sources), model, tuple(names)
        self._model, self._sources = model, len(sources)
        of_concepts, sizes, self._from_scores = _fragments(*self._made_from[:2], tuple(names))
        endings = [self._ending({}, True), self._ending({}, False)]
        self._fragments = np.append(of_concepts, np.array(endings, object))
        self._sizes = np.append(sizes, _sizes(endings))

    def __reduce__(self) -> tuple[object, ...]:
        return Renderer, self._made_from

    def _ending(self, extras: Mapping[str, Any], is_empty: bool) -> bytes:
        """From a photo's last concept, or else its id, to the next one's id."""
        whole = _encoder.encode_lines([Annotation("", [], self._model, **extras)])
        return whole.partition(b'""' if is_empty else b"[")[2] + _OPENING

    def render(self, scored: ScoredPhotos) -> Annotations:
        cells, photos = scored.cells, len(scored.ids)
        rows = cells >> 48
        counts = np.bincount(rows, minlength=photos)
        # After the opening, a photo takes its id, a fragment for each concept, and an ending.
        ends = (counts + 2).cumsum()
        id_places, places = ends - counts - 1, 2 * rows + np.arange(2, len(rows) + 2)
        picks = np.zeros(ends[-1] + 1, np.intp)
        picks[places] = 2 * ((cells >> 8 & 0xFFFFFF) * self._sources + (cells & 0x7F))
        picks[id_places + 1] += 1
        picks[ends] = np.minimum(counts, 1) - 2
        fragments, sizes = self._fragments.take(picks), self._sizes.take(picks)

        own = [_OPENING, *_starts(scored)]
        own += [self._ending(fields, not counts[row]) for row, fields in scored.extras.items()]
        own_places = np.concatenate([[0], id_places, ends[list(scored.extras)]])
        fragments[own_places], sizes[own_places] = np.fromiter(own, object, len(own)), _sizes(own)

        lines = bytearray().join(fragments.tolist())
        starts = sizes.cumsum().take(places) - self._from_scores.take(picks.take(places))
        _write_scores(lines, starts, cells >> 32 & 0xFFFF)
        del lines[-len(_OPENING) :]
        image_errors = sum("image_error" in fields for fields in scored.extras.values())
        return Annotations(bytes(lines), photos, int((counts == 0).sum()), image_errors)


@lru_cache(4)
def _fragments(
    concept_ids: tuple[str, ...], sources: tuple[str, ...], names: tuple[str, ...]
) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.intp]]:
    """For each concept and source, as a later one of its list and as the first: its JSON, the size
    of that, and the size from the score on."""
    named = [b',"name":%s' % _encoder.encode(name) for name in names]
    halves = [
        (b'%s{"id":%s,"score":' % (before, one), b'0.0000,"source":%s%s}' % (source, name))
        for one, name in zip_longest(map(_encoder.encode, concept_ids), named, fillvalue=b"")
        for source in map(_encoder.encode, sources)
        for before in (b",", b',"concepts":[')
    ]
    fragments = list(map(b"".join, halves))
    return np.array(fragments, object), _sizes(fragments), _sizes([one for _, one in halves])


def _starts(scored: ScoredPhotos) -> list[bytes]:
    """Each photo's id, and what is kept of its event."""
    ids = _encoder.encode_lines(scored.ids).splitlines()
    if not scored.kept:
        return ids
    pairs = zip(ids, _encoder.encode_lines(scored.kept).splitlines(), strict=True)
    return [
        b',"kept":'.join(pair) if kept else pair[0]
        for pair, kept in zip(pairs, scored.kept, strict=True)
    ]


def _write_scores(lines: bytearray, places: NDArray[np.intp], below: NDArray[np.int64]) -> None:
    """Overwrite each `0.0000,"` as one number of eight bytes."""
    from_each_byte = np.ndarray(len(lines) - 7, np.uint64, lines, strides=(1,))
    from_each_byte[places] = _score_texts().take(below)


@cache
def _score_texts() -> NDArray[np.uint64]:
    texts = [b'%d.%04d,"' % divmod(step, _SCORE_STEPS) for step in range(_SCORE_STEPS, -1, -1)]
    return np.frombuffer(b"".join(texts), np.uint64)


def _sizes(fragments: Sequence[bytes]) -> NDArray[np.intp]:
    return np.fromiter(map(len, fragments), np.intp, len(fragments))
