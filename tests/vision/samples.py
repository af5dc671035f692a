"""Images made for tests. Importing this skips a test module where the extra is missing."""

import io
import struct
import zlib

import pytest

from photolore.errors import UsageError
from photolore.events import Photo
from photolore.events.image_features import embeddings
from photolore.vision import require_extra
from tests.support import SHARED

try:
    require_extra()
except UsageError as error:
    pytest.skip(str(error), allow_module_level=True)

import pillow_heif
from PIL import Image, ImageDraw

CAMERA = SHARED / "data" / "camera"


def scene(size=(320, 240)):
    """A house under the sun: no two of its orientations are alike."""
    picture = Image.new("RGB", (320, 240), "skyblue")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 180, 320, 240), "green")
    draw.rectangle((40, 110, 140, 190), "white")
    draw.polygon([(30, 110), (90, 60), (150, 110)], "darkred")
    draw.ellipse((240, 20, 290, 70), "yellow")
    return picture.resize(size)


def stripes(width=16):
    picture = Image.new("RGB", (320, 240), "white")
    for left in range(0, 320, 2 * width):
        picture.paste("black", (left, 0, left + width, 240))
    return picture


def encoded(picture, format="JPEG", **options):
    pillow_heif.register_heif_opener()
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def png_claiming(width, height):
    png = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def features_of(image_encoder, *images):
    return image_encoder.encode([Photo(f"p{at}", image=image) for at, image in enumerate(images)])


def likeness(one, other):
    first, second = embeddings([one, other])
    return float(first @ second)
