"""Sidecars, as they are read and as `annotate --write-xmp` writes them. ExifTool is the judge."""

import json
import shutil
import subprocess
import sys

import pytest

from photolore.errors import EventError
from photolore.events import Annotation, ScoredConcept
from photolore.files import read_events
from photolore.vision import IMAGE_SUFFIXES
from photolore.vocabulary.loading import load_vocabulary
from tests.support import json_lines, needs_shared, photolore
from tests.vision.samples import CAMERA, Image, encoded, scene

# isort: split
from PIL.ExifTags import Base as Tag

from photolore.files.xmp_output import SidecarWriter
from photolore.vision.metadata import photo_of_file

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
EVERYDAY = load_vocabulary("everyday")
PATHS = ("XMP-lr:HierarchicalSubject", "XMP-digiKam:TagsList")
# What a library that rebuilds the packet tends to lose.
EDITS = """
<crs:Look><rdf:Description crs:Name="Color"><crs:SortName><rdf:Alt>
  <rdf:li xml:lang="x-default"/></rdf:Alt></crs:SortName></rdf:Description></crs:Look>
<crs:Masks><rdf:Seq><rdf:li><rdf:Description crs:What="Paint"><crs:Dabs><rdf:Seq>
  <rdf:li>d 0.1 0.2</rdf:li></rdf:Seq></crs:Dabs></rdf:Description></rdf:li></rdf:Seq></crs:Masks>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">A &amp; B</rdf:li>
  <rdf:li xml:lang="fr">É</rdf:li></rdf:Alt></dc:title>
<own:note xmlns:own="urn:own">type=Bag  x</own:note>"""


def xmp(flat=(), paths=(), digikam=(), more=""):
    lists = "".join(
        f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{one}</rdf:li>' for one in words)}</rdf:Bag></{name}>"
        for name, words in {
            "dc:subject": flat,
            "l:hierarchicalSubject": paths,
            "d:TagsList": digikam,
        }.items()
        if words
    )
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:l="http://ns.adobe.com/lightroom/1.0/" xmlns:d="http://www.digikam.org/ns/1.0/"
      xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:Exposure2012="+0.50">
    {lists}{more}</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def shoot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def put(name, content=None, **options):
        content = encoded(scene((32, 24)), **options) if content is None else content
        path = tmp_path / "shoot" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return put


def write(image, *ids):
    concepts = [ScoredConcept(name, 0.9, "direct") for name in ids]
    return SidecarWriter(EVERYDAY).write(image, Annotation("p", concepts, "model"))


def tags(image):
    return photo_of_file(image, None).get("tags", [])


def exiftool(*files):
    command = ["exiftool", "-j", "-G1", "-a", "-n", "-struct", "-xmp:all", *files]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def without_concepts(fields):
    own = {name: [one for one in fields.get(name, []) if "Photolore" not in one] for name in PATHS}
    return fields | own


def read(folder, **options):
    chunks = list(read_events([folder], **options))
    events = {event["id"]: event for chunk in chunks for event in map(json.loads, chunk.events)}
    return events, [str(one) for chunk in chunks for one in chunk.rejections]


@needs_exiftool
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_sidecar_keeps_all_it_held_and_a_second_run_replaces(shoot, encoding):
    image = shoot("a.jpg")
    held = xmp(["zoo", "dog"], ["Trips|zoo"], ["Trips/zoo", "dog"], EDITS)
    sidecar = shoot("a.xmp", held)
    [before], pixels = exiftool(sidecar), image.read_bytes()
    sidecar.write_text(held, encoding)
    sidecar.chmod(0o640)
    owners = tags(image)

    assert write(image, "animal", "dog") == [sidecar]
    assert write(image, "animal", "dog") == []
    write(image, "animal", "cat")
    [after] = exiftool(sidecar)
    assert after[PATHS[0]] == ["Trips|zoo", "Photolore|animal", "Photolore|animal|cat"]
    assert after[PATHS[1]][-1] == "Photolore/animal/cat"
    assert without_concepts(after) == before
    assert (tags(image), image.read_bytes()) == (owners, pixels)
    assert sidecar.stat().st_mode & 0o777 == 0o640
    write(image)
    assert exiftool(sidecar) == [before]


