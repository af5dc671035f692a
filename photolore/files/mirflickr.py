"""The MIRFLICKR download: a file of tags for each photo, and a file of photos for each concept."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from photolore.decoding import encode
from photolore.events import MAX_EVENT_BYTES, Place, Rejection
from photolore.files.chunk import NOT_UTF8, Record, refusal, too_long

_TAGS_FILE = re.compile(r"tags(\d+)\.txt")
_NUMBER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})\s*")
# `sky_r1.txt` is a stricter second opinion on `sky.txt`, not a concept of its own.
_SECOND_OPINION = re.compile(r"_r\d$")


def find_collection(folder: Path) -> Path | None:
    """The folder that holds `meta/tags`: this one, or one directly inside it."""
    return next((one for one in _near(folder) if (one / "meta" / "tags").is_dir()), None)


def concept_files(folder: Path) -> list[Path]:
    """The lists of photo numbers in a folder, and in the folders directly inside it."""
    lists = [path for one in _near(folder) for path in sorted(one.glob("*.txt")) if _is_list(path)]
    names = {path.stem for path in lists}
    return [
        path
        for path in lists
        if (name := _SECOND_OPINION.sub("", path.stem)) == path.stem or name not in names
    ]


def _near(folder: Path) -> list[Path]:
    return [folder, *sorted(one for one in folder.glob("[!._]*") if one.is_dir())]


def _is_list(path: Path) -> bool:
    if path.name.startswith(".") or not path.is_file():
        return False
    with path.open("rb") as stream:
        lines = [line for line in stream.read(1000).splitlines() if line.strip()]
    return 2 * sum(bool(_NUMBER.fullmatch(line)) for line in lines) >= max(1, len(lines))


def read_collection(
    collection: Path, lists: Sequence[Path], images_root: str | None, encoding: str | None
) -> Iterator[Record]:
    """The photos in order of their numbers. They are labeled if there are any `lists`."""
    concepts: dict[int, dict[str, None]] = {}
    for path in lists:
        yield from _read_list(path, concepts)
    tags = collection / "meta" / "tags"
    names = (_TAGS_FILE.fullmatch(path.name) for path in tags.iterdir())
    prefix = _below(collection, images_root)
    for number, name in sorted((int(found[1]), found[0]) for found in names if found):
        lines = _read_tags(tags / name, encoding or "utf-8-sig")
        if isinstance(lines, Rejection):
            yield lines
            continue
        event: dict[str, object] = {"id": f"im{number}", "tags": lines}
        if lists:
            event["concepts"] = list(concepts.get(number, ()))
        if images_root is not None:
            event["image"] = f"{prefix}im{number}.jpg"
        yield Place(file=str(tags / name)), encode(event)


def _read_list(path: Path, concepts: dict[int, dict[str, None]]) -> Iterable[Rejection]:
    for line, text in enumerate(path.read_bytes().splitlines(), 1):
        if number := _NUMBER.fullmatch(text):
            concepts.setdefault(int(number[1]), {})[path.stem] = None
        elif text.strip():
            yield refusal("type", "the line is not a photo's number", str(path), line, text)


def _read_tags(path: Path, encoding: str) -> list[str] | Rejection:
    content = b""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_EVENT_BYTES + 1)
        if len(content) > MAX_EVENT_BYTES:
            return too_long(str(path), 1, content)
        return [tag for line in content.decode(encoding).splitlines() if (tag := line.strip())]
    except UnicodeDecodeError:
        return refusal("encoding", f"the file {NOT_UTF8}", str(path), None, content)
    except OSError as error:
        return refusal("file", f"the file cannot be read: {error.strerror}", str(path), None, b"")


def _below(collection: Path, images_root: str | None) -> str:
    """The way from the images' root to the collection's own images, if they lie below it."""
    if images_root is None:
        return ""
    way = Path(os.path.relpath(collection.resolve(), Path(images_root).resolve()))
    return "" if way.parts[:1] in ((), ("..",)) else f"{way.as_posix()}/"
