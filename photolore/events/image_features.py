"""What was seen in a photo's pixels. Plain data: it needs no vision extra."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from photolore.events import Photo

# The only EXIF fields that are ever stored or sent on: no position, no names, no serial numbers.
KEPT_EXIF = frozenset(
    {
        "DateTimeOriginal",
        "ExposureTime",
        "FNumber",
        "ISO",
        "ExposureCompensation",
        "BrightnessValue",
        "Flash",
        "FocalLength",
        "FocalLengthIn35mmFormat",
        "SubjectDistance",
        "SubjectDistanceRange",
    }
)
_OTHER_NAMES = {
    "ISOSpeedRatings": "ISO",
    "PhotographicSensitivity": "ISO",
    "ExposureBiasValue": "ExposureCompensation",
    "FocalLengthIn35mmFilm": "FocalLengthIn35mmFormat",
}
_MAX_EXIF_CHARACTERS = 64


class ImageFeatures(Struct, frozen=True, array_like=True, gc=False):
    """One image, as an image model saw it."""

    model: str
    """Names the model and its input size. Embeddings of different models do not mix."""
    embedding: bytes
    """A vector of unit length, as float16."""
    faces: int
    exif: dict[str, Any] | None = None
    """The file's own `KEPT_EXIF` fields."""
    pixels: int = 0
    """A checksum, which tells when another picture has come to lie at the same path."""


class ImageFailure(Struct, frozen=True):
    """Why an image could not be used."""

    reason: str
    passing: bool = False
    """The store or the model failed, and not the image: trying again later may work."""


class EmbeddingSpace(Protocol):
    """All that a fit needs of an image model."""

    @property
    def model(self) -> str:
        """What `ImageFeatures.model` will be."""

    def embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        """Unit vectors of phrases among the embeddings, if the model knows text."""


class ImageEncoder(EmbeddingSpace, Protocol):
    """Looks at the images that photos name. `photolore.vision.open_image_encoder` makes one."""

    @property
    def problem(self) -> str | None:
        """What is wrong with the image store or the model, if anything."""

    @property
    def is_slow(self) -> bool:
        """Whether a look would now have to wait for the store or the model."""

    def encode(
        self, photos: Sequence[Photo], give_up: Callable[[], bool] | None = None
    ) -> list[ImageFeatures | ImageFailure | None]:
        """One result a photo: None where it names no image. Never raises for a bad image.

        Once `give_up` returns true, the images that have not arrived count as passing failures.
        """

    def close(self) -> None:
        """Make every look give up, now and later."""

    def encode_file(self, image: bytes) -> ImageFeatures | ImageFailure:
        """The same for an image file's content."""


def usual_names(exif: dict[str, Any]) -> dict[str, Any]:
    """The standard, and so Pillow, names some fields otherwise than ExifTool and we do."""
    return {ours: exif[other] for other, ours in _OTHER_NAMES.items() if other in exif} | exif


def kept_exif(exif: dict[str, Any] | None) -> dict[str, Any] | None:
    """The fields of `exif` that may be stored, in a fixed order."""
    if not exif:
        return None
    exif = usual_names(exif)
    kept = {
        name: exif[name]
        for name in sorted(KEPT_EXIF.intersection(exif))
        if isinstance(exif[name], str | int | float)
        and len(str(exif[name])) <= _MAX_EXIF_CHARACTERS
        and not (isinstance(exif[name], int) and abs(exif[name]) >= 2**63)
    }
    return kept or None


def embeddings(image_features: Sequence[ImageFeatures]) -> NDArray[np.float32]:
    """A row for each image. All must come from one model, and there must be at least one."""
    packed = b"".join(features.embedding for features in image_features)
    return np.frombuffer(packed, np.float16).reshape(len(image_features), -1).astype(np.float32)
