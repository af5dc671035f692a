"""A fitted model's numbers, and the file that keeps them for the next process."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import msgspec
import numpy as np

from photolore.methods.ridge.calibration import Floats
from photolore.methods.ridge.words import WordWeights


@dataclass
class Judge:
    """How one kind of photo, with or without an image, is calibrated and decided."""

    slopes: Floats
    thresholds: Floats


@dataclass
class Pixels:
    weights: Floats
    word_floors: Floats
    judge: Judge


@dataclass
class Learned:
    words: WordWeights
    without_image: Judge
    pixels: Pixels | None = None


def save(learned: Learned, file: Path) -> None:
    """Replace the saved models of other fingerprints. Failing to costs time, and nothing else."""
    words = learned.words
    arrays = {
        "words": np.frombuffer(msgspec.msgpack.encode(words.words), np.uint8),
        "by_word": words.by_word,
        "by_embedding": words.by_embedding,
        "strengths": words.strengths,
        "slopes": learned.without_image.slopes,
        "thresholds": learned.without_image.thresholds,
    }
    if pixels := learned.pixels:
        arrays["pixel_weights"], arrays["word_floors"] = pixels.weights, pixels.word_floors
        arrays["pixel_slopes"] = pixels.judge.slopes
        arrays["pixel_thresholds"] = pixels.judge.thresholds
    pending = file.with_name(f"pending-{uuid4().hex}.npz")
    with suppress(OSError):
        file.parent.mkdir(exist_ok=True)
        for old in file.parent.iterdir():
            if old.name.split("-")[0] != file.name.split("-")[0]:
                old.unlink(missing_ok=True)
        try:
            np.savez(pending, allow_pickle=False, **arrays)
            pending.replace(file)
        finally:
            pending.unlink(missing_ok=True)


def load(file: Path) -> Learned | None:
    try:
        with file.open("rb") as stored:
            arrays = dict(np.load(stored))
    except (OSError, BadZipFile, ValueError, EOFError):
        return None
    names = msgspec.msgpack.decode(arrays["words"])
    words = WordWeights(names, arrays["by_word"], arrays["by_embedding"], arrays["strengths"])
    learned = Learned(words, Judge(arrays["slopes"], arrays["thresholds"]))
    if "pixel_weights" in arrays:
        judge = Judge(arrays["pixel_slopes"], arrays["pixel_thresholds"])
        learned.pixels = Pixels(arrays["pixel_weights"], arrays["word_floors"], judge)
    return learned
