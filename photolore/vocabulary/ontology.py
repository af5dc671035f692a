"""Reads a vocabulary from an OWL or SKOS file. Imports and other links are never followed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from photolore.errors import VocabularyError
from photolore.vocabulary.model import Concept, Vocabulary

if TYPE_CHECKING:
    from rdflib import Graph

ONTOLOGY_SUFFIXES = (".owl", ".rdf", ".rdfs", ".skos", ".xml", ".ttl", ".n3", ".nt")
# An .owl file may hold either syntax, and Turtle too may begin with "<", as in <http://...>.
_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<([?!]|[\w:]+\s)|\xff\xfe|\xfe\xff")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\s]+")
_BUILT_IN = ("http://www.w3.org/1999/", "http://www.w3.org/2000/", "http://www.w3.org/2002/07/")


def read_ontology(path: str | PathLike[str]) -> Vocabulary:
    """Its named classes and SKOS concepts, in order of id."""
    from rdflib import RDFS, SKOS, Namespace

    path = Path(path)
    graph = _parse(path)
    parents = _parents(graph)
    if not parents:
        raise VocabularyError(f"{path} has no OWL class and no SKOS concept")
    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    preferred = SKOS.prefLabel | extended.prefLabel / extended.literalForm
    alternative = SKOS.altLabel | SKOS.hiddenLabel | extended.altLabel / extended.literalForm
    labels = {
        node: _texts(graph.objects(node, preferred)) + _texts(graph.objects(node, RDFS.label))
        for node in parents
    }
    ids = _ids(labels)
    concepts = []
    for node in sorted(ids, key=ids.__getitem__):
        names = labels[node] or [_WORD_BREAK.sub(" ", _local_name(node)).strip()]
        names += _texts(graph.objects(node, alternative))
        alias, *synonyms = dict.fromkeys(name.lower() for name in names)
        broader = tuple(sorted(ids[parent] for parent in parents[node]))
        concepts.append(Concept(ids[node], (alias,), tuple(synonyms), broader=broader))
    pairs = [(ids[a], ids[b]) for a, b in _disjoint_pairs(graph) if a in ids and b in ids]
    return Vocabulary(path.stem, tuple(concepts), tuple(_groups(pairs)))


def _parse(path: Path) -> "Graph":
    from rdflib import Graph

    try:
        content = path.read_bytes()
    except OSError as error:
        raise VocabularyError(f"cannot read {path}: {error.strerror}") from None
    is_xml = _XML_START.match(content)
    if is_xml and re.search(rb"<(owl:)?Ontology\s[^>]*ontologyIRI|<Declaration>", content):
        raise VocabularyError(f"{path} is OWL/XML; save it as RDF/XML or Turtle")
    try:
        if is_xml:
            return Graph().parse(data=content, format="xml", publicID="file:///")
        return Graph().parse(data=content.decode("utf-8-sig"), format="turtle", publicID="file:///")
    except Exception as error:  # rdflib's parsers share no error class
        cause = " ".join(str(error).split())[:300]
        syntax = "RDF/XML" if is_xml else "Turtle"
        raise VocabularyError(f"{path} cannot be read as {syntax}: {cause}") from None


def _parents(graph: "Graph") -> dict[Any, set[Any]]:
    """Every concept, with those directly above it."""
    from rdflib import OWL, RDF, RDFS, SKOS, URIRef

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


def _texts(literals: Iterable[Any]) -> list[str]:
    """English first, then those in no stated language, then the others."""
    ranked = []
    for literal in literals:
        language = (getattr(literal, "language", None) or "").split("-")[0].lower()
        ranked.append((language != "en", language, " ".join(literal.split())))
    return [text for _, _, text in sorted(ranked) if text]


def _ids(labels: dict[Any, list[str]]) -> dict[Any, str]:
    """The end of the IRI; but the label where that is a code, such as `c_1234`."""
    ids = {node: _local_name(node) for node in labels}
    for node, name in ids.items():
        if labels[node] and re.search(r"\d", name):
            ids[node] = labels[node][0]
    ids |= {node: f"{ids[node]} ({_local_name(node)})" for node in _namesakes(ids)}
    return ids | {node: str(node) for node in _namesakes(ids)}


def _namesakes(ids: dict[Any, str]) -> list[Any]:
    uses = Counter(name.casefold() for name in ids.values())
    return [node for node, name in ids.items() if uses[name.casefold()] > 1]


def _local_name(node: Any) -> str:
    return unquote(re.split("[#/:]", str(node).rstrip("#/"))[-1]) or str(node)


def _disjoint_pairs(graph: "Graph") -> Iterator[tuple[Any, Any]]:
    from rdflib import OWL, RDF

    yield from graph.subject_objects(OWL.disjointWith | OWL.complementOf)
    lists = list(graph.objects(None, OWL.disjointUnionOf))
    for axiom in graph.subjects(RDF.type, OWL.AllDisjointClasses):
        lists += graph.objects(axiom, OWL.members)
    for head in lists:
        members = graph.objects(head, RDF.rest * "*" / RDF.first)
        yield from combinations(members, 2)


def _groups(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, ...]]:
    """Pairs joined into groups whose members all exclude each other."""
    rivals: dict[str, set[str]] = defaultdict(set)
    for one, other in pairs:
        if one != other:
            rivals[one].add(other)
            rivals[other].add(one)
    ungrouped = {name: set(others) for name, others in rivals.items()}
    for name in sorted(rivals):
        while ungrouped[name]:
            group = {name, min(ungrouped[name])}
            for candidate in sorted(rivals[name]):
                if group <= rivals[candidate]:
                    group.add(candidate)
            for member in group:
                ungrouped[member] -= group
            yield tuple(sorted(group))
