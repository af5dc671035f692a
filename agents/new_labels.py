"""Picks the labels that say something new, as only those can show how well the model predicts."""

from collections.abc import Sequence

from msgspec.structs import replace

from photolore.learning.facts import Label, digest_of, settle
from photolore.state.store import State

_MOST_PER_BATCH = 200


class NewLabels:
    """Make it before a batch of labels is written to the state, and call `kept` after."""

    def __init__(self, state: State, labels: Sequence[Label]) -> None:
        self._state = state
        spread = labels[:: len(labels) // _MOST_PER_BATCH + 1]
        picked = {digest_of(label): label for label in spread}
        self._new: dict[bytes, Label] = {}
        for (digest, label), facts in zip(picked.items(), state.facts_of(picked), strict=True):
            held = settle(facts).labeled
            if held is None:
                self._new[digest] = label
            elif not held.judged and label.concepts is None:
                answered = dict(held.verdicts)
                if verdicts := tuple(one for one in label.verdicts if one[0] not in answered):
                    self._new[digest] = replace(label, verdicts=verdicts)

    def kept(self) -> list[Label]:
        """Without the replays of labels that had been forgotten."""
        held = self._state.facts_of(self._new)
        return [
            label
            for label, facts in zip(self._new.values(), held, strict=True)
            if any(fact.version == label.version for fact in facts)
        ]
