import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.errors import UsageError
from photolore.events.image_features import ImageFailure, ImageFeatures, embeddings
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder
from tests.support import needs_shared
from tests.vision.samples import (
    CAMERA,
    Image,
    encoded,
    features_of,
    likeness,
    png_claiming,
    scene,
    stripes,
)

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.*")

# How the pixels are stored, for each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture
def image_encoder(encoder_on, tmp_path):
    return encoder_on(tmp_path)


def preview(folder, content, size=64):
    from photolore.vision.thumbnails import thumbnail

    (folder / "image").write_bytes(content)
    jpeg = thumbnail(str(folder), "image", size)
    return jpeg and Image.open(io.BytesIO(jpeg))


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


def test_each_photo_gets_its_own_result_in_order(image_encoder, tmp_path):
    (tmp_path / "scene.jpg").write_bytes(encoded(scene()))
    (tmp_path / "stripes.jpg").write_bytes(encoded(stripes()))
    house, none, absent, lines, again = features_of(
        image_encoder, "scene.jpg", None, "absent.jpg", "stripes.jpg", "scene.jpg"
    )
    assert (none, absent, again) == (None, ImageFailure("the image does not exist"), house)
    assert house.model == image_encoder.model
    assert np.linalg.norm(embeddings([house])) == pytest.approx(1, abs=1e-3)
    assert likeness(house, lines) < 0.8
    assert image_encoder.encode([]) == []


def test_an_embedding_depends_on_neither_batch_nor_thread(image_encoder, encoder_on, tmp_path):
    contents = [encoded(stripes(width)) for width in range(3, 21)]
    for number, content in enumerate(contents):
        (tmp_path / str(number)).write_bytes(content)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(image_encoder.encode_file, contents))
    together = features_of(encoder_on(tmp_path), *map(str, range(len(contents))))
    assert alone == together


def test_without_a_root_no_image_is_opened(dino, tmp_path, monkeypatch):
    from photolore.vision.encoding import ModelEncoder

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.jpg").write_bytes(encoded(scene()))
    assert features_of(ModelEncoder(dino, None), "a.jpg") == [None]


def turned(orientation, format, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(scene().transpose(STORED[orientation]), format, exif=exif.tobytes(), **options)


def test_the_eight_orientations_give_one_embedding(image_encoder):
    upright = image_encoder.encode_file(encoded(scene(), "PNG"))
    assert all(
        image_encoder.encode_file(turned(orientation, "PNG")) == upright for orientation in STORED
    )


@pytest.mark.parametrize("format", ["JPEG", "TIFF", "WEBP", "HEIF", "AVIF"])
def test_every_format_is_turned_upright_once(tmp_path, format):
    for orientation in STORED:
        shown = preview(tmp_path, turned(orientation, format))
        assert difference(shown, scene((64, 48))) < 8, orientation


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("CMYK", "JPEG"),
        ("CMYK", "TIFF"),
        ("L", "JPEG"),
        ("P", "PNG"),
        ("P", "GIF"),
        ("RGBA", "WEBP"),
        ("LA", "PNG"),
        ("LAB", "TIFF"),
        ("RGB", "BMP"),
    ],
)
def test_colour_modes_keep_the_picture(tmp_path, mode, format):
    expected = scene((64, 48)).convert("L" if mode in ("L", "LA") else "RGB").convert("RGB")
    assert difference(preview(tmp_path, encoded(scene().convert(mode), format)), expected) < 8


@pytest.mark.parametrize(
    ("kind", "white", "format"),
    [("<u2", 65535, "PNG"), ("<u2", 65535, "TIFF"), (">u2", 65535, "TIFF"), ("<f4", 1, "TIFF")],
)
def test_deep_greys_are_scaled_and_not_clipped(tmp_path, kind, white, format):
    deep = Image.fromarray((np.asarray(scene().convert("L")) / 255 * white).astype(kind))
    shown = preview(tmp_path, encoded(deep, format))
    assert difference(shown.convert("L"), scene((64, 48)).convert("L")) < 8


def test_what_is_transparent_is_white(tmp_path):
    clear = encoded(Image.new("RGBA", (50, 50), (255, 0, 0, 0)), "PNG")
    assert min(preview(tmp_path, clear).getpixel((9, 9))) > 250


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1)])
def test_tiny_and_thin_images_are_seen(image_encoder, size):
    assert isinstance(image_encoder.encode_file(encoded(scene(size), "PNG")), ImageFeatures)


