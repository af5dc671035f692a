from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from photolore.learning import counts
from photolore.learning.counts import Counts, commonest, gather, incidence, pairs, total

groups = st.lists(st.sets(st.sampled_from("abcdefgh")), min_size=1, max_size=6)


def pairs_of(photos):
    names, rows = incidence(photos)
    return Counts(names, names, (rows.T @ rows).tocsr())


@given(groups, groups)
def test_parts_add_and_subtract_exactly(kept, forgotten):
    summed = total([pairs_of(forgotten), pairs_of(kept), -pairs_of(forgotten)])
    assert summed.as_dict() == Counter((a, b) for photo in kept for a in photo for b in photo)
    assert list(summed.rows) == sorted(set().union(*kept))


def test_more_parts_than_are_added_at_once_give_the_same_sum(monkeypatch):
    parts = [pairs_of([{"a", name}, {name, "c"}]) for name in "abcdefgh"]
    at_once = total(parts).as_dict()
    monkeypatch.setattr(counts, "_CELLS_PER_SUM", 5)
    assert total(parts).as_dict() == at_once


@given(groups)
def test_pairs_are_counted_once_in_the_order_of_their_spellings(photos):
    names, rows = incidence([[*photo, *map(str.upper, photo)] for photo in photos], str.lower)
    expected = Counter((a, b) for photo in photos for a in photo for b in photo if a <= b)
    assert Counts(names, names, pairs(rows)).as_dict() == expected


def test_names_that_share_a_position_are_added_up():
    summed = gather([pairs_of([{"a", "b", "c"}, {"b"}])], {"a": 1, "b": 1}, {"b": 0, "c": 0})
    assert summed.data.tolist() == [5]
    assert summed[1, 0] == 5


@given(st.lists(st.dictionaries(st.text("abc", max_size=3), st.integers(0, 3), min_size=1)))
def test_the_commonest_are_the_same_however_little_memory_there_is(batches):
    parts = [
        Counts(list(one), [""], sparse.csr_array(np.array([[n] for n in one.values()])))
        for one in batches
    ]
    sums = sum(map(Counter, batches), Counter())
    expected = sorted(sums, key=lambda name: (-sums[name], name))[:5]
    assert commonest(parts, 5) == commonest(parts, 5, names_in_memory=4) == expected
