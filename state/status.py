"""What a state holds, as `status --json` and `GET /status` give it."""

from msgspec import Struct

from photolore.learning.dataset import Dataset
from photolore.state.layout import Summary
from photolore.vocabulary.model import Vocabulary


class Status(Struct):
    photos: int
    fingerprint: str
    references: int
    references_fingerprint: str
    vocabulary: str
    concepts: int
    sampled: int
    awaited_images: int

    @classmethod
    def of(cls, held: Dataset | Summary, vocabulary: Vocabulary) -> "Status":
        return cls(
            held.photos,
            held.fingerprint,
            held.references,
            held.references_fingerprint,
            vocabulary.name,
            len(vocabulary),
            held.sampled,
            held.awaited_images,
        )
