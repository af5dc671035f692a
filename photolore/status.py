"""What a state holds, as `status --json` and `GET /status` give it."""

from msgspec import Struct

from photolore.knowledge import Knowledge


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
    def of(cls, knowledge: Knowledge) -> "Status":
        return cls(
            knowledge.photos,
            knowledge.fingerprint,
            knowledge.references,
            knowledge.references_fingerprint,
            knowledge.vocabulary.name,
            len(knowledge.vocabulary),
            knowledge.sampled,
            knowledge.awaited_images,
        )
