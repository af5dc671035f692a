"""Looking at a batch of photos: threads fetch and decode while the model embeds."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from functools import partial
from io import BytesIO
from itertools import islice
from threading import Lock, Semaphore
from time import monotonic
from typing import IO, Any, NamedTuple
from zlib import crc32

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from photolore.events import Photo
from photolore.events.image_features import ImageFailure, ImageFeatures
from photolore.settings import Settings
from photolore.vision.daemons import in_daemon
from photolore.vision.exposure import exposure_of
from photolore.vision.faces import FaceCounter
from photolore.vision.file_metadata import embedded_in
from photolore.vision.health import Health
from photolore.vision.image_models import ImageModel, load_image_model
from photolore.vision.limits import READ_SECONDS, ImageError, SlowImageError, check_bytes
from photolore.vision.pictures import opened, small_picture
from photolore.vision.roots import Root, open_root

_READERS = 16
_IMAGES_A_PASS = 16
_IMAGES_AHEAD = 4 * _IMAGES_A_PASS
# After this many time-outs the store counts as down, for the rest of the batch.
_MAX_TIME_OUTS = _READERS
_POLL_SECONDS = 0.1
_REMEMBERED_PICTURES = 20_000
_SLOW_FETCH_SECONDS, _SLOW_PASS_SECONDS = 5, 60
_NOT_READ = ImageFailure("the image was not read, as images are taking too long", passing=True)


class _Decoded(NamedTuple):
    """All that is kept of an image until the model gets to it."""

    digest: bytes
    square: NDArray[np.uint8]
    faces: int
    exif: dict[str, Any] | None
    pixels: int


class ModelEncoder:
    """The `ImageEncoder` of an image model. Many threads may use one."""

    def __init__(
        self, encoder: ImageModel, root: Root | None, seconds: float = READ_SECONDS
    ) -> None:
        self._encoder, self._root, self._seconds = encoder, root, seconds
        self._faces = FaceCounter()
        self._store = Health("the image store", _SLOW_FETCH_SECONDS)
        self._model = Health("the image model", _SLOW_PASS_SECONDS)
        self._is_closed = False
        # An upload often comes again: as a label, a verdict, an edit, or under another name.
        self._embeddings = LRUCache[bytes, bytes](_REMEMBERED_PICTURES)
        self._embeddings_turn = Lock()

    @property
    def model(self) -> str:
        return self._encoder.name

    @property
    def problem(self) -> str | None:
        return self._model.problem or self._store.problem

    @property
    def is_slow(self) -> bool:
        return self._model.is_slow or self._store.is_slow

    def close(self) -> None:
        self._is_closed = True

    def encode(
        self, photos: Sequence[Photo], give_up: Callable[[], bool] | None = None
    ) -> list[ImageFeatures | ImageFailure | None]:
        if self._root is None:
            return [None] * len(photos)
        images = list(dict.fromkeys(photo.image for photo in photos if photo.image))
        glimpses = self._glimpses(self._root, images, give_up or (lambda: False))
        seen: list[ImageFeatures | ImageFailure] = []
        while some := list(islice(glimpses, _IMAGES_A_PASS)):
            seen += self._embed(some)
        by_image = dict(zip(images, seen, strict=True))
        return [by_image[photo.image] if photo.image else None for photo in photos]

    def encode_file(self, image: bytes) -> ImageFeatures | ImageFailure:
        try:
            check_bytes(len(image))
            return self._embed([self._glimpse(BytesIO(image))])[0]
        except ImageError as error:
            return ImageFailure(str(error), error.passing)

    def embed_text(self, phrases: Sequence[str]) -> NDArray[np.float32] | None:
        return self._encoder.embed_text(phrases)

    def _glimpse(self, file: IO[bytes]) -> _Decoded:
        with opened(file) as image:
            # Twice the model's size, so that a proper filter does the last of the shrinking.
            picture = small_picture(image, 2 * self._encoder.side, self._encoder.side)
            exif = exposure_of(embedded_in(image))
        square, faces = self._encoder.square(picture), self._faces.count(picture)
        return _Decoded(xxh3_128_digest(square.data), square, faces, exif, crc32(picture.tobytes()))

    def _glimpses(
        self, root: Root, images: list[str], give_up: Callable[[], bool]
    ) -> Iterator[_Decoded | ImageFailure]:
        """In order. Each batch has its own threads, so that a stuck one holds up no other."""
        time_outs: list[str] = []
        turns, has_given_up = Semaphore(_READERS), False

        def is_over() -> bool:
            nonlocal has_given_up
            has_given_up = has_given_up or self._is_closed or give_up()
            return has_given_up

        def read(image: str) -> _Decoded | ImageFailure:
            if len(time_outs) >= _MAX_TIME_OUTS or is_over():
                return _NOT_READ
            try:
                location = root.locate(image)
                with self._store.watching():
                    file = root.open(location)
                with file:
                    return _NOT_READ if is_over() else self._glimpse(file)
            except ImageError as error:
                if isinstance(error, SlowImageError):
                    time_outs.append(image)
                return ImageFailure(str(error), error.passing)

        tasks = (None if is_over() else in_daemon(turns, partial(read, one)) for one in images)
        ahead = deque(islice(tasks, _IMAGES_AHEAD))
        patience = self._seconds
        try:
            while ahead:
                task, deadline = ahead.popleft(), monotonic() + patience
                while task and not (task.done() or is_over()) and (now := monotonic()) < deadline:
                    wait([task], min(_POLL_SECONDS, deadline - now))
                if task and task.done():
                    yield task.result()
                elif has_given_up:
                    yield _NOT_READ
                else:
                    # A disk, driver or decoder that hangs cannot be stopped, only left behind.
                    # Halving the wait each time bounds the sum of all such waits.
                    yield ImageFailure(str(SlowImageError(patience)), passing=True)
                    patience /= 2
                    has_given_up = patience < _POLL_SECONDS
                ahead.extend(islice(tasks, 1))
        finally:
            has_given_up = True

    def _embed(
        self, glimpses: Sequence[_Decoded | ImageFailure]
    ) -> list[ImageFeatures | ImageFailure]:
        squares = {one.digest: one.square for one in glimpses if isinstance(one, _Decoded)}
        try:
            embeddings = self._embeddings_of(squares)
        except ImageError as error:
            failure = ImageFailure(f"the image model failed: {error}", passing=True)
            return [failure if isinstance(one, _Decoded) else one for one in glimpses]
        return [
            ImageFeatures(self.model, embeddings[one.digest], one.faces, one.exif, one.pixels)
            if isinstance(one, _Decoded)
            else one
            for one in glimpses
        ]

    def _embeddings_of(self, squares: dict[bytes, NDArray[np.uint8]]) -> dict[bytes, bytes]:
        with self._embeddings_turn:
            found = {key: self._embeddings[key] for key in squares if key in self._embeddings}
        if new := [key for key in squares if key not in found]:
            vectors = self._vectors([squares[key] for key in new])
            found |= {key: vector.tobytes() for key, vector in zip(new, vectors, strict=True)}
            with self._embeddings_turn:
                self._embeddings.update(found)
        return found

    def _vectors(self, squares: list[NDArray[np.uint8]]) -> NDArray[np.float16]:
        with self._model.watching():
            try:
                return self._encoder.embed(squares)
            except Exception as error:  # all squares are of one kind, so none is to blame
                cause = " ".join(str(error).split())[:200]
                raise ImageError(f"{type(error).__name__}: {cause}", passing=True) from error


def open_image_encoder(settings: Settings) -> ModelEncoder:
    root = open_root(settings.images) if settings.images else None
    return ModelEncoder(load_image_model(settings.image_model), root)
