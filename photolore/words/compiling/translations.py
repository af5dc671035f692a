"""Works out what words of other languages mean."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from wordfreq import get_frequency_list

from photolore.words.compiling.wordnet_files import Nouns
from photolore.words.lexicon import Translation, Word
from photolore.words.lists import rows_of
from photolore.words.signs import ENGLISH, LATIN_LANGUAGES
from photolore.words.spelling import folded, key_of, normalise, without_accents

# `a>b` makes a word that ends in `a` end in `b`: plurals, and the commonest cases and articles.
_SLAVIC = (
    "а>ы а>и а>у а>е а>ой а>ах а>ами я>и я>ю ь>и ь>я ь>ем о>а о>е е>я е>ем"
    " >ы >и >а >е >у >ом >ов >ах"
)
_ENDINGS = {
    "es": ">s >es z>ces ón>ones ín>ines án>anes ús>uses",
    "pt": ">s r>res z>zes ão>ões l>is il>is el>éis ol>óis m>ns",
    "fr": ">s au>aux eu>eux al>aux",
    "de": "e>en ung>ungen",
    "it": "o>i a>e e>i io>i co>chi go>ghi ca>che ga>ghe cia>ce gia>ge",
    "nl": ">s >'s >en >je >jes e>en ee>eeën",
    "sv": "a>or a>an e>ar e>en >ar >er >en >et e>n ö>ön ö>öar o>on",
    "pl": "a>y a>i a>e o>a >y >i >e ek>ki ec>ce ń>nie ść>ści ąb>ęby >u >ie >em e>em e>u a>ach",
    "cs": "a>y o>a >y >i >e ek>ky",
    "tr": ">lar >ler >da >de >ta >te >ı >i >u >ü >sı >si >su >sü >ları >leri >larda >lerde",
    "ru": _SLAVIC + " ей>еи ай>аи ие>ия ок>ки ец>цы ел>лы ень>ни",
    "uk": _SLAVIC + " ь>і я>і >і",
    "ar": "ة>ات >ات",
    "hi": "ा>े ा>ों ी>ियां ी>ियों >ें >ों ा>ाएं",
    "ja": ">たち",
    "ko": ">들 >이 >가 >을 >를 >은 >는 >와 >과 >의 >에 >에서",
}
_BEFORE = {
    "ar": ("ال", "وال", "بال"),
    "vi": ("con ", "cái ", "quả ", "chiếc ", "những ", "các "),
}
_DUTCH_LONG_VOWEL = re.compile(r"(?<![aeiou])([aeou])\1([^aeiou])$")
_DUTCH_SHORT_VOWEL = re.compile(r"(?<![aeiou])[aeiou]([^aeiouw])$")
_HAN = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_TO_HIRAGANA = {sign: sign - 0x60 for sign in range(ord("ァ"), ord("ヶ"))}

# How much each language is tagged in. The numbers below are uses in a billion words.
_SHARES = {"es": 1.0, "fr": 1.0, "de": 1.0, "it": 0.8, "pt": 0.8, "nl": 0.5}
_OTHER_SHARE, _ENGLISH_SHARE, _NAME_SHARE, _UNLISTED_SHARE = 0.3, 12, 60, 3
_COMPOUNDING, _HEADS = ("de", "nl", "sv"), ("noun.animal", "noun.plant", "noun.food")
_COMPOUND = 200.0
_RARE, _MOST = 1500.0, 200_000.0
_BY_CHANCE = {1: 1e7, 2: 3e5, 3: 1e4, 4: 600.0}
"""By length: abbreviations, names and words of yet other languages."""
_LEAST_CHANCE = 0.02
_TYPICAL, _NEARLY = 6, 8
"""A word is typical of a language that uses it so many times as much as English does, and at
least one in so many times as much as any."""


class Translations:
    def __init__(
        self, words: dict[str, Word], nouns: Nouns, sense_named: Callable[[str], str]
    ) -> None:
        self._words, self._nouns, self._sense_named = words, nouns, sense_named
        self._english = _uses("en")
        self._uses = {language: _uses(language) for language in LATIN_LANGUAGES}

    def compile(self) -> dict[str, list[Translation]]:
        (_, *languages), *rows = rows_of("translations.txt")
        found: dict[str, list[Translation]] = defaultdict(list)
        for at, language in enumerate(languages):
            listed = [
                (row[0].partition(",")[0], name) for row in rows for name in _names(row[1 + at])
            ]
            forms = self._forms(listed, language)
            if language in _COMPOUNDING:
                forms |= self._compounds(forms, language)
            for form, meanings in forms.items():
                for name, uses in meanings.items():
                    english = name.rsplit(".", 2)[0].replace("_", " ")
                    share = _SHARES.get(language, _OTHER_SHARE) * uses / len(meanings)
                    meaning = Translation(self._sense_named(name), english, language, share)
                    found[form].append(meaning)
        for form, translations in found.items():
            self._weigh(form, translations)
        return {word: [] for word in _longer_words(found)} | found

    def _forms(self, listed: list[tuple[str, str]], language: str) -> dict[str, dict[str, float]]:
        """Each way to write each name, with its senses and how much it is used."""
        uses = self._uses.get(language)
        forms: dict[str, dict[str, float]] = defaultdict(dict)
        for sense, name in listed:
            forms[name][sense] = min((uses or {}).get(name, 3 * _RARE), _MOST)
        names = set(forms)
        for sense, name in listed:
            for form in set(_inflected(name, language)) - names:
                if uses is None or form in uses or len(form) > 4:
                    # What is far commoner than the name is another word: `mares` is, `parte` not.
                    used = (uses or {}).get(form, _RARE)
                    if used <= 8 * forms[name][sense]:
                        forms[form][sense] = used
        for form, meanings in list(forms.items()):
            bare = without_accents(form)
            # Vietnamese syllables differ in little but their marks.
            others = {bare} if language != "vi" or " " in form else set()
            others |= {form.replace(" ", ""), bare.replace(" ", "")} if len(form) > 7 else set()
            if language == "de":
                others.add(form.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue"))
            if language == "ja":
                others.add(form.translate(_TO_HIRAGANA))
            for other in others - forms.keys():
                if (uses or {}).get(other, 0) <= max(meanings.values()):
                    forms[other] = {sense: used / 2 for sense, used in meanings.items()}
        return forms

    def _compounds(
        self, forms: dict[str, dict[str, float]], language: str
    ) -> dict[str, dict[str, float]]:
        """A `Schäferhund` is a dog. Other endings are too often those of places: `Heidelberg`."""
        living = {
            form: meanings
            for form, meanings in forms.items()
            if len(form) >= 4 and all(self._is_living_or_food(name) for name in meanings)
        }
        uses, found = _uses(language, "large"), {}
        for word in uses.keys() - forms.keys() - self._english.keys():
            for at in range(3, len(word) - 3):
                if word[at:] in living and word[:at].removesuffix("s") in self._uses[language]:
                    found[word] = dict.fromkeys(living[word[at:]], _COMPOUND)
                    break
        return found

    def _is_living_or_food(self, name: str) -> bool:
        sense = self._nouns.links.get(self._sense_named(name))
        return bool(sense and sense.kind in _HEADS)

    def _weigh(self, form: str, translations: list[Translation]) -> None:
        """Turns uses into chances, beside what else the same letters can be."""
        total = sum(one.chance for one in translations)
        is_loanword = not form.isascii() and form in self._english  # such as `café`
        word = self._words.get(key_of(form)) if form.isascii() or is_loanword else None
        if without_accents(form).isascii():
            named = {one.language for one in translations}
            total += _BY_CHANCE.get(len(form), 50.0) * (1 if form.isascii() else 0.02)
            for language, uses in self._uses.items():
                if language not in named:
                    total += _SHARES.get(language, _OTHER_SHARE) * uses.get(form, 0)
            share = _ENGLISH_SHARE if word else _UNLISTED_SHARE
            if word and (word.kind.endswith("name") or is_loanword):
                share = _NAME_SHARE
            total += share * self._english.get(form, _RARE / 3 if word else 0)
        for one in translations:
            is_english = word and key_of(one.english) == (word.singular or key_of(form))
            one.chance = 0 if is_english else max(round(one.chance / total, 3), _LEAST_CHANCE)

    def languages(self) -> dict[str, int]:
        """For each word that tells a language, the bits of `signs` that it is typical of."""
        most: dict[str, float] = {}
        for uses in self._uses.values():
            most.update({word: n for word, n in uses.items() if n > most.get(word, 0)})
        english = self._english
        found = {word: 1 << ENGLISH for word, n in english.items() if n > most.get(word, 0)}
        for bit, uses in enumerate(self._uses.values()):
            for word, n in uses.items():
                if n >= _TYPICAL * english.get(word, 0) and n * _NEARLY >= most[word]:
                    found[word] = found.get(word, 0) | 1 << bit
        return found


def _uses(language: str, size: str = "small") -> dict[str, float]:
    buckets = get_frequency_list(language, size)
    get_frequency_list.cache_clear()
    return {word: 10 ** (9 - at / 100) for at, bucket in enumerate(buckets) for word in bucket}


def _names(cell: str) -> Iterator[str]:
    for name in folded(normalise(cell)).split(","):
        stem, _, ending = name.partition("+")
        yield from dict.fromkeys((stem, stem + ending))


def _inflected(name: str, language: str) -> Iterator[str]:
    first, space, rest = name.partition(" ")
    for rule in folded(_ENDINGS.get(language, "")).split():
        old, new = rule.split(">")
        if language == "tr" and name.endswith(old):
            yield name + new
        elif first.endswith(old) and (len(first) > 2 or not first.isascii()):
            yield first.removesuffix(old) + new + space + rest
    yield from (before + name for before in _BEFORE.get(language, ()))
    if language == "id":
        yield f"{name} {name}"
    if language == "nl":  # boom, bomen; kat, katten; huis, huizen
        if short := _DUTCH_SHORT_VOWEL.search(name):
            yield f"{name}{short[1]}en"
        stem = _DUTCH_LONG_VOWEL.sub(r"\1\2", name)
        yield stem[:-1] + {"s": "z", "f": "v"}.get(stem[-1], stem[-1]) + "en"


def _longer_words(names: dict[str, list[Translation]]) -> Iterator[str]:
    """Chinese and Japanese words that only hold a name's sign, as 上海 holds that of the sea."""
    signs = {name for name in names if len(name) == 1 and _HAN.match(name)}
    for language in ("zh", "ja"):
        for word in _uses(language):
            if not signs.isdisjoint(word) and not (
                len(word) > 2 and {word[:2], word[-2:]} & names.keys()
            ):
                yield word
