"""URIs and names by language, and the forms of vocabulary that other tools export."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore import Annotator
from photolore.errors import UsageError, VocabularyError
from photolore.vocabulary.changes import changes_between
from photolore.vocabulary.evolution import successor
from photolore.vocabulary.keyword_lists import parse_keyword_list
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.naming import check_language, names_in
from photolore.vocabulary.writing import as_yaml
from tests.support import concepts_for, pipeline_of

SKOS = """
@prefix : <http://example.org/v/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:c1 a skos:Concept ; skos:prefLabel "bread"@en, "pain"@fr, "pão"@pt-BR ;
    skos:altLabel "loaf"@en, "miche"@fr .
:c2 a skos:Concept ; skos:prefLabel "lighthouse"@en, "Leuchtturm"@de .
"""
KEYWORDS = (
    "[SUBJECT]\n\tanimal\n\t\tdog\n\t\t\t{Köter}\n\t\t[WILD]\n\t\t\tfox\n\tboat\n\t\t{skiff}\n"
)


@pytest.fixture
def load(tmp_path):
    def load(text, name):
        (tmp_path / name).write_text(text, "utf-8")
        return load_vocabulary(tmp_path / name)

    return load


def test_skos_keeps_uris_and_each_label_in_its_language(load):
    bread, _ = load(SKOS, "v.ttl").concepts
    assert bread == Concept(
        "bread",
        ("bread",),
        ("loaf",),
        uri="http://example.org/v/c1",
        names={"en": "bread", "fr": "pain", "pt-br": "pão"},
        other_names={"fr": ("miche",)},
    )


def test_a_label_counts_only_in_its_own_language(load):
    pipeline = pipeline_of(
        load(SKOS + ':Poison a skos:Concept ; skos:prefLabel "Gift"@de .', "v.ttl")
    )
    assert "bread" in concepts_for(pipeline, "pain", "boulangerie")
    assert not concepts_for(pipeline, "pain", "hospital")
    assert not concepts_for(pipeline, "gift", "christmas")


def test_they_come_back_from_yaml(load):
    vocabulary = load(SKOS, "v.ttl")
    assert load(as_yaml(vocabulary), "v.yaml").digest == vocabulary.digest
    [dog] = load("dog:\n  names:\n    no: hund\n    FR: chien, toutou", "v.yaml").concepts
    assert list(dog.named()) == [("fr", "chien"), ("no", "hund"), ("fr", "toutou")]


def test_a_concept_without_them_keeps_its_digest():
    # As version 0.1.0 computes it.
    assert Vocabulary("v", (Concept("dog", ("dog",), ("puppy",)),)).digest == "a288ff6abad2de1d"


def test_a_relabeled_concept_keeps_its_labels_by_uri(load, tmp_path):
    old, new = load(SKOS, "v.ttl"), load(SKOS.replace('"bread"', '"baked goods"'), "v.ttl")
    assert changes_between(old, new).renamed == [("bread", "baked goods")]
    taken = successor(old, new)
    assert successor(taken, new) == taken
    photos = [
        {"id": f"{name}{n}", "tags": [tag], "concepts": [name]}
        for tag, name in (("zork", "http://example.org/v/c1"), ("quux", "lighthouse"))
        for n in range(30)
    ]
    with Annotator(tmp_path / "state", old) as annotator:
        assert annotator.learn(photos).accepted == 60
    with Annotator(tmp_path / "state", new) as annotator:
        assert list(concepts_for(annotator.pipeline(), "zork")) == ["baked goods"]
        assert annotator.learn([{"id": "late", "concepts": ["bread"]}]).accepted == 1


def test_two_concepts_may_swap_their_labels():
    old = Vocabulary("v", (Concept("a", uri="u:1"), Concept("b", uri="u:2")))
    new = Vocabulary("v", (Concept("a", uri="u:2"), Concept("b", uri="u:1")))
    assert successor(old, new).keys == ("b", "a")


def test_a_missing_name_falls_back(load):
    vocabulary = load(SKOS, "v.ttl")
    assert names_in(vocabulary, "fr_CA") == ["pain", "lighthouse"]
    assert names_in(vocabulary, "pt") == ["pão", "lighthouse"]
    by_sense = load("{hot_rod: , dog: {senses: [dog.n.01]}}", "v.yaml")
    assert names_in(by_sense, "de") == ["hot rod", "Hund"]
    with pytest.raises(UsageError, match="no names in 'french'; it has de, en, fr, pt-br"):
        check_language("french", vocabulary)


@pytest.mark.parametrize(
    "text",
    [
        KEYWORDS,
        "\ufeff" + KEYWORDS.replace("\n", "\t\t\r\n\r\n"),
        KEYWORDS.replace("\t", "    "),
        KEYWORDS.replace("dog", ' "dog" '),
    ],
)
def test_a_lightroom_list(load, text):
    assert [(one.id, one.synonyms, one.broader) for one in load(text, "k.txt").concepts] == [
        ("animal", (), ()),
        ("dog", ("Köter",), ("animal",)),
        ("fox", (), ("animal",)),
        ("boat", ("skiff",), ()),
    ]


def test_a_lists_synonyms_count_and_its_headings_do_not(load):
    pipeline = pipeline_of(load(KEYWORDS, "k.txt"))
    assert set(concepts_for(pipeline, "köter")) == {"dog", "animal"}
    assert not concepts_for(pipeline, "subject")


def test_namesakes_are_told_apart_by_what_is_above_them(load):
    vocabulary = load("USA\n\tGeorgia\n\t\tAtlanta\n[NAMES]\n\tGeorgia\n", "k.txt")
    assert vocabulary.ids == ("USA", "Georgia (USA)", "Atlanta", "Georgia (NAMES)")
    assert vocabulary.concepts[1].aliases == ("georgia",)
    assert vocabulary.concepts[2].broader == ("Georgia (USA)",)


@given(st.lists(st.integers(0, 5), min_size=2, max_size=30))
@settings(derandomize=True, max_examples=50)
def test_any_tree_comes_back_from_its_list(depths):
    lines, above, expected = [], [], []
    for number, depth in enumerate(depths):
        del above[depth:]
        lines += ["\t" * len(above) + f"k{number}", "\t" * (len(above) + 1) + f"{{s{number}}}"]
        expected.append(Concept(f"k{number}", (), (f"s{number}",), broader=tuple(above[-1:])))
        above.append(f"k{number}")
    assert list(parse_keyword_list("\n".join(lines), "k").vocabulary.concepts) == expected


def test_annifs_tables(load):
    text = '<u:c1>\tbridges\t12.3\n<u:c2>\t"Big" cranes\n<u:c3>\tcranes\nu:c4\tCranes\n'
    assert [(one.id, one.uri) for one in load(text, "s.tsv").concepts] == [
        ("bridges", "u:c1"),
        ('"Big" cranes', "u:c2"),
        ("cranes (c3)", "u:c3"),
        ("Cranes (c4)", "u:c4"),
    ]
    text = 'sep=,\nnotation,URI,label_fi,label_en\n7,u:c1,sillat,"bridges, old"\n,u:c2,majakat,\n'
    assert [(one.id, one.names) for one in load(text, "s.csv").concepts] == [
        ("bridges, old", {"en": "bridges, old", "fi": "sillat"}),
        ("majakat", {"fi": "majakat"}),
    ]


@pytest.mark.parametrize(
    ("text", "name", "told"),
    [
        ("dog\n{chien}\n", "k.txt", "line 2: put the synonym {chien} right below"),
        ("a\n\tb\n    c\n", "k.txt", "line 3: this line is indented with spaces"),
        ("dog\n\t{chien\n", "k.txt", "line 2: .* lacks its closing }"),
        ("<u:1>\tdog\ncat\n", "s.tsv", "line 2: 'cat' is no URI with a label"),
        ("a: {uri: 'u:1'}\nb: {uri: 'u:1'}", "v.yaml", "line 2: 'b' and 'a' share a 'uri'"),
        ("dog: {names: [chien]}", "v.yaml", "'names' are given by language"),
        ("dog: {names: {french: chien}}", "v.yaml", "'french' is no language code"),
    ],
)
def test_mistakes_are_named_with_their_line(load, text, name, told):
    with pytest.raises(VocabularyError, match=told):
        load(text, name)
