"""Splits a photo's scores into the shares of its tags, captions, camera settings and image.

The photo is scored as its parts are added one by one, in several orders, and a part's share is
the mean of what it added (an estimate of its Shapley value). So shares add up, with any method.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, kept_exif
from photolore.learning.dataset import batched

_MOST_TAGS_APART = 60
_REASONS_NAMED = 4
# About how many variants of a photo are scored. The papers' methods take longer for each.
_VARIANTS = {"ridge": 200}
_EXIF_IN_WORDS = {
    "DateTimeOriginal": "taken {}",
    "ExposureTime": "exposure {} s",
    "FNumber": "f/{}",
    "ISO": "ISO {}",
    "ExposureCompensation": "compensation {}",
    "BrightnessValue": "brightness {}",
    "Flash": "flash {}",
    "FocalLength": "focal length {}",
    "FocalLengthIn35mmFormat": "as {} on 35 mm",
    "SubjectDistance": "distance {}",
    "SubjectDistanceRange": "distance range {}",
}


class Reason(Struct):
    text: str
    points: int
    """Of a score from 0 to 100."""


class _Part(NamedTuple):
    text: str
    field: str
    tags: tuple[str, ...] = ()


class Shares:
    def __init__(self, photo: Photo, features: ImageFeatures | None, pipeline: Pipeline) -> None:
        self._photo, self._features, self._pipeline = photo, features, pipeline
        self._parts = _parts_of(photo, features)
        count, random = len(self._parts), np.random.default_rng(0)
        pairs = _VARIANTS.get(pipeline.settings.method, 0) // (2 * count + 1)
        orders = [random.permutation(count) for _ in range(min(max(pairs, 1), count))]
        orders += [order[::-1] for order in orders]
        self._start, self._whole = self._scores([(), range(count)])
        self._shares = np.zeros((count, len(self._start)))
        for order in orders:
            steps = self._scores([order[:size].tolist() for size in range(1, count)])
            self._shares[order] += np.diff([self._start, *steps, self._whole], axis=0) / len(orders)

    def reasons(self, column: int, score: float, overruled: str) -> list[Reason]:
        """They add up to `score`. `overruled` says why that may not be the model's own."""
        points = np.rint(100 * self._shares[:, column]).astype(int)
        largest = np.argsort(-abs(points), kind="stable")[:_REASONS_NAMED]
        start = Reason("It starts from how common it is", percent(self._start[column]))
        named = [Reason(self._parts[at].text, int(points[at])) for at in largest if points[at]]
        own = percent(self._whole[column] if overruled else score)
        rest = own - start.points - sum(one.points for one in named)
        # What rounding leaves over needs no line of its own.
        if named and len(named) == len(self._parts):
            named[0].points, rest = named[0].points + rest, 0
        last = [Reason("Everything else", rest), Reason(overruled, percent(score) - own)]
        return [start, *named, *(one for one in last if one.points)]

    def _scores(self, subsets: Sequence[Sequence[int]]) -> list[NDArray[np.float32]]:
        rows: list[NDArray[np.float32]] = []
        for some in batched(map(self._variant, subsets), self._pipeline.photos_per_step):
            photos, features = zip(*some, strict=True)
            rows.extend(self._pipeline.score(photos, features if any(features) else None).values)
        return rows

    def _variant(self, subset: Sequence[int]) -> tuple[Photo, ImageFeatures | None]:
        parts = [self._parts[at] for at in sorted(subset)]
        fields = {part.field for part in parts} - {"tags"}
        tags = tuple(tag for part in parts for tag in part.tags)
        photo = Photo(self._photo.id, tags, **{one: getattr(self._photo, one) for one in fields})
        return photo, self._features if "image" in fields else None


def percent(score: float | np.floating) -> int:
    return round(100 * float(score))


def _parts_of(photo: Photo, features: ImageFeatures | None) -> list[_Part]:
    tags = tuple(dict.fromkeys(photo.tags))
    parts = [_Part(f"The tag “{tag}”", "tags", (tag,)) for tag in tags[:_MOST_TAGS_APART]]
    if rest := tags[_MOST_TAGS_APART:]:
        parts.append(_Part(f"The last {len(rest)} tags", "tags", rest))
    parts += [_Part(f"The {one}", one) for one in ("title", "description") if getattr(photo, one)]
    if exif := kept_exif(photo.exif):
        read = (
            told.format(f"{exif[name]:.3g}" if isinstance(exif[name], float) else exif[name])
            for name, told in _EXIF_IN_WORDS.items()
            if name in exif
        )
        parts.append(_Part(f"The camera's settings ({', '.join(read)})", "exif"))
    if features:
        parts.append(_Part("What the image looks like", "image"))
    return parts
