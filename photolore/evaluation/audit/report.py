"""What an audit finds."""

from collections.abc import Iterator

from msgspec import Struct

from photolore.system.terminal import first_few, printable


class Finding(Struct):
    """One fault, with the ids of all the photos that have it."""

    concepts: list[str]
    why: str
    photos: list[str]


class Doubt(Struct):
    """One label that is probably wrong, or probably missing."""

    concept: str
    labeled: bool
    score: float
    """How likely the concept is, by a model that never saw this photo."""
    why: str


class Suspect(Struct):
    """A photo that may be mislabeled."""

    id: str
    suspicion: float
    """The logarithm of how much better a mistake explains its labels than the photo does."""
    doubts: list[Doubt]
    concepts: list[str]
    tags: list[str]
    image: str | None


class Audit(Struct):
    photos: int
    with_images: int
    nonsense: list[Finding]
    inconsistency: list[Finding]
    overuse: list[Finding]
    suspects: list[Suspect]

    def lines(self) -> Iterator[str]:
        """The report for a terminal."""
        yield f"Audited {self.photos:,} labeled photos, {self.with_images:,} with images."
        for title, findings in (
            ("Logical nonsense", self.nonsense),
            ("Inconsistency", self.inconsistency),
            ("Overuse", self.overuse),
        ):
            yield f"\n{title}: {len(findings) or 'none'} found"
            for finding in findings:
                yield f"  {printable(finding.why)}"
                yield f"    {first_few(finding.photos, 3)}"
        yield f"\nMost likely mislabeled: {len(self.suspects) or 'none'} listed"
        for suspect in self.suspects:
            yield f"  {printable(suspect.id)}  (tags: {first_few(suspect.tags, 8) or 'none'})"
            yield from (f"    {printable(doubt.why)}" for doubt in suspect.doubts)
