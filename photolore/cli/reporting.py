"""What commands tell the user on standard error."""

import sys
from collections.abc import Iterable

import click

from photolore.system.terminal import counted

_PROBLEMS_SHOWN = 50


def say(message: str) -> None:
    click.echo(message, err=True)


class Problems:
    """Shows the first problems of a run, counts the rest, and sets the exit status."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, problems: Iterable[object]) -> None:
        for problem in problems:
            self.count += 1
            if self.count <= _PROBLEMS_SHOWN:
                say(str(problem))

    def finish(self) -> None:
        if self.count > _PROBLEMS_SHOWN:
            say(f"... and {counted(self.count - _PROBLEMS_SHOWN, 'more problem')}")
        if self.count:
            sys.exit(1)
