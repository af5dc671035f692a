"""The options that several commands share. Each is also a PHOTOLORE_* variable."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from photolore.methods import METHOD_MODULES
from photolore.settings import DEFAULT_IMAGE_MODEL, DEFAULT_METHOD, Settings

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def option(flag: str, *names: str, **attributes: Any) -> Decorator:
    """`click.option`, with the variable that goes with the flag."""
    variable = "PHOTOLORE_" + flag.split("/")[0].lstrip("-").replace("-", "_").upper()
    attributes.setdefault("show_default", True)
    return click.option(flag, *names, envvar=variable, show_envvar=True, **attributes)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def read_pairs(
    ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"write it as NAME=VALUE, not {pair!r}")
    return {name.strip(): value.strip() for name, value in (pair.split("=", 1) for pair in given)}


def read_thresholds(
    ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    pairs = read_pairs(
        ctx, parameter, tuple(pair if "=" in pair else f"*={pair}" for pair in given)
    )
    try:
        return {name: float(value) for name, value in pairs.items()}
    except ValueError as error:
        raise click.BadParameter(f"a score is a number such as 0.8 ({error})") from None


class Listed(click.types.StringParamType):
    # Concept names may hold spaces, which click would split a variable at.
    envvar_list_splitter = ","


state_option = option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    default="photolore-state",
    metavar="DIR",
    help="The folder that holds what was learned.",
)
vocabulary_option = option(
    "--vocabulary",
    metavar="NAME|FILE",
    help="everyday, mirflickr, imageclef2012, imageclef2011, or a file."
    " A state remembers its own; a new one starts with everyday.",
)
method_option = option(
    "--method",
    type=click.Choice(list(METHOD_MODULES)),
    default=DEFAULT_METHOD,
    help="How to annotate.",
)
image_options = together(
    option(
        "--images",
        metavar="ROOT",
        help="The folder or URL prefix below which photos' images lie. Without it, none is opened.",
    ),
    option(
        "--image-model",
        metavar="NAME|DIR",
        default=DEFAULT_IMAGE_MODEL,
        help="The image model, by its Hugging Face name or from a folder.",
    ),
)
set_option = option(
    "--set",
    "options",
    type=Listed(),
    multiple=True,
    callback=read_pairs,
    metavar="NAME=VALUE",
    help="Set a parameter of the method. May be repeated.",
)
threshold_options = together(
    option(
        "--threshold",
        "thresholds",
        type=Listed(),
        multiple=True,
        callback=read_thresholds,
        metavar="[CONCEPT=]SCORE",
        help="The score from which a concept, or every concept, is given. May be repeated.",
    ),
    option(
        "--precision",
        type=float,
        metavar="SHARE",
        help="Set the thresholds so that this share of each concept's annotations is right.",
    ),
)
_answer_options = together(
    threshold_options,
    option(
        "--deny",
        type=Listed(),
        multiple=True,
        metavar="CONCEPT",
        help="Never output this concept. May be repeated.",
    ),
    option("--all-scores", is_flag=True, help="List every concept, whatever its score."),
    option("--explain", is_flag=True, help="Add to each annotation what each stage did."),
    option("--language", metavar="CODE", help="Give each concept a name in this language, as fr."),
)


def settings_options(command: Command) -> Command:
    """Add the options that shape annotations, and pass them on as one `settings`."""

    @wraps(command)
    def with_settings(**given: Any) -> Any:
        names = given.keys() & Settings.__struct_fields__
        settings = Settings(**{name: given.pop(name) for name in names})
        return command(settings=settings, **given)

    return together(method_option, set_option, image_options, _answer_options)(with_settings)


def _open_map(ctx: click.Context, parameter: click.Parameter, given: str | None) -> object:
    if given is None:
        return None
    from photolore.events.mapping import EventMap

    return EventMap(given)


map_option = option(
    "--map",
    "event_map",
    callback=_open_map,
    metavar="FILE|PRESET",
    help="Says where events of another shape have their fields. The presets are debezium, flickr"
    " and label-studio.",
)
encoding_option = option(
    "--encoding",
    metavar="NAME",
    help="The encoding of text files of photos, such as cp1252 or utf-16, and of old IPTC"
    " keywords. By default UTF-8.",
)
files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")
