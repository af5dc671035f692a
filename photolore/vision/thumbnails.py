"""Small previews for the web page. No model is loaded."""

from functools import lru_cache
from io import BytesIO

from photolore.vision.limits import ImageError
from photolore.vision.pictures import opened, small_picture
from photolore.vision.roots import open_root

_root = lru_cache(maxsize=4)(open_root)


def thumbnail(root: str, image: str, size: int) -> bytes | None:
    """An upright JPEG with no metadata, at most `size` pixels a side; None for a bad image."""
    try:
        images = _root(root)
        with images.open(images.locate(image)) as file, opened(file) as source:
            picture = small_picture(source, size)
    except ImageError:
        return None
    picture.thumbnail((size, size))
    encoded = BytesIO()
    picture.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()