@pytest.mark.parametrize(
    ("saved_again", "owners"),
    [
        (xmp(["Photolore", "animal", "dog", "rex"], ["Photolore|animal|dog", "rex"]), ["rex"]),
        (xmp(["Photolore", "animal", "dog"], ["Photolore|animal|dog", "dog"]), ["dog"]),
        (xmp(["dog", "rex"], [], ["Photolore/animal/dog", "rex"]), ["rex"]),
        (xmp(["dog"], ["Photolore|animal|dog"]), ["dog"]),
    ],
)
def test_a_catalogues_copies_of_concepts_are_no_tags_and_go_with_them(shoot, saved_again, owners):
    image, _ = shoot("a.jpg"), shoot("a.jpg.xmp", saved_again)
    assert tags(image) == owners
    write(image, "sky")
    assert tags(image) == owners


def test_an_owners_keyword_is_never_taken_for_such_a_copy(shoot):
    image, _ = shoot("a.jpg"), shoot("a.xmp", xmp(["sky"], [], ["Trips"]))
    for concept in ("sky", "sky", "sea"):
        write(image, concept)
        assert tags(image) == ["sky", "Trips"]


@needs_exiftool
def test_a_new_sidecar_hides_none_of_the_images_keywords(shoot):
    [sidecar] = write(shoot("a.jpg", xmp=xmp(["rex"], ["Pets|rex"]).encode()), "dog")
    [fields] = exiftool(sidecar)
    assert (fields["XMP-dc:Subject"], fields[PATHS[0]]) == (["rex"], ["Pets|rex", "Photolore|dog"])
    assert write(shoot("b.jpg")) == []


def test_a_raw_file_and_its_jpeg_get_a_sidecar_each(shoot):
    jpeg, raw, _ = shoot("a.JPG"), shoot("a.CR3", b"no TIFF"), shoot("a.xmp", xmp(["heron"]))
    assert [one.name for one in write(jpeg, "sky") + write(raw, "sea")] == ["a.JPG.xmp", "a.xmp"]
    assert tags(jpeg) == tags(raw) == ["heron"]
    assert [one.name for one in write(shoot("b.nef", format="TIFF"), "sky")] == ["b.xmp"]


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        (xmp()[:-20], 0o644, "not valid XMP"),
        ("<a/>", 0o644, "not XMP"),
        (xmp(), 0o444, "read-only"),
    ],
)
def test_a_sidecar_that_cannot_be_written_stays_as_it_was(shoot, content, mode, cause):
    sidecar = shoot("a.xmp", content)
    sidecar.chmod(mode)
    with pytest.raises(EventError, match=f"cannot write a.xmp: .*{cause}"):
        write(shoot("a.jpg"), "sky")
    assert sidecar.read_text() == content


def test_a_kill_leaves_the_old_sidecar_and_the_next_run_clears_up(shoot):
    image, sidecar = shoot("a.jpg"), shoot("a.xmp", xmp(["dog"]))
    killed_before_the_rename = (
        "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
        "from photolore.files.xmp_output import *; from photolore.events import ScoredConcept\n"
        "from photolore.vocabulary.loading import load_vocabulary\n"
        "SidecarWriter(load_vocabulary('everyday'))"
        ".write('shoot/a.jpg', Annotation('a', [ScoredConcept('sky', 1, '')], ''))"
    )
    assert subprocess.run([sys.executable, "-c", killed_before_the_rename]).returncode == -9
    assert (sidecar.read_text(), len(list(image.parent.iterdir()))) == (xmp(["dog"]), 3)
    write(image, "sky")
    assert sorted(image.parent.iterdir()) == [image, sidecar]


def test_the_command_writes_names_and_says_what_it_did(shoot, tmp_path):
    shoot("a.jpg", b"broken"), shoot("b.jpg", xmp=xmp(["beagle"]).encode()), shoot("c.jpg")
    done = photolore("annotate", "shoot", "--write-xmp", "--language", "fr", status=1)
    assert "Wrote the sidecars of 1 photo; 1 with no concept." in done.stderr
    assert "Photolore|animal|chien" in (tmp_path / "shoot" / "b.jpg.xmp").read_text()
    events = shoot("events.jsonl", '{"id": "shoot/b.jpg"}')
    assert "takes images" in photolore("annotate", events, "--write-xmp", status=2).stderr


