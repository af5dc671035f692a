import gc
import time

from hypothesis import given
from hypothesis import strategies as st

from photolore.events import Annotation, Photo, ScoredConcept
from photolore.web.recent_photos import FEED_LENGTH, Entry, RecentPhotos
from photolore.web.sampling import RateLimit


def show(board, scores, **fields):
    """`scores` is by photo id."""
    photos = [Photo(name, **{"tags": (name,)} | fields) for name in scores]
    answers = [Annotation(name, [ScoredConcept("c", scores[name], "")], "m") for name in scores]
    board.annotated(photos, answers, 0.0)


def ids(entries):
    return [entry.photo.id for entry in entries]


def test_a_withdrawal_that_overtakes_a_request_holds():
    board = RecentPhotos()
    board.withdrawn(["a"])
    board.answered([Photo("a")], [Annotation("a", [], "m")], 5.0, all_scores=False)
    assert board.find("a") is None
    board.answered([Photo("a")], [Annotation("a", [], "m")], -1.0, all_scores=False)
    assert board.find("a")


@given(st.lists(st.tuples(st.booleans(), st.sampled_from("abcd")), max_size=20))
def test_a_photo_is_shown_exactly_while_it_is_not_withdrawn(steps):
    board, living = RecentPhotos(), set()
    for arrives, name in steps:
        if arrives:
            show(board, {name: 0.5})
        else:
            board.withdrawn([name])
        living = living | {name} if arrives else living - {name}
    assert sorted(ids(board.feed(0))) == sorted(living)
    assert set(filter(board.find, "abcd")) == living


def test_positions_are_not_kept_and_huge_photos_are_not_shown():
    board = RecentPhotos()
    show(board, {"a": 0.5}, exif={"GPSLatitude": 1.5, "ISO": 100})
    show(board, {"huge": 0.5}, description="x" * 500_000)
    assert [entry.photo.exif for entry in board.feed(0)] == [{"ISO": 100}]
    assert board.find("huge") is None


def test_a_flood_costs_little_time_and_memory():
    board = RecentPhotos()
    photos = [Photo(str(n), ("tag",)) for n in range(5000)]
    answers = [Annotation(photo.id, [ScoredConcept("c", 0.6, "")], "m") for photo in photos]
    began = time.process_time()
    for _ in range(1000):
        board.annotated(photos, answers, 0.0)
    # Looking at each of the five million would take seconds.
    assert time.process_time() - began < 0.5
    assert len(board.feed(0)) == FEED_LENGTH
    assert sum(type(one) is Entry for one in gc.get_objects()) < 1000


@given(st.integers(0, 10_000), st.integers(1, 100))
def test_a_sample_is_distinct_positions_up_to_the_newest(offered, burst):
    taken = RateLimit(0, burst).take(offered)
    assert len(set(taken)) == min(offered, burst)
    assert not taken or (min(taken) >= 0 and taken[-1] == offered - 1)
