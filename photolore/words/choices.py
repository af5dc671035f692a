"""The meanings that a word may have, for the photo's other tags to choose among."""

from collections.abc import Sequence
from itertools import compress

from msgspec import Struct

from photolore.words import usage
from photolore.words.concepts import KIND, SURE, ConceptIndex, strength_of
from photolore.words.foreign import ForeignWords
from photolore.words.forms import Token
from photolore.words.lexicon import NAME, PERSONS_NAME, TEAM, Lexicon, Topical, Word
from photolore.words.signs import ANIMAL, LATIN_LANGUAGES, NO_SIGN, SIGN_OF_LANGUAGE, WILD_ANIMAL

MOST_CHOICES = 16

# The chance of each kind of meaning, before the other tags are read.
_RARE_SENSE = 0.012
_BORROWED = 0.04
_UNKNOWN_FOREIGN = 0.01
_OF_AN_ANIMAL = 0.11
_MINOR = 0.12
_SETTLED = 0.7
_GROUPS = ("music group", TEAM)
_NAMED_THINGS = (*_GROUPS, "film and comics", "celebrity", "brand")
_NAMED_FOR_ANIMALS = (*_NAMED_THINGS, "public house", "software", "warplanes")
_OF_ANIMALS = usage.OF_ANIMALS_TOO | usage.OF_WILD_ANIMALS_TOO
_SAME_THING = 0.55
"""Senses whose vectors are this near show the same thing, as a church and its service do."""


class Choice(Struct, array_like=True, gc=False):
    sense: str
    """Its key in `Lexicon.senses`, if it has one."""
    chance: float
    gives: dict[int, float]
    """By column, the strength of each match if this is what was meant."""
    sign: int = NO_SIGN
    """What in the other tags speaks for it, beside their topic."""
    named: int | None = None
    """The column of a concept that the vocabulary names by the word, in this meaning."""

    @property
    def needs_support(self) -> bool:
        """Only WordNet ties it to a concept."""
        return bool(self.gives) and self.named is None and self.sign == NO_SIGN


