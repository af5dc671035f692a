"""With an image-text model, and with no tags, references or labels."""

import numpy as np
import pytest

from photolore.annotating.pipeline import Pipeline
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import MemoryDataset
from photolore.settings import Settings
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Concept, Vocabulary
from tests.support import needs_shared

SIGLIP = "google/siglip2-base-patch16-224"
BEASTS = ("dog", "wolf", "bear", "elephant")
WIDTH = 256


class AlikeBeasts:
    """Each word has a direction of its own, and the beasts share one that is stronger."""

    model = "synthetic"

    def __init__(self):
        self.axes, self.asked = {}, []

    def vector(self, word):
        own = np.eye(WIDTH)[self.axes.setdefault(word, 1 + len(self.axes) % (WIDTH - 1))]
        return own + 1.2 * (word in BEASTS) * np.eye(WIDTH)[0]

    def embed_text(self, phrases):
        self.asked += phrases
        vectors = np.array([self.vector(phrase.split()[-1]) for phrase in phrases], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def vocabulary_of(others, **words):
    concepts = [Concept("animal", ("animal",))]
    concepts += [Concept(one, (one,), broader=("animal",)) for one in BEASTS]
    for name in (f"zz{number}" for number in range(others)):
        more = {kind: tuple(f"{name}{end}" for end in ends) for kind, ends in words.items()}
        concepts.append(Concept(name, (name,), **more))
    return Vocabulary("beasts", tuple(concepts))


def test_a_dog_is_not_also_the_animals_that_are_like_it():
    space, vocabulary = AlikeBeasts(), vocabulary_of(100)
    pipeline = Pipeline(MemoryDataset(vocabulary), Settings(), space)
    # An image is never as near to a phrase as phrases are to each other.
    vector = 0.2 * space.embed_text(["dog"])[0]
    image = ImageFeatures("synthetic", vector.astype("f2").tobytes(), 0)
    chosen = pipeline.score([Photo("a")], [image]).chosen[0]
    assert {vocabulary.ids[at] for at in np.flatnonzero(chosen)} == {"dog", "animal"}


def test_a_large_vocabulary_has_fewer_of_its_words_embedded():
    from photolore.methods.ridge.prompts import prompted_weights

    space = AlikeBeasts()
    weights = prompted_weights(vocabulary_of(1500, synonyms="abc", related="def"), space)
    assert np.isfinite(weights).all()
    assert 1500 < len(space.asked) < 2000


@needs_shared
@pytest.mark.vision
def test_siglip_finds_people_and_gives_few_wrong_everyday_concepts():
    pytest.importorskip("onnxruntime")
    from benchmarks.mirflickr import photos, with_features
    from photolore.vision import open_image_encoder

    examples, everyday = with_features(photos("train")[:100], SIGLIP), load_vocabulary("everyday")
    image_encoder = open_image_encoder(Settings(image_model=SIGLIP))
    pipeline = Pipeline(MemoryDataset(everyday), Settings(), image_encoder)
    chosen = pipeline.score([Photo("a")] * 100, [one.features for one in examples]).chosen
    labeled = ["people", "bird", "car", "dog", "flower", "food", "night", "sky", "tree", "water"]
    given = chosen[:, [everyday.column_of_id[name] for name in labeled]]
    shown = np.array([[name in one.concepts for name in labeled] for one in examples])
    assert shown[given].mean() > 0.85
    assert given[shown[:, 0], 0].mean() > 0.7
