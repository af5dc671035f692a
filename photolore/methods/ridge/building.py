"""Makes a model: from the file that an earlier process left, or else by fitting."""

from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from photolore.learning.dataset import MODELS_FOLDER
from photolore.methods.base import Fitting, threshold_overrides
from photolore.methods.ridge import bounds
from photolore.methods.ridge import parameters as saving
from photolore.methods.ridge.fitting import fit
from photolore.methods.ridge.model import Ridge
from photolore.methods.ridge.parameters import Parameters
from photolore.methods.ridge.starting import Start, start_of
from photolore.methods.ridge.terms import bank_of
from photolore.words.lexicon import LEXICON_VERSION
from photolore.words.reading import READER_VERSION

VERSION = 5


def build(fitting: Fitting) -> Ridge:
    vocabulary = fitting.dataset.vocabulary
    bank = bank_of(vocabulary)
    file = fitting.folder and _file(fitting.folder, fitting)
    learned = saving.load(file) if file else None
    start = None
    if learned is None:
        if file and fitting.previous is None:
            bank.offer(_earlier_readings(file))
        start = start_of(fitting)
        learned = fit(fitting, start, bank)
        if file and not fitting.dataset.read_only:
            common = _common_terms(start, learned)[: bounds.WARM_TERMS(len(vocabulary))]
            learned = replace(learned, readings=bank.packed(common))
            saving.save(learned, file)
    thresholds = threshold_overrides(fitting.settings, vocabulary)
    model = Ridge(learned, vocabulary, fitting.options, thresholds)
    model.start = start
    return model


def _common_terms(start: Start, learned: Parameters) -> list[str]:
    """Those of the uploads first. None is from a photo that the state no longer holds."""
    uses = Counter(chain.from_iterable(one.photo.tags for one in start.unlabeled))
    solved = learned.words.words[: len(learned.words.strengths)]
    return list(dict.fromkeys([*(tag for tag, _ in uses.most_common()), *solved]))


def _earlier_readings(file: Path) -> NDArray[np.uint8] | None:
    """From a model of other photos, with the same vocabulary and reader."""
    earlier = next(file.parent.glob(f"[!.]*-{file.name.partition('-')[2]}"), None)
    learned = saving.load(earlier) if earlier else None
    return learned.readings if learned else None


def _file(folder: Path, fitting: Fitting) -> Path:
    dataset, image_encoder = fitting.dataset, fitting.image_encoder
    made_from = (
        (VERSION, LEXICON_VERSION, READER_VERSION, dataset.vocabulary.digest),
        (fitting.options, fitting.settings.precision, image_encoder and image_encoder.model),
    )
    digest = xxh3_64_hexdigest(msgspec.json.encode(made_from))
    held = dataset.fingerprint + dataset.references_fingerprint
    return folder / MODELS_FOLDER / f"{held}-{digest}.npz"
