"""The command line. Commands import what they need when they run, so that it starts at once."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from photolore import check_platform
from photolore.errors import PhotoloreError, UsageError

# Command, and the module of this package that defines it, in the order that help lists them.
COMMANDS = {
    "demo": "demo",
    "learn": "teaching",
    "annotate": "annotating",
    "explain": "annotating",
    "forget": "teaching",
    "erase": "erasing",
    "status": "upkeep",
    "evaluate": "evaluate",
    "audit": "audit",
    "vocabulary": "vocabulary",
    "serve": "serve",
    "settings": "group_settings",
    "broker": "broker",
    "preview": "preview",
    "publish": "topics",
    "withdraw": "erasing",
    "watch": "topics",
    "rejections": "topics",
    "reannotate": "topics",
    "export": "upkeep",
    "snapshot": "upkeep",
    "restore": "upkeep",
    "compact": "upkeep",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"photolore.cli.{COMMANDS[cmd_name]}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            check_platform()
            return super().invoke(ctx)
        except PhotoloreError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
        except OSError as error:
            place = error.filename or "input or output"
            click.echo(f"Error: {place}: {error.strerror or error}", err=True)
            sys.exit(1)


@click.group("photolore", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="photolore")
def main() -> None:
    """Annotate photos with concepts, from their tags and pixels. Start with `photolore demo`."""
    # Our matrix products are small, and OpenBLAS's idle threads spin on the cores that Kafka,
    # images and other workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Each image already has a thread of its own.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
