"""What the web side needs of a running worker, whether it is embedded or on Kafka."""

from collections.abc import Sequence, Set
from typing import Any, Literal, Protocol

from photolore.annotating.drift import Drift
from photolore.annotating.group_settings import GroupSettings, SettingsChange
from photolore.annotating.hands import Hand, Hands
from photolore.annotating.pipeline import Pipeline
from photolore.annotating.rendering import Annotations
from photolore.events import Photo, Rejection
from photolore.learning.facts import Label
from photolore.state.store import State


class Observer:
    """Is told what a worker does, a batch at a time, on its event loop. It must return at once."""

    def annotated(self, photos: Sequence[Photo], annotations: Annotations, seconds: float) -> None:
        """Uploads were annotated and published. The oldest had been sent `seconds` before."""

    def withdrawn(self, ids: Sequence[str]) -> None:
        """Uploads were withdrawn."""

    def erased(self, digests: Set[bytes]) -> None:
        """Photos were erased, through any worker. All that is known of them is `photo_digest`."""

    def rejected(self, rejections: Sequence[Rejection]) -> None:
        """Events were rejected."""

    def learned(self, labels: Sequence[Label], new: Sequence[Label], pipeline: Pipeline) -> None:
        """Labels were learned. `new` are some that tell what `pipeline` was never told."""


class Service(Protocol):
    """A running worker. Its coroutines raise `PhotoloreError` when they cannot do their job."""

    observers: list[Observer]
    state: State
    """To read, never to write."""

    @property
    def hands(self) -> Hands:
        """The questions that are out with reviewers, as of the last `synced` or `hold`."""

    @property
    def pipeline(self) -> Pipeline | None:
        """The pipeline now answering. None until the worker is ready."""

    @property
    def drift(self) -> Drift:
        """How often the model gives each concept, and where that moved sharply."""

    def status(self) -> dict[str, Any]:
        """The fields of `Status`, plus `model_fingerprint`, `model` and `ready`."""

    def lag(self) -> dict[str, int]:
        """Events waiting for this worker, by topic."""

    async def learn(self, events: Sequence[bytes], *, reference: bool = False) -> list[Rejection]:
        """Learn JSON events, and return once the good ones are durable.

        A rejection's `source.line` is its event's position, from 1.
        """

    async def forget(self, ids: Sequence[str]) -> None:
        """Unlearn photos, durably."""

    async def erase(self, ids: Sequence[str]) -> None:
        """Withdraw and forget photos, durably, and have every worker remove its copies."""

    async def compact(self) -> None:
        """Return once nothing that was forgotten or erased so far is in this worker's folder."""

    async def forget_batch(self, batch: str) -> None:
        """Forget a batch of labels, durably."""

    async def publish(self, events: Sequence[bytes], kind: Literal["unlabeled"]) -> list[Rejection]:
        """Put JSON events on the stream of uploads, and reject the bad ones as `learn` does."""

    async def withdraw(self, ids: Sequence[str]) -> None:
        """Withdraw uploads."""

    async def change_settings(self, change: SettingsChange) -> GroupSettings:
        """Change the group's settings, durably, and return them all."""

    async def reannotate(self, ids: Sequence[str] | None) -> int:
        """Have these uploads, or all, annotated again with the labels that are durable now.

        Returns how many are current. Without Kafka nothing was published, so it is none.
        """

    def prepare_reannotating(self) -> None:
        """Begin now what would make the first `reannotate` slow."""

    async def hold(self, hand: Hand) -> None:
        """Tell the group of a reviewer's questions."""

    async def synced(self) -> None:
        """Return once `state` and `hands` reflect all that was durable when this was called."""

    async def refreshed(self) -> None:
        """Return once `pipeline` reflects all that was durable when this was called."""
