"""Files in other encodings on the way in, and tables and names on the way out."""

import csv
import gzip
import io
import json
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore import Annotator
from photolore.decoding import photo_decoder
from photolore.errors import UsageError
from photolore.events import Annotation, ScoredConcept
from photolore.files import read_events
from photolore.files.csv_output import AnnotationTable
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.naming import names_in
from photolore.words.languages import languages
from tests.support import SHARED, as_json_lines, json_lines, needs_shared, photolore


def read(path, **options):
    chunks = list(read_events([path], **options))
    events = [json.loads(event) for chunk in chunks for event in chunk.events]
    return events, [str(one) for chunk in chunks for one in chunk.rejections]


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("encoding", "tag"), [("cp1252", "café"), ("utf-16", "café"), ("shift-jis", "表")]
)
def test_a_file_is_read_in_the_encoding_named(tmp_path, packed, encoding, tag):
    (tmp_path / "a.csv").write_bytes(packed(f"id\ttags\r\na\t{tag}\r\n".encode(encoding)))
    assert read(tmp_path / "a.csv", encoding=encoding) == ([{"id": "a", "tags": [tag]}], [])
    events, [rejection] = read(tmp_path / "a.csv")
    assert not events and "--encoding" in rejection


def test_a_byte_that_the_encoding_lacks_costs_its_row(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"id,tags\na,\x81\nb,caf\xe9\n")
    events, [rejection] = read(tmp_path / "a.csv", encoding="cp1252")
    assert events == [{"id": "b", "tags": ["café"]}] and "line 2" in rejection
    with pytest.raises(UsageError, match="no encoding 'excel'"):
        read(tmp_path / "a.csv", encoding="excel")


def test_a_table_has_a_row_for_each_photo(tmp_path):
    photos = as_json_lines([{"id": "=1+1", "tags": ["beagle"]}, {"id": "é;x"}])
    asked = ("annotate", "-", "--format", "csv", "--language", "de")
    table = photolore(*asked, stdin=photos, cwd=tmp_path).stdout
    assert table.startswith("\ufeffid,concepts,names,scores,model,image_error\n")
    dog, nothing = csv.DictReader(io.StringIO(table[1:]))
    assert (dog["id"], nothing["id"], nothing["concepts"]) == ("'=1+1", "é;x", "")
    named = dict(zip(dog["concepts"].split("; "), dog["names"].split("; "), strict=True))
    assert named["dog"] == "Hund" and len(dog["scores"].split("; ")) == len(named)


@given(st.text("=+-@ \t\r\n\"',;a", min_size=1, max_size=6))
@settings(derandomize=True)
def test_no_cell_is_a_formula(text):
    annotation = Annotation(text, [ScoredConcept(text, 0.5, "direct", text)], "model", text)
    written = AnnotationTable(names=True).rows([annotation]).decode()
    [row] = csv.reader(io.StringIO(written, newline=""))
    assert len(row) == 6 and row[0] in (text, f"'{text}")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


def test_names_come_only_when_a_language_is_asked_for():
    photos = [{"id": "a", "tags": ["beagle"]}]
    with Annotator() as annotator:
        annotator.learn([{"id": "taught", "concepts": ["cat"]}])
        [plain] = annotator.annotate(photos)
        [french, taught] = annotator.annotate([*photos, {"id": "taught"}], language="fr-CA")
        with pytest.raises(UsageError, match="no names in 'xx'"):
            annotator.annotate(photos, language="xx")
    assert {concept.name for concept in plain.concepts} == {None}
    assert [one.id for one in french.concepts] == [one.id for one in plain.concepts]
    assert "chien" in {concept.name for concept in french.concepts}
    assert ("chat", "label") in {(concept.name, concept.source) for concept in taught.concepts}


@pytest.mark.parametrize("language", languages())
def test_everyday_tells_its_concepts_apart_in_each_language(language):
    everyday = load_vocabulary("everyday")
    names = names_in(everyday, language)
    assert len(set(names)) == len(everyday)
    as_in_english = sum(map(str.__eq__, names, names_in(everyday, "en")))
    assert as_in_english == 0 if language in ("ru", "ar", "zh") else as_in_english < 50


SHARED_CASES = {
    "annif-subject-table": [{"bridges"}],
    "camera-default-caption": [{"tree", "-camera"}],
    "excel-csv-encoding": [{"boat", "sea"}, {"restaurant", "street"}, {"cow"}],
    "google-takeout": [{"horse", "lake"}],
    "iptc-legacy-charset": [{"bridge", "gull"}],
    "lightroom-keyword-list": [{"dog", "animal"}, {"boat"}, {"-SUBJECT", "-[SUBJECT]"}],
    "raw-with-sidecar": [{"bird", "lake"}, {"boat"}],
    "utf16-sidecar": [{"horse", "beach"}],
}


@needs_shared
@pytest.mark.vision
@pytest.mark.parametrize("case", SHARED_CASES)
def test_shared_cases(case):
    folder = SHARED / "cases" / "files" / case
    command = (folder / "expected.txt").read_text().splitlines()[1].split(";")[-1]
    annotations = json_lines(photolore(*shlex.split(command)[1:], cwd=folder).stdout)
    for annotation, expected in zip(annotations, SHARED_CASES[case], strict=True):
        given = {concept["id"] for concept in annotation["concepts"]}
        assert all((name.lstrip("-") in given) != name.startswith("-") for name in expected), given


@pytest.mark.parametrize(
    ("flat", "paths", "tags"),
    [
        ("rex", "Photolore|sky", ["rex"]),
        ("Photolore, pet, dog, rex", "Photolore|pet|dog, Home|rex", ["rex", "Home|rex"]),
        ("Photolore, pet, dog", "Photolore|pet|dog, dog", ["dog", "dog"]),
    ],
)
def test_written_concepts_are_no_tags_in_exiftools_exports(tmp_path, flat, paths, tags):
    fields = {"SourceFile": "a.xmp", "Subject": flat, "HierarchicalSubject": paths}
    (tmp_path / "a.json").write_text(json.dumps([fields]))
    (tmp_path / "a.csv").write_text(f'{",".join(fields)}\na.xmp,"{flat}","{paths}"\n')
    for chunk in read_events([tmp_path / "a.json", tmp_path / "a.csv"]):
        [photo], _ = photo_decoder.decode_batch(chunk.events)
        assert list(photo.tags) == tags


def test_a_table_has_a_column_for_what_a_map_keeps(tmp_path):
    (tmp_path / "map.yaml").write_text("id: uuid\ntags: words\nkeep: [tenant]\n")
    event = as_json_lines([{"uuid": "a", "words": ["dog"], "tenant": "=x"}])
    asked = ("annotate", "-", "--format", "csv", "--map", "map.yaml")
    [row] = csv.DictReader(io.StringIO(photolore(*asked, stdin=event, cwd=tmp_path).stdout))
    assert json.loads(row["kept"]) == {"tenant": "=x"}
