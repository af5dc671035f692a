import json

import pytest

from photolore.errors import UsageError
from photolore.files import read_events


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def read(*paths, root=None):
    chunks = list(read_events(list(map(str, paths)), root and str(root)))
    events = [json.loads(event) for chunk in chunks for event in chunk.events]
    return events, [rejection for chunk in chunks for rejection in chunk.rejections]


def download(root, photos, labels):
    tags = {"tags1.txt": b"sky\r\nblue\r\n", "tags10.txt": b"", "tags2.txt": b"dog\n\n"}
    write(root / photos / "meta" / "tags", tags)
    lists = {"sky.txt": b"1\r\n2\r\n", "sky_r1.txt": b"1\n", "dog.txt": b"2\n"}
    write(root / labels, lists | {"README.txt": b"These are the labels.\nVersion\n080\n"})


LABELED = [
    {"id": "im1", "tags": ["sky", "blue"], "concepts": ["sky"]},
    {"id": "im2", "tags": ["dog"], "concepts": ["dog", "sky"]},
    {"id": "im10", "tags": [], "concepts": []},
]


@pytest.mark.parametrize("photos, labels", [(".", "."), (".", "labels"), ("mirflickr", "labels")])
def test_mirflickr_in_one_folder(tmp_path, photos, labels):
    download(tmp_path, photos, labels)
    assert read(tmp_path) == (LABELED, [])


def test_mirflickr_in_two_folders(tmp_path):
    download(tmp_path, "mirflickr", "labels")
    assert read(tmp_path / "labels", tmp_path / "mirflickr") == (LABELED, [])
    [first, *_], _ = read(tmp_path / "mirflickr", root=tmp_path)
    assert first == {"id": "im1", "tags": ["sky", "blue"], "image": "mirflickr/im1.jpg"}


def test_mirflickrs_bad_files_are_named(tmp_path):
    download(tmp_path, ".", ".")
    write(tmp_path, {"dog.txt": b"2\ntwo\n", "meta/tags/tags3.txt": b"caf\xe9"})
    events, (number, encoding) = read(tmp_path)
    assert events == LABELED
    assert "dog.txt, line 2" in str(number)
    assert "tags3.txt" in str(encoding)


def test_a_folder_with_nothing_to_read_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="holds no images"):
        read(tmp_path)


@pytest.mark.vision
def test_a_folder_of_images(tmp_path):
    image = pytest.importorskip("PIL.Image").new("RGB", (8, 8))
    write(tmp_path, {"trip/broken.jpg": b"no image", ".hidden/a.jpg": b"", "notes.txt": b""})
    image.save(tmp_path / "b.png")
    image.save(tmp_path / "trip" / "a.JPG")
    events, [rejection] = read(tmp_path, root=tmp_path)
    assert [event["image"] for event in events] == ["b.png", "trip/a.JPG"]
    assert rejection.source.file.endswith("broken.jpg")
