"""Carries what was learned from one version of a vocabulary to the next."""

from itertools import count

from msgspec.structs import replace

from photolore.errors import VocabularyError
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import spelling_of


def successor(old: Vocabulary | None, new: Vocabulary) -> Vocabulary:
    """`new`, with each concept that `old` had, by URI, id or former id, keeping its key."""
    unclaimed = {spelling_of(concept.id): concept for concept in old.concepts} if old else {}
    old_names = set(unclaimed)
    forebears: dict[str, Concept] = {}
    # URIs and renames claim first, as the name that they free may go to a new concept.
    name_of_uri = {concept.uri: name for name, concept in unclaimed.items() if concept.uri}
    for concept in new.concepts:
        if concept.uri in name_of_uri:
            forebears[concept.id] = unclaimed.pop(name_of_uri.pop(concept.uri))
    others = [concept for concept in new.concepts if concept.id not in forebears]
    for concept in others:
        former = [name for name in map(spelling_of, concept.formerly) if name in unclaimed]
        if former and spelling_of(concept.id) not in old_names:
            forebears[concept.id] = unclaimed.pop(former[-1])
    for concept in others:
        if spelling_of(concept.id) in unclaimed:
            forebears[concept.id] = unclaimed.pop(spelling_of(concept.id))

    for concept in new.concepts:
        for name in concept.formerly:
            if spelling_of(name) in unclaimed:
                raise VocabularyError(
                    f"{concept.id!r} would inherit the labels of both"
                    f" {forebears[concept.id].id!r} and {name!r}, and concepts cannot be merged."
                    f" Keep both, with {concept.id!r} as a new, `broader` one"
                )

    taken = {forebear.key or forebear.id for forebear in forebears.values()}
    concepts = []
    for concept in new.concepts:
        formerly = concept.formerly
        if forebear := forebears.get(concept.id):
            key = forebear.key or forebear.id
            is_relabeled = concept.uri and spelling_of(forebear.id) != spelling_of(concept.id)
            renamed = (forebear.id,) if is_relabeled else ()
            formerly = tuple(dict.fromkeys((*forebear.formerly, *renamed, *formerly)))
        else:
            key = _free_key(concept.key or (*formerly, concept.id)[0], taken)
            taken.add(key)
        concepts.append(replace(concept, key="" if key == concept.id else key, formerly=formerly))
    return Vocabulary(new.name, tuple(concepts), new.exclusive)


def _free_key(wanted: str, taken: set[str]) -> str:
    numbered = (f"{wanted}~{number}" for number in count(2))
    return wanted if wanted not in taken else next(key for key in numbered if key not in taken)
