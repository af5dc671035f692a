"""Concepts, and the vocabulary that holds them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

if TYPE_CHECKING:
    from scipy import sparse

# The values of `Concept.cue`.
CUES = (
    "no_person",
    "people",
    "one_person",
    "two_people",
    "three_people",
    "small_group",
    "big_group",
    "portrait",
    "day",
    "night",
    "twilight",
    "sunny",
    "indoor",
    "outdoor",
    "overexposed",
    "underexposed",
    "neutral_light",
    "macro",
    "motion_blur",
    "shallow_focus",
    "sharp",
)


def language_code(written: str) -> str:
    """`pt_BR` and `PT-br` are `pt-br`."""
    return written.strip().lower().replace("_", "-")


def name_fields(names: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """A concept's `names` and `other_names`, of which the first in each language is shown."""
    listed = {code: list(dict.fromkeys(names[code])) for code in sorted(names) if names[code]}
    return {
        "names": {code: first for code, (first, *_) in listed.items()},
        "other_names": {code: tuple(others) for code, (_, *others) in listed.items() if others},
    }


class Concept(Struct, frozen=True, omit_defaults=True):
    """One thing that a photo can show."""

    id: str
    aliases: tuple[str, ...] = ()
    """What people would tag it as, likeliest first. Loading fills it from the id if empty."""
    synonyms: tuple[str, ...] = ()
    """Other words that mean the concept is there."""
    related: tuple[str, ...] = ()
    """Words that only make it likelier, as `kitchen` does `indoor`."""
    senses: tuple[str, ...] = ()
    """WordNet 3.0 senses, such as `dog.n.01`. If empty, they are chosen from the aliases."""
    broader: tuple[str, ...] = ()
    """Ids of the concepts that this one implies."""
    cue: str = ""
    """What faces or EXIF can tell about it; see `CUES`."""
    abstract: bool = False
    """Emotional or abstract: `mufin` infers it from the other concepts."""
    grouping: bool = False
    """It is given only through its narrower concepts, and never from a tag of its own."""
    formerly: tuple[str, ...] = ()
    """Earlier ids, whose labels it inherits."""
    key: str = ""
    """The name that labels are stored under, where a rename made it differ from the id."""
    uri: str = ""
    """What a thesaurus knows it by. It keeps its labels under any id while this stays."""
    names: dict[str, str] = {}
    """By `language_code`, the name to show. As a tag, a name counts only in its own language."""
    other_names: dict[str, tuple[str, ...]] = {}
    """By `language_code`, further names, which are never shown."""

    def __hash__(self) -> int:
        return hash(self.id)

    def named(self) -> Iterator[tuple[str, str]]:
        """Each of its names and other names, after the code of its language."""
        yield from self.names.items()
        for language, names in self.other_names.items():
            yield from ((language, name) for name in names)


class Vocabulary(Struct, frozen=True, dict=True, omit_defaults=True):
    """The concepts to annotate with. A concept's position is its column in every matrix."""

    name: str
    concepts: tuple[Concept, ...]
    exclusive: tuple[tuple[str, ...], ...] = ()
    """Groups of ids, of which a photo shows at most one."""

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(concept.id for concept in self.concepts)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """What each concept's labels are stored under. A rename does not change it."""
        return tuple(concept.key or concept.id for concept in self.concepts)

    @cached_property
    def column_of_id(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.ids)}

    @cached_property
    def column_of_key(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys)}

    @cached_property
    def digest(self) -> str:
        """Changes with anything in the vocabulary but its name."""
        return xxh3_64_hexdigest(msgspec.msgpack.encode((self.concepts, self.exclusive)))

    @cached_property
    def judged(self) -> str:
        """Names the set of concepts that a full label under this vocabulary has judged."""
        return xxh3_64_hexdigest(msgspec.msgpack.encode(sorted(self.keys)))

    @cached_property
    def ancestors(self) -> tuple[tuple[int, ...], ...]:
        """For each column, the columns of all its broader concepts, however far up."""
        found = []
        for column, concept in enumerate(self.concepts):
            above: set[int] = set()
            waiting = list(concept.broader)
            while waiting:
                parent = self.column_of_id[waiting.pop()]
                if parent not in above:
                    above.add(parent)
                    waiting.extend(self.concepts[parent].broader)
            found.append(tuple(sorted(above - {column})))
        return tuple(found)

    @cached_property
    def ancestor_matrix(self) -> "sparse.csr_array":
        """Concepts by concepts: `ancestors` as a 0/1 matrix."""
        from scipy import sparse

        bounds = [0, *accumulate(map(len, self.ancestors))]
        cells = [True] * bounds[-1], list(chain(*self.ancestors)), bounds
        return sparse.csr_array(cells, (len(self), len(self)), bool)

    @cached_property
    def groupings(self) -> dict[int, list[int]]:
        """By column, each grouping's narrower concepts that are no groupings themselves."""
        found: dict[int, list[int]] = {c: [] for c, one in enumerate(self.concepts) if one.grouping}
        for column, above in enumerate(self.ancestors):
            if column not in found:
                for grouping in filter(found.__contains__, above):
                    found[grouping].append(column)
        return found

    @cached_property
    def cued(self) -> dict[int, str]:
        """By column, the cue of each concept that has one."""
        return {column: concept.cue for column, concept in enumerate(self.concepts) if concept.cue}

    @cached_property
    def exclusive_columns(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(self.column_of_id[name] for name in group) for group in self.exclusive)
