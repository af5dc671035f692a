"""Writes settings.md from the commands' options and the methods' parameters."""

import inspect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import msgspec

from photolore.cli import main
from photolore.methods import METHOD_MODULES, find_method

PAGE = Path(__file__).with_name("settings.md")
_INTRODUCTION = """\
# Settings

This page is generated from the code by `python docs/generate.py`.

An option on the command line outranks its variable. In a variable, a switch is `1` or `0`, and
the values of an option that may be repeated have commas between them.
"""
_PARAMETERS = """\
## Parameters of the methods

Set them with `--set NAME=VALUE`, or in Python with `options={"NAME": VALUE}`.
"""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}

Row = tuple[str, ...]


def page() -> str:
    commands = dict(_commands(click.Context(main, info_name="photolore")))
    options = {name: list(_options(context)) for name, context in commands.items()}
    shared = _shared(row for rows in options.values() for row in rows)
    heads = ("Option", "Variable", "Default", "Meaning")
    parts = [_INTRODUCTION, "## Options that commands share\n", _table(heads, shared)]
    parts.append("## Commands\n")
    for name, context in commands.items():
        command = context.command
        usage = " ".join([name, *command.collect_usage_pieces(context)])
        summary = " ".join(inspect.cleandoc(command.help or "").split("\n\n")[0].split())
        parts.append(f"### {name.removeprefix('photolore ')}\n\n`{usage}`\n\n{summary}\n")
        if own := [row for row in options[name] if row not in shared]:
            parts.append(_table(heads, own))
        if flags := [_flag(row) for row in options[name] if row in shared]:
            parts.append(f"Shared options: {', '.join(map(_code, flags))}.\n")
    parts.append(_PARAMETERS)
    for name in METHOD_MODULES:
        rows = _parameters(find_method(name).options)
        parts += [f"### {name}\n", _table(("Parameter", "Values", "Default", "Meaning"), rows)]
    return "\n".join(parts)


def _shared(rows: Iterable[Row]) -> list[Row]:
    """The options of three commands or more. Of a flag with several meanings, the commonest."""
    counts = Counter(rows)
    usual = {_flag(row): row for row, _ in reversed(counts.most_common())}
    return [row for row in counts if counts[row] >= 3 and usual[_flag(row)] == row]


def _flag(row: Row) -> str:
    return row[0].strip("`").split()[0]


def _commands(context: click.Context) -> Iterator[tuple[str, click.Context]]:
    command = context.command
    if not isinstance(command, click.Group):
        yield context.command_path, context
        return
    for name in command.list_commands(context):
        child = command.get_command(context, name)
        if child and not child.hidden:
            yield from _commands(click.Context(child, context, name))


def _options(context: click.Context) -> Iterator[Row]:
    for option in context.command.params:
        if isinstance(option, click.Option) and not option.hidden:
            flags = " / ".join([*option.opts, *option.secondary_opts])
            value = option.make_metavar(context).removesuffix(" RANGE")
            usage = flags if option.is_flag else f"{flags} {value}"
            default = option.to_info_dict()["default"]
            if isinstance(option.show_default, str):
                shown = option.show_default
            elif option.is_flag:
                shown = "on" if default else "off"
            else:
                values = default if isinstance(default, tuple | list) else [default]
                shown = ", ".join(_code(value) for value in values if value not in (None, ""))
            yield _code(usage), _code(option.envvar or ""), shown, option.help or ""


def _parameters(options: type[msgspec.Struct]) -> Iterator[Row]:
    fields = msgspec.json.schema(options)["$defs"][options.__name__]["properties"]
    for name, field in fields.items():
        default = msgspec.json.encode(field["default"]).decode().strip('"')
        yield _code(name), _values(field), _code(default), field["description"]


def _values(field: dict[str, Any]) -> str:
    if "anyOf" in field:
        return " or ".join(map(_values, field["anyOf"]))
    if "enum" in field:
        return ", ".join(map(_code, field["enum"]))
    bounds = [f"{sign} {field[key]:,.10g}" for key, sign in _BOUNDS.items() if key in field]
    return ", ".join([field["type"], *bounds])


def _code(value: object) -> str:
    return f"`{value}`" if value != "" else ""


def _table(heads: Sequence[str], rows: Iterable[Row]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
