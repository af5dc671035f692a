import time
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.words import text as reading
from photolore.words.spelling import normalise
from photolore.words.text import MOST_TERMS, text_terms


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Two hot dogs at the beach", ["two", "hot dogs", "beach"]),
        ("Too hot. Dogs asleep", ["hot", "dogs", "asleep"]),
        ("IMG_1234.JPG", []),
        ("DSC01234 harbour_02.jpeg", ["harbour"]),
        ('<a href="https://example.org/cat">Caf&eacute;</a><script>dog()</script>', ["café"]),
        ("Owl, by @fox (fox@example.org) www.example.org/cat", ["owl"]),
        ("#GoldenHour #sea_lion 🐶", ["goldenhour", "sea lion", "🐶"]),
        ("No dogs or cats on the beach", ["beach"]),
        ("We didn't see any whales, only gulls", ["gulls"]),
        ("We train by the river", ["river"]),
        ("My son's toy truck", ["son", "toy", "toy truck"]),
        ("Закат над морем", ["закат", "над", "морем"]),
        ("東京の夜景", ["東京", "夜景"]),
    ],
)
def test_terms(text, terms):
    assert text_terms(text) == terms


@given(st.text())
def test_any_text_gives_normalised_terms(text):
    assert all(term and term == normalise(term) for term in text_terms(text))


@given(st.text())
def test_a_text_that_comes_again_is_not_read_again(text):
    terms = reading._read(text)
    assert text_terms(text) == terms
    with patch.object(reading, "_read", side_effect=AssertionError):
        assert text_terms(text) == terms


@pytest.mark.parametrize("piece", ["dog ", "a", "<a ", "<script>", "a.", "#", "🐶", "&", "a-", "ﷺ"])
def test_a_huge_text_takes_bounded_work(piece):
    text_terms("the lexicon opens")
    text = piece * 2**20
    started = time.thread_time()
    assert len(text_terms(text)) <= MOST_TERMS
    assert time.thread_time() - started < 0.5
