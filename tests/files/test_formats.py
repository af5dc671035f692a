import gzip
import json
import os
import threading
import tracemalloc
from itertools import chain, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.decoding import labeled_decoder
from photolore.errors import UsageError
from photolore.events import LabeledPhoto
from photolore.files import read_events
from photolore.files.arrays import read_documents
from photolore.files.formats import read_stream
from photolore.files.jsonlines import read_json_lines
from tests.support import as_json_lines, json_lines, photolore

EVENTS = [
    {"id": "p1", "tags": ["sky", "new york"], "title": 'A "high", {view}]', "concepts": ["sky"]},
    {"id": "p2", "tags": ["café"], "concepts": []},
    {"id": "p3", "concepts": ["sea", "sky"], "exif": {"ISO": 100}},
]
PHOTOS = [labeled_decoder.decode(json.dumps(event).encode()) for event in EVENTS]
LINES = as_json_lines(EVENTS)
TABLE = """id,tags,title,concepts,ISO
p1,"sky, new york","A ""high"", {view}]",sky,
p2,café,,[],
p3,,,sea;sky,100
"""


def gather(chunks):
    photos, rejections = [], []
    for chunk in chunks:
        good, errors = labeled_decoder.decode_batch(chunk.events)
        photos += good
        rejections += chunk.rejected(errors)
    return photos, rejections


