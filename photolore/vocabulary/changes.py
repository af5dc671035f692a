"""Says how one version of a vocabulary differs from the one before."""

from dataclasses import dataclass

from msgspec.structs import replace

from photolore.vocabulary.evolution import successor
from photolore.vocabulary.model import Vocabulary


@dataclass(frozen=True)
class VocabularyChanges:
    added: list[str]
    renamed: list[tuple[str, str]]
    removed: list[str]
    edited: list[str]
    """Kept under their id, with other words or relations."""
    rearranged: bool
    """The name, the order or the exclusive groups differ."""


def changes_between(old: Vocabulary | None, new: Vocabulary) -> VocabularyChanges:
    new = successor(old, new)
    before = dict(zip(old.keys, old.concepts, strict=True)) if old else {}
    after = dict(zip(new.keys, new.concepts, strict=True))
    kept = [key for key in after if key in before]
    pairs = [(before[key], after[key]) for key in kept]
    frame = (new.name, new.exclusive, kept)
    return VocabularyChanges(
        added=[concept.id for key, concept in after.items() if key not in before],
        renamed=[(was, now) for was, now in ((a.id, b.id) for a, b in pairs) if was != now],
        removed=[concept.id for key, concept in before.items() if key not in after],
        edited=[b.id for a, b in pairs if a.id == b.id and replace(a, key=b.key) != b],
        rearranged=old is not None
        and frame != (old.name, old.exclusive, [key for key in before if key in after]),
    )
