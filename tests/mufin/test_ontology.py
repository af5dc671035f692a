import pytest
from rdflib import Graph

from photolore.errors import VocabularyError
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.ontology import read_ontology

PREFIXES = """
@prefix : <urn:photos#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
OWL = f"""{PREFIXES}
:Animal a owl:Class ; rdfs:subClassOf owl:Thing .
:Dog a owl:Class ; rdfs:label "Hund"@de, "Dog"@en ; skos:altLabel "puppy" ;
    rdfs:subClassOf :Animal, [ a owl:Restriction ; owl:onProperty :has ; owl:hasValue :Tail ] .
:Old a owl:Class ; owl:deprecated true .
:Day a owl:Class ; owl:disjointWith :Night, :BlueHour .
:Night a owl:Class ; owl:disjointWith :BlueHour, :Sunny .
:BlueHour a owl:Class . :Sunny a owl:Class . :Indoor a owl:Class . :Outdoor a owl:Class .
[] a owl:AllDisjointClasses ; owl:members (:Indoor :Outdoor) .
:Season owl:disjointUnionOf (:Summer :Winter) .
"""


def written(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding)
    return tmp_path / name


def test_owl_gives_labels_hierarchy_and_exclusive_groups(tmp_path):
    vocabulary = read_ontology(written(tmp_path, "photos.ttl", OWL))
    concepts = {concept.id: concept for concept in vocabulary.concepts}
    assert "Old" not in concepts and "Thing" not in concepts
    dog = concepts["Dog"]
    assert (dog.aliases, dog.synonyms, dog.broader) == (("dog",), ("puppy",), ("Animal",))
    assert (dog.uri, dog.names) == ("urn:photos#Dog", {"de": "Hund", "en": "Dog"})
    assert concepts["BlueHour"].aliases == ("blue hour",)
    assert concepts["Winter"].broader == ("Season",)
    assert set(vocabulary.exclusive) == {
        ("BlueHour", "Day", "Night"),
        ("Night", "Sunny"),
        ("Indoor", "Outdoor"),
        ("Summer", "Winter"),
    }


@pytest.mark.parametrize("syntax", ["xml", "turtle", "nt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_owl_file_may_hold_any_syntax(tmp_path, syntax, encoding):
    text = Graph().parse(data=OWL, format="turtle").serialize(format=syntax)
    expected = read_ontology(written(tmp_path, "photos.ttl", OWL))
    assert read_ontology(written(tmp_path, "photos.owl", text, encoding)) == expected


def test_skos_codes_are_named_by_their_labels(tmp_path):
    text = f"""{PREFIXES}
    :c1 a skos:Concept ; skos:prefLabel "bird"@en ; skos:narrower :c2 .
    :c2 a skos:Concept ; skos:prefLabel "crane"@en .
    :c3 a skos:Concept ; skos:prefLabel "crane"@en .
    :c4 a skos:Concept ; skos:prefLabel "owl"@en ; skos:broader :c1 ."""
    vocabulary = load_vocabulary(written(tmp_path, "birds.ttl", text))
    assert {concept.id: concept.broader for concept in vocabulary.concepts} == {
        "bird": (),
        "crane (c2)": ("bird",),
        "crane (c3)": (),
        "owl": ("bird",),
    }


def test_imports_and_external_entities_are_not_followed(tmp_path):
    other = written(tmp_path, "other.ttl", OWL).as_uri()
    words = written(tmp_path, "words.txt", "elsewhere").as_uri()
    text = f"""<?xml version="1.0"?>
    <!DOCTYPE rdf:RDF [<!ENTITY words SYSTEM "{words}"> <!ENTITY here "urn:photos#">]>
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
      xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
      <owl:Ontology rdf:about="urn:photos"><owl:imports rdf:resource="{other}"/></owl:Ontology>
      <owl:Class rdf:about="&here;Cat"><rdfs:label>cat&words;</rdfs:label></owl:Class>
    </rdf:RDF>"""
    [concept] = read_ontology(written(tmp_path, "cat.rdf", text)).concepts
    assert (concept.id, concept.aliases) == ("Cat", ("cat",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PREFIXES + ":Dog a owl:Class ; ; broken", "Turtle"),
        ('<?xml version="1.0"?><rdf:RDF', "RDF/XML"),
        ('<?xml version="1.0"?><Ontology><Declaration></Declaration></Ontology>', "OWL/XML"),
        (PREFIXES, "no OWL class"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    with pytest.raises(VocabularyError, match=f"bad.owl.*{cause}"):
        read_ontology(written(tmp_path, "bad.owl", text))


def test_a_deprecated_class_leaves_its_children_their_ancestors(tmp_path):
    text = f"""{PREFIXES}
    :Dog rdfs:subClassOf :Canine . :Cat rdfs:subClassOf :Pet . :Animal a owl:Class .
    :Canine owl:deprecated true ; rdfs:subClassOf :Beast .
    :Beast owl:deprecated true ; rdfs:subClassOf :Animal, :Canine .
    :Pet a owl:DeprecatedClass ; rdfs:subClassOf :Animal ."""
    vocabulary = read_ontology(written(tmp_path, "animals.ttl", text))
    assert {concept.id: concept.broader for concept in vocabulary.concepts} == {
        "Animal": (),
        "Cat": ("Animal",),
        "Dog": ("Animal",),
    }
