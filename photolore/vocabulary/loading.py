"""Reads a vocabulary by its bundled name or from a file."""

from itertools import chain
from os import PathLike, fspath
from pathlib import Path

from msgspec.structs import replace

from photolore.errors import VocabularyError
from photolore.vocabulary.keyword_lists import parse_keyword_list
from photolore.vocabulary.model import Vocabulary
from photolore.vocabulary.source import Source, alias_of, nearest
from photolore.vocabulary.structure import structural_mistakes
from photolore.vocabulary.subject_tables import parse_subject_table

BUNDLED = {
    "everyday": "what a photo site would want; the default",
    "mirflickr": "those of the MIRFLICKR-25000 collection",
    "imageclef2012": "those of the ImageCLEF 2012 photo annotation task",
    "imageclef2011": "those of the ImageCLEF 2011 photo annotation task",
}
LARGEST_FILE = 20 << 20
ONTOLOGY_SUFFIXES = (".owl", ".rdf", ".rdfs", ".skos", ".xml", ".ttl", ".n3", ".nt")


def load_vocabulary(name_or_file: str | PathLike[str]) -> Vocabulary:
    """A bundled vocabulary, or a file in any of the forms read. Every concept gets an alias."""
    source = read_source(name_or_file)
    for mistake in chain(source.mistakes, structural_mistakes(source)):
        if mistake.fatal:
            raise VocabularyError(mistake.told(fspath(name_or_file)))
    return with_aliases(source.vocabulary)


def read_source(name_or_file: str | PathLike[str]) -> Source:
    """The vocabulary as it is written, mistakes and all."""
    from photolore.vocabulary.parsing import parse_yaml

    path = _find(name_or_file)
    suffix = path.suffix.lower()
    if suffix in ONTOLOGY_SUFFIXES:
        from photolore.vocabulary.ontology import read_ontology  # rdflib is slow to import

        return Source(read_ontology(path))
    if suffix in (".yaml", ".yml", ".json"):
        return parse_yaml(_read_text(path), path.stem)
    if suffix in (".tsv", ".csv"):
        return parse_subject_table(_read_text(path), path.stem)
    if suffix == ".txt":
        return parse_keyword_list(_read_text(path), path.stem)
    raise VocabularyError(
        f"{path}: a vocabulary's name ends in .yaml, in .txt (one concept a line), in .tsv or .csv"
        f" (Annif's subjects), or in one of {', '.join(ONTOLOGY_SUFFIXES)}"
    )


def with_aliases(vocabulary: Vocabulary) -> Vocabulary:
    concepts = tuple(
        concept if concept.aliases else replace(concept, aliases=(alias_of(concept.id),))
        for concept in dict.fromkeys(vocabulary.concepts)
    )
    return Vocabulary(vocabulary.name, concepts, vocabulary.exclusive)


def _find(name_or_file: str | PathLike[str]) -> Path:
    if isinstance(name_or_file, str) and name_or_file.lower() in BUNDLED:
        return Path(__file__).with_name("bundled") / f"{name_or_file.lower()}.yaml"
    path = Path(name_or_file)
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise VocabularyError(f"there is no vocabulary file {path}")
    raise VocabularyError(
        f"there is no vocabulary {fspath(name_or_file)!r}{nearest(path.name, BUNDLED)}. "
        f"Give a file, or one of {', '.join(BUNDLED)}"
    )


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise VocabularyError(f"{path}: a vocabulary may take {LARGEST_FILE >> 20} MiB at most")
        # What is pasted from a web page often has no-break spaces, which YAML takes for letters.
        return path.read_text("utf-8-sig").replace("\xa0", " ")
    except OSError as error:
        raise VocabularyError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise VocabularyError(f"{path}, line {line}: this is not UTF-8; save it as UTF-8") from None
