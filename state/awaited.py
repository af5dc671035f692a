"""Gives labels, references and sampled uploads the images that could not be read at first.

The fact is written again under its own version, as a replay of its event would write it. So it
outranks nothing, and whatever had erased or replaced it still does.
"""

import random
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from photolore.events.image_features import ImageEncoder, ImageFailure, ImageFeatures
from photolore.learning.dataset import batched
from photolore.learning.facts import ImageFact, Missed
from photolore.state.store import State

_PHOTOS_PER_LOOK = 64


def late_images(
    state: State, image_encoder: ImageEncoder, give_up: Callable[[], bool] | None = None
) -> Iterator[list[ImageFact]]:
    """The facts that need wait no longer, some at a time. It ends early if the outage goes on."""
    # In random order, so that neither workers nor rounds all begin with the same images.
    starts = [bytes([byte]) for byte in random.sample(range(256), 256)]
    digests = (digest for start in starts for digest in state.awaiting_images(start))
    for some in batched(digests, _PHOTOS_PER_LOOK):
        facts = state.awaited_facts(some)
        images = image_encoder.encode([fact.photo for fact in facts], give_up)
        answered = [
            _with_image(fact, seen)
            for fact, seen in zip(facts, images, strict=True)
            if not (isinstance(seen, ImageFailure) and seen.passing)
        ]
        if answered:
            yield answered
        elif facts:
            return


def _with_image(fact: ImageFact, seen: ImageFeatures | ImageFailure | None) -> ImageFact:
    features = seen if isinstance(seen, ImageFeatures) else None
    return replace(fact, features=features, missed=Missed.of(seen), is_late=True)
