"""Decides whether a state can go on following Kafka from where it stopped."""

import logging
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass

from photolore.errors import UsageError
from photolore.state.store import SET_ASIDE, State

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rebuild:
    """A state must start from nothing."""

    reason: str = ""
    set_aside: bool = False
    """Kafka may no longer have what the state holds."""

    def begin(self, state: State, stream: str) -> None:
        if self.set_aside and (state.summary.photos or state.summary.references):
            # The states set aside earlier must hear of the erasures that this one is to lose.
            if state.summary.forgotten_at:
                state.compact()
            aside = state.folder / f"{SET_ASIDE}{time.strftime('%Y%m%d-%H%M%S')}"
            # Half a copy is no state, so no erasure would reach it. The next attempt removes it.
            pending = state.folder / "copying"
            shutil.rmtree(pending, ignore_errors=True)
            state.copy_to(pending)
            pending.rename(aside)
            log.warning(
                "%s, so the state is rebuilt from Kafka. What it held is kept in %s: send it again"
                " with `photolore export --state %s | photolore publish - --broker HOST:PORT`,"
                " or delete it",
                *(self.reason, aside, aside),
            )
        elif self.reason:
            log.warning("%s, so the state is rebuilt from Kafka", self.reason)
        state.clear()
        state.follow(stream)


def refuse_local_photos(state: State) -> None:
    held = state.summary
    if held.stream is None and (held.photos or held.references):
        raise UsageError(
            f"the state {state.folder} holds {held.photos + held.references:,} photos that Kafka"
            " never saw, and was not changed. Give the worker an empty folder with --state, and"
            f" send them with `photolore export --state {state.folder} | photolore publish -"
            " --broker HOST:PORT`"
        )


def rebuild_needed(
    state: State, stream: str, ends: Mapping[int, int], tombstone_seconds: float
) -> Rebuild | None:
    """None if the state can go on. `ends` are the offsets of one that has read everything."""
    held = state.summary
    if held.stream is None:
        return Rebuild()
    if held.stream != stream:
        return Rebuild("the topics were recreated, or are another group's", set_aside=True)
    if any(offset > ends.get(partition, 0) for partition, offset in held.offsets.items()):
        return Rebuild("Kafka has lost events that this worker had read", set_aside=True)
    if held.offsets and held.offsets != ends and time.time() - held.followed_at > tombstone_seconds:
        return Rebuild("this worker was away for longer than Kafka keeps tombstones")
    return None
