import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.words.lexicon import lexicon
from photolore.words.reading import TagReader
from photolore.words.spelling import normalise

PIECES = ["dog", "hot", "no", "sea", "s", " ", "|", ":", "&", "'", "-", "7", "🐶", "猫", "é", "of"]
TAGS = st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def reader_of(*concepts):
    named = [Concept(c, (c,)) if isinstance(c, str) else c for c in concepts]
    return TagReader(Vocabulary("test", tuple(named)))


def strengths(reader, term):
    return {match.column: match.strength for match in reader.read([term])[0].matches}


@pytest.fixture(scope="module")
def everyday():
    return TagReader(load_vocabulary("everyday"))


@pytest.mark.parametrize(
    ("tag", "term"),
    [
        ("  #Red_Car ", "red car"),
        ("RedCar", "redcar"),
        ("Cafe\u0301", "café"),
        ("İSTANBUL", "istanbul"),
        ("❤️", "❤"),
        ("हिन्दी", "हिन्दी"),
        ("c#", "c#"),
        ("\ufeff # _", ""),
    ],
)
def test_normalise(tag, term):
    assert normalise(tag) == term


@given(TAGS)
def test_normalising_twice_changes_nothing(tag):
    assert normalise(normalise(tag)) == normalise(tag)


@given(TAGS)
def test_any_term_gives_a_sound_reading(everyday, tag):
    term = normalise(tag)
    [reading] = everyday.read([term])
    assert term not in reading.words
    assert all(reading.words)
    assert len({match.column for match in reading.matches}) == len(reading.matches)
    assert all(0 < match.strength <= 1 and match.how for match in reading.matches)
    assert reading.words == reader_of("hotsea").read([term])[0].words


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ("buses", {"bus"}),
        ("bus", set()),
        ("bokeh", set()),
        ("kawaii", set()),
        ("ciel", set()),
        ("montréal", {"montreal"}),
        ("mountian", {"mountain"}),
        ("bluetruck", {"blue", "truck"}),
        ("teddy bear", {"teddy"}),
        ("no dogs", set()),
        ("geo:lat=51.5", set()),
    ],
)
def test_other_forms(everyday, term, words):
    assert set(everyday.read([term])[0].words) == words


def test_the_surer_the_link_the_stronger_the_match():
    reader = reader_of(Concept("dog", ("dog",), synonyms=("perro",), related=("leash",)))
    terms = ["dogs", "perros", "beagle", "muddydog", "leash", "dog biscuit"]
    found = [strengths(reader, term)[0] for term in terms]
    assert found[:4] == [1, 1, 0.9, 0.76]
    assert 0.5 >= found[4] > found[5]


def test_a_declared_sense_decides_what_its_alias_is_a_kind_of():
    for sense, column in [("crane.n.05", 1), ("crane.n.04", 2)]:
        reader = reader_of(Concept("crane", ("crane",), senses=(sense,)), "bird", "device")
        assert {c for c, s in strengths(reader, "cranes").items() if s > 0.5} == {0, column}


def test_accents_tell_two_concepts_apart():
    reader = reader_of("rosé", "rose")
    assert strengths(reader, "rosé")[0] == 1
    assert strengths(reader, "rosé").get(1, 0) <= 0.5
    assert strengths(reader, "rose").get(0, 0) <= 0.5


def test_five_thousand_concepts():
    names = [*lexicon().by_length.get("7")[:4999], "dog"]
    assert strengths(reader_of(*names), "beagles")[4999] == 0.9


@pytest.mark.parametrize("piece", ["a", "cat", "cat ", "a1", "a:", "🐶", "猫", "a@", "é'", "sea|"])
def test_no_long_term_is_slow(everyday, piece):
    terms = [normalise(piece * 500)[:length].strip() for length in (20, 48, 500)]
    started = time.thread_time()
    assert len(everyday.read(terms)) == 3
    assert time.thread_time() - started < 0.1


def test_threads_share_a_reader(everyday):
    terms = lexicon().by_length.get("6")[::10]
    fresh = TagReader(load_vocabulary("everyday"))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fresh.read, [terms] * 4)) == [everyday.read(terms)] * 4


def test_reading_imports_no_slow_library(everyday):
    script = """
import sys
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.words import embedding, reading, text
reading.TagReader(Vocabulary("", (Concept("dog"),))).read(text.text_terms("Poodels 🐶"))
embedding.embed(["dog"])
print(sorted({"nltk", "inflect", "wordllama", "wordfreq", "emoji"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
