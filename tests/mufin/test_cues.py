import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolore.events import Photo
from photolore.events.image_features import KEPT_EXIF, ImageFeatures
from photolore.methods.exif_features import exif_features
from photolore.vocabulary.model import CUES

SUNNY = {"ExposureTime": 1 / 250, "FNumber": 11, "ISO": 100}


def cues(exif=None, features=None):
    [row] = exif_features([Photo("p", exif=exif)], [features])
    return dict(zip(CUES, row.tolist(), strict=True))


def seen(faces=0, exif=None):
    return ImageFeatures("model", b"", faces, exif)


def test_nothing_known_is_zero():
    assert not exif_features([Photo("a"), Photo("b", exif={"Make": "Canon"})], None).any()
    assert exif_features([], None).shape == (0, len(CUES))


@pytest.mark.parametrize(
    ("faces", "best"),
    [
        (0, "no_person"),
        (1, "one_person"),
        (2, "two_people"),
        (3, "three_people"),
        (5, "small_group"),
        (40, "big_group"),
    ],
)
def test_faces_count_people(faces, best):
    found = cues(features=seen(faces))
    assert max(("no_person", *CUES[2:7]), key=found.get) == best


@pytest.mark.parametrize(
    ("exif", "speaks_for", "speaks_against"),
    [
        (SUNNY, "day sunny outdoor sharp", "night indoor motion_blur"),
        ({"DateTimeOriginal": "2021:06:10 21:05:00", "ExposureTime": 0.5}, "night", "day sunny"),
        ({"DateTimeOriginal": "2021:06:10 18:10:00"}, "twilight", ""),
        ({**SUNNY, "DateTimeOriginal": "2021:06:10 02:00:00"}, "day", "night"),
        ({"ExposureTime": 1 / 60, "FNumber": 2.8, "ISO": 400, "Flash": 25}, "indoor", "outdoor"),
        ({"ExposureCompensation": "+2"}, "overexposed", "underexposed neutral_light"),
        ({"ExposureCompensation": "-7/3"}, "underexposed", "overexposed"),
        ({"SubjectDistanceRange": "Macro"}, "macro shallow_focus", ""),
        ({"SubjectDistance": "15 cm"}, "macro", ""),
        ({"SubjectDistance": "3.75 m"}, "", "macro"),
        ({"FocalLength": 85, "FNumber": 1.8}, "shallow_focus", "sharp"),
        ({"FocalLength": 4.2, "FNumber": 1.8}, "", "shallow_focus"),
    ],
)
def test_exif_rules(exif, speaks_for, speaks_against):
    found = cues(exif)
    assert all(found[cue] > 0.2 for cue in speaks_for.split()), found
    assert all(found[cue] < -0.2 for cue in speaks_against.split()), found


@pytest.mark.parametrize(
    ("name", "clean", "spellings"),
    [
        ("ExposureTime", 0.004, ["1/250", "1/250 s", "0.004", "0,004", "4e-3", " 1 / 250 sec"]),
        ("FNumber", 2.8, ["f/2.8", "F2.8", "28/10", "2,8"]),
        ("ISO", 800, ["800", "ISO 800", 800.0]),
        ("Flash", 1, [25, "25", True, "Auto, Fired", "Flash fired, no return detected"]),
        ("Flash", 0, [16, False, "No Flash", "Off, Did not fire", "On, Did not fire"]),
        ("Flash", 1, ["On, Return not detected", "On, Red-eye reduction, Return not detected"]),
        ("Flash", 1, ["Strobe return light not detected", "Strobe return light detected"]),
        ("Flash", 1, ["Yes, compulsory, return light not detected", "On, Red-eye reduction"]),
        ("Flash", 0, ["Off, Did not fire, Return not detected", "Not fired", "No, compulsory"]),
        ("Flash", 0, ["Off, Red-eye reduction", "No flash function", "Flash did not fire"]),
        (
            "DateTimeOriginal",
            "2021:06:10 21:05:00",
            [
                "2021-06-10T21:05:00",
                "2021-06-10T21:05:00.25-07:00",
                "2021-06-10 21:05",
                "10.06.2021 21:05",
                "6/10/2021 9:05 PM",
                "21:06:10 21:05:00",
            ],
        ),
    ],
)
def test_spellings_agree(name, clean, spellings):
    base = {"ExposureTime": 1 / 30, "FNumber": 4}
    for spelling in spellings:
        assert cues({**base, name: spelling}) == pytest.approx(cues({**base, name: clean}))


@pytest.mark.parametrize(
    "value", ["0000:00:00 00:00:00", "2021:06:10", "2021-06-10T00:00:00", "    :  :  ", 17, None]
)
def test_a_date_without_a_real_time_says_nothing(value):
    assert not any(cues({"DateTimeOriginal": value}).values())


def test_the_file_fills_the_events_gaps():
    night = {"DateTimeOriginal": "2021:06:10 23:30:00"}
    noon = {"DateTimeOriginal": "2021:06:10 12:00:00"}
    assert cues(noon, seen(exif=night))["day"] > 0
    assert cues({"DateTimeOriginal": "0000:00:00 00:00:00"}, seen(exif=night))["night"] > 0


values = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.just(10**400),
    st.floats(),
    st.text(),
    st.text("0123456789/:.,-e T", max_size=20),
    st.lists(st.integers()),
)


@pytest.mark.filterwarnings("error")
@given(st.lists(st.dictionaries(st.sampled_from(sorted(KEPT_EXIF)), values), max_size=4))
def test_any_exif_gives_bounded_evidence_that_ignores_the_batch(exifs):
    photos = [Photo("p", exif=exif) for exif in exifs]
    evidence = exif_features(photos, None)
    assert (np.abs(evidence) <= 1).all()
    for photo, row in zip(photos, evidence, strict=True):
        assert (exif_features([photo], None)[0] == row).all()
