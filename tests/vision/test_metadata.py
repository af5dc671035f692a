import json
import os
import struct
from pathlib import Path

import pytest

from photolore.decoding import encode, photo_decoder
from photolore.errors import EventError
from photolore.events.image_features import KEPT_EXIF, ImageFeatures
from photolore.vision import IMAGE_SUFFIXES
from tests.support import needs_shared
from tests.vision.samples import CAMERA, Image, encoded, features_of, scene

# isort: split
from PIL import ExifTags, PngImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from photolore.vision.metadata import photo_of_file

KEYWORD_FIELDS = {
    "Keywords",
    "Subject",
    "HierarchicalSubject",
    "TagsList",
    "LastKeywordXMP",
    "XPKeywords",
}


def xmp(*subjects, attributes=""):
    items = "".join(f"<rdf:li>{subject}</rdf:li>" for subject in subjects)
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:any="http://purl.org/dc/elements/1.1/"
        xmlns:exif="http://ns.adobe.com/exif/1.0/" {attributes}>
    <any:subject><rdf:Bag>{items}</rdf:Bag></any:subject>
    <any:creator><rdf:Seq><rdf:li>Ann Author</rdf:li></rdf:Seq></any:creator>
    </rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def iptc(*keywords):
    return b"".join(b"\x1c\x02\x19" + len(word).to_bytes(2) + word for word in keywords)


def written(path, format="JPEG", **options):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(encoded(scene((32, 24)), format, **options))
    return path


def reference():
    """ExifTool's fields by file name, each as (group, name, value)."""
    return {
        entry.pop("SourceFile"): [(*key.split(":"), value) for key, value in entry.items()]
        for entry in json.loads((CAMERA / "exiftool-reference.json").read_text())
    }


def reference_keywords(fields):
    keywords = set()
    for _, name, value in fields:
        if name in KEYWORD_FIELDS:
            for text in value if isinstance(value, list) else value.split(";"):
                slashed = name in ("TagsList", "LastKeywordXMP")
                keywords.add(text.replace("/", "|") if slashed else text)
    return keywords - {"VÃ½let"}  # ExifTool's misreading of "Výlet"


def reference_exposure(fields):
    """The standard fields: ExifTool also decodes each maker's private notes, and we do not."""
    exposure = {}
    for group, name, value in reversed(fields):
        standard = group in ("ExifIFD", "IFD0", "XMP-exif") or name == "DateTimeOriginal"
        if name in KEPT_EXIF and standard and not str(value).startswith("0000:"):
            is_time = name == "DateTimeOriginal"
            exposure[name] = value[:19] if is_time else pytest.approx(float(value), rel=1e-4)
    return exposure


@needs_shared
def test_every_camera_file_agrees_with_exiftool(encoder_on):
    fields = reference()
    names = sorted(path.name for path in CAMERA.iterdir() if path.suffix in IMAGE_SUFFIXES)
    assert set(names) == {name for name in fields if not name.endswith(".xmp")}
    for name, seen in zip(names, features_of(encoder_on(CAMERA), *names), strict=True):
        event = photo_of_file(CAMERA / name, CAMERA)
        known = fields[name] + fields.get(f"{name}.xmp", [])
        assert set(event.get("tags", ())) == reference_keywords(known), name
        assert event.get("exif", {}) == reference_exposure(known), name
        for field, source in (("title", "Title"), ("description", "Description")):
            texts = [value.strip() for _, key, value in known if key == source]
            texts = [text for text in texts if text != "SONY DSC"]
            assert not texts or event[field] == texts[0], name
        assert isinstance(seen, ImageFeatures), (name, seen)
        assert seen.exif == event.get("exif"), name
        assert not photo_decoder.decode_batch([encode(event)])[1], name


@needs_shared
def test_a_digikam_sidecar_gives_keywords_and_exposure(tmp_path):
    (tmp_path / "a.xmp").symlink_to(CAMERA / "digikam-standalone.xmp")
    event = photo_of_file(written(tmp_path / "a.jpg"), None)
    known = reference()["digikam-standalone.xmp"]
    assert set(event["tags"]) == reference_keywords(known)
    extra = {"Flash": 16, "DateTimeOriginal": "2014:04:27 12:42:47"}
    assert event["exif"] == reference_exposure(known) | extra


