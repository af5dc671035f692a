"""Writes a photo's concepts into its XMP sidecar, as keywords below one root."""

import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike
from pathlib import Path

from pikepdf.models.metadata import (
    XMP_SCHEMA,
    XmpContainerType,
    XmpDocument,
    XmpProperty,
    XmpValueType,
)

from photolore.errors import EventError
from photolore.events import Annotation
from photolore.events.keywords import (
    DIGIKAM,
    FLAT,
    LIGHTROOM,
    ROOT,
    SEPARATORS,
    is_concept,
    owners_flat,
    owners_paths,
)
from photolore.system.atomic_files import clear_pending, replacing
from photolore.vision.limits import ImageError
from photolore.vision.metadata import embedded_keywords, read_sidecar
from photolore.vision.sidecars import sidecars_to_write
from photolore.vision.xmp import Xmp, namespace_of
from photolore.vocabulary.model import Vocabulary

# pikepdf edits the XML in place. Exiv2 rebuilds it, and so drops empty values and rewrites dates.
for _name in SEPARATORS:
    _prefix = _name.partition(":")[0]
    XmpDocument.register_xml_namespace(namespace_of(_prefix), _prefix)
    _container = XmpContainerType.SEQ if _name == DIGIKAM else XmpContainerType.BAG
    XMP_SCHEMA[XmpDocument.qname(_name)] = XmpProperty(_container, XmpValueType.TEXT)


class SidecarWriter:
    """Writes the annotations that were made with one vocabulary. No image file is ever changed."""

    def __init__(self, vocabulary: Vocabulary, encoding: str | None = None) -> None:
        self._vocabulary, self._encoding = vocabulary, encoding
        self._cleared: set[Path] = set()

    def write(self, image: str | PathLike[str], annotation: Annotation) -> list[Path]:
        """Returns the sidecars that changed. Raises `EventError`, and leaves that one as it was."""
        image, paths = Path(image), self._paths(annotation)
        written = []
        for sidecar in sidecars_to_write(image):
            try:
                if (packet := self._packet(image, sidecar, paths)) is not None:
                    self._replace(sidecar.resolve(), packet)
                    written.append(sidecar)
            except (ImageError, OSError, SyntaxError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                raise EventError("file", f"cannot write {sidecar.name}: {cause}") from None
        return written

    def _paths(self, annotation: Annotation) -> list[list[str]]:
        """Each concept below the first of its broader ones that the photo has too."""
        names = {concept.id: concept.name or concept.id for concept in annotation.concepts}
        concepts, column_of = self._vocabulary.concepts, self._vocabulary.column_of_id
        paths = []
        for concept in names:
            path = [concept]
            while above := [one for one in concepts[column_of[path[0]]].broader if one in names]:
                path.insert(0, above[0])
            paths.append([ROOT, *map(names.__getitem__, path)])
        return sorted(paths)

    def _packet(self, image: Path, sidecar: Path, paths: list[list[str]]) -> bytes | None:
        """The sidecar's new content, unless it would say what it says now."""
        if sidecar.exists():
            content, held = read_sidecar(sidecar)
            lists = _with_concepts(held, paths)
        elif paths:
            # Some catalogues read a sidecar in place of the image, and would lose its keywords.
            content, held = b"", {}
            lists = _with_concepts(embedded_keywords(image, self._encoding), paths)
        else:
            return None
        changed = {name: words for name, words in lists.items() if words != held.get(name, [])}
        if not changed:
            return None
        document = XmpDocument(content, overwrite_invalid_xml=False)
        if document.recovered:
            raise ImageError("it is not valid XMP")
        for name, words in changed.items():
            if words:
                document[name] = words
            else:
                document.delete(name)
        return document.to_bytes()

    def _replace(self, sidecar: Path, packet: bytes) -> None:
        if sidecar.parent not in self._cleared:
            self._cleared.add(sidecar.parent)
            clear_pending(sidecar.parent, "*.[xX][mM][pP]")
        mode = stat.S_IMODE(sidecar.stat().st_mode) if sidecar.exists() else None
        if mode is not None and not mode & 0o222:
            raise ImageError("it is read-only")
        with replacing(sidecar) as file:
            file.write(packet)
            if mode is not None:
                with suppress(OSError):  # memory cards and some shares have no permissions
                    Path(file.name).chmod(mode)


def _with_concepts(held: Xmp, paths: list[list[str]]) -> Xmp:
    """The keyword lists: the owner's as they are, and these concepts in place of earlier ones."""
    flat = owners_flat(held.get(FLAT, ()), held)
    lists = {FLAT: flat}
    for name, separator in SEPARATORS.items():
        lists[name] = [one for one in held.get(name, ()) if not is_concept(one, separator)]
        # digiKam reads Lightroom's list only where its own is missing.
        if name == LIGHTROOM or (name == DIGIKAM and name in held):
            lists[name] += dict.fromkeys(_joined(path, separator) for path in paths)
    # A flat keyword that would now pass for a copy of a concept is listed as the owner's.
    kept = {*owners_flat(flat, lists), *(level for path in owners_paths(held) for level in path)}
    lists[LIGHTROOM][:0] = [word for word in flat if word not in kept]
    return lists


def _joined(path: Iterable[str], separator: str) -> str:
    return separator.join(re.sub(r"[|/]", "-", level) for level in path)
