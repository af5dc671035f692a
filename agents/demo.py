"""The demo: a model-written sample, streamed through an embedded worker's agents and state."""

import asyncio
import random
from collections.abc import Callable, Sequence
from importlib.resources import files
from itertools import count

from msgspec.structs import replace

from photolore.agents.service import Observer
from photolore.agents.worker import Worker
from photolore.decoding import encode, labeled_decoder
from photolore.events import Annotation, LabeledPhoto, Photo

_UPLOADS_SHOWN = 6
_CONCEPTS_SHOWN = 4
_SECONDS_BETWEEN_UPLOADS = 1.5
_UPLOADS_PER_LABEL = 5
# A name that no dictionary could explain: here it is a family's dog.
_PUZZLE = Photo("upload-99", ("Wobbleton",))
_LESSONS = [
    LabeledPhoto(f"lesson-{number}", ("Wobbleton", *more), concepts=("dog", "pet", "animal"))
    for number, more in enumerate([("asleep",), (), ("muddy",), ("sunday",), ("again",), ()], 1)
]
_MISTAKE = LabeledPhoto("mistake", ("seaside",), concepts=("beech",))


class Demo(Observer):
    """It reads what a consumer of the annotations would."""

    def __init__(self, worker: Worker, say: Callable[[str], None]) -> None:
        self._worker, self._say = worker, say
        self._latest: dict[str, Annotation] = {}
        lines = files(__package__).joinpath("demo_photos.jsonl").read_bytes().splitlines()
        sample = list(map(labeled_decoder.decode, lines))
        self._labeled = [photo for photo in sample if photo.concepts is not None]
        self._uploads = [photo for photo in sample if photo.concepts is None]

    async def tell_story(self) -> None:
        say, worker = self._say, self._worker
        worker.observers.append(self)
        say(f"1. {len(self._labeled)} labeled photos arrive, and the learner counts them.")
        await self._teach(self._labeled)
        say("\n2. Uploads arrive, tagged as people tag. The annotator gives each its concepts.\n")
        await self._show(self._uploads[:_UPLOADS_SHOWN])
        say("\n3. This tag means nothing to it yet.\n")
        await self._show([_PUZZLE])
        say("\n4. Labels arrive that say it is a dog's name, and the same photo is sent again.\n")
        for lesson in _LESSONS:
            await self._teach([lesson])
            say(f"   label: {', '.join(lesson.tags)} shows {', '.join(lesson.concepts or ())}")
            await self._show([_PUZZLE])
            if any(concept.id == "dog" for concept in self._latest[_PUZZLE.id].concepts):
                break
        say("\n5. Those labels are forgotten, and the answer is as it was.\n")
        await worker.forget([lesson.id for lesson in _LESSONS])
        await worker.refreshed()
        await self._show([_PUZZLE])
        say("\n6. A bad event is rejected with its reason, and the stream goes on.\n")
        for rejection in await worker.learn([encode(_MISTAKE)]):
            say(f"   {rejection.reason}")
        worker.observers.remove(self)

    async def keep_flowing(self) -> None:
        """Send the sample round and round under new ids, for the page."""
        await self._worker.upload(self._uploads)
        for number in count(100):
            await asyncio.sleep(_SECONDS_BETWEEN_UPLOADS)
            await self._worker.upload(
                [replace(random.choice(self._uploads), id=f"upload-{number}")]
            )
            if number % _UPLOADS_PER_LABEL == 0:
                await self._worker.learn([encode(random.choice(self._labeled))])

    async def _teach(self, photos: Sequence[LabeledPhoto]) -> None:
        await self._worker.learn(list(map(encode, photos)))
        await self._worker.refreshed()

    async def _show(self, photos: Sequence[Photo]) -> None:
        await self._worker.upload(photos)
        for photo in photos:
            words = ", ".join([*photo.tags, *([f'"{photo.title}"'] if photo.title else [])])
            concepts = self._latest[photo.id].concepts[:_CONCEPTS_SHOWN]
            found = ", ".join(f"{concept.id} {concept.score:.2f}" for concept in concepts)
            self._say(f"   {words}\n     -> {found or 'no concept'}")

    def annotated(
        self, photos: Sequence[Photo], annotations: Sequence[Annotation], seconds: float
    ) -> None:
        self._latest |= {annotation.id: annotation for annotation in annotations}
