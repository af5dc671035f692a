"""The photos that the page's Live view may show: a sample of those that this worker annotates."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import count
from time import time

from msgspec import Struct
from msgspec.structs import replace

from photolore.agents.service import Observer
from photolore.events import Annotation, Photo, Rejection
from photolore.events.image_features import ImageFeatures, kept_exif
from photolore.learning.dataset import photo_digest
from photolore.web.exchange import MAX_LISTED
from photolore.web.sampling import RateLimit

FEED_LENGTH = 48
_FEED_PER_SECOND = 6
_HELD = 400
_REJECTIONS = 20
_LONGEST_PHOTO = 16_384


@dataclass
class Entry:
    """A photo on the page, with the latest answer known for it."""

    photo: Photo
    annotation: Annotation | None
    """None where its sender asked for all scores, which do not say what is given."""
    number: int
    sent_at: float
    is_upload: bool
    version: str = ""
    """What the annotation reflects, once the page has shown it."""
    seen: ImageFeatures | None = None
    """Its image, once the page has needed to look."""


class Refused(Struct):
    """A rejection without its original, which may be anything."""

    at: float
    code: str
    reason: str
    source: str


class RecentPhotos(Observer):
    """An observer. Its time and memory are bounded, whatever the rate and size of the photos."""

    def __init__(self, lists_all_scores: Callable[[], bool] = bool) -> None:
        self.rejections: deque[Refused] = deque(maxlen=_REJECTIONS)
        self._lists_all_scores = lists_all_scores
        self._held: OrderedDict[str, Entry] = OrderedDict()
        self._withdrawn_at: OrderedDict[bytes, float] = OrderedDict()
        self._numbers = count(1)
        self._allowance = RateLimit(_FEED_PER_SECOND, FEED_LENGTH)

    def annotated(
        self, photos: Sequence[Photo], annotations: Sequence[Annotation], seconds: float
    ) -> None:
        self._take(photos, annotations, seconds, self._lists_all_scores(), is_upload=True)

    def answered(
        self,
        photos: Sequence[Photo],
        annotations: Sequence[Annotation],
        seconds: float,
        all_scores: bool,
    ) -> None:
        """The same for a request, which a withdrawal can overtake."""
        self._take(photos, annotations, seconds, all_scores, is_upload=False)

    def _take(
        self,
        photos: Sequence[Photo],
        annotations: Sequence[Annotation],
        seconds: float,
        all_scores: bool,
        is_upload: bool,
    ) -> None:
        for at in self._allowance.take(len(photos)):
            photo, sent_at = photos[at], time() - seconds
            words = sum(map(len, (*photo.tags, photo.title, photo.description, photo.image or "")))
            is_overtaken = not is_upload and (self.withdrawn_at(photo.id) or 0) >= sent_at
            if words <= _LONGEST_PHOTO and not is_overtaken:
                photo = replace(photo, exif=kept_exif(photo.exif), kept=None)
                annotation = None if all_scores else annotations[at]
                self._hold(Entry(photo, annotation, next(self._numbers), sent_at, is_upload))

    def withdrawn(self, ids: Sequence[str]) -> None:
        for photo_id in self._held.keys() & ids:
            del self._held[photo_id]
        self._remember(map(photo_digest, ids))

    def erased(self, digests: Set[bytes]) -> None:
        self.withdrawn([one for one in self._held if photo_digest(one) in digests])
        self._remember(digests)

    def _remember(self, digests: Iterable[bytes]) -> None:
        self._withdrawn_at.update(dict.fromkeys(digests, time()))
        while len(self._withdrawn_at) > MAX_LISTED:
            self._withdrawn_at.popitem(last=False)

    def withdrawn_at(self, photo_id: str) -> float | None:
        """For the latest withdrawals that this worker saw."""
        return self._withdrawn_at.get(photo_digest(photo_id))

    def rejected(self, rejections: Sequence[Rejection]) -> None:
        self.rejections.extend(
            Refused(time(), one.code, one.reason, str(one.source))
            for one in rejections[-_REJECTIONS:]
        )

    def find(self, photo_id: str) -> Entry | None:
        """The entry, which is then among the last to be dropped: somebody is looking at it."""
        if entry := self._held.get(photo_id):
            self._hold(entry)
        return entry

    def feed(self, after: int) -> list[Entry]:
        """The latest arrivals numbered above `after`, oldest first."""
        arrived = [entry for entry in self._held.values() if entry.number > after]
        return sorted(arrived, key=lambda entry: entry.number)[-FEED_LENGTH:]

    def _hold(self, entry: Entry) -> None:
        self._held[entry.photo.id] = entry
        self._held.move_to_end(entry.photo.id)
        if len(self._held) > _HELD:
            self._held.popitem(last=False)
