import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from photolore.errors import VocabularyError
from photolore.vocabulary.loading import load_vocabulary, with_aliases
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import spelling_of
from photolore.vocabulary.writing import as_yaml


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabularies")

    def load(content, name="mine.yaml"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_vocabulary(folder / name)

    return load


@pytest.mark.parametrize(
    "text",
    [
        "- animal\n- {id: dog, synonyms: [puppy, perro], broader: [animal]}",
        "- animal\n- dog:\n    synonyms: puppy, perro\n    broader: animal\n-\n",
        "animal: ~\ndog: {synonyms: [puppy, perro], broader: animal, cue: null, related: }",
        "animal:\ndog:\n  Synonyms: [puppy, perro, puppy]\n  BROADER: Animal",
        "concepts:\n  - id: animal\n  - id: dog\n    synonyms: [puppy, perro]\n    broader: animal",
        "\ufeffname: mine\r\nconcepts:\r\n  animal:\r\n\r\n  dog:\xa0{synonyms: [puppy, perro],"
        " broader: animal}\r\n",
        '{"concepts": ["animal", {"id": "dog", "synonyms": ["puppy", "perro"],'
        ' "broader": "animal"}]}',
    ],
)
def test_every_way_of_writing_it_gives_the_same_vocabulary(load, text):
    dog = Concept("dog", ("dog",), ("puppy", "perro"), broader=("animal",))
    assert load(text) == Vocabulary("mine", (Concept("animal", ("animal",)), dog))


def test_a_bare_list_of_names_stays_text(load):
    names = ("no", "on", "2019", "1.80", "null", "012")
    assert load(f"[{', '.join(names)}]").ids == names


def test_words_after_a_name_are_its_synonyms(load):
    assert load("dog: [puppy]\ncat: kitten").concepts[1].synonyms == ("kitten",)


@pytest.mark.parametrize("groups", ["[[a, b]]", "[a, b]", "a, b", "{place: [a, B]}", "\n- a, b"])
def test_ways_of_writing_an_exclusive_group(load, groups):
    assert load(f"concepts: [a, b]\nexclusive: {groups}").exclusive == (("a", "b"),)


def test_lines_are_ids_and_give_the_aliases(load):
    text = "\ufeff# mine\r\nhot dog \r\n\r\nplant_life,,\r\nStillLife\r\niPhone\r\nhot dog\r\ncafé"
    vocabulary = load(text, "mine.TXT")
    assert vocabulary.ids == ("hot dog", "plant_life", "StillLife", "iPhone", "café")
    aliases = [concept.aliases[0] for concept in vocabulary.concepts]
    assert aliases == ["hot dog", "plant life", "still life", "iphone", "café"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog:\n  synonims: [puppy]", "line 2: unknown key 'synonims'; the nearest is 'synonyms'"),
        ("name: x\nconcpets: [dog]", "line 2: unknown key 'concpets'; the nearest is 'concepts'"),
        ("animal:\ndog:\n  broader: animl", "line 3: 'animl', .* the nearest is 'animal'"),
        ("a:\n  broader: b\nb:\n  broader: a", "runs in a circle"),
        ("- plant_life\n- Plant life", "line 2: 'Plant life' is already listed on line 1"),
        ("dog: [a]\ndog: [b]", "line 2: 'dog' is already listed"),
        ("a:\n  cue: nigth", "line 2: unknown cue 'nigth'; the nearest is 'night'"),
        ("a:\n  abstract: maybe", "line 2: 'abstract' is true or false"),
        ("a:\n  related: x\n  related: y", "line 3: 'related' is given twice"),
        ("- synonyms: [a]\n  related: [b]", "line 1: this concept has no 'id'"),
        ("concepts: [a, b]\nexclusive: [a, c]", "line 2: 'c', in an exclusive group"),
        ("concepts: {a: , b: {broader: a}}\nexclusive: [a, b]", "'b' implies 'a', and also excl"),
        ("dog:\n\tsynonyms: [puppy]", "line 2: .*indent with spaces"),
        ("dog\ncat\n", "save it as .txt"),
        ("", "no concepts"),
        ("- dog\n- caf\xe9".encode("latin-1"), "line 2: this is not UTF-8"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(load, text, message):
    with pytest.raises(VocabularyError, match=f"mine.yaml.*{message}"):
        load(text)


def test_names_on_one_line_are_not_taken_for_one_concept(load):
    with pytest.raises(VocabularyError, match="one concept on each line"):
        load("dog, cat, bird\n", "mine.txt")


def test_too_many_concepts_are_refused(load):
    with pytest.raises(VocabularyError, match="the limit is 20,000"):
        load("\n".join(map(str, range(20_001))), "mine.txt")


def test_what_is_not_there_is_named(load):
    with pytest.raises(VocabularyError, match="the nearest is 'mirflickr'"):
        load_vocabulary("mirflicker")
    with pytest.raises(VocabularyError, match="no vocabulary file"):
        load_vocabulary("missing.yaml")
    with pytest.raises(VocabularyError, match=r"ends in \.yaml"):
        load("dog", "mine.docx")


def test_loading_needs_no_heavy_library():
    code = (
        "import sys; from photolore.vocabulary.loading import load_vocabulary;"
        "load_vocabulary('everyday'); sys.exit(bool({'nltk', 'rdflib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


_PIECES = ["concepts", "exclusive", "id", "broader", "dog", "&a ", "*a", "? ", *"[]{}'\n\0,"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*_PIECES, ": ", "- ", "\n  "]), max_size=14).map("".join))
def test_any_text_loads_or_is_refused_in_words(load, text):
    try:
        assert all(concept.aliases for concept in load(text).concepts)
    except VocabularyError as error:
        assert "mine.yaml" in str(error)


_names = st.text("abé猫1 ,:#'\"-[{&*_", min_size=1, max_size=6).filter(lambda t: t == t.strip())


@given(st.lists(_names | st.sampled_from(["no", "id", "name"]), min_size=2, unique_by=spelling_of))
def test_what_is_written_reads_back_the_same(load, ids):
    last = Concept(ids[-1], related=tuple(ids), broader=(ids[0],), abstract=True, key="old")
    groups = (tuple(ids[:-1]),)
    vocabulary = with_aliases(Vocabulary("x", (*map(Concept, ids[:-1]), last), groups))
    assert load(as_yaml(vocabulary)) == vocabulary


def chain_of(length):
    return "c0:\n" + "".join(f"c{n}: {{broader: c{n - 1}}}\n" for n in range(1, length))


def test_a_hierarchy_past_the_limit_is_refused(load):
    assert len(load(chain_of(300)).ancestors[-1]) == 299
    with pytest.raises(VocabularyError, match=r"line 10000: 'c9999' implies 9,999 .* 1,000,000"):
        load(chain_of(10_000))


@pytest.mark.parametrize(
    "shared",
    [
        pytest.param("[" + ", ".join(f"word{n}" for n in range(5000)) + "]", id="list"),
        pytest.param(", ".join(f"word{n}" for n in range(5000)), id="text"),
        pytest.param("{" + ", ".join(f"key{n}: x" for n in range(5000)) + "}", id="mapping"),
        pytest.param("[*shared]", id="itself"),
    ],
)
def test_yaml_aliases_past_the_limit_are_refused(load, shared):
    with pytest.raises(VocabularyError, match=r"line \d+: YAML aliases .* 1,000,000 characters"):
        load(f"first: &shared {shared}\n" + "".join(f"c{n}: *shared\n" for n in range(5000)))


def test_yaml_aliases_share_words(load):
    assert load("dog: &pets [pet]\ncat: *pets").concepts[1].synonyms == ("pet",)
