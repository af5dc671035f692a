"""What to call each concept in one language."""

from functools import cache
from pathlib import Path

from photolore.errors import UsageError
from photolore.vocabulary.model import Concept, Vocabulary, language_code
from photolore.words.languages import languages, name_of


def names_in(vocabulary: Vocabulary, language: str) -> list[str]:
    """By column: the concept's own name, else its sense's, else its English one, else its id."""
    code = language_code(language)
    return [_name(concept, code) for concept in vocabulary.concepts]


def check_language(language: str, vocabulary: Vocabulary) -> None:
    """Raise `UsageError` for a language in which no concept has a name."""
    known = {"en", *(code for concept in vocabulary.concepts for code in concept.names)}
    if any(concept.senses for concept in vocabulary.concepts):
        known.update(languages())
    if _without_region(language_code(language)) not in map(_without_region, known):
        raise UsageError(
            f"the vocabulary {vocabulary.name!r} has no names in {language[:40]!r};"
            f" it has {', '.join(sorted(known))}"
        )


def _name(concept: Concept, code: str) -> str:
    return (
        _own_name(concept, code)
        or _bundled_name(concept, _without_region(code))
        or _own_name(concept, "en")
        or concept.id.replace("_", " ")
    )


def _own_name(concept: Concept, code: str) -> str | None:
    """For `pt-br`, that comes first, then `pt`, then `pt-pt`."""
    names, language = concept.names, _without_region(code)
    kindred = (name for other, name in names.items() if _without_region(other) == language)
    return names.get(code) or names.get(language) or next(kindred, None)


def _bundled_name(concept: Concept, language: str) -> str | None:
    key = (*concept.senses, *concept.aliases, concept.id)[0]
    if shown := _shown_names().get(key, {}).get(language):
        return shown
    return name_of(key, language) if concept.senses else None


@cache
def _shown_names() -> dict[str, dict[str, str]]:
    import yaml

    return yaml.safe_load(Path(__file__).with_name("shown_names.yaml").read_bytes())


def _without_region(code: str) -> str:
    return code.partition("-")[0]