@pytest.mark.parametrize("format", ["JPEG", "HEIF", "PNG", "WEBP", "TIFF", "AVIF"])
def test_each_format_gives_keywords_and_exposure_and_nothing_personal(tmp_path, format):
    exif = Image.Exif()
    exif[Tag.Artist] = "Ann Author"
    exif[Tag.XPKeywords] = "snö;lake\0".encode("utf-16-le")
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    exif[ExifTags.IFD.Exif] = {
        Tag.DateTimeOriginal: "2021:06:10 23:05:00",
        Tag.OffsetTimeOriginal: "+09:00",
        Tag.ExposureTime: TiffImagePlugin.IFDRational(1, 4),
        Tag.FNumber: TiffImagePlugin.IFDRational(0, 0),
        Tag.BodySerialNumber: "12345",
    }
    packet = xmp("dog", attributes='exif:GPSLatitude="48,51.5N"')
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    if format == "TIFF":
        exif[Tag.XMLPacket] = packet
    path = written(tmp_path / "2021" / "a", format, exif=exif.tobytes(), xmp=packet, pnginfo=text)
    assert photo_of_file(path, tmp_path) == {
        "id": "2021/a",
        "image": "2021/a",
        "tags": ["dog", "snö", "lake"],
        "exif": {"DateTimeOriginal": "2021:06:10 23:05:00", "ExposureTime": 0.25},
    }


def test_iptc_in_a_tiff_in_either_encoding(tmp_path):
    block = iptc("café".encode("cp1252"), "Výlet".encode())
    path = written(tmp_path / "a.tif", "TIFF", tiffinfo={Tag.IPTCNAA: block})
    assert photo_of_file(path, None)["tags"] == ["café", "Výlet"]


@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.xmp", "a.XMP"])
def test_a_sidecar_adds_to_the_file(tmp_path, name):
    times = 'exif:DateTimeOriginal="2020-02-03T22:10-08:00" exif:ShutterSpeedValue="3/1"'
    (tmp_path / name).write_bytes(xmp("cat", attributes=times))
    event = photo_of_file(written(tmp_path / "a.jpg", xmp=xmp("dog")), None)
    assert event["tags"] == ["cat", "dog"]
    assert event["exif"] == {"DateTimeOriginal": "2020:02:03 22:10:00", "ExposureTime": 0.125}


@pytest.mark.parametrize("content", [b"<cut", b'<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'])
def test_a_bad_sidecar_is_named(tmp_path, content):
    (tmp_path / "a.xmp").write_bytes(content)
    with pytest.raises(EventError, match=r"sidecar a\.xmp is not valid"):
        photo_of_file(written(tmp_path / "a.jpg"), None)


def test_damaged_exif_spares_the_rest(tmp_path):
    path = written(tmp_path / "a.jpg", exif=b"Exif\0\0nonsense", xmp=xmp("dog"))
    assert photo_of_file(path, None)["tags"] == ["dog"]


def test_only_a_file_below_the_root_names_its_image(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inside, outside = written(Path("root/in.jpg")), written(Path("other/out.jpg"))
    Path("root/link.jpg").symlink_to(outside.absolute())
    assert photo_of_file(inside, tmp_path / "root") == {"id": "in.jpg", "image": "in.jpg"}
    assert photo_of_file(inside, None) == {"id": "root/in.jpg"}
    assert photo_of_file(outside, Path("root")) == {"id": "other/out.jpg"}
    assert photo_of_file(Path("root/link.jpg"), Path("root")) == {"id": "root/link.jpg"}


def test_an_unreadable_file_is_an_event_error(tmp_path):
    (tmp_path / "text.jpg").write_text("not an image")
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, reason in [("text", "not a JPEG"), ("pipe", "regular"), ("absent", "No such file")]:
        with pytest.raises(EventError, match=reason):
            photo_of_file(tmp_path / f"{name}.jpg", tmp_path)


@pytest.mark.parametrize("name", ["PhotographicSensitivity", "RecommendedExposureIndex"])
def test_the_iso_is_read_under_its_newer_names(tmp_path, name):
    packet = xmp(attributes=f'xmlns:exifEX="http://cipa.jp/exif/1.0/" exifEX:{name}="640"')
    assert photo_of_file(written(tmp_path / "a.jpg", xmp=packet), None)["exif"] == {"ISO": 640}


def test_iptc_in_a_tiff_that_declares_it_as_numbers(tmp_path):
    """As Photoshop does."""
    path = written(tmp_path / "a.tif", "TIFF", tiffinfo={Tag.IPTCNAA: iptc(b"dog", b"sky")})
    tiff = path.read_bytes()
    at = tiff.index(struct.pack("<H", Tag.IPTCNAA))
    path.write_bytes(tiff[:at] + struct.pack("<HHI", Tag.IPTCNAA, 4, 4) + tiff[at + 8 :])
    assert photo_of_file(path, None)["tags"] == ["dog", "sky"]
