"""The previews here differ in colour from their pictures, which tells which of them was read."""

import io
import struct

import pytest

from tests.vision.samples import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)
FULL_HD_PREVIEW = 0x010002


def camera_jpeg(preview_size, kind=FULL_HD_PREVIEW):
    """A red picture that was taken upright, and a blue second picture."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    second = Image.new("RGB", preview_size, BLUE)
    second.encoderinfo = {"exif": b""}
    Image.new("RGB", (2400, 1600), RED).save(
        file, "MPO", save_all=True, append_images=[second], exif=exif
    )
    entry = Image.open(file).mpinfo[0xB002][1]
    place = (entry["Size"], entry["DataOffset"])
    return file.getvalue().replace(struct.pack("<3L", 0, *place), struct.pack("<3L", kind, *place))


def read(content, side, preview_side=None):
    from photolore.vision.pictures import opened, small_picture

    with opened(io.BytesIO(content)) as image:
        picture = small_picture(image, side, preview_side)
        return picture, image.getexif().get(0x0112)


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (camera_jpeg((600, 400)), BLUE),
        (camera_jpeg((150, 100)), RED),
        (camera_jpeg((640, 480)), RED),
        (camera_jpeg((600, 400), kind=0), RED),
        (camera_jpeg((600, 400))[:-2000], RED),
        (camera_jpeg((600, 400)).partition(b"\xff\xd9")[0] + b"\xff\xd9", RED),
    ],
    ids=["good", "too small", "another shape", "a depth map", "cut", "stripped"],
)
def test_a_jpeg_gives_its_preview_only_if_that_will_do(content, colour):
    picture, orientation = read(content, 308, 154)
    assert picture.getpixel((9, 9)) == pytest.approx(colour, abs=3)
    assert (picture.height / picture.width, orientation) == (1.5, 6)


def test_a_heic_file_gives_its_preview_only_if_that_will_do():
    import pillow_heif

    file = io.BytesIO()
    pillow_heif.from_pillow(Image.new("RGB", (640, 480), RED)).save(file, thumbnails=[320])
    assert read(file.getvalue(), 308, 154)[0].size == (320, 240)
    assert read(file.getvalue(), 308)[0].size == (640, 480)
