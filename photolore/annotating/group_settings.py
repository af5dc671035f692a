"""The settings that all workers of a group share, and that change with no restart."""

import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from photolore.annotating.pipeline import check_settings, read_options
from photolore.errors import UsageError
from photolore.methods import find_method
from photolore.settings import DEFAULT_SAMPLE, Settings
from photolore.vocabulary.model import Vocabulary


class GroupSettings(Struct, frozen=True):
    """The settings that change answers. They mean what the options of `serve` do."""

    thresholds: dict[str, float] = {}
    precision: float | None = None
    deny: tuple[str, ...] = ()
    options: dict[str, Any] = {}
    sample: int = DEFAULT_SAMPLE

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """In one spelling, so that `--set max-terms=5` equals `{"max_terms": 5}`."""
        options = msgspec.to_builtins(read_options(find_method(settings.method), settings.options))
        names = sorted(name.replace("-", "_") for name in settings.options)
        return cls(
            {name: float(score) for name, score in sorted(settings.thresholds.items())},
            settings.precision,
            tuple(sorted(set(settings.deny))),
            {name: options[name] for name in names},
            settings.sample,
        )

    def over(self, settings: Settings) -> Settings:
        """A worker's settings, with these in the place of its own."""
        return replace(settings, **asdict(self))

    def flags(self) -> list[str]:
        """As options of a command, one for each thing that is set."""
        pairs = [
            *(("threshold", f"{name}={score}") for name, score in self.thresholds.items()),
            *([("precision", str(self.precision))] if self.precision else []),
            *(("deny", name) for name in self.deny),
            *(("set", f"{name}={_as_typed(value)}") for name, value in self.options.items()),
            *([("sample", str(self.sample))] if self.sample != DEFAULT_SAMPLE else []),
        ]
        return [f"--{flag} {shlex.quote(value.removeprefix('*='))}" for flag, value in pairs]

    def in_words(self) -> str:
        return " ".join(self.flags()) or "the defaults"

    def renamed(self, old: Vocabulary, new: Vocabulary) -> Self:
        """A concept keeps its threshold and its denial under a new id."""
        columns = new.column_of_key
        pairs = zip(old.ids, old.keys, strict=True)
        now = {name: new.ids[columns[key]] for name, key in pairs if key in columns}
        thresholds = {now.get(name, name): score for name, score in self.thresholds.items()}
        deny = tuple(now.get(name, name) for name in self.deny)
        return replace(self, thresholds=thresholds, deny=deny)


class SettingsChange(Struct, frozen=True, forbid_unknown_fields=True):
    """What to change. All that it does not name stays, and null brings back a default."""

    thresholds: dict[str, Annotated[float, Meta(ge=0, le=1)] | None] = {}
    precision: Annotated[float, Meta(gt=0, lt=1)] | UnsetType | None = UNSET
    deny: tuple[str, ...] = ()
    """Concepts to add to the denied ones."""
    allow: tuple[str, ...] = ()
    """Concepts to take off them."""
    options: dict[str, Any] = {}
    sample: Annotated[int, Meta(ge=0, le=1_000_000_000)] | UnsetType | None = UNSET

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return msgspec.convert(fields, cls)
        except msgspec.ValidationError as error:
            raise UsageError(f"a setting is wrong: {error}") from None

    def applied_to(self, now: GroupSettings, method: str, vocabulary: Vocabulary) -> GroupSettings:
        """Raises `UsageError` for a change that a worker could not run with."""
        for name in set(self.deny).intersection(self.allow):
            raise UsageError(f"{name!r} is both denied and allowed")
        options = {name.replace("-", "_"): value for name, value in self.options.items()}
        sample = now.sample if self.sample is UNSET else self.sample
        changed = Settings(
            method=method,
            thresholds=_merged(now.thresholds, self.thresholds),
            precision=now.precision if self.precision is UNSET else self.precision,
            deny=tuple({*now.deny, *self.deny}.difference(self.allow)),
            options=_merged(now.options, options),
            sample=DEFAULT_SAMPLE if sample is None else sample,
        )
        # Those already set may name a concept that the vocabulary has since lost.
        named = {*self.thresholds, *self.deny, *self.allow} - {*now.thresholds, *now.deny}
        check_settings(replace(changed, thresholds={}, deny=tuple(named)), vocabulary)
        return GroupSettings.of(changed)


def _merged(now: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**now, **changes}.items() if value is not None}


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
