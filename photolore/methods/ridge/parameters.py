"""A fitted model's numbers, and the file that keeps them for the next process."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.words import Hints, WordWeights
from photolore.system.atomic_files import replacing


@dataclass
class Calibration:
    """How one kind of photo, with or without an image, is calibrated and decided."""

    slopes: Floats
    thresholds: Floats


@dataclass
class Pixels:
    weights: Floats
    word_floors: Floats
    calibration: Calibration
    rates: Floats | None = None
    """How common unlabeled photos made each concept seem. Only a fit needs it."""


@dataclass
class Parameters:
    words: WordWeights
    without_image: Calibration
    pixels: Pixels | None = None
    readings: NDArray[np.uint8] | None = None
    """Of the commonest terms, from `TermBank.packed`. They save time, and change no answer."""


def save(learned: Parameters, file: Path) -> None:
    """Replace the saved models of other fingerprints. Failing to costs time, and nothing else."""
    words = learned.words
    arrays: dict[str, Any] = {
        "words": np.frombuffer(msgspec.msgpack.encode([words.words, words.hints.terms]), np.uint8),
        "by_word": words.by_word,
        "by_embedding": words.by_embedding,
        "strengths": words.strengths,
        "uses": words.uses,
        "hints": words.hints.weights,
        "hints_uses": words.hints.uses,
        "slopes": learned.without_image.slopes,
        "thresholds": learned.without_image.thresholds,
    }
    if learned.readings is not None:
        arrays["readings"] = learned.readings
    if pixels := learned.pixels:
        arrays["pixel_weights"], arrays["word_floors"] = pixels.weights, pixels.word_floors
        arrays["pixel_slopes"] = pixels.calibration.slopes
        arrays["pixel_thresholds"] = pixels.calibration.thresholds
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        for old in file.parent.iterdir():
            if file.name.partition("-")[0] not in old.name:
                old.unlink(missing_ok=True)
        with replacing(file) as pending:
            np.savez(pending, allow_pickle=False, **arrays)


def load(file: Path) -> Parameters | None:
    try:
        with file.open("rb") as stored:
            arrays = dict(np.load(stored))
    except (OSError, BadZipFile, ValueError, EOFError):
        return None
    names, hinted = msgspec.msgpack.decode(arrays["words"])
    hints = Hints(hinted, arrays["hints"], arrays["hints_uses"])
    words = WordWeights(
        names, arrays["by_word"], arrays["by_embedding"], arrays["strengths"], arrays["uses"], hints
    )
    learned = Parameters(words, Calibration(arrays["slopes"], arrays["thresholds"]))
    learned.readings = arrays.get("readings")
    if "pixel_weights" in arrays:
        calibration = Calibration(arrays["pixel_slopes"], arrays["pixel_thresholds"])
        learned.pixels = Pixels(arrays["pixel_weights"], arrays["word_floors"], calibration)
    return learned
