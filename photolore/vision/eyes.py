"""Looking at a batch of photos: threads fetch and decode while the model embeds."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from itertools import islice
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from photolore.events import Photo
from photolore.settings import Settings
from photolore.sight import Sight, Unseen
from photolore.vision.embedded import embedded_in
from photolore.vision.encoders import Encoder, load_encoder
from photolore.vision.exposure import exposure_of
from photolore.vision.faces import FaceCounter
from photolore.vision.limits import READ_SECONDS, ImageError, SlowImageError, check_bytes
from photolore.vision.pictures import opened, small_picture
from photolore.vision.roots import Root, open_root, parts_of

_READERS = 16
_IMAGES_A_PASS = 16
_IMAGES_AHEAD = 4 * _IMAGES_A_PASS
# After this many time-outs the store counts as down, for the rest of the batch.
_MAX_TIME_OUTS = _READERS
_NOT_TRIED = Unseen("the image was not read, as too many before it timed out", passing=True)


class _Glimpse(NamedTuple):
    """All that is kept of an image until the model gets to it."""

    square: NDArray[np.uint8]
    faces: int
    exif: dict[str, Any] | None
    pixels: int


class ModelEyes:
    """The `Eyes` of an image model. Many threads may use one."""

    def __init__(self, encoder: Encoder, root: Root | None, seconds: float = READ_SECONDS) -> None:
        self._encoder, self._root, self._seconds = encoder, root, seconds
        self._faces = FaceCounter()

    @property
    def model(self) -> str:
        return self._encoder.name

    def look(self, photos: Sequence[Photo]) -> list[Sight | Unseen | None]:
        root = self._root
        if root is None:
            return [None] * len(photos)
        images = list(dict.fromkeys(photo.image for photo in photos if photo.image))
        glimpses = self._glimpses(lambda image: self._glimpse(root.open(parts_of(image))), images)
        seen: list[Sight | Unseen] = []
        while some := list(islice(glimpses, _IMAGES_A_PASS)):
            seen += self._embed(some)
        by_image = dict(zip(images, seen, strict=True))
        return [by_image[photo.image] if photo.image else None for photo in photos]

    def look_at(self, image: bytes) -> Sight | Unseen:
        try:
            check_bytes(len(image))
            return self._embed([self._glimpse(BytesIO(image))])[0]
        except ImageError as error:
            return Unseen(str(error))

    def imagine(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        return self._encoder.imagine(phrases)

    def _glimpse(self, file: IO[bytes]) -> _Glimpse:
        with file, opened(file) as image:
            # Twice the model's size, so that a proper filter does the last of the shrinking.
            picture = small_picture(image, 2 * self._encoder.side)
            exif = exposure_of(embedded_in(image))
        pixels = crc32(picture.tobytes())
        return _Glimpse(self._encoder.square(picture), self._faces.count(picture), exif, pixels)

    def _glimpses(
        self, read: Callable[[str], _Glimpse], images: list[str]
    ) -> Iterator[_Glimpse | Unseen]:
        """In order. Each batch has its own threads, so that a stuck one holds up no other."""
        time_outs: list[str] = []

        def attempt(image: str) -> _Glimpse | Unseen:
            if len(time_outs) >= _MAX_TIME_OUTS:
                return _NOT_TRIED
            try:
                return read(image)
            except ImageError as error:
                if isinstance(error, SlowImageError):
                    time_outs.append(image)
                return Unseen(str(error), error.passing)

        pool = ThreadPoolExecutor(_READERS, "image-reader")
        tasks = (pool.submit(attempt, image) for image in images)
        ahead: deque[Future[_Glimpse | Unseen]] = deque(islice(tasks, _IMAGES_AHEAD))
        patience = self._seconds
        try:
            while ahead:
                try:
                    yield ahead.popleft().result(patience)
                except TimeoutError:
                    # A disk, driver or decoder that hangs cannot be stopped, only left behind.
                    # Halving the wait each time bounds the sum of all such waits.
                    yield Unseen(str(SlowImageError(patience)), passing=True)
                    patience /= 2
                ahead.extend(islice(tasks, 1))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _embed(self, glimpses: Sequence[_Glimpse | Unseen]) -> list[Sight | Unseen]:
        squares = [one.square for one in glimpses if isinstance(one, _Glimpse)]
        vectors = iter(self._encoder.embed(squares) if squares else ())
        return [
            Sight(self.model, next(vectors).tobytes(), one.faces, one.exif, one.pixels)
            if isinstance(one, _Glimpse)
            else one
            for one in glimpses
        ]


def open_eyes(settings: Settings) -> ModelEyes:
    root = open_root(settings.images) if settings.images else None
    return ModelEyes(load_encoder(settings.image_model), root)
