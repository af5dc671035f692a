"""Turns the text of a YAML vocabulary into concepts."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import yaml
from msgspec.structs import replace
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from photolore.vocabulary.model import Concept, Vocabulary, language_code, name_fields
from photolore.vocabulary.source import Mistake, Source, nearest, spelling_of

MOST_REPEATED_CHARACTERS = 1_000_000
# The base loader leaves every scalar as text, so that `no` and `2019` can be ids.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TOP_KEYS = ("name", "concepts", "exclusive")
_CONCEPT_KEYS = tuple(key for key in Concept.__struct_fields__ if key != "other_names")
_LIST_KEYS = ("aliases", "synonyms", "related", "senses", "broader", "formerly")
_WORD_KEYS = ("aliases", "synonyms", "related", "senses")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*")


def parse_yaml(text: str, name: str) -> Source:
    try:
        root = yaml.compose(text, _LOADER)
    except yaml.YAMLError as error:
        return Source(Vocabulary(name, ()), {}, [_syntax_mistake(error, text)])
    if root and (node := _first_past(root, len(text) + MOST_REPEATED_CHARACTERS)):
        told = (
            f"YAML aliases (*name) repeat this and others past the limit of"
            f" {MOST_REPEATED_CHARACTERS:,} characters; give shared words to one broader concept"
        )
        return Source(Vocabulary(name, ()), {}, [Mistake(node.start_mark.line + 1, told)])
    return _Reader().read(root, name)


def _first_past(root: Node, limit: int) -> Node | None:
    """The node at which the document, with its aliases written out, outgrows `limit`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if (limit := limit - len(node.value)) < 0:
            return node
        if isinstance(node, SequenceNode):
            waiting += node.value
        elif isinstance(node, MappingNode):
            waiting += chain.from_iterable(node.value)
    return None


def _syntax_mistake(error: yaml.YAMLError, text: str) -> Mistake:
    if not isinstance(error, yaml.MarkedYAMLError) or not error.problem_mark:
        return Mistake(0, f"this is not YAML ({' '.join(str(error).split())})")
    line = error.problem_mark.line + 1
    began = error.context_mark.line + 1 if error.context_mark else line
    since = f" {error.context} from line {began}" if began != line else ""
    written = "".join(text.split("\n")[line - 1 : line])
    fix = "check the indentation, brackets and quotes"
    if "\t" in written:
        fix = "indent with spaces, not tabs"
    elif written.startswith("```"):
        fix = "remove the ``` lines"
    return Mistake(line, f"this is not YAML ({error.problem}{since}); {fix}")


