"""The bundled word lists. All are model-written."""

from collections.abc import Iterator
from importlib.resources import files

from xxhash import xxh32_hexdigest

_NAMES = ("names.txt", "topics.txt", "translations.txt")


def digest_of_lists() -> str:
    return xxh32_hexdigest(b"".join((files(__package__) / name).read_bytes() for name in _NAMES))


def rows_of(name: str) -> Iterator[list[str]]:
    for line in files(__package__).joinpath(name).read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split("|")
