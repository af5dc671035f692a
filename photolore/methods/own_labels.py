"""Puts a photo's own list and verdicts into its annotation.

They are looked up as each annotation is written, so they need no fit, and no copy in the second
process. `Pipeline.score` never has them, and so neither has anything that measures accuracy.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from photolore.events import Photo, Stage
from photolore.learning.examples import Example, label_matrices
from photolore.methods.base import Scores
from photolore.methods.postprocessing import PostProcessing, settle_exclusive, with_broader
from photolore.vocabulary.model import Vocabulary
from photolore.words.reading import TagReader
from photolore.words.spelling import normalise
from photolore.words.text import text_terms

SOURCES = ("label", "verdict")
_NAMES_FROM = 0.5


class LabelLookup(Protocol):
    """The labels that are held now."""

    def of(self, ids: Sequence[str]) -> dict[int, Example]:
        """By position, those of the photos that have any."""

    @property
    def judged_sets(self) -> Mapping[str, Sequence[str]]: ...


def apply_labels(
    scores: Scores,
    examples: Sequence[Example],
    judged_sets: Mapping[str, Sequence[str]],
    post: PostProcessing,
    first_source: int,
) -> None:
    """Overrule each row of `scores` with its example. `SOURCES` count from `first_source`."""
    vocabulary, given = post.vocabulary, scores.chosen.copy()
    shown, judged = label_matrices(examples, vocabulary, judged_sets, implied=True)
    verdicts = [
        Example(one.photo, tuple(key for key, said in one.verdicts if said), "", one.verdicts)
        for one in examples
    ]
    confirmed, reviewed = label_matrices(verdicts, vocabulary, {})
    shown = with_broader(shown, vocabulary)
    absent = judged & ~shown
    absent |= (vocabulary.ancestor_matrix @ absent.T).T

    # Against a rival, what was said beats any score. Scores decide within a list that has both.
    found = with_broader(given, vocabulary) & ~absent
    ranked = Scores(scores.values * given + 2 * shown, found | shown, scores.sources)
    settle_exclusive(ranked, vocabulary)
    kept = ranked.chosen & (given | shown)
    kept[:, post.denied] = False
    standing = kept & ~shown & (scores.sources != post.broader_source)
    ruled_out = absent | (given & ~ranked.chosen)
    in_doubt = (standing & with_broader(ruled_out, vocabulary)).any(axis=1)
    for row in np.flatnonzero(in_doubt).tolist():
        values, photo = scores.values[row] * given[row], examples[row].photo
        standing[row, _baseless(photo, values, standing[row], ruled_out[row], vocabulary)] = False
    standing |= kept & shown
    scores.chosen[:] = kept & with_broader(standing, vocabulary)

    said = shown | judged | (given != scores.chosen)
    by_list = judged & ~reviewed & ~with_broader(confirmed, vocabulary)
    by_list |= ~judged & ~reviewed.any(axis=1, keepdims=True)
    scores.values[said | absent] = scores.chosen[said | absent]
    scores.sources[said] = np.where(by_list, first_source, first_source + 1)[said]


def _baseless(
    photo: Photo,
    values: NDArray[np.float32],
    standing: NDArray[np.bool_],
    ruled_out: NDArray[np.bool_],
    vocabulary: Vocabulary,
) -> list[int]:
    """The `standing` concepts that rested on a narrower one which is now ruled out.

    That shows in their scores, or in the words: a model that has learned the verdict may have let
    the narrower concept go and kept the others.
    """
    doubted, named = set(), set()
    for narrower in np.flatnonzero(ruled_out & (values > 0)).tolist():
        for column in vocabulary.ancestors[narrower]:
            # Given that the narrower one is absent, is it less likely than not?
            if values[column] - values[narrower] <= (1 - values[narrower]) / 2:
                doubted.add(column)
    terms = [*map(normalise, photo.tags), *text_terms(f"{photo.title}\n{photo.description}")]
    for reading in _reader(vocabulary).read([term for term in terms if term]):
        columns = [match.column for match in reading.matches if match.strength >= _NAMES_FROM]
        misled = {
            up for column in columns if ruled_out[column] for up in vocabulary.ancestors[column]
        }
        doubted |= misled
        named |= set(columns) - misled
    return [column for column in doubted - named if standing[column]]


@lru_cache(1)
def _reader(vocabulary: Vocabulary) -> TagReader:
    return TagReader(vocabulary)


def stages(example: Example, vocabulary: Vocabulary) -> list[Stage]:
    """The same in words, for an explanation."""
    name_of = dict(zip(vocabulary.keys, vocabulary.ids, strict=True))
    verdicts = dict(example.verdicts)
    listed = [name_of[key] for key in example.concepts if key in name_of and key not in verdicts]
    told = [Stage("labels", [f"its own list has {', '.join(listed) or 'nothing'}"])]
    notes = [
        f"{name_of[key]} was {'confirmed' if shown else 'rejected'}"
        for key, shown in example.verdicts
        if key in name_of
    ]
    return (told if example.judged else []) + ([Stage("verdicts", notes)] if notes else [])
