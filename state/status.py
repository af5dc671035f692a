"""What a state holds, as `status --json` and `GET /status` give it."""

from msgspec import Struct

from photolore.learning.dataset import Dataset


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
    def of(cls, dataset: Dataset) -> "Status":
        return cls(
            dataset.photos,
            dataset.fingerprint,
            dataset.references,
            dataset.references_fingerprint,
            dataset.vocabulary.name,
            len(dataset.vocabulary),
            dataset.sampled,
            dataset.awaited_images,
        )
