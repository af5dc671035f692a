import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from photolore.methods.manzato.correcting import corrected
from photolore.methods.manzato.nouns import name_of, noun, senses_of
from photolore.methods.manzato.similarity import resnik, wu_palmer
from photolore.words.lexicon import lexicon
from photolore.words.wordnet import information_content, wordnet

WORDS = [*lexicon().by_length.get("5")[::20], "man", "woman", "axe", "Sea Lion", "wolve", "geese"]


def test_the_nouns_are_nltks():
    for word in (*WORDS, *(f"{word}s" for word in WORDS)):
        theirs = wordnet().synsets(word.replace(" ", "_"), "n")
        assert list(map(name_of, senses_of(word))) == [synset.name() for synset in theirs]
        for ours, synset in zip(map(noun, senses_of(word)), theirs, strict=True):
            assert ours.is_person == (synset.lexname() == "noun.person")
            assert {(lemma, noun(sense).lemmas[at]) for lemma, sense, at in ours.opposites} == {
                (lemma.name().lower(), opposite.name().lower())
                for lemma in synset.lemmas()
                for opposite in lemma.antonyms()
            }


def test_the_similarities_are_nltks():
    synsets = [synset for word in WORDS for synset in wordnet().synsets(word, "n")]
    # Near relatives have the several common ancestors that the measures must choose among.
    chance, kin = random.Random(0), sorted(synsets, key=lambda synset: synset.offset())
    for at, one in enumerate(kin):
        for other in {*kin[at + 1 : at + 4], *chance.sample(kin, 3), *one.hypernyms()} - {one}:
            assert wu_palmer(one.offset(), other.offset()) == one.wup_similarity(other)
            theirs = one.res_similarity(other, information_content())
            assert resnik((one.offset(),), (other.offset(),)) == pytest.approx(theirs)


def test_the_commonest_of_the_nearest_words_corrects_a_tag():
    assert corrected("flowr", 1) == corrected("flowr", 2) == "floor"


@settings(max_examples=40)
@given(st.text("aeilnrst", min_size=1, max_size=7), st.integers(1, 2))
def test_no_near_word_is_missed(term, edits):
    words = (word for length in range(1, 10) for word in lexicon().by_length.get(str(length)))
    least = min(Levenshtein.distance(term, word) for word in words)
    found = corrected(term, edits)
    assert Levenshtein.distance(term, found) == least if least <= edits else not found