class Chooser:
    def __init__(self, concepts: ConceptIndex, foreign: ForeignWords, lexicon: Lexicon) -> None:
        self._concepts, self._abroad, self._lexicon = concepts, foreign, lexicon
        self._person = lexicon.sense_named("person.n.01")
        self._portrait = lexicon.sense_named("portrait.n.02") or ""
        self._promoted = set(map(lexicon.sense_named, ("organism.n.01", "food.n.02")))

    def choices(self, token: Token, modifiers: list[Token]) -> list[Choice]:
        """Empty if no context could change what the word points to. The chances add up to 1."""
        word, lexicon = token.word, self._lexicon
        foreign = self._foreign(token)
        if not (word or foreign):
            return []
        named = {m.column: m.strength for m in self._concepts.by_name(token) if m.strength >= KIND}
        borrowed = (lexicon.topical.get(token.key) or Topical()).borrowed_by
        likely = [self._choice(*pair) for pair in self._concepts.senses_of(token)]
        english = likely + [self._choice(topic, _BORROWED, KIND) for topic in borrowed]
        held_back = [one for one in likely if one.gives and not self._can_be_promoted(token, one)]
        if not (named or foreign or _can_give(english, held_back)):
            return []
        for choice in held_back:
            choice.gives = dict.fromkeys(choice.gives, strength_of(0.5))
        english += self._rare(token, english, named)
        if named:
            self._settle_named(token, english, named)
        english += self._as_a_name(word, modifiers)
        parts = (word.parts or [word.singular or token.key]) if word else []
        if parts and _OF_ANIMALS.issuperset(parts):
            sign = WILD_ANIMAL if usage.OF_WILD_ANIMALS_TOO.issuperset(parts) else ANIMAL
            english.append(Choice("", _OF_AN_ANIMAL, {}, sign))
        return _weighed(english, foreign)

    def _as_a_name(self, word: Word | None, modifiers: list[Token]) -> list[Choice]:
        """A phrase may be the name of something that shows nothing of what it says."""
        kinds = [one.word.kind if one.word else NAME for one in modifiers]
        if NAME in kinds or PERSONS_NAME in kinds:
            topics = [*_NAMED_THINGS, *[self._portrait] * (PERSONS_NAME in kinds)]
            return [Choice(topic, _BORROWED, {}) for topic in topics]
        if word and word.kind == "noun.animal" and (modifiers or word.parts):
            return [Choice(topic, _RARE_SENSE, {}) for topic in _NAMED_FOR_ANIMALS]
        if word and word.kind == "noun.animal" and word.singular:
            return [Choice(topic, _RARE_SENSE, {}) for topic in _GROUPS]
        return []

    def _choice(self, sense: str, chance: float, most: float = 1.0) -> Choice:
        links = self._concepts.links_of(sense)
        return Choice(
            sense, chance, {k.column: min(k.strength, most) for k in links if k.strength >= KIND}
        )

    def _can_be_promoted(self, token: Token, choice: Choice) -> bool:
        """Whether context may give what the word alone does not. Wherever there are people or
        buildings, some tag has a minor sense that is one, so only some kinds are open to it."""
        links = self._lexicon.senses.get(choice.sense)
        return bool(
            links
            and token.word
            and sum(chance for _, chance in token.word.senses) > 0.5  # or it is doubted
            and token.key not in _OF_ANIMALS
            and token.key not in usage.COLOURS
            and self._person not in links.kinds
            and choice.chance >= (0.5 if self._promoted.isdisjoint(links.kinds) else _MINOR)
        )

    def _foreign(self, token: Token) -> list[Choice]:
        # `porto` and `rio` are names in their own language too.
        is_name = token.word and token.word.kind == NAME and token.text.isascii()
        found = [
            Choice(
                one.sense,
                one.chance,
                {m.column: m.strength for m in one.matches if m.strength >= KIND},
                NO_SIGN if is_name else SIGN_OF_LANGUAGE.get(one.language, NO_SIGN),
            )
            for one in self._abroad.meanings(token)
        ]
        if token.word:
            signs = self._lexicon.languages.get(token.text) or 0
            # An Italian `dove` is no bird, whatever it is.
            known = {one.language for one in token.translations}
            found += [
                Choice("", _UNKNOWN_FOREIGN, {}, sign)
                for sign, language in enumerate(LATIN_LANGUAGES)
                if signs >> sign & 1 or token.text in usage.FALSE_FRIENDS.get(language, ())
                if language not in known
            ]
        return found

    def _rare(self, token: Token, known: list[Choice], named: dict[int, float]) -> list[Choice]:
        """WordNet's other senses. They can take a concept away, and give no new one."""
        if not token.word:
            return []
        lemma = (token.word.singular or token.word.spelling).replace(" ", "_")
        seen = {choice.sense for choice in known}
        columns = {column for choice in known for column in choice.gives} | named.keys()
        others = [s for s in self._lexicon.numbered.get(f"{lemma}.n") or () if s not in seen]
        rare = [self._choice(sense, _RARE_SENSE) for sense in others if self._is_a_thing(sense)]
        for choice in rare:
            choice.gives = {c: share for c, share in choice.gives.items() if c in columns}
        meant = [choice.sense for choice in known + rare if choice.gives]
        same = self._same_things([choice.sense for choice in rare if not choice.gives], meant)
        return [choice for choice in rare if choice.sense not in same]

    def _is_a_thing(self, sense: str) -> bool:
        """Not a famous person, nor a word for one, such as the `dog` who is a scoundrel."""
        links = self._lexicon.senses.get(sense)
        return bool(links and (links.places or links.kinds) and self._person not in links.kinds)

    def _settle_named(self, token: Token, english: list[Choice], named: dict[int, float]) -> None:
        """The vocabulary says that the word means these concepts. Finds in which senses."""
        if not english:
            english.append(Choice("", 1.0, {}))
        for column, strength in named.items():
            senses = [choice.sense for choice in english if column in choice.gives]
            if not senses:  # a synonym such as `embroidery`, which WordNet classes elsewhere
                own = [choice.sense for choice in english if choice.sense[1:].isdigit()] or [""]
                nearness = self._lexicon.vectors_of(own) @ self._concepts.vectors_of([column])[0]
                senses = [english[0].sense, own[nearness.argmax()]]
            others = [choice.sense for choice in english if choice.sense not in senses]
            same = self._same_things(others, senses)
            if not self._concepts.has_senses(column):
                same |= self._suiting([one for one in others if one not in same], senses, column)
            for choice in english:
                if choice.sense in senses or choice.sense in same:
                    choice.gives[column], choice.named = strength, column
        total = sum(choice.chance for choice in english if choice.named is not None)
        for one in english:
            one.chance = min(one.chance, _BORROWED) if one.named is None else one.chance / total

    def _same_things(self, senses: list[str], meant: list[str]) -> set[str]:
        """Those of the senses that show what one of `meant` shows."""
        if not (senses and meant):
            return set()
        vectors = self._lexicon.vectors_of(senses + meant)
        nearest = (vectors[: len(senses)] @ vectors[len(senses) :].T).max(axis=1).tolist()
        return {
            sense
            for sense, nearness in zip(senses, nearest, strict=True)
            if (links := self._lexicon.senses.get(sense))
            and (nearness >= _SAME_THING or not set(meant).isdisjoint(links.mentions))
        }

    def _suiting(self, senses: list[str], meant: list[str], column: int) -> set[str]:
        """Those of the senses that suit the vocabulary's other concepts about as well as `meant`.
        A list of `mouse`, `keyboard` and `monitor` does not mean the animal alone."""
        if not senses:
            return set()
        nearness = self._lexicon.vectors_of(senses + meant) @ self._concepts.vectors.T
        nearness[:, column] = 0
        nearest = nearness.max(axis=1)
        least = max(nearest[len(senses) :].max() - 0.1, 0.35)
        return set(compress(senses, nearest > least))


