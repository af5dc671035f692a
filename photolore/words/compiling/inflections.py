"""Adds plurals, and forms such as `raining` and `rainy`."""

import inflect
from msgspec.structs import replace

from photolore.words.compiling.wordnet_files import Nouns, Use, read_exceptions
from photolore.words.lexicon import Word
from photolore.words.stopwords import STOP_WORDS
from photolore.words.usage import OWN_PLURALS

# WordNet's rules of detachment, from its manual page morphy(7).
_ENDINGS = {
    "noun": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "adj": "er> est> er>e est>e",
}
_OWN_SENSE = 0.25
_RARER_SINGULAR = 10


class Inflections:
    def __init__(
        self,
        words: dict[str, Word],
        nouns: Nouns,
        uses: dict[str, list[Use]],
        frequencies: dict[str, int],
    ) -> None:
        self._words, self._nouns, self._uses, self._frequencies = words, nouns, uses, frequencies
        self._inflect = inflect.engine()
        self._exceptions = {pos: read_exceptions(pos) for pos in _ENDINGS}
        self._exceptions["noun"]["people"] = ["person"]
        self._rules = {pos: [r.split(">") for r in text.split()] for pos, text in _ENDINGS.items()}

    def add_all(self) -> None:
        """The forms are those in use, so none is made up."""
        irregular = {form for forms in self._exceptions.values() for form in forms}
        for form in dict.fromkeys([*self._frequencies, *self._exceptions["noun"]]):
            is_inflected = form.endswith(("s", "men", "ed", "ing", "er", "est", "y"))
            if (is_inflected or form in irregular) and form.isalpha() and form not in STOP_WORDS:
                self._add_stem(form)
                self._add_plural(form)

    def _bases(self, form: str, pos: str) -> list[str]:
        bases = self._exceptions[pos].get(form) or [
            form.removesuffix(ending) + base
            for ending, base in self._rules[pos]
            if form.endswith(ending)
        ]
        return [base for base in bases if base != form and self._kinds(base, pos)]

    def _kinds(self, lemma: str, pos: str) -> list[str]:
        uses = self._uses.get(lemma, ()) if lemma in self._words else ()
        return [use.kind for use in uses if use.kind.startswith(pos)]

    def _commonest(self, lemmas: list[str]) -> Word:
        return self._words[max(lemmas, key=lambda lemma: self._frequencies.get(lemma, 0))]

    def _add_plural(self, form: str) -> None:
        if form in OWN_PLURALS or form.endswith("ss"):
            return
        bases = [base for base in self._bases(form, "noun") if len(base) > 2 or base == "ox"]
        frequency = self._frequencies.get(form, 0)
        is_lemma = form in self._uses
        if is_lemma or len(bases) > 1:
            # WordNet's rules also take `vases` to `vas`, and `wales` to `wale`.
            least = frequency - _RARER_SINGULAR if is_lemma else 0
            bases = [base for base in bases if self._frequencies.get(base, 0) >= least]
            agreed = [base for base in bases if base == self._inflect.singular_noun(form)]
            bases = agreed if agreed or is_lemma else bases
        if not bases:
            return
        base = self._commonest(bases)
        senses = [(sense, chance) for sense, chance in base.senses if sense[0] == "n"]
        own = self._words[form] if is_lemma else None
        if not senses or (own and base.kind.endswith("name")):
            return
        total = sum(chance for _, chance in senses)
        chances = {sense: round(chance / total, 2) for sense, chance in senses}
        if own and own.senses:
            chances.setdefault(own.senses[0][0], _OWN_SENSE)
        self._words[form] = replace(
            base,
            spelling=form,
            frequency=frequency,
            senses=tuple(chances.items()),
            kind=base.kind if base.kind.endswith("name") else self._nouns.links[senses[0][0]].kind,
            singular=base.spelling,
            stem="",
        )

    def _add_stem(self, form: str) -> None:
        own = self._words.get(form)
        if own and not form.endswith(("ing", "y")):
            return
        if len(form) > 3 and form.endswith("y") and self._kinds(form, "adj"):
            stems = [form[:-1], form[:-1] + "e", form[:-2] if form[-2] == form[-3] else ""]
            stems = [stem for stem in stems if len(stem) > 2 and self._kinds(stem, "noun")]
        else:
            stems = self._bases(form, "verb") or self._bases(form, "adj")
        if not stems:
            return
        stem = self._commonest(stems)
        is_weather = self._kinds(stem.spelling, "verb")[:1] == ["verb.weather"]
        is_action = stem.kind.startswith(("noun.act", "noun.event", "verb"))
        means_stem = is_weather or (is_action and form.endswith("ing"))
        if own and own.kind.startswith("noun") and not (means_stem or self._mentions(own, stem)):
            return  # `training` has nothing to do with a train
        entry = own or Word(form, self._frequencies.get(form, 0), kind="verb")
        self._words[form] = replace(entry, stem=stem.spelling, means_stem=means_stem)

    def _mentions(self, word: Word, stem: Word) -> bool:
        gloss = self._nouns.glosses.get(word.senses[0][0], "").split()
        return stem.spelling in gloss or f"{stem.spelling}s" in gloss
