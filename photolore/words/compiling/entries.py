"""Works out the lexicon's entry for each word."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from photolore.words import usage
from photolore.words.compiling.inflections import Inflections
from photolore.words.compiling.senses import sense_weights
from photolore.words.compiling.usual_senses import NO_KIND_OF_ITS_PARENT, usual_classes
from photolore.words.compiling.wordnet_files import Nouns, Use
from photolore.words.lexicon import NAME, PERSONS_NAME, Word
from photolore.words.spelling import key_of
from photolore.words.stopwords import STOP_WORDS

_LEAST_CHANCE = 0.04
_OTHER_SPELLING = 0.2
_USUAL_LEAD = 4
_DOUBTED = 0.4
_HEARD_OF = 23
_FAMILIAR = 28
_COMMON = 43
_LIVING = ("noun.person", "noun.animal", "noun.plant", "noun.food")


class Entries:
    def __init__(
        self,
        nouns: Nouns,
        uses: dict[str, list[Use]],
        english: dict[str, int],
        foreign: dict[str, int],
    ) -> None:
        self._nouns, self._uses, self._english, self._foreign = nouns, uses, english, foreign
        self._weights = sense_weights(uses, nouns, english)
        self._usual = usual_classes()
        self._words: dict[str, Word] = {}
        self.numbered: dict[str, list[str]] = defaultdict(list)
        for lemma, found in uses.items():
            for use in found:
                self.numbered[f"{lemma}.{use.sense[0]}"].append(use.sense)
                if use.is_satellite:
                    self.numbered[f"{lemma}.s"].append(use.sense)
        for sense in map(self.sense_named, NO_KIND_OF_ITS_PARENT):
            nouns.links[sense] = replace(nouns.links[sense], parents=())

    def compile(self) -> dict[str, Word]:
        spellings = defaultdict(list)
        for lemma in self._uses:
            if not self._only_describes(lemma):
                spellings[key_of(lemma.replace("_", ""))].append(lemma)
        words = self._words
        for key, lemmas in spellings.items():
            words[key] = self._entry(key, sorted(lemmas, key=len))
        for key, word in words.items():
            if word.parts and self._is_literal(word):
                words[key] = replace(word, literal=True)
        Inflections(words, self._nouns, self._uses, self._english).add_all()
        for name in usage.PEOPLES_NAMES | usage.FIRST_NAMES | self._first_names():
            word = words.get(name) or Word(name, self._english.get(name, 0))
            words[name] = replace(word, kind=PERSONS_NAME)
        for key, word in words.items():
            if self._is_doubted(key, word):
                senses = tuple((sense, chance * _DOUBTED) for sense, chance in word.senses)
                words[key] = replace(word, senses=senses)
        return words

    def sense_named(self, name: str) -> str:
        lemma, _, number = name.rpartition(".")
        return self.numbered[lemma][int(number) - 1]

    def _only_describes(self, lemma: str) -> bool:
        """WordNet's `black cat` is a marten, and its `white horse` a wave."""
        first, _, rest = lemma.partition("_")
        if first not in usage.DESCRIPTIONS or rest not in self._uses:
            return False
        animals = [use.sense for use in self._uses[rest][:2] if use.kind == "noun.animal"]
        uses = self._uses[lemma]
        if not animals or any(animals[0] in self._nouns.above(use.sense) for use in uses):
            return False
        is_familiar = first in usage.COLOURS and self._english.get(rest, 0) >= 47
        return is_familiar or all(use.kind not in ("noun.animal", "noun.plant") for use in uses)

    def _entry(self, key: str, lemmas: list[str]) -> Word:
        weights: dict[str, float] = defaultdict(float)
        kinds = {}
        for lemma in lemmas:
            # `a.m.` and `re-sort` are not what `am` and `resort` mean.
            share = (1 if lemma == lemmas[0] else _OTHER_SPELLING) / sum(self._weights[lemma])
            for use, weight in zip(self._uses[lemma], self._weights[lemma], strict=True):
                weights[use.sense] += share * weight
                kinds[use.sense] = use.kind
        for name in self._usual.get(key, ()):
            self._favour(name, weights)
        total = sum(weights.values())
        # Rounded, or the last bits of an embedding would settle a tie, each machine in its own way.
        shares = {sense: round(weight / total, 9) for sense, weight in weights.items()}
        ranked = sorted(shares, key=lambda sense: (-shares[sense], sense[0] != "n", sense))
        chances = [(sense, round(shares[sense], 2)) for sense in ranked]
        usual = self._nouns.links.get(ranked[0])
        kind = usual.kind if usual else kinds[ranked[0]]
        if usual and usual.is_name:
            kind = PERSONS_NAME if kind == "noun.person" else NAME
        phrases = [
            lemma.replace("-", "_").split("_")
            for lemma in lemmas
            if lemma == lemmas[0] or f"{lemma}.n" in self.numbered  # `dragon` is not `drag on`
        ]
        return Word(
            lemmas[0].replace("_", " "),
            self._english.get(key, 0),
            tuple(pair for pair in chances if pair[1] >= _LEAST_CHANCE),
            kind,
            parts=next((tuple(parts) for parts in phrases if len(parts) > 1), ()),
        )

    def _favour(self, name: str, weights: dict[str, float]) -> None:
        if "." in name:
            senses = [self.sense_named(name)]
            weights[senses[0]] += 1
        else:
            senses = [sense for sense in weights if self._nouns.is_a(sense, name)]
        share = sum(weights[sense] for sense in senses)
        for sense in senses:
            weights[sense] *= _USUAL_LEAD / share

    def _is_literal(self, phrase: Word) -> bool:
        head = self._words.get(key_of(phrase.parts[-1]))
        nouns = self._nouns
        sense = phrase.senses[0][0]
        if not head or sense not in nouns.links:
            return False
        usual = head.senses[0][0]
        if usual in nouns.above(sense):
            return True
        if usual not in nouns.links or head.spelling in nouns.lemmas[sense]:
            return False  # a `car park` is a park only in a rare sense
        # Animals are classed exactly, and a `sea lion` is no lion. Other things are not:
        # WordNet's `fishing boat` is a vessel, beside `boat`.
        return nouns.links[usual].kind == nouns.links[sense].kind != "noun.animal" and (
            bool(nouns.above(sense, 2) & nouns.above(usual, 1))
            or head.spelling in nouns.glosses[sense].split()
        )

    def _is_doubted(self, key: str, word: Word) -> bool:
        """Likelier a name, jargon or another language's word (`mare`) than what WordNet says."""
        if key in self._usual or not word.senses:
            return False
        abroad = self._foreign.get(key, 0)
        return (
            len(key) <= 2
            or word.kind == PERSONS_NAME
            or key in usage.SELDOM_LITERAL
            or key in STOP_WORDS
            or abroad >= max(_COMMON, word.frequency + 10)
            or (word.frequency >= _HEARD_OF and self._is_named_after_something(word))
        )

    def _is_named_after_something(self, word: Word) -> bool:
        """An `Ayrshire` is a cow and a `Jonathan` an apple, but not to most people."""
        sense = word.senses[0][0]
        return (
            word.kind in _LIVING
            and not word.parts
            and (word.singular or word.spelling) not in self._nouns.lemmas.get(sense, ())
            and (word.singular or word.spelling).title() in self._nouns.lemmas.get(sense, ())
            and not self._nouns.is_a(sense, "dog")
        )

    def _first_names(self) -> set[str]:
        """Those of WordNet's famous people that are not also ordinary words."""
        counts = Counter(
            lemma.partition("_")[0].lower()
            for sense, links in self._nouns.links.items()
            if links.is_name and links.kind == "noun.person"
            for lemma in self._nouns.lemmas[sense]
            if "_" in lemma
        )
        return {
            name
            for name, count in counts.items()
            if self._english.get(name, 0) >= _FAMILIAR and len(name) > 2 and name not in STOP_WORDS
            if name not in self._words or (count >= 5 and not self._was_counted(name))
        }

    def _was_counted(self, name: str) -> bool:
        return name not in self._uses or any(use.times_seen for use in self._uses[name])
