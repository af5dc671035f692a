"""The accuracy table of SigLIP 2, beside the default model. Being slow, it sees fewer photos."""

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.mirflickr import (
    fitted,
    markdown,
    measured,
    numbered,
    photos,
    truth_of,
    vocabulary,
    with_features,
    without_tags,
)
from benchmarks.mirflickr_features import SIGLIP
from benchmarks.teaching import unlabeled
from photolore.evaluation.text import figure
from photolore.evaluation.trials import answers_of
from photolore.events.image_features import embeddings
from photolore.learning.dataset import MemoryDataset
from photolore.settings import DEFAULT_IMAGE_MODEL, Settings
from photolore.vision import open_image_encoder

ASKED, REFERENCES = 2000, 6000


def table() -> str:
    ours, default = _figures(SIGLIP), _figures(DEFAULT_IMAGE_MODEL)
    rows = [[name, *ours[name], *default[name]] for name in ours]
    rows[0][3:] = "", ""
    baseline = ["zero-shot prompts alone, without Photolore", figure(_zero_shot()), "", "", ""]
    header = ["given", "SigLIP 2, mAP", "F1 by photo", "DINOv2, mAP", "F1 by photo"]
    return markdown(header, [baseline, *rows])


def _figures(model: str) -> dict[str, list[str]]:
    train = with_features(photos("train"), model)
    test = with_features(photos("test")[:ASKED], model)
    encoder = open_image_encoder(Settings(image_model=model))
    references = unlabeled(train[:REFERENCES])
    found = {}
    for name, labeled, held, asked in (
        ("the pixels alone", [], [], without_tags(test)),
        ("the pixels and the photo's tags", [], [], test),
        (f"those, and {REFERENCES:,} references", [], references, test),
        ("the references, and labels up to number 200", numbered(train, 200), references, test),
        ("the references, and labels up to number 1,000", numbered(train, 1000), references, test),
        ("all labels", train, [], test),
    ):
        pipeline = fitted("ridge", MemoryDataset(vocabulary(), labeled, held), encoder)
        measures = measured(answers_of(pipeline, asked))
        found[name] = [figure(measures.map), figure(measures.f1_by_photo)]
    return found


def _zero_shot() -> float:
    """Each image's likeness to one prompt for each concept."""
    test = with_features(photos("test")[:ASKED], SIGLIP)
    prompts = [f"this is a photo of {concept.aliases[0]}." for concept in vocabulary().concepts]
    phrases = open_image_encoder(Settings(image_model=SIGLIP)).embed_text(prompts)
    likeness = embeddings([one.features for one in test]) @ np.transpose(phrases)
    return average_precision_score(truth_of(test).shown, likeness)
