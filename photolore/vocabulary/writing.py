"""Writes a vocabulary as YAML that reads back the same."""

from typing import Any

import msgspec
import yaml

from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import alias_of


class _Dumper(yaml.SafeDumper):
    """Keys a line each, and lists of words on one line."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


class _Names(dict[str, str | tuple[str, ...]]):
    """By language: a name, or a list that begins with the one to show."""


_TAG = "tag:yaml.org,2002:"
_Dumper.add_representer(tuple, lambda out, words: out.represent_sequence(_TAG + "seq", words, True))
_Dumper.add_representer(_Names, lambda out, names: out.represent_mapping(_TAG + "map", names, True))
_Dumper.add_representer(type(None), lambda out, _: out.represent_scalar(_TAG + "null", ""))


def as_yaml(vocabulary: Vocabulary) -> str:
    document: dict[str, Any] = {"name": vocabulary.name}
    if vocabulary.exclusive:
        document["exclusive"] = list(vocabulary.exclusive)
    document["concepts"] = {concept.id: _fields(concept) or None for concept in vocabulary.concepts}
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=90)


def _fields(concept: Concept) -> dict[str, Any]:
    fields = msgspec.to_builtins(concept)
    del fields["id"]
    if concept.aliases == (alias_of(concept.id),):
        del fields["aliases"]
    others = fields.pop("other_names", {})
    if concept.names:
        fields["names"] = _Names(
            (code, (name, *others[code]) if code in others else name)
            for code, name in concept.names.items()
        )
    return fields
