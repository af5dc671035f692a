"""Photos' ids on the command line."""

import sys
from collections.abc import Sequence

import click

from photolore.cli.options import Decorator


def ids_argument(*, required: bool = False) -> Decorator:
    metavar = "ID..." if required else "[ID]..."
    return click.argument("ids", nargs=-1, required=required, metavar=metavar)


def read_ids(given: Sequence[str]) -> list[str]:
    """Each id once. A dash stands for the lines of standard input."""
    ids = [one for one in given if one != "-"]
    if "-" in given:
        lines = sys.stdin.buffer.read().decode("utf-8-sig", "replace").split("\n")
        ids += filter(None, map(str.strip, lines))
    return list(dict.fromkeys(ids))
