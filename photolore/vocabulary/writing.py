"""Writes a vocabulary as YAML that reads back the same."""

from typing import Any

import msgspec
import yaml

from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import alias_of


class _Names(dict[str, str | tuple[str, ...]]):
    """By language: a name, or a list that begins with the one to show."""


class _Dumper(yaml.SafeDumper):
    """Keys a line each, and lists of words on one line."""

    def represent_words(self, words: tuple[str, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", words, flow_style=True)

    def represent_names(self, names: _Names) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", names, flow_style=True)

    def represent_nothing(self, _: None) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:null", "")

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(tuple, _Dumper.represent_words)
_Dumper.add_representer(_Names, _Dumper.represent_names)
_Dumper.add_representer(type(None), _Dumper.represent_nothing)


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
