"""The page's use of the vision extra, which is imported only when an image is at hand."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from photolore.decoding import encode, photo_decoder
from photolore.errors import EventError
from photolore.events import Photo
from photolore.events.image_features import ImageEncoder, ImageFailure, ImageFeatures
from photolore.vision import require_extra
from photolore.web.exchange import Refusal

THUMBNAIL_SIDES = {"small": 480, "large": 960}


class Dropped(NamedTuple):
    """What an image file says of itself, and what the model saw in it."""

    photo: Photo
    features: ImageFeatures | None


def thumbnail(root: str, image: str, side: int) -> bytes | None:
    require_extra()
    from photolore.vision import thumbnails

    return thumbnails.thumbnail(root, image, side)


def read_dropped(
    content: bytes, sidecar: bytes, image_encoder: ImageEncoder | None
) -> tuple[Dropped, bytes | None]:
    """Also returns a preview, as browsers cannot show HEIC or TIFF."""
    require_extra()
    from photolore.vision.metadata import photo_of_file

    with TemporaryDirectory(prefix="photolore-") as folder:
        path = Path(folder, "dropped")
        path.write_bytes(content)
        path.with_suffix(".xmp").write_bytes(sidecar)
        try:
            photo = photo_decoder.decode(encode(photo_of_file(path, path.parent)))
        except EventError as error:
            raise Refusal(400, error.code, str(error)) from None
        preview = thumbnail(folder, path.name, THUMBNAIL_SIDES["large"])
    seen = image_encoder.encode_file(content) if image_encoder else None
    if isinstance(seen, ImageFailure):
        raise Refusal(400, "bad_image", seen.reason)
    return Dropped(photo, seen), preview