@pytest.fixture
def read(tmp_path):
    def read(content, name="photos"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return gather(read_events([str(path)]))

    return read


def lines_of(rejections):
    return [rejection.source.line for rejection in rejections]


FORMS = {
    "lines": LINES,
    "blank lines": "\n \n" + LINES.replace("\n", "\n\n\t\n"),
    "no last line end": LINES.rstrip(),
    "commas after lines": LINES.replace("\n", ",\n"),
    "array": json.dumps(EVENTS),
    "pretty array": json.dumps(EVENTS, indent=2),
    "array, a photo a line": "[\n" + ",\n".join(map(json.dumps, EVENTS)) + ",\n]\n",
    "pretty objects": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "table": TABLE,
    "title rows": "Photo export, June\nBy,me\n\n,,,,\n" + TABLE,
    "empty rows": TABLE.replace("\np", "\n,,,,\n\np") + ",,,,\n",
    "totals and remarks": "```\n" + TABLE + "# that is all\nTotal,,,,100\n(3 rows)\n```\n",
    "repeated header": TABLE.replace("\np3", "\nid,tags,title,concepts,ISO\np3"),
    "semicolons": "sep=;\nPhoto ID;Keywords;Headline;Labels;EXIF:ISO;Owner\n"
    'p1;sky,new york;"A ""high"", {view}]";sky;;me\np2;café;;[]\np3;NULL;;"sea; sky";100;\n',
    "tabs": 'ID\tTag 1\tTag 2\tTitle\tConcepts\tiso\np1\tsky\tnew york\tA "high", {view}]\tsky\t\n'
    "p2\tcafé\t\t\t[]\t\np3\t\t\t\tsea|sky\t100\n",
    "pandas": ",id,tags,title,concepts,exif\n"
    '0,p1,"[\'sky\', \'new york\']","A ""high"", {view}]",[\'sky\'],\n'
    "1,p2,['café'],,[],\n"
    '2,p3,[],,"[""sea"", ""sky""]","{""ISO"": 100}"\n',
}
SAVINGS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_photos(read, form, saving):
    assert read(SAVINGS[saving](FORMS[form])) == (PHOTOS, [])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("size", [1, 7])
def test_where_a_pipe_pauses_does_not_matter(form, size):
    content = FORMS[form].encode("utf-8-sig")
    blocks = (content[at : at + size] for at in range(0, len(content), size))
    assert gather(read_stream("pipe", blocks)) == (PHOTOS, [])


@given(
    st.lists(st.fixed_dictionaries({"id": st.text(min_size=1), "x": st.lists(st.just({"y": []}))})),
    st.sampled_from([None, 0, 2]),
)
def test_any_array_is_cut_into_its_items(events, indent):
    content = json.dumps(events, indent=indent, ensure_ascii=False).encode()
    chunks = list(read_documents("a", [content[at : at + 7] for at in range(0, len(content), 7)]))
    assert [json.loads(event) for chunk in chunks for event in chunk.events] == events
    assert not any(chunk.rejections for chunk in chunks)


@given(
    st.sampled_from([b"", b"[", b"{\n", b"id,tags,exif,ISO\n", b"id\ttag\n"]),
    st.lists(st.sampled_from([*(bytes([one]) for one in b"{}[]\"\\,;\t\n :a1'#\0\xff"), b"id"])),
)
def test_no_bytes_raise(start, rest):
    _, rejections = gather(read_stream("junk", iter([start + b"".join(rest)])))
    assert all(rejection.source.file == "junk" for rejection in rejections)


@pytest.mark.parametrize("bad", [b'{"id": "p0"', b"nonsense", b"[1, 2]", b"\xff\xfe\0", b"a,b"])
def test_a_bad_first_line_costs_only_itself(read, bad):
    photos, [rejection] = read(bad + b"\n" + LINES.encode())
    assert photos == PHOTOS
    assert (rejection.source.line, rejection.original_bytes()) == (1, bad)


def test_line_numbers_count_blank_lines_and_carry_across_blocks(read):
    photos, rejections = read('{"id": "a"}\r\n' * 90_000 + "\r\n{}\r\n")
    assert (len(photos), lines_of(rejections)) == (90_000, [90_002])


@pytest.mark.parametrize(
    "bad", ['{"id": "b"', '{"id": "b, "tags": []}', '{"id": "b", "tags": [}', "7", '{"tags": []}']
)
def test_a_bad_item_of_an_array_costs_only_itself(read, bad):
    photos, rejections = read(f'[\n{{"id": "a"}},\n{bad},\n{{"id": "c"}}\n]')
    assert ([photo.id for photo in photos], lines_of(rejections)) == (["a", "c"], [3])


def test_files_that_were_cut_short_say_so(read):
    photos, [rejection] = read(json.dumps(EVENTS)[:-1])
    assert photos == PHOTOS
    assert "cut short" in rejection.reason
    photos, [rejection] = read(gzip.compress(LINES.encode())[:-4])
    assert photos == PHOTOS
    assert "cannot be read" in rejection.reason


@pytest.mark.parametrize(
    "reader, start, end",
    [
        (read_json_lines, b'{"id": "', b'"}\n{"id": "z"}\n'),
        (read_documents, b'[{"id": "', b'"},\n{"id": "z"}]'),
        (read_stream, b"id,tags\na,", b"\nz,\n"),
    ],
)
def test_an_endless_event_is_refused_in_bounded_memory(reader, start, end):
    tracemalloc.start()
    photos, [rejection] = gather(reader("f", chain([start], repeat(b"x" * 2**19, 60), [end])))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (photos, rejection.code, rejection.truncated) == ([LabeledPhoto("z")], "limit", True)
    assert peak < 12 * 2**20


@pytest.mark.parametrize("first, second", [('{"id": "a"}\n', '{"id": "b"}\n'), ("id\na\n", "b\n")])
def test_a_pipe_is_answered_before_it_ends(tmp_path, first, second):
    os.mkfifo(pipe := tmp_path / "pipe")
    answered = threading.Event()

    def write():
        with pipe.open("w") as stream:
            print(first, end="", file=stream, flush=True)
            if answered.wait(30):
                stream.write(second)

    threading.Thread(target=write, daemon=True).start()
    chunks = read_events([str(pipe)])
    assert gather([next(chunks)]) == ([LabeledPhoto("a")], [])
    answered.set()
    assert gather(chunks) == ([LabeledPhoto("b")], [])


@pytest.mark.parametrize(
    "content, cause",
    [
        (TABLE.encode("utf-16"), "UTF-8"),
        (LINES.encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04\x14\0", "workbook"),
        (b"name;words\na;b\n", "id column"),
        (b"id,words\na,b\n", "'words'"),
    ],
)
def test_what_cannot_be_read_gets_one_message_with_the_cause(read, content, cause):
    photos, [rejection] = read(content)
    assert not photos
    assert cause in rejection.reason


def test_empty_files_hold_nothing(read):
    assert read("") == read("\n", "a.csv") == read("[]") == read("id,tags\n") == ([], [])


def test_a_missing_file_is_named_before_anything_is_read():
    with pytest.raises(UsageError, match="no file absent"):
        read_events([__file__, "absent"])


@pytest.mark.parametrize(
    "cell, tags",
    [
        ("Paris, France; Places|Europe", ("Paris, France", "Places|Europe")),
        ("sky\nsea, calm", ("sky", "sea, calm")),
        ("#sky #sea#sun", ("#sky", "#sea", "#sun")),
        ('{sky,"rock, paper"}', ("sky", "rock, paper")),
        ("[1.80, 7]", ("1.80", "7")),
        ("golden gate bridge", ("golden gate bridge",)),
        ("sky, , sea,", ("sky", "sea")),
    ],
)
def test_list_cells(read, cell, tags):
    quoted = cell.replace('"', '""')
    assert read(f'id,tags\na,"{quoted}"\n') == ([LabeledPhoto("a", tags)], [])


def test_a_column_in_flickrs_style_is_split_at_spaces(read, caplog):
    photos, _ = read('id\ttags\na\tsky sea sun\nb\tcat "new york"\nc\tdog park ball\nd\tone two\n')
    assert [photo.tags for photo in photos[1::2]] == [("cat", "new york"), ("one", "two")]
    assert "separated by spaces" in caplog.text


def test_an_empty_concepts_cell_is_no_label(read):
    photos, _ = read("id,tags,concepts\na,x,\nb,x,[]\n")
    assert [photo.concepts for photo in photos] == [None, ()]


def test_a_row_for_each_label_adds_up(read):
    photos, _ = read("file,tags,label\na.jpg,x,sky\na.jpg,x,sea\nb.jpg,y,sea\n")
    assert photos == [
        LabeledPhoto("a.jpg", ("x",), image="a.jpg", concepts=("sky", "sea")),
        LabeledPhoto("b.jpg", ("y",), image="b.jpg", concepts=("sea",)),
    ]


def test_rows_of_one_photo_that_lie_apart_replace_nothing_silently(read):
    photos, [rejection] = read("id,tags,label\na,x,sky\nb,y,sea\na,x,sea\n")
    assert [photo.concepts for photo in photos] == [("sky",), ("sea",)]
    assert "also on line 2; sort" in rejection.reason


def test_exif_columns(read):
    [photo], _ = read(
        "id;Date taken;Exposure time (s);ISO;Aperture\n007;2021-06-10 21:05;0,5;1.600;f/2"
    )
    exif = {"DateTimeOriginal": "2021-06-10 21:05", "ExposureTime": 0.5, "ISO": 1600}
    assert (photo.id, photo.exif) == ("007", exif | {"FNumber": "f/2"})


def test_a_spreadsheets_day_number_is_a_date(read):
    [photo], _ = read("id,taken\na,44357.8784722222\n")
    assert photo.exif == {"DateTimeOriginal": "2021:06:10 21:05:00"}


@pytest.mark.parametrize(
    "row, cause",
    [
        (b'b,"sky,sea', "quote"),
        (b"b,sky,sea", "3 cells"),
        (b"b,caf\xe9", "UTF-8"),
        (b"b;sky", "one cell"),
        (b",sky", '"id"'),
        (b"1.23457E+15,sky", "rounded"),
    ],
)
def test_a_bad_row_costs_only_itself(read, row, cause):
    photos, [rejection] = read(b'id,tags\na,"x\ny"\n' + row + b'\nc,z\nd,"z"\n')
    assert ([photo.id for photo in photos], rejection.source.line) == (["a", "c", "d"], 4)
    assert cause in rejection.reason


def test_a_table_on_standard_input_is_annotated(tmp_path):
    done = photolore("annotate", "-", "--state", tmp_path / "none", stdin=TABLE)
    assert [annotation["id"] for annotation in json_lines(done.stdout)] == ["p1", "p2", "p3"]
