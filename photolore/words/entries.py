"""Works out the lexicon's entry for each word. Used only to compile the lexicon."""

from collections import Counter, defaultdict

import inflect
from msgspec.structs import replace

from photolore.words import usage
from photolore.words.lexicon import Word
from photolore.words.senses import Nouns, Use, weigh
from photolore.words.spelling import key_of
from photolore.words.stopwords import STOP_WORDS
from photolore.words.wordnet import wordnet

_LEAST_CHANCE = 0.04
_DOUBTED = 0.4


class Entries:
    def __init__(
        self,
        nouns: Nouns,
        uses: dict[str, list[Use]],
        english: dict[str, int],
        foreign: dict[str, int],
    ) -> None:
        self._nouns, self._uses, self._english, self._foreign = nouns, uses, english, foreign
        self._inflect = inflect.engine()
        self._words: dict[str, Word] = {}
        self.numbered: dict[str, list[str]] = defaultdict(list)
        for lemma, found in uses.items():
            for use in found:
                self.numbered[f"{lemma}.{use.sense[0]}"].append(use.sense)
                if use.is_satellite:
                    self.numbered[f"{lemma}.s"].append(use.sense)

    def compile(self) -> dict[str, Word]:
        spellings = defaultdict(list)
        for lemma in self._uses:
            if not self._only_describes(lemma):
                spellings[key_of(lemma.replace("_", " "))].append(lemma)
        words = self._words
        for key, lemmas in spellings.items():
            words[key] = self._entry(key, sorted(lemmas, key=len))
        for key, word in words.items():
            if word.parts and self._is_literal(word):
                words[key] = replace(word, literal=True)
        for form in self._english:
            if len(form) > 2 and form not in STOP_WORDS:
                self._add_stem(form)
                self._add_plural(form)
        for key, word in words.items():
            if self._is_doubted(key, word):
                senses = tuple((sense, chance * _DOUBTED) for sense, chance in word.senses)
                words[key] = replace(word, senses=senses)
        for name in usage.GIVEN_NAMES | self._first_names():
            words[name] = replace(
                words.get(name) or Word(name, self._english.get(name, 0)), kind="person's name"
            )
        return words

    def _only_describes(self, lemma: str) -> bool:
        """WordNet's `black cat` is a marten, and its `white horse` a wave."""
        first, _, rest = lemma.partition("_")
        if first not in usage.DESCRIPTIONS or rest not in self._uses:
            return False
        animals = [use.sense for use in self._uses[rest][:2] if use.kind == "noun.animal"]
        uses = self._uses[lemma]
        if not animals or any(animals[0] in self._nouns.above(use.sense) for use in uses):
            return False
        is_common = self._english.get(rest, 0) >= 45
        return (first in usage.COLOURS and is_common) or all(
            use.kind != "noun.animal" for use in uses
        )

    def _entry(self, key: str, lemmas: list[str]) -> Word:
        weights: dict[str, float] = defaultdict(float)
        kinds = {}
        for lemma in lemmas:
            # `a.m.` and `re-sort` are not what `am` and `resort` mean.
            share = 1.0 if lemma == lemmas[0] else 0.2
            for use in self._uses[lemma]:
                weights[use.sense] += share * weigh(lemma, use, self._nouns)
                kinds[use.sense] = use.kind
        if key in usage.USUAL_SENSES:
            others = sum(weights.values())
            for name in usage.USUAL_SENSES[key]:
                lemma, _, number = name.rpartition(".")
                sense = self.numbered[lemma][int(number) - 1]
                weights[sense] += 10 * others
                kinds[sense] = self._nouns.links[sense].kind if sense[0] == "n" else "adj.all"
        total = sum(weights.values())
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        senses = tuple(
            (sense, round(weights[sense] / total, 2))
            for sense in ranked
            if weights[sense] >= _LEAST_CHANCE * total
        )
        kind = kinds[ranked[0]]
        if kind.startswith("noun") and self._nouns.links[ranked[0]].is_name:
            kind = "person's name" if kind == "noun.person" else "name"
        phrases = [
            lemma.replace("-", "_").split("_") for lemma in lemmas if ("_" in lemma or "-" in lemma)
        ]
        return Word(
            lemmas[0].replace("_", " "),
            self._english.get(key, 0),
            senses,
            kind,
            parts=tuple(phrases[0]) if phrases else (),
        )

    def _is_literal(self, phrase: Word) -> bool:
        head = self._words.get(key_of(phrase.parts[-1]))
        if not head or not phrase.senses or not head.senses:
            return False
        sense = phrase.senses[0][0]
        nouns = self._nouns
        if sense not in nouns.links:
            return False
        above, near = nouns.above(sense), nouns.above(sense, 2)
        for other, chance in head.senses:
            if chance < 0.25 or other not in nouns.links:
                continue
            if other in above:
                return True
            kind = nouns.links[other].kind
            # Living things are classed exactly, and a `sea lion` is no lion. Other things are
            # not: WordNet's `fishing boat` is a vessel, beside `boat`.
            if kind == nouns.links[sense].kind != "noun.animal" and (
                near & nouns.above(other, 1) or head.spelling in nouns.glosses[sense].split()
            ):
                return True
        return False

    def _add_plural(self, form: str) -> None:
        own = self._words.get(form)
        if form in usage.OWN_PLURALS or form.endswith("ss"):
            return
        bases = [base for base in _bases(form, "n") if len(base) > 2 or base == "ox"]
        if form == "people":
            bases = ["person"]
        bases = [base for base in bases if base in self._words]
        is_lemma = form in self._uses
        if is_lemma or len(bases) > 1:
            # WordNet's rules also take `vases` to `vas`, and `wales` to `wale`.
            least = self._english[form] - 10 if is_lemma else 0
            bases = [base for base in bases if self._english.get(base, 0) >= least]
            agreed = [base for base in bases if base == self._inflect.singular_noun(form)]
            bases = agreed if agreed or is_lemma else bases
        if not bases:
            return
        base = self._words[max(bases, key=lambda base: self._english.get(base, 0))]
        senses = [(sense, chance) for sense, chance in base.senses if sense[0] == "n"]
        if not senses or (base.kind.endswith("name") and is_lemma):
            return
        total = sum(chance for _, chance in senses)
        chances = {sense: round(chance / total, 2) for sense, chance in senses}
        if own and is_lemma and own.senses:
            chances.setdefault(own.senses[0][0], 0.25)
        self._words[form] = replace(
            base,
            spelling=form,
            frequency=self._english[form],
            senses=tuple(chances.items()),
            singular=base.spelling,
            stem="",
        )

    def _add_stem(self, form: str) -> None:
        own = self._words.get(form)
        if form.endswith("y") and f"{form}.a" in self.numbered:
            stems = [form[:-1], form[:-1] + "e", form[:-2] if form[-2] == form[-3] else ""]
            stems = [stem for stem in stems if len(stem) > 2 and f"{stem}.n" in self.numbered]
        else:
            stems = _bases(form, "v") or (_bases(form, "a") if not own else [])
        stems = [stem for stem in stems if stem in self._words]
        if not stems or (own and not form.endswith(("ing", "y"))):
            return
        stem = self._words[max(stems, key=lambda stem: self._english.get(stem, 0))]
        verbs = (
            [use.kind for use in self._uses[stem.spelling] if use.sense[0] == "v"]
            if stem.spelling in self._uses
            else []
        )
        is_weather = verbs[:1] == ["verb.weather"]
        is_action = stem.kind in ("noun.act", "noun.event") or stem.kind.startswith("verb")
        means_stem = is_weather or (is_action and form.endswith("ing"))
        if own and own.kind.startswith("noun") and not means_stem and not self._mentions(own, stem):
            return  # `training` has nothing to do with a train
        entry = own or Word(form, self._english[form], kind="verb")
        self._words[form] = replace(entry, stem=stem.spelling, means_stem=means_stem)

    def _mentions(self, word: Word, stem: Word) -> bool:
        gloss = self._nouns.glosses.get(word.senses[0][0], "").split()
        return stem.spelling in gloss or f"{stem.spelling}s" in gloss

    def _is_doubted(self, key: str, word: Word) -> bool:
        """Likelier a name, jargon or another language's word (`mare`) than what WordNet says."""
        if key in usage.USUAL_SENSES:
            return False
        abroad = self._foreign.get(key, 0)
        return (
            key in usage.GIVEN_NAMES
            or key in usage.NOT_THINGS
            or key in STOP_WORDS
            or len(key) <= 2
            or (abroad >= 43 and abroad >= word.frequency + 10)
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
            for name in counts
            if name not in self._words
            and name not in STOP_WORDS
            and len(name) > 2
            and self._english.get(name, 0) >= 30
        }


def _bases(form: str, pos: str) -> list[str]:
    # The public `morphy` gives only the first of its answers.
    return [base for base in wordnet()._morphy(form, pos) if base != form]
