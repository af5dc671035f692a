"""How a starting worker's options meet its group's settings, and how those are changed."""

import logging
from itertools import takewhile

from msgspec.structs import asdict, replace

from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.errors import UsageError
from photolore.settings import Settings
from photolore.streams.group import Group

_DEFAULTS = asdict(GroupSettings())
log = logging.getLogger(__name__)


async def offer_settings(group: Group, own: Settings) -> None:
    """The first worker gives the group its settings."""
    while group.revisions[-1].settings is None and group.revisions[-1].method == own.method:
        await group.propose(settings=GroupSettings.of(own))


def new_flags(group: Group, own: Settings) -> str:
    """A worker's options that the group has never had under its method."""
    since = takewhile(lambda one: one.method == own.method, reversed(group.revisions))
    known = {flag for one in since if one.settings for flag in one.settings.flags()}
    return " ".join(flag for flag in GroupSettings.of(own).flags() if flag not in known)


async def check_agreement(group: Group, own: Settings, *, change_group: bool) -> None:
    """An option that the group once had is taken for a restart, and gives way to later changes."""
    asked, now = GroupSettings.of(own), group.revisions[-1].settings
    assert now is not None
    if new := new_flags(group, own):
        if not change_group:
            raise UsageError(
                f"the group runs with {now.in_words()}, and this worker asks for {new}. Leave that"
                " out to follow the group, or change all workers at once with `photolore settings"
                f" set --broker HOST:PORT {new}`"
            )
        given = {name: one for name, one in asdict(asked).items() if one != _DEFAULTS[name]}
        await change(group, SettingsChange.read(given))
    elif outdated := " ".join(flag for flag in asked.flags() if flag not in now.flags()):
        log.warning(
            "%s is ignored, as the group's settings were since changed to %s. To bring it back, use"
            " `photolore settings set`",
            *(outdated, now.in_words()),
        )


async def change(group: Group, asked: SettingsChange) -> GroupSettings:
    """Of two changes at one moment, the later is made on top of the earlier."""
    await group.sync()
    while True:
        now = group.revisions[-1] if group.revisions else None
        if now is None or now.settings is None or now.method is None:
            raise UsageError(
                "the group has no settings yet, as no worker of this release has joined it. Check"
                " --prefix, or give the settings to its first worker as options"
            )
        changed = asked.applied_to(now.settings, now.method, now.vocabulary)
        if changed == now.settings:
            return changed
        await group.propose(settings=changed)


def followed(group: Group, own: Settings) -> Settings:
    """A worker that waits to be replaced, after a change of method, keeps that method's own."""
    now = group.revisions[-1]
    if now.settings is None:
        return own
    if now.method != own.method:
        return replace(now.settings.over(own), options=own.options, precision=own.precision)
    return now.settings.over(own)
