"""Reads a vocabulary from an OWL or SKOS file. Imports and other links are never followed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace, URIRef

from photolore.errors import VocabularyError
from photolore.vocabulary.model import Concept, Vocabulary, language_code, name_fields
from photolore.vocabulary.source import distinct_ids, end_of_uri
from photolore.vocabulary.structure import exclusive_groups

# An .owl file may hold either syntax, and Turtle too may begin with "<", as in <http://...>.
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<([?!]|[\w:]+\s)|\xff\xfe|\xfe\xff")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\s]+")
_BASE = "file:///"
_BUILT_IN = ("http://www.w3.org/1999/", "http://www.w3.org/2000/", "http://www.w3.org/2002/07/")

_Label = tuple[str, str]
"""A language code, which may be empty, and a text."""


def read_ontology(path: str | PathLike[str]) -> Vocabulary:
    """Its named classes and SKOS concepts, in order of id."""
    path = Path(path)
    graph = _parse(path)
    parents = _parents(graph)
    if not parents:
        raise VocabularyError(f"{path} has no OWL class and no SKOS concept")
    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    preferred = SKOS.prefLabel | extended.prefLabel / extended.literalForm
    alternative = SKOS.altLabel | SKOS.hiddenLabel | extended.altLabel / extended.literalForm
    labels = {
        node: _labels(graph.objects(node, preferred)) + _labels(graph.objects(node, RDFS.label))
        for node in parents
    }
    ids = distinct_ids({node: _id_choices(str(node), labels[node]) for node in parents})
    concepts = []
    for node in sorted(ids, key=ids.__getitem__):
        in_words = _WORD_BREAK.sub(" ", _id_choices(str(node), labels[node])[0]).strip()
        own = labels[node] or [("", in_words)]
        concept = _concept(ids[node], in_words, own, _labels(graph.objects(node, alternative)))
        broader = tuple(sorted(ids[parent] for parent in parents[node]))
        # An IRI that is relative to the file identifies nothing outside it.
        uri = "" if str(node).startswith(_BASE) else str(node)
        concepts.append(replace(concept, broader=broader, uri=uri))
    pairs = [(ids[a], ids[b]) for a, b in _disjoint_pairs(graph) if a in ids and b in ids]
    return Vocabulary(path.stem, tuple(concepts), tuple(exclusive_groups(pairs)))


def _parse(path: Path) -> Graph:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise VocabularyError(f"cannot read {path}: {error.strerror}") from None
    is_xml = _XML_START.match(content)
    if is_xml and re.search(rb"<(owl:)?Ontology\s[^>]*ontologyIRI|<Declaration>", content):
        raise VocabularyError(f"{path} is OWL/XML; save it as RDF/XML or Turtle")
    try:
        if is_xml:
            return Graph().parse(data=content, format="xml", publicID=_BASE)
        return Graph().parse(data=content.decode("utf-8-sig"), format="turtle", publicID=_BASE)
    except Exception as error:  # rdflib's parsers share no error class
        cause = " ".join(str(error).split())[:300]
        syntax = "RDF/XML" if is_xml else "Turtle"
        raise VocabularyError(f"{path} cannot be read as {syntax}: {cause}") from None


def _parents(graph: Graph) -> dict[Any, set[Any]]:
    """Every concept, with those directly above it."""
    members = RDF.rest * "*" / RDF.first
    above = (
        RDFS.subClassOf
        | SKOS.broader
        | ~SKOS.narrower
        | ~(OWL.disjointUnionOf / members)
        | (RDFS.subClassOf | OWL.equivalentClass) / OWL.intersectionOf / members
    )
    links = list(graph.subject_objects(above))
    nodes = {node for link in links for node in link}
    for kind in (OWL.Class, RDFS.Class, SKOS.Concept):
        nodes.update(graph.subjects(RDF.type, kind))
    retired = {
        node for node, said in graph.subject_objects(OWL.deprecated) if str(said) in ("true", "1")
    }
    retired.update(graph.subjects(RDF.type, OWL.DeprecatedClass))
    parents: dict[Any, set[Any]] = {
        node: set()
        for node in nodes - retired
        if isinstance(node, URIRef) and not str(node).startswith(_BUILT_IN)
    }
    stated: dict[Any, set[Any]] = defaultdict(set)
    for node, parent in links:
        stated[node].add(parent)
    for node in parents:
        # What is above a deprecated class takes its place.
        found, passed = set(stated[node]), set[Any]()
        while through := (found & retired) - passed:
            found.update(*(stated[one] for one in through))
            passed |= through
        parents[node] = {one for one in found if one in parents and one != node}
    return parents


def _labels(literals: Iterable[Any]) -> list[_Label]:
    """English first, then those in no stated language, then the others."""
    ranked = []
    for literal in literals:
        code = language_code(getattr(literal, "language", None) or "")
        language = code.partition("-")[0]
        ranked.append((language != "en", language, " ".join(literal.split()), code))
    return [(code, text) for _, _, text, code in sorted(ranked) if text]


def _id_choices(uri: str, labels: list[_Label]) -> list[str]:
    """The end of the IRI; but the label where that is a code, such as `c_1234`."""
    end = end_of_uri(uri)
    name = labels[0][1] if labels and re.search(r"\d", end) else end
    return [name, f"{name} ({end})", uri]


def _concept(
    concept_id: str, fallback: str, labels: list[_Label], alternatives: list[_Label]
) -> Concept:
    """English labels, and those in no stated language, count beside tags of any language.
    `fallback` is the alias where there are none."""
    words = []
    names: dict[str, list[str]] = defaultdict(list)
    for code, text in labels + alternatives:
        is_word = code.partition("-")[0] in ("en", "")
        if is_word:
            words.append(text.lower())
        if code and (not is_word or ((code, text) in labels and code not in names)):
            names[code].append(text)
    alias, *synonyms = dict.fromkeys(words or [fallback.lower()])
    return Concept(concept_id, (alias,), tuple(synonyms), **name_fields(names))


def _disjoint_pairs(graph: Graph) -> Iterator[tuple[Any, Any]]:
    yield from graph.subject_objects(OWL.disjointWith | OWL.complementOf)
    lists = list(graph.objects(None, OWL.disjointUnionOf))
    for axiom in graph.subjects(RDF.type, OWL.AllDisjointClasses):
        lists += graph.objects(axiom, OWL.members)
    for head in lists:
        members = graph.objects(head, RDF.rest * "*" / RDF.first)
        yield from combinations(members, 2)
