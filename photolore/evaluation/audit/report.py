"""What an audit finds."""

from collections.abc import Iterator

from msgspec import Struct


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

    def lines(self, examples: int = 3) -> Iterator[str]:
        """The report for a terminal."""
        yield f"Audited {self.photos:,} labeled photos, {self.with_images:,} with images."
        for title, findings in (
            ("Logical nonsense", self.nonsense),
            ("Inconsistency", self.inconsistency),
            ("Overuse", self.overuse),
        ):
            yield f"\n{title}: {len(findings) or 'none'} found"
            for finding in findings:
                yield f"  {_plain(finding.why)}"
                yield f"    {_some(finding.photos, examples)}"
        yield f"\nMost likely mislabeled: {len(self.suspects) or 'none'} listed"
        for suspect in self.suspects:
            yield f"  {_plain(suspect.id)}  (tags: {_some(suspect.tags, 8) or 'none'})"
            yield from (f"    {_plain(doubt.why)}" for doubt in suspect.doubts)


def _some(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return _plain(", ".join(names[:most])) + more


def _plain(text: str) -> str:
    """Ids and tags are users' text, which must not steer the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
