"""The photos that the page may show: a sample of the stream, and the queue for review."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import count
from time import time

from msgspec import Struct
from msgspec.structs import replace

from photolore.annotating.pipeline import Pipeline
from photolore.events import Annotation, Photo, Rejection, ScoredConcept
from photolore.events.image_features import ImageFailure, ImageFeatures, kept_exif
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import Label
from photolore.web.sampling import RateLimit

FEED_LENGTH = 48
QUEUE_LENGTH = 50
_FEED_PER_SECOND = 6
_CANDIDATES_PER_SECOND = 200
_HELD = 400
_REMEMBERED_REVIEWS = 5000
_REJECTIONS = 20
_CONCEPTS_KEPT = 30
_LONGEST_PHOTO = 50_000
# As for a score of 0.75: there is more to learn from a toss-up than from tags that say nothing.
_DOUBT_WITHOUT_CONCEPTS = 0.5


@dataclass
class Entry:
    """A photo on the page, with the latest answer known for it."""

    photo: Photo
    concepts: list[ScoredConcept]
    model: str
    image_error: str | None
    doubt: float
    number: int = 0
    """Its place in the feed, if it is there."""
    seen: ImageFeatures | ImageFailure | None = None
    """Its image, once the page has needed to look."""

    def answer_again(self, annotation: Annotation) -> None:
        self.concepts = annotation.concepts[:_CONCEPTS_KEPT]
        self.model, self.image_error = annotation.model, annotation.image_error
        self.doubt = doubt(self.photo, annotation.concepts)


class Refused(Struct):
    """A rejection without its original, which may be anything."""

    at: float
    code: str
    reason: str
    source: str


def doubt(photo: Photo, concepts: Sequence[ScoredConcept]) -> float:
    """From 0, to 1 where a concept is a toss-up. A photo that shows nothing cannot be reviewed."""
    if not (photo.tags or photo.title or photo.description or photo.image):
        return 0.0
    if not concepts:
        return _DOUBT_WITHOUT_CONCEPTS
    return 1 - 2 * min(abs(concept.score - 0.5) for concept in concepts[:_CONCEPTS_KEPT])


def _twins(one: Photo, other: Photo) -> bool:
    """An album often shares its words. Without images, one review of it says all there is."""
    if one.tags != other.tags or one.id == other.id:
        return False
    return (one.title, one.description, one.image) == (other.title, other.description, other.image)


class RecentPhotos:
    """An observer. Its time and memory are bounded, whatever the rate and size of the photos."""

    def __init__(self) -> None:
        self.rejections: deque[Refused] = deque(maxlen=_REJECTIONS)
        self._held: OrderedDict[str, Entry] = OrderedDict()
        self._queue: dict[str, Entry] = {}
        self._least_doubt = 0.0
        self._reviewed: OrderedDict[str, None] = OrderedDict()
        self._numbers = count(1)
        self._for_feed = RateLimit(_FEED_PER_SECOND, FEED_LENGTH)
        self._for_queue = RateLimit(_CANDIDATES_PER_SECOND, _CANDIDATES_PER_SECOND)

    def annotated(
        self, photos: Sequence[Photo], annotations: Sequence[Annotation], seconds: float
    ) -> None:
        for at in self._for_feed.take(len(photos)):
            if entry := self._entry(photos[at], annotations[at]):
                entry.number = next(self._numbers)
                self._hold(entry)
        for at in self._for_queue.take(len(photos)):
            if doubt(photos[at], annotations[at].concepts) > self._least_doubt:
                self._enqueue(photos[at], annotations[at])

    def withdrawn(self, ids: Sequence[str]) -> None:
        for photo_id in (self._held.keys() | self._queue.keys()).intersection(ids):
            self._held.pop(photo_id, None)
            self._dequeue(photo_id)

    def erased(self, digests: Set[bytes]) -> None:
        self.withdrawn([one for one in (*self._held, *self._queue) if photo_digest(one) in digests])

    def rejected(self, rejections: Sequence[Rejection]) -> None:
        self.rejections.extend(
            Refused(time(), one.code, one.reason, str(one.source))
            for one in rejections[-_REJECTIONS:]
        )

    def learned(self, labels: Sequence[Label], new: Sequence[Label], pipeline: Pipeline) -> None:
        """A photo that was labeled in full needs no review."""
        if self._queue:
            labeled = [label.photo.id for label in labels if label.concepts is not None]
            for photo_id in self._queue.keys() & labeled:
                self.reviewed(photo_id)

    def find(self, photo_id: str) -> Entry | None:
        """The entry, which is then among the last to be dropped: somebody is looking at it."""
        entry = self._held.get(photo_id) or self._queue.get(photo_id)
        if entry:
            self._hold(entry)
        return entry

    def gone(self, ids: Iterable[str]) -> list[str]:
        return [photo_id for photo_id in ids if not self.find(photo_id)]

    def feed(self, after: int) -> list[Entry]:
        """The latest arrivals numbered above `after`, oldest first."""
        arrived = [entry for entry in self._held.values() if entry.number > after]
        return sorted(arrived, key=lambda entry: entry.number)[-FEED_LENGTH:]

    def queue(self) -> list[Entry]:
        """The least certain first."""
        return sorted(self._queue.values(), key=lambda entry: -entry.doubt)

    def reviewed(self, photo_id: str) -> None:
        self._dequeue(photo_id)
        self._reviewed[photo_id] = None
        if len(self._reviewed) > _REMEMBERED_REVIEWS:
            self._reviewed.popitem(last=False)

    def rank(self) -> None:
        """Note how unsure a photo must be to enter the queue. Call it when doubts change."""
        is_full = len(self._queue) >= QUEUE_LENGTH
        self._least_doubt = min(entry.doubt for entry in self._queue.values()) if is_full else 0.0

    def _entry(self, photo: Photo, annotation: Annotation) -> Entry | None:
        words = sum(map(len, (*photo.tags, photo.title, photo.description, photo.image or "")))
        if words > _LONGEST_PHOTO:
            return None
        photo = replace(photo, exif=kept_exif(photo.exif))
        entry = self._held.get(photo.id) or self._queue.get(photo.id)
        entry = entry or Entry(photo, [], "", None, 0.0)
        entry.photo, entry.seen = photo, None
        entry.answer_again(annotation)
        return entry

    def _hold(self, entry: Entry) -> None:
        self._held[entry.photo.id] = entry
        self._held.move_to_end(entry.photo.id)
        if len(self._held) > _HELD:
            self._held.popitem(last=False)

    def _enqueue(self, photo: Photo, annotation: Annotation) -> None:
        if photo.id in self._reviewed or any(_twins(photo, e.photo) for e in self._queue.values()):
            return
        if entry := self._entry(photo, annotation):
            self._queue[photo.id] = entry
            if len(self._queue) > QUEUE_LENGTH:
                del self._queue[min(self._queue.values(), key=lambda one: one.doubt).photo.id]
            self.rank()

    def _dequeue(self, photo_id: str) -> None:
        if self._queue.pop(photo_id, None):
            self.rank()