@needs_shared
@needs_exiftool
def test_every_camera_file(tmp_path):
    """Each gets a sidecar that ExifTool made of its metadata, and a keyword to annotate."""
    folder = shutil.copytree(CAMERA, tmp_path / "camera", copy_function=shutil.copyfile)
    images = sorted(path for path in folder.iterdir() if path.suffix in IMAGE_SUFFIXES)
    subprocess.run(["exiftool", "-q", "-m", "-o", "%d%f.%e.xmp", "-all:all", "-all", *images])
    sidecars = [folder / f"{image.name}.xmp" for image in images]
    for sidecar in sidecars:
        sidecar.exists() or sidecar.write_text(xmp())
    adding = ["exiftool", "-q", "-m", "-overwrite_original", "-subject+=beagle", *sidecars]
    subprocess.run(adding, check=True)
    before = exiftool(*sidecars)
    first = photolore("annotate", folder, "--write-xmp", cwd=tmp_path)
    for old, new, told in zip(before, exiftool(*sidecars), json_lines(first.stdout), strict=True):
        assert without_concepts(new) == without_concepts(old)
        written = [one.split("|") for one in new[PATHS[0]] if one.startswith("Photolore|")]
        assert {path[-1] for path in written} == {concept["id"] for concept in told["concepts"]}
        assert ["Photolore", "animal", "dog"] in written
    second = photolore("annotate", folder, "--write-xmp", cwd=tmp_path)
    assert second.stdout == first.stdout
    assert f"of 0 photos; {len(images)} up to date" in second.stderr
    assert all(image.read_bytes() == (CAMERA / image.name).read_bytes() for image in images)


LONG = "Screenshot_2021-03-04-10-11-12-345_com.example."


@pytest.mark.parametrize(
    ("image", "sidecar"),
    [
        ("a.JPG", "a.JPG.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        ("a.JPG", "a.JPG.supplemental-me.json"),
        ("a(1).JPG", "a.JPG.supplemental-metadata(1).json"),
        ("a(1).JPG", "a(1).JPG.json"),
        ("a-edited.JPG", "a.JPG.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
    ],
)
def test_takeouts_names_for_a_sidecar(shoot, caplog, image, sidecar):
    shoot(image), shoot(sidecar, json.dumps({"title": f"{LONG}app.jpg", "description": "Horses"}))
    events, rejections = read("shoot")
    assert list(events.values()) == [{"id": f"shoot/{image}", "description": "Horses"}]
    assert not rejections and not caplog.text


def test_a_takeout_sidecar_describes_no_namesake(shoot):
    shoot("a(1).jpg"), shoot("a.jpg.json", '{"description": "Horses"}'), shoot(f"{LONG}2.jpg")
    shoot(f"{LONG[:46]}.json", json.dumps({"title": f"{LONG}1.jpg", "description": "Horses"}))
    assert [list(event) for event in read("shoot")[0].values()] == [["id"], ["id"]]


def test_every_file_of_a_folder_is_read_rejected_or_counted(shoot, caplog):
    shoot("a.jpg"), shoot("a.xmp", xmp()), shoot("b.raf", b"no TIFF")
    for other in ("c.xmp", "metadata.json", "d.MOV", "e.mov", "._a.jpg", ".cache/a.jpg"):
        shoot(other, "")
    events, [rejection] = read("shoot")
    assert list(events) == ["shoot/a.jpg"]
    assert "b.raf: this RAW file's metadata cannot be read, and it has no XMP" in rejection
    assert "passed over 6" in caplog.text
    assert "2 .mov, 1 hidden folder, 1 hidden, 1 .xmp, 1 .json" in caplog.text


@pytest.mark.parametrize(
    ("caption", "is_kept"),
    [
        ("OLYMPUS DIGITAL CAMERA         ", False),
        ("<KENOX S630  / Samsung S630>", False),
        ("DCIM\\100GOPRO\\GOPR0001.JPG", False),
        ("My Olympus digital camera", True),
    ],
)
def test_a_cameras_own_caption_is_no_description(shoot, caption, is_kept):
    exif = Image.Exif()
    exif[Tag.ImageDescription] = caption
    assert ("description" in photo_of_file(shoot("a.jpg", exif=exif), None)) == is_kept


def test_old_iptc_is_read_in_the_encoding_named(shoot):
    for name, word in (("a.tif", "Möwe".encode("mac-roman")), ("b.tif", "Möwe".encode())):
        shoot(
            name, format="TIFF", tiffinfo={Tag.IPTCNAA: b"\x1c\x02\x19\0%c%s" % (len(word), word)}
        )
    events, _ = read("shoot", encoding="mac-roman")
    assert [event["tags"] for event in events.values()] == [["Möwe"], ["Möwe"]]
