"""Makes a model: from the file that an earlier process left, or else by fitting."""

from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest

from photolore.learning.dataset import MODELS_FOLDER
from photolore.methods.base import Fitting, threshold_overrides
from photolore.methods.ridge import parameters as saving
from photolore.methods.ridge.fitting import fit
from photolore.methods.ridge.model import Ridge
from photolore.methods.ridge.starting import start_of
from photolore.methods.ridge.terms import bank_of
from photolore.words.reading import READER_VERSION

VERSION = 4


def build(fitting: Fitting) -> Ridge:
    vocabulary = fitting.dataset.vocabulary
    bank = bank_of(vocabulary)
    file = fitting.folder and _file(fitting.folder, fitting)
    learned = saving.load(file) if file else None
    start = None
    if learned is None:
        start = start_of(fitting)
        learned = fit(fitting, start, bank)
        if file and not fitting.dataset.read_only:
            saving.save(learned, file)
    thresholds = threshold_overrides(fitting.settings, vocabulary)
    model = Ridge(learned, vocabulary, fitting.options, thresholds)
    model.start = start
    return model


def _file(folder: Path, fitting: Fitting) -> Path:
    dataset, image_encoder = fitting.dataset, fitting.image_encoder
    made_from = (
        (VERSION, READER_VERSION, dataset.vocabulary.digest),
        (fitting.options, fitting.settings.precision, image_encoder and image_encoder.model),
    )
    digest = xxh3_64_hexdigest(msgspec.json.encode(made_from))
    held = dataset.fingerprint + dataset.references_fingerprint
    return folder / MODELS_FOLDER / f"{held}-{digest}.npz"