def test_a_quickly_decoded_camera_jpeg_looks_like_the_small_picture(image_encoder):
    large = scene((4000, 3000))
    small = image_encoder.encode_file(encoded(large.resize((154, 154)), "PNG"))
    assert likeness(image_encoder.encode_file(encoded(large, quality=92)), small) > 0.98


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "not a JPEG"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a JPEG"),
        (encoded(scene())[:2000], "broken"),
        (png_claiming(16_000, 16_000), "limit of 250 megapixels"),
        (png_claiming(100_000, 100_000), "limit of 250 megapixels"),
    ],
    ids=["empty", "postscript", "cut", "large", "vast"],
)
def test_a_bad_image_is_unseen_for_good(image_encoder, content, reason):
    seen = image_encoder.encode_file(content)
    assert reason in seen.reason
    assert not seen.passing


def test_a_progressive_jpeg_is_seen_unless_its_scans_never_end(image_encoder):
    jpeg = encoded(scene(), progressive=True)
    assert image_encoder.encode_file(jpeg) == image_encoder.encode_file(encoded(scene()))
    last_scan = jpeg[jpeg.rindex(b"\xff\xda") : -2]
    assert (
        "500 progressive scans"
        in image_encoder.encode_file(jpeg[:-2] + last_scan * 500 + jpeg[-2:]).reason
    )


def test_an_image_just_within_the_pixel_limit_is_seen(image_encoder):
    assert isinstance(
        image_encoder.encode_file(encoded(Image.new("L", (15_800, 15_800), 90))), ImageFeatures
    )


def test_a_file_past_the_size_limit_is_not_read(image_encoder, tmp_path):
    with (tmp_path / "big.jpg").open("wb") as file:
        file.truncate(200_000_001)
    assert features_of(image_encoder, "big.jpg") == [
        ImageFailure("the image is past the limit of 200 MB")
    ]


@settings(max_examples=150)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF"]),
    st.lists(st.tuples(st.integers(0, 300), st.integers(0, 255)), max_size=4),
)
def test_damage_never_raises(tmp_path, format, changes):
    content = bytearray(turned(6, format))
    for at, byte in changes:
        content[at] = byte
    shown = preview(tmp_path, content)
    assert shown is None or max(shown.size) <= 64


def test_a_thumbnail_is_confined_and_carries_no_metadata(tmp_path):
    from photolore.vision.thumbnails import thumbnail

    exif = Image.Exif()
    exif[0x013B] = "Ann Author"
    shown = preview(tmp_path, encoded(scene(), exif=exif, comment="Ann Author", xmp=b"<Ann/>"))
    assert [segment for segment, _ in shown.applist] == ["APP0"]
    (tmp_path / "root").mkdir()
    assert thumbnail(str(tmp_path / "root"), "../image", 64) is None


@needs_shared
def test_faces_are_counted(image_encoder):
    face = Image.open(CAMERA / "old-portrait.tiff").convert("RGB").resize((300, 400))
    three = Image.new("RGB", (900, 400))
    for left in (0, 300, 600):
        three.paste(face, (left, 0))
    assert [image_encoder.encode_file(encoded(one)).faces for one in (scene(), face, three)] == [
        0,
        1,
        3,
    ]


def test_a_copy_in_a_folder_is_the_same_model(dino, tmp_path):
    from transformers import AutoModel

    AutoModel.from_pretrained(DEFAULT_IMAGE_MODEL).save_pretrained(tmp_path)
    copy = open_image_encoder(Settings(image_model=str(tmp_path)))
    # States hold the name, so no release of ours or of transformers may change it.
    assert copy.model == dino.name == "dinov2-d1420b44@154"
    assert copy.embed_text(["a dog"]) is None


def test_an_unusable_model_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="--image-model"):
        open_image_encoder(Settings(image_model=str(tmp_path)))
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(UsageError, match="bert model, not DINOv2"):
        open_image_encoder(Settings(image_model=str(tmp_path)))


def test_without_the_extra_the_error_says_what_to_install():
    script = (
        "import sys; sys.modules.update(onnxruntime=None, PIL=None)\n"
        "from photolore.settings import Settings; from photolore.vision import open_image_encoder\n"
        "open_image_encoder(Settings(images='.'))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (
        "UsageError: images need the vision extra: pip install 'photolore[vision]'" in done.stderr
    )