class _Reader:
    """Walks YAML nodes, and goes on after a mistake so that all of them can be listed."""

    def __init__(self) -> None:
        self.concepts: list[Concept] = []
        self.lines: dict[tuple[int, str], int] = {}
        self.mistakes: list[Mistake] = []

    def read(self, root: Node | None, name: str) -> Source:
        top = {"concepts": root} if root else {}
        if isinstance(root, MappingNode) and _has_sections(root):
            top = self._fields(root, _TOP_KEYS)
        if "concepts" in top:
            self._concepts(top["concepts"])
        groups = tuple(self._groups(top["exclusive"])) if "exclusive" in top else ()
        name = (self._text(top["name"], "name") if "name" in top else "") or name
        vocabulary = _with_exact_references(Vocabulary(name, tuple(self.concepts), groups))
        return Source(vocabulary, self.lines, self.mistakes)

    def _concepts(self, node: Node) -> None:
        if isinstance(node, MappingNode):
            for name, body in node.value:
                self._concept(name, body)
        elif isinstance(node, SequenceNode):
            for item in node.value:
                self._listed_concept(item)
        elif node.value:
            self._wrong(node, "expected a list; start each line with '- ', or save it as .txt")

    def _listed_concept(self, item: Node) -> None:
        if not isinstance(item, MappingNode):
            if item.value:
                self._concept(item, None)
        elif len(item.value) == 1 and _key(item.value[0][0]) != "id":
            self._concept(*item.value[0])
        else:
            self._concept(None, item)

    def _concept(self, name: Node | None, body: Node | None) -> None:
        fields: dict[str, Node] = {}
        if isinstance(body, MappingNode):
            fields = self._fields(body, _CONCEPT_KEYS)
        elif body and not _is_empty(body):  # `dog: [puppy, hound]`
            fields = {"synonyms": body}
        if name and "id" in fields and fields["id"].value != name.value:
            self._wrong(fields["id"], "this concept is already named by its heading; remove 'id'")
        if name:
            fields["id"] = name
        elif body and "id" not in fields:
            self._wrong(
                body, "this concept has no 'id'; add one, or indent its keys under its name"
            )
            return
        values = {key: self._value(key, node) for key, node in fields.items()}
        for key, node in fields.items():
            self.lines[len(self.concepts), key] = node.start_mark.line + 1
        self.concepts.append(Concept(**values | name_fields(values.get("names", {}))))

    def _value(self, key: str, node: Node) -> Any:
        if key == "senses":
            return tuple(sense.lower().replace(" ", "_") for sense in self._texts(node, key))
        if key in _LIST_KEYS:
            return self._texts(node, key)
        if key == "names":
            return self._names(node)
        text = self._text(node, key)
        if key == "cue":
            return spelling_of(text).replace(" ", "_")
        if key not in ("abstract", "grouping"):
            return text
        if text.lower() not in _TRUTH:
            self._wrong(node, f"{key!r} is true or false, not {text!r}")
        return _TRUTH.get(text.lower(), False)

    def _names(self, node: Node) -> dict[str, tuple[str, ...]]:
        if not isinstance(node, MappingNode):
            self._wrong(node, "'names' are given by language, as in {fr: chien, de: [Hund, Rüde]}")
            return {}
        names: dict[str, tuple[str, ...]] = {}
        for key_node, value in node.value:
            code = language_code(_key(key_node))
            if not _LANGUAGE.fullmatch(code):
                self._wrong(key_node, f"{code!r} is no language code, such as fr or pt-BR")
            elif code in names:
                self._wrong(key_node, f"{code!r} is given twice; join the two in a list")
            elif not _is_empty(value):
                names[code] = self._texts(value, "names")
        return names

    def _groups(self, node: Node) -> Iterator[tuple[str, ...]]:
        groups = [node]
        if isinstance(node, MappingNode):  # named groups
            groups = [group for _, group in node.value]
        elif isinstance(node, SequenceNode) and any(
            not isinstance(item, ScalarNode) or "," in item.value for item in node.value
        ):
            groups = node.value
        for position, group in enumerate(groups):
            self.lines[position, "exclusive"] = group.start_mark.line + 1
            yield self._texts(group, "exclusive")

    def _fields(self, node: MappingNode, known: tuple[str, ...]) -> dict[str, Node]:
        fields: dict[str, Node] = {}
        for key_node, value in node.value:
            key = _key(key_node)
            if key not in known:
                self._wrong(key_node, f"unknown key {key!r}{nearest(key, known)}")
            elif key in fields:
                self._wrong(key_node, f"{key!r} is given twice; join the two")
            elif key == "id" or not _is_empty(value):
                fields[key] = value
        return fields

    def _texts(self, node: Node, key: str) -> tuple[str, ...]:
        if isinstance(node, SequenceNode):
            texts = [self._text(item, key) for item in node.value]
        elif isinstance(node, MappingNode):
            texts = []
            self._wrong(node, f"{key!r} takes a list, such as [one, two]")
        else:
            # An id may hold a comma, but only in quotes.
            several = key in _WORD_KEYS or _is_unquoted(node)
            texts = node.value.split(",") if several else [node.value]
        return tuple(dict.fromkeys(filter(None, map(str.strip, texts))))

    def _text(self, node: Node, key: str) -> str:
        if isinstance(node, ScalarNode):
            return node.value.strip()
        self._wrong(node, f"expected plain text for {key!r}; quote it if it holds ': ' or brackets")
        return ""

    def _wrong(self, node: Node, text: str) -> None:
        self.mistakes.append(Mistake(node.start_mark.line + 1, text))


def _with_exact_references(vocabulary: Vocabulary) -> Vocabulary:
    """`broader: Plant life` means `plant_life`, as it does in a label."""
    id_of = {spelling_of(name): name for name in vocabulary.ids}

    def exact(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id_of.get(spelling_of(name), name) for name in names))

    concepts = (replace(concept, broader=exact(concept.broader)) for concept in vocabulary.concepts)
    return Vocabulary(vocabulary.name, tuple(concepts), tuple(map(exact, vocabulary.exclusive)))


def _is_empty(node: Node) -> bool:
    return not node.value or (_is_unquoted(node) and node.value in ("~", "null"))


def _is_unquoted(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style


def _key(node: Node) -> str:
    return node.value.strip().lower() if isinstance(node, ScalarNode) else ""


def _has_sections(root: MappingNode) -> bool:
    """Whether the top keys are `concepts` and its like, and not the concepts' own ids."""
    return any(
        _key(key) in ("concept", "concepts", "exclusive", "name") and value.value
        for key, value in root.value
    ) or any(_key(key) == "concepts" for key, _ in root.value)
