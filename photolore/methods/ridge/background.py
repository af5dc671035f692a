"""Unlabeled photos, which show what the stream is like: the sample, references and stand-ins."""

from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, islice

import numpy as np
import yaml

from photolore.events import Photo
from photolore.learning.dataset import Dataset
from photolore.learning.examples import Example
from photolore.methods.ridge import bounds
from photolore.vocabulary.model import Vocabulary

_STAND_INS = 2_000
_VOCABULARY_WORDS_A_PHOTO = 0.5


def unlabeled_photos(dataset: Dataset) -> list[Example]:
    """A bounded number. The sample comes first, as nobody chose it."""
    most = bounds.SELF_TAUGHT(len(dataset.vocabulary))
    held = chain(dataset.sampled_examples(), dataset.reference_examples())
    return list({one.photo.id: one for one in islice(held, most)}.values())


def has_words(example: Example) -> bool:
    return bool(example.photo.tags or example.photo.title or example.photo.description)


def stand_ins(vocabulary: Vocabulary, real_photos: int) -> list[Example]:
    """Photos with common tags at random, as far as there are too few real ones."""
    wanted = min(_STAND_INS, bounds.UNLABELED(len(vocabulary))) - real_photos
    words = (word for one in vocabulary.concepts for word in (*one.aliases, *one.related))
    return _drawn(tuple(sorted(set(words))))[:wanted] if wanted > 0 else []


@cache
def common_tags() -> dict[str, float]:
    """Tags that are common on any site, each with the share of photos that have it."""
    listed = yaml.safe_load((files(__package__) / "common_tags.yaml").read_text("utf-8"))
    return {tag: share for share, tags in listed.items() for tag in tags.split()}


@lru_cache(1)
def _drawn(vocabulary_words: tuple[str, ...]) -> list[Example]:
    # Unlike NumPy's newer generator, this one promises the same numbers in every release.
    chance = np.random.RandomState(0)
    tags = [tag for tag, share in common_tags().items() for _ in range(round(share * _STAND_INS))]
    others = chance.permutation(np.array(vocabulary_words, object))
    tags += np.resize(
        others, int(_VOCABULARY_WORDS_A_PHOTO * _STAND_INS) * bool(len(others))
    ).tolist()
    # Some people tag far more than others.
    habits = chance.exponential(size=_STAND_INS)
    photos: list[list[str]] = [[] for _ in habits]
    for tag, at in zip(
        tags, chance.choice(_STAND_INS, len(tags), p=habits / habits.sum()), strict=True
    ):
        photos[at].append(tag)
    return [Example(Photo(f"stand-in {at}", tuple(tags))) for at, tags in enumerate(photos)]
