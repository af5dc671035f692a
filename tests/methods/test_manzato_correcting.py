from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from photolore.methods.manzato.correcting import corrected
from photolore.words.lexicon import lexicon


def test_the_commonest_of_the_nearest_words_corrects_a_tag():
    assert corrected("flowr", 1) == corrected("flowr", 2) == "floor"


@settings(max_examples=40)
@given(st.text("aeilnrst", min_size=1, max_size=7), st.integers(1, 2))
def test_no_near_word_is_missed(term, edits):
    words = (word for length in range(1, 10) for word in lexicon().by_length.get(str(length)))
    least = min(Levenshtein.distance(term, word) for word in words)
    found = corrected(term, edits)
    assert Levenshtein.distance(term, found) == least if least <= edits else not found
