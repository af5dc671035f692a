"""What concepts look like to an image-text model, before any photo has been learned.

The vocabulary's words stand in for photos: "a photo of wolf" shows a wolf, an animal, and no dog.
A regression on their embeddings then weighs what sets a concept apart from those that are like it.
"""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np
from scipy import sparse

from photolore.events.image_features import EmbeddingSpace
from photolore.methods.ridge.log_odds import Floats
from photolore.methods.ridge.tables import COLUMNS_BEFORE_EMBEDDING
from photolore.vocabulary.model import Concept, Vocabulary

_PROMPT = "a photo of {}"
_ANY_PHOTO = (
    *("a snapshot", "a photograph", "an amateur photo"),
    *("picture of the day", "a blurry photo", "photography"),
)
_SYNONYMS, _RELATED, _RELATED_SHOWS = 4, 3, 0.6
_MAX_WORDS = 2000
"""Each takes time to embed, so a large vocabulary gives fewer of each concept's."""
_PENALTY, _WEIGHT, _ANY_PHOTO_WEIGHT = 0.5, 2.2, 0.75
_CONCEPTS_A_PHOTO = 4
_USUAL_ZIPF, _HEAD_START_A_ZIPF, _MAX_HEAD_START = 4.6, 0.072, 0.15
_NARROW_SHARE, _SHARE_A_NARROWER = 0.6, 0.1


def prompted_weights(vocabulary: Vocabulary, space: EmbeddingSpace) -> Floats | None:
    """Weights for `pixel_rows`, or None if the model knows no text."""
    words, shown = _words_as_photos(vocabulary)
    vectors = space.embed_text([*map(_PROMPT.format, words), *_ANY_PHOTO])
    if vectors is None:
        return None
    # The phrases for any photo are part of the centre, so that one word alone has a direction.
    by_word, any_photo = np.split(vectors - vectors.mean(axis=0), [len(words)])
    gram = by_word.T @ by_word + _PENALTY * np.eye(vectors.shape[1], dtype=np.float32)
    by_name = by_word[[words[_name_of(concept)] for concept in vocabulary.concepts]]
    weights = _unit(_unit(np.linalg.solve(gram, by_word.T @ shown)) + _unit(by_name.T))
    # Among more concepts, more are similar by chance, and one must stand out further.
    weights *= _WEIGHT / NormalDist().inv_cdf(1 - min(_CONCEPTS_A_PHOTO / len(vocabulary), 1 / 6))
    padded = np.pad(weights, ((COLUMNS_BEFORE_EMBEDDING, 0), (0, 0)))
    narrower = vocabulary.ancestor_matrix.sum(axis=0)
    # A narrow concept that is unlike most photos, as `dog` is, scores low even where it shows.
    unlike = np.maximum(-any_photo.mean(axis=0) @ weights, 0) / (1 + narrower)
    padded[0] = _head_starts(words, shown, narrower) + _ANY_PHOTO_WEIGHT * unlike
    return padded


def _words_as_photos(vocabulary: Vocabulary) -> tuple[dict[str, int], sparse.csr_array]:
    """Each word's row, and how surely a photo of it shows each concept."""
    rows: dict[str, int] = {}
    cells: dict[tuple[int, int], float] = {}
    for column, concept in enumerate(vocabulary.concepts):
        said = [(word, 1.0) for word in (_name_of(concept), *concept.synonyms[:_SYNONYMS])]
        said += [(word, _RELATED_SHOWS) for word in concept.related[:_RELATED]]
        for word, sureness in said[: max(_MAX_WORDS // len(vocabulary), 1)]:
            row = rows.setdefault(word, len(rows))
            for shown in (column, *vocabulary.ancestors[column]):
                cells[row, shown] = max(cells.get((row, shown), 0), sureness)
    places, shape = tuple(zip(*cells, strict=True)), (len(rows), len(vocabulary))
    return rows, sparse.csr_array((list(cells.values()), places), shape, np.float32)


def _head_starts(words: Iterable[str], shown: sparse.csr_array, narrower: Floats) -> Floats:
    """A broad concept with common words, as `people` is, shows in many photos of other things."""
    from wordfreq import word_frequency  # which takes a tenth of a second

    frequencies = np.array([0 if " " in word else word_frequency(word, "en") for word in words])
    zipfs = np.log10(frequencies @ (shown == 1) * 1e9 + 1000)
    shares = _NARROW_SHARE + _SHARE_A_NARROWER * narrower
    head_starts = _HEAD_START_A_ZIPF * (zipfs - _USUAL_ZIPF) * np.minimum(shares, 1)
    return np.clip(head_starts, 0, _MAX_HEAD_START)


def _name_of(concept: Concept) -> str:
    return (concept.aliases or (concept.id,))[0]


def _unit(columns: Floats) -> Floats:
    return columns / np.maximum(np.linalg.norm(columns, axis=0), np.float32(1e-9))
