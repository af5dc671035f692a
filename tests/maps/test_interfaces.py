"""One map, for files, tables and Python."""

import json

import pytest

from photolore import Annotator
from photolore.decoding import either_decoder
from photolore.events import LabeledPhoto
from photolore.events.mapping import EventMap
from photolore.files import read_events
from tests.support import SHARED, as_json_lines, json_lines, needs_shared, photolore

CASES = SHARED / "cases" / "files"
SITE = {"id": "asset.uuid", "tags": "asset.words", "concepts": "shows", "keep": ["tenant"]}
EVENT = {"tenant": "acme", "asset": {"uuid": "p1", "words": ["dog"]}}


def photos_in(file, source):
    [chunk] = read_events([file], event_map=source and EventMap(source))
    photos, errors = either_decoder.decode_batch(chunk.events)
    return photos, chunk.rejected(errors)


def test_annotate_keeps_fields_and_names_the_line_that_does_not_fit(tmp_path):
    (tmp_path / "site.yaml").write_text(json.dumps(SITE | {"only": {"tenant": "acme"}}))
    events = [EVENT | {"tenant": "other"}, {"tenant": "acme"}, EVENT, {"id": "own", "tags": []}]
    options = ["--map", "site.yaml", "--vocabulary", "mirflickr"]
    done = photolore("annotate", "-", *options, stdin=as_json_lines(events), status=1, cwd=tmp_path)
    first, second = json_lines(done.stdout)
    assert (first["id"], first["kept"]) == ("p1", {"tenant": "acme"})
    assert "dog" in [concept["id"] for concept in first["concepts"]]
    assert second.keys() == {"id", "concepts", "model"}
    assert 'line 2: the event has no id at "asset.uuid"' in done.stderr


def test_python_learns_and_annotates_through_a_map():
    with Annotator(vocabulary="mirflickr", map=SITE) as annotator:
        assert annotator.learn([EVENT | {"shows": ["sky"]}]).accepted == 1
        [annotation] = annotator.annotate([EVENT])
    assert [concept.id for concept in annotation.concepts] == ["sky"]
    assert annotation.kept == {"tenant": "acme"}


def test_a_maps_paths_may_name_a_tables_columns(tmp_path):
    (table := tmp_path / "export.csv").write_text("Nr;Stichworte;Kunde\n7;Hund, Strand;acme\n")
    assert "--map" in photos_in(table, None)[1][0].reason
    photos, _ = photos_in(table, {"id": "Nr", "tags": "Stichworte", "keep": "Kunde"})
    assert photos == [LabeledPhoto("7", ("Hund", "Strand"), kept={"Kunde": "acme"})]


def test_a_file_with_its_words_in_unknown_fields_gives_no_run_of_empty_annotations(
    tmp_path, caplog
):
    (file := tmp_path / "photos.jsonl").write_text(as_json_lines([{"id": 1, "kw": "dog"}] * 2))
    photos, [rejection] = photos_in(file, None)
    assert not photos
    assert "'kw'" in rejection.reason
    assert "--map" in rejection.reason
    file.write_text(as_json_lines([{"id": 1, "image": "a.jpg", "meta": {"tags": ["dog"]}}] * 2))
    assert len(photos_in(file, None)[0]) == 2
    assert "--map" in caplog.text


@needs_shared
@pytest.mark.parametrize(
    ("file", "preset", "right"),
    [
        (
            "exiftool-json/meta.json",
            None,
            {"trip/001.jpg": ("lighthouse", "beach", "2023"), "trip/002.jpg": ("horse",)},
        ),
        ("flickr-export-json/photo_1001.json", "flickr", {"1001": ("beach", "dog")}),
        ("label-studio-export/export.json", "label-studio", {"1": ("dog", "beach"), "2": ("cat",)}),
    ],
)
def test_tools_exports_are_read(file, preset, right):
    photos, rejections = photos_in(CASES / file, preset)
    assert ({one.id: one.concepts or one.tags for one in photos}, rejections) == (right, [])
    if preset:
        photos, rejections = photos_in(CASES / file, None)
        assert not photos
        assert all("--map" in one.reason for one in rejections)