def contenders(choices: Sequence[Choice]) -> list[bool]:
    """Which of a word's meanings could, by winning, change what it points to."""
    found = [False] * len(choices)
    for column in {column for choice in choices for column in choice.gives}:
        chance = sum(choice.chance for choice in choices if column in choice.gives)
        for at, choice in enumerate(choices):
            found[at] |= chance < _SETTLED if column in choice.gives else chance > 0.5
    return found


def _can_give(choices: list[Choice], held_back: list[Choice]) -> bool:
    """Whether any context leaves the word a match that is worth weighing."""
    giving = [choice for choice in choices if choice.gives]
    return len(giving) > len(held_back) or sum(choice.chance for choice in giving) > 0.5


def _weighed(english: list[Choice], foreign: list[Choice]) -> list[Choice]:
    rest = max(1 - sum(choice.chance for choice in foreign), 0.02)
    total = sum(choice.chance for choice in english)
    for choice in english:
        choice.chance *= rest / max(total, 1)
    choices = sorted(english + foreign, key=lambda choice: -choice.chance)[: MOST_CHOICES - 1]
    if (unknown := 1 - sum(choice.chance for choice in choices)) > 0.005:
        choices.append(Choice("", unknown, {}))
    total = sum(choice.chance for choice in choices)
    for choice in choices:
        choice.chance /= total
    for column in {column for choice in choices for column in choice.gives}:
        rivals = [choice for choice in choices if column not in choice.gives]
        if sum(rival.chance for rival in rivals) > 1 - SURE or any(
            rival.sense or rival.sign != NO_SIGN for rival in rivals
        ):
            return choices
    return []
