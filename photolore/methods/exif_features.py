"""What faces and EXIF tell about a photo. docs/mufin.md lists the rules."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from photolore.events import Photo
from photolore.events.image_features import ImageFeatures, usual_names
from photolore.vocabulary.model import CUES

FACE_CUES = CUES[: CUES.index("day")]

# For 0, 1, 2, ... faces; the last stands for all higher counts. A detector misses people who
# are small or turned away, so finding none says less than finding some.
_BY_FACES = np.array(
    [
        (0.4, -0.9, -1, -1, -1, -1, -1, -1, -1, -1, -1),  # no_person
        (-0.4, 0.9, 1, 1, 1, 1, 1, 1, 1, 1, 1),  # people
        (-0.4, 0.8, -0.7, -1, -1, -1, -1, -1, -1, -1, -1),  # one_person
        (-0.4, -0.3, 0.8, -0.6, -1, -1, -1, -1, -1, -1, -1),  # two_people
        (-0.4, -0.4, -0.2, 0.8, -0.6, -1, -1, -1, -1, -1, -1),  # three_people
        (-0.4, -0.4, 0.1, 0.4, 0.8, 0.8, 0.5, 0.4, 0.3, 0.2, -0.8),  # small_group
        (-0.4, -0.5, -0.4, -0.3, -0.2, 0, 0.3, 0.4, 0.5, 0.6, 1),  # big_group
        (-0.6, 0.7, 0.6, 0.4, 0.2, 0.1, 0, 0, 0, 0, -0.2),  # portrait
    ],
    np.float32,
).T

_LONGEST_VALUE = 64
_NUMBER = re.compile(r"([-+]?\d*\.?\d+(?:e[-+]?\d+)?)(?:\s*/\s*(\d*\.?\d+))?")
_CLOCK = re.compile(
    r"\S[\s,T]+(\d\d?):(\d\d)(?::(\d\d))?(?![:\d])(?:[.,]\d+)?\s*(?:([ap])\.?m)?", re.I | re.A
)
_RETURN_LIGHT = re.compile(r"(no )?(strobe )?return[^,]*")
_METRES_PER_UNIT = {"mm": 0.001, "cm": 0.01}
_RANGES = {"macro": 1, "close": 2, "distant": 3}

Column = NDArray[np.float64]


def exif_features(
    photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
) -> NDArray[np.float32]:
    """Photos by `CUES`: from -1 (speaks against) through 0 (nothing known) to 1 (speaks for)."""
    evidence = np.zeros((len(photos), len(CUES)), np.float32)
    seen = {row: features for row, features in enumerate(image_features or ()) if features}
    if seen:
        faces = np.clip([features.faces for features in seen.values()], 0, len(_BY_FACES) - 1)
        evidence[list(seen), : len(FACE_CUES)] = _BY_FACES[faces]
    sent = {row: usual_names(photo.exif) for row, photo in enumerate(photos) if photo.exif}
    embedded = {row: features.exif for row, features in seen.items() if features.exif}
    if sent or embedded:
        rows = sorted(sent.keys() | embedded.keys())
        readings = np.full((len(_FIELDS), len(photos)), nan)
        for source in filter(None, (embedded, sent)):
            read, at = _read(list(source.values())), list(source)
            readings[:, at] = np.where(np.isnan(read), readings[:, at], read)
        for cue, column in _exif_rules(*readings[:, rows]):
            evidence[rows, CUES.index(cue)] = np.clip(column, -1, 1)
    return evidence


def _exif_rules(
    hour: Column,
    seconds: Column,
    f_number: Column,
    iso: Column,
    compensation: Column,
    brightness: Column,
    flash: Column,
    focal: Column,
    focal_35: Column,
    metres: Column,
    distance_range: Column,
) -> Iterator[tuple[str, Column]]:
    """Each rule is a line through a few points. What is unknown (NaN) adds nothing."""
    stops = np.log2(seconds)
    # The scene's exposure value at ISO 100: 15 in the sun, 12 under cloud, 6 in a room.
    aperture, gain = np.nan_to_num(f_number, nan=4), np.nan_to_num(iso, nan=200) / 100
    metered = np.log2(aperture**2 / gain) - stops + np.nan_to_num(compensation)
    light = np.where(np.isnan(seconds), brightness + 5, metered)
    guessed = ~np.isnan(seconds) & np.isnan(f_number + iso)
    trust = np.where(guessed, 0.7, 1)
    fired, macro_mode, distant = flash == 1, distance_range == 1, distance_range == 3

    # Without the place, the season is unknown; and clocks are often wrong, so light outranks them.
    daylight = trust * _line(light, (2, -0.7), (6, -0.2), (9, 0), (12, 1))
    daytime = _line(hour, (4, -1), (6.5, 0), (9, 1), (16, 1), (19, 0), (22, -1))
    dusk = _line(hour, (3.5, -1), (5, 0.3), (6.5, 0.3), (9, -1), (15, -1), (18, 0.4), (22, -1))
    day = daylight + 0.6 * daytime * np.where(daylight > 0.6, daytime > 0, 1)
    yield "day", day
    yield "night", -day
    yield "twilight", 0.7 * dusk + _line(light, (0, -0.3), (5, 0), (12, 0), (15, -0.4))
    yield "sunny", trust * _line(light, (9, -1), (12.5, 0), (14.5, 0.8)) - 0.3 * (day < -0.3)
    indoor = trust * _line(light, (0, 0), (4, 0.4), (7, 0.4), (9.5, 0), (13, -1))
    indoor += 0.3 * fired + 0.3 * (daytime > 0.5) * (light < 8) - 0.2 * distant
    yield "indoor", indoor
    yield "outdoor", -indoor

    yield "overexposed", _line(compensation, (0, -0.3), (1, 0), (2.5, 0.8))
    yield "underexposed", _line(-compensation, (0, -0.3), (1, 0), (2.5, 0.8))
    yield "neutral_light", _line(abs(compensation), (0, 0.5), (1, 0), (2.5, -0.8))

    near = _line(np.log2(metres), (-2.5, 0.8), (-1, 0), (1, -0.8))
    yield "macro", near + 0.8 * macro_mode - 0.7 * distant
    # A hand holds a lens still for about one over its focal length.
    length = np.nan_to_num(np.where(np.isnan(focal_35), focal, focal_35), nan=50)
    shake = _line(stops + np.log2(length), (-3, -0.8), (1, 0), (4, 0.5)) * np.where(fired, 0.4, 1)
    yield "motion_blur", shake
    # Blur behind the subject grows with the opening in millimetres, which is tiny in a phone.
    shallow = _line(np.log2(focal / f_number), (1.5, -0.6), (3.5, 0), (5.5, 0.8))
    shallow += 0.5 * np.maximum(near, macro_mode)
    yield "shallow_focus", shallow
    yield "sharp", -np.maximum(shake, shallow) - 0.4 * np.minimum(np.minimum(shake, shallow), 0)


def _line(values: Column, *points: tuple[float, float]) -> Column:
    along, evidence = zip(*points, strict=True)
    return np.where(np.isnan(values), 0, np.interp(values, along, evidence))


def _read(exifs: Sequence[Mapping[str, Any]]) -> NDArray[np.float64]:
    """Fields by photos, with NaN for what is missing, unreadable or impossible."""
    readings = np.empty((len(_FIELDS), len(exifs)))
    for column, (name, parse, lowest, highest) in zip(readings, _FIELDS, strict=True):
        column[:] = [
            parse(value) if isinstance(value := exif.get(name), _SCALARS) else nan for exif in exifs
        ]
        column[(column < lowest) | (column > highest)] = nan
    return readings


def _number(value: str | float) -> float:
    if isinstance(value, str):
        return _number_in(value) if len(value) <= _LONGEST_VALUE else nan
    return value if -1e9 < value < 1e9 and not isinstance(value, bool) else nan


@lru_cache(4096)
def _number_in(text: str) -> float:
    found = _NUMBER.search(text.lower().replace(",", "."))
    if not found:
        return nan
    return float(found[1]) / (float(found[2] or 1) or nan)


def _hour(value: str | float) -> float:
    """The clock as written: a time zone after it changes nothing."""
    if not isinstance(value, str) or value.startswith("0000"):
        return nan
    found = _CLOCK.search(value, 0, _LONGEST_VALUE)
    if not found:
        return nan
    hour, minute = int(found[1]), int(found[2])
    if found[4]:
        hour = hour % 12 + 12 * (found[4] in "pP")
    # Midnight on the dot is a date with no time, or a clock that was never set.
    return hour + minute / 60 if minute < 60 and (hour or minute or int(found[3] or 0)) else nan


def _flash(value: str | float) -> float:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and not value.strip().isdigit():
        # Whether its light came back or not, the flash fired unless the rest says otherwise.
        text = _RETURN_LIGHT.sub("on", value[:_LONGEST_VALUE].lower())
        words = set(re.findall("[a-z]+", text))
        if "not fire" in text or (words & {"no", "off", "false", "not"} and "fired" not in words):
            return 0
        return 1 if words & {"fired", "on", "yes", "true"} else nan
    return _number(value) % 2


def _metres(value: str | float) -> float:
    unit = value.rstrip()[-2:].lower() if isinstance(value, str) else ""
    return _number(value) * _METRES_PER_UNIT.get(unit, 1)


def _distance_range(value: str | float) -> float:
    word = value[:_LONGEST_VALUE].strip().lower().split(" ")[0] if isinstance(value, str) else ""
    return _RANGES.get(word) or _number(value)


_SCALARS = (str, int, float)
# In the order of `_exif_rules`' arguments: name, reader, and the lowest and highest real value.
_FIELDS: tuple[tuple[str, Callable[[str | float], float], float, float], ...] = (
    ("DateTimeOriginal", _hour, 0, 24),
    ("ExposureTime", _number, 1e-6, 1e5),
    ("FNumber", _number, 0.5, 256),
    ("ISO", _number, 1, 5e6),
    ("ExposureCompensation", _number, -10, 10),
    ("BrightnessValue", _number, -15, 20),
    ("Flash", _flash, 0, 1),
    ("FocalLength", _number, 0.5, 1e4),
    ("FocalLengthIn35mmFormat", _number, 1, 1e4),
    # Cameras write 0, 1 cm or a huge number for a distance that they do not know.
    ("SubjectDistance", _metres, 0.011, 1e4),
    ("SubjectDistanceRange", _distance_range, 1, 3),
)
