"""Which of a word's senses a tag means. Used only to compile the lexicon."""

from collections import defaultdict
from typing import Any, NamedTuple

from photolore.words.lexicon import Sense
from photolore.words.wordnet import wordnet, wordnet_folder

# WordNet counted its senses in books and newspapers. Tags lean to what can be seen.
_VISIBILITY = {
    "noun.animal": 8.0,
    "noun.plant": 5.0,
    "noun.object": 6.0,
    "noun.artifact": 5.0,
    "noun.food": 5.0,
    "noun.phenomenon": 5.0,
    "noun.Tops": 5.0,
    "noun.body": 3.0,
    "noun.substance": 3.0,
    "noun.person": 2.0,
    "noun.location": 2.0,
    "noun.time": 2.0,
    "noun.event": 2.0,
}
_VERB_WEIGHT = 0.15


class Use(NamedTuple):
    """One sense of one lemma."""

    sense: str
    number: int
    count: int
    kind: str
    is_satellite: bool


class Nouns:
    """WordNet's nouns, by sense id."""

    def __init__(self) -> None:
        self.links: dict[str, Sense] = {}
        self.lemmas: dict[str, list[str]] = {}
        self.glosses: dict[str, str] = {}
        for synset in wordnet().all_synsets("n"):
            sense = f"n{synset.offset():08}"
            classes = _linked(synset, "@i")
            self.lemmas[sense] = synset.lemma_names()
            self.glosses[sense] = synset.definition()
            # To WordNet a human is an animal. To someone who looks for photos it is not.
            parents = () if synset.name() == "hominid.n.01" else _linked(synset, "@")
            self.links[sense] = Sense(
                synset.lexname(),
                parents + classes,
                bool(classes),
                _linked(synset, "#p"),
                _linked(synset, "%p") + _linked(synset, "%m") + _linked(synset, "%s"),
            )

    def above(self, sense: str, steps: int = 20) -> set[str]:
        """The sense, and what it is a kind of."""
        found = {sense}
        if steps and sense in self.links:
            for parent in self.links[sense].parents:
                found |= self.above(parent, steps - 1)
        return found

    def is_capitalised(self, lemma: str, sense: str) -> bool:
        return sense in self.lemmas and lemma not in self.lemmas[sense]


def _linked(synset: Any, pointer: str) -> tuple[str, ...]:
    # The public methods parse every linked synset again, which would triple the time.
    return tuple(sorted(f"n{offset:08}" for _, offset in synset._pointers.get(pointer, ())))


def read_uses() -> dict[str, list[Use]]:
    """Each lemma's senses, from WordNet's sense index: NLTK searches a file for each count."""
    folder = wordnet_folder()
    kinds = [line.split()[1] for line in (folder / "lexnames").read_text().splitlines()]
    uses = defaultdict(list)
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, number, count = line.split()
        lemma, _, code = key.partition("%")
        sense = " nvara"[int(code[0])] + offset
        uses[lemma].append(
            Use(sense, int(number), int(count), kinds[int(code[2:4])], code[0] == "5")
        )
    return {lemma: sorted(found, key=lambda use: use.number) for lemma, found in uses.items()}


def weigh(lemma: str, use: Use, nouns: Nouns) -> float:
    """How likely a tag is to mean this sense, beside the lemma's others."""
    weight = (use.count + 1 / use.number) ** 0.8 / use.number**0.5
    if use.sense[0] != "n":
        return weight * (_VERB_WEIGHT if use.sense[0] == "v" else 2.0)
    if nouns.links[use.sense].is_name:
        return weight * (
            0.3 if use.kind == "noun.person" else 12.0 if use.kind == "noun.location" else 2.0
        )
    return weight * _VISIBILITY.get(use.kind, 1.0)
