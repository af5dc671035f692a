"""Teaches a state directly, with no Kafka between."""

from collections.abc import Sequence
from functools import partial

from photolore.errors import UsageError, VocabularyError
from photolore.learning.dataset import photo_digest
from photolore.learning.facts import Forget, ForgetBatch, Held, NewVocabulary, settle
from photolore.settings import DEFAULT_VOCABULARY
from photolore.state.store import State
from photolore.vocabulary.evolution import successor
from photolore.vocabulary.loading import load_vocabulary
from photolore.vocabulary.model import Vocabulary


def resolve_vocabulary(remembered: Vocabulary | None, asked: Vocabulary | None) -> Vocabulary:
    """The vocabulary to work with: the one asked for, else the state's, else the default."""
    if asked is None and remembered is not None:
        return remembered
    return successor(remembered, asked or load_vocabulary(DEFAULT_VOCABULARY))


def adopt_vocabulary(state: State, asked: Vocabulary | None) -> Vocabulary:
    """Make a vocabulary the state's own. All that was learned is kept."""
    remembered = state.vocabulary
    vocabulary = resolve_vocabulary(remembered, asked)
    if vocabulary != remembered:
        check_related(state, vocabulary)
        state.apply([NewVocabulary(state.local_versions(1)[0], vocabulary)])
    return vocabulary


def check_related(state: State, vocabulary: Vocabulary) -> None:
    """A vocabulary for which nothing that was learned counts is a mistake."""
    remembered = state.vocabulary
    if remembered and state.summary.photos and set(remembered.keys).isdisjoint(vocabulary.keys):
        raise VocabularyError(
            f"the state {state.folder} was taught with {remembered.name!r}, which shares no"
            f" concept with {vocabulary.name!r}. Use another state, or name each renamed"
            " concept's old id under `formerly`"
        )


def forget_photos(state: State, ids: Sequence[str], *, erase: bool = False) -> list[str]:
    """Unlearn photos. Returns the ids that were not held."""
    digests = list(map(photo_digest, ids))
    sampled = set(state.sample.digests if erase else ())
    held = [
        digest in sampled or settle(facts) != Held()
        for digest, facts in zip(digests, state.facts_of(digests), strict=True)
    ]
    state.apply(map(partial(Forget, is_erasure=erase), state.local_versions(len(ids)), digests))
    return [photo_id for photo_id, was_held in zip(ids, held, strict=True) if not was_held]


def forget_batch(state: State, batch: str) -> None:
    """Take out a batch's labels, and bring back what they replaced."""
    if not batch:
        raise UsageError("name the batch to forget")
    state.apply([ForgetBatch(state.local_versions(1)[0], batch)])


def photos_in_batch(state: State, batch: str) -> int:
    return sum(
        any(getattr(fact, "batch", None) == batch for fact in facts)
        for facts in state.view().facts(mentioning=batch)
    )
