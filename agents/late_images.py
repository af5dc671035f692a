"""Keeps asking for the images that held photos are waiting for."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from functools import partial

from photolore.agents.context import Thread
from photolore.errors import BrokerError
from photolore.events.image_features import ImageEncoder
from photolore.learning.facts import ImageFact
from photolore.state.awaited import late_images
from photolore.state.store import State

_SHORTEST_PAUSE, _LONGEST_PAUSE = 1, 8
log = logging.getLogger(__name__)


async def fetch_late_images(
    state: State, image_encoder: ImageEncoder, amend: Callable[[list[ImageFact]], Awaitable[None]]
) -> None:
    thread, pause = Thread("late-images"), _SHORTEST_PAUSE
    while True:
        await asyncio.sleep(pause * random.uniform(1, 1.5))
        if not state.summary.awaited_images:
            pause = _SHORTEST_PAUSE
            continue
        pause, answers = min(2 * pause, _LONGEST_PAUSE), late_images(state, image_encoder)
        try:
            while facts := await thread.run(partial(next, answers, [])):
                await amend(facts)
                log.info("the wait is over for %d images", len(facts))
        except BrokerError as error:
            log.warning("could not pass on late images, and will try again: %s", error)
