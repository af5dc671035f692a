"""The bundled names of common photo subjects in other languages, by WordNet sense."""

from functools import cache

from photolore.words.lexicon import lexicon
from photolore.words.lists import rows_of


def languages() -> list[str]:
    """Their ISO 639-1 codes. English is not among them."""
    return next(rows_of("translations.txt"))[1:]


def name_of(sense: str, language: str) -> str | None:
    """The usual name of a sense such as `dog.n.01`, if one is bundled."""
    cell = _cells().get(lexicon().sense_named(sense), {}).get(language, "")
    name = cell.partition(",")[0].partition("+")[0]
    return (name.capitalize() if language == "de" else name) or None


@cache
def _cells() -> dict[str | None, dict[str, str]]:
    (_, *codes), *rows = rows_of("translations.txt")
    return {
        lexicon().sense_named(sense): dict(zip(codes, cells, strict=True))
        for senses, *cells in rows
        for sense in senses.split(",")
    }
