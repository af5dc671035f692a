"""The three faults that the MUFIN paper found in ImageCLEF's labels."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, triu

from photolore.evaluation.audit.report import Finding
from photolore.evaluation.audit.suspects import ScoredLabels
from photolore.vocabulary.model import Vocabulary

_ENOUGH_PHOTOS = 20
_USUALLY = 0.95
_OVERUSED_SHARE = 1 / 3
_LEAST_SKILL = 0.1


class Faults:
    def __init__(
        self, vocabulary: Vocabulary, photo_ids: Sequence[str], labels: ScoredLabels
    ) -> None:
        self._vocabulary, self._names = vocabulary, vocabulary.ids
        self._photo_ids = np.array(photo_ids, object)
        self._shown, self._judged, self._scores = labels.shown, labels.judged, labels.scores
        self._sparse = csc_array(labels.shown).astype(np.int32)
        self._uses = labels.shown.sum(0)
        self._together = (self._sparse.T @ self._sparse).tocsr()

    def nonsense(self) -> list[Finding]:
        return _worst_first(*self._clashes(), *self._lone_pairs(), *self._missing_broader())

    def inconsistency(self) -> list[Finding]:
        return _worst_first(*self._splits(), *self._broken_habits())

    def overuse(self) -> list[Finding]:
        """Very common, and either a matter of taste or unrelated to anything in the photos."""
        judged = self._judged.sum(0)
        skills = {
            column: self._skill(column)
            for column in np.flatnonzero(self._uses >= _ENOUGH_PHOTOS).tolist()
        }
        # If no concept can be predicted, the photos are too few or too bare to tell.
        can_tell = max(skills.values(), default=0) > 2 * _LEAST_SKILL
        found: list[Finding] = []
        for column, skill in skills.items():
            share = self._uses[column] / judged[column]
            if share < _OVERUSED_SHARE:
                continue
            if self._vocabulary.concepts[column].abstract:
                reason = "though it is an abstract concept"
            elif can_tell and skill < _LEAST_SKILL:
                reason = "and nothing in them tells which"
            else:
                continue
            why = f"{self._names[column]} is on {share:.0%} of the photos, {reason}"
            found += self._finding([column], why, self._rows(column))
        return _worst_first(*found)

    def _skill(self, column: int) -> float:
        """The share of the label's variance that the scores explain."""
        rows = self._judged[:, column]
        shown = self._shown[rows, column].astype(float)
        error = np.mean((self._scores[rows, column] - shown) ** 2)
        return 1 - error / shown.var() if shown.var() else 0

    def _clashes(self) -> Iterator[Finding]:
        pairs = set()
        for group in map(sorted, self._vocabulary.exclusive_columns):
            met = triu(self._together[group][:, group], 1)
            pairs |= {(group[a], group[b]) for a, b in zip(*met.coords, strict=True)}
        for one, other in sorted(pairs):
            why = f"{self._names[one]} and {self._names[other]} exclude each other"
            yield from self._finding([one, other], why, self._rows(one, other))

    def _lone_pairs(self) -> Iterator[Finding]:
        """The paper's own case: one person, who is both a man and a woman."""
        concepts = self._vocabulary.concepts
        alone = [
            at for at, one in enumerate(concepts) if one.cue == "one_person" and self._uses[at]
        ]
        for one, other in _opposite_people(self._vocabulary) if alone else ():
            for column in alone:
                names = [self._names[at] for at in (column, one, other)]
                why = "{} cannot be both {} and {}".format(*names)
                yield from self._finding([column, one, other], why, self._rows(column, one, other))

    def _missing_broader(self) -> Iterator[Finding]:
        for column in np.flatnonzero(self._uses).tolist():
            for above in self._vocabulary.ancestors[column]:
                why = f"{self._names[column]} implies {self._names[above]}, which is not labeled"
                yield from self._finding([column, above], why, self._without(column, above))

    def _broken_habits(self) -> Iterator[Finding]:
        """One concept nearly always brings another, which is otherwise the exception."""
        shares = self._uses / np.maximum(self._judged.sum(0), 1)
        met = self._together.tocoo()
        often = (met.data >= _ENOUGH_PHOTOS) & (met.row != met.col) & (shares[met.col] < 0.5)
        for one, other, both in zip(met.row[often], met.col[often], met.data[often], strict=True):
            rows = self._without(one, other)
            share = both / (both + len(rows))
            if share >= _USUALLY and other not in self._vocabulary.ancestors[one]:
                why = (
                    f"{self._names[one]} comes with {self._names[other]} on {both:,} photos,"
                    f" and without it on {len(rows):,}"
                )
                yield from self._finding([one, other], why, rows)

    def _splits(self) -> Iterator[Finding]:
        """The paper's own case: a body part is sometimes one person and sometimes none.

        Dogs are both indoors and outdoors too, but there the photos tell which.
        """
        pairs = {
            pair
            for group in self._vocabulary.exclusive_columns
            for pair in combinations(sorted(c for c in group if self._uses[c] >= _ENOUGH_PHOTOS), 2)
        }
        for one, other in sorted(pairs):
            rows = np.flatnonzero(self._shown[:, one] ^ self._shown[:, other])
            is_one = self._shown[rows, one]
            wrong = (self._scores[rows, one] > self._scores[rows, other]) != is_one
            counted = np.zeros((len(self._shown), 3), np.int32)
            counted[rows] = np.transpose([is_one, ~is_one, wrong])
            ones, others, errors = (self._sparse.T @ counted).T
            photos = np.maximum(ones + others, 1)
            elsewhere = (wrong.sum() - errors + 1) / (len(rows) - photos + 2)
            split = np.minimum(ones, others) >= np.maximum(_ENOUGH_PHOTOS / 2, photos / 5)
            for column in np.flatnonzero(
                split & (errors / photos > np.maximum(0.3, 2 * elsewhere))
            ):
                why = (
                    f"{self._names[column]} comes with {self._names[one]} on {ones[column]:,}"
                    f" photos and with {self._names[other]} on {others[column]:,},"
                    " and nothing in them tells which"
                )
                among = rows[self._shown[rows, column]]
                yield from self._finding([int(column), one, other], why, among)

    def _rows(self, column: int, *others: int) -> NDArray[np.intp]:
        """The photos that show all of these concepts."""
        rows = self._sparse.indices[self._sparse.indptr[column] : self._sparse.indptr[column + 1]]
        for other in others:
            rows = rows[self._shown[rows, other]]
        return rows

    def _without(self, column: int, other: int) -> NDArray[np.intp]:
        rows = self._rows(column)
        return rows[self._judged[rows, other] & ~self._shown[rows, other]]

    def _finding(self, columns: list[int], why: str, rows: NDArray[np.intp]) -> Iterator[Finding]:
        if len(rows):
            yield Finding([self._names[at] for at in columns], why, sorted(self._photo_ids[rows]))


def _worst_first(*findings: Finding) -> list[Finding]:
    return sorted(findings, key=lambda finding: (-len(finding.photos), finding.concepts))


def _opposite_people(vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """Pairs of concepts that WordNet has as opposite kinds of person."""
    from photolore.words.wordnet import wordnet

    columns_of: dict[str, set[int]] = {}
    for column, concept in enumerate(vocabulary.concepts):
        for alias in concept.aliases:
            columns_of.setdefault(alias.lower().replace(" ", "_"), set()).add(column)
    pairs = {
        (one, other)
        for word, columns in columns_of.items()
        for lemma in wordnet().lemmas(word, "n")[:2]
        if lemma.synset().lexname() == "noun.person"
        for opposite in lemma.antonyms()
        for one in columns
        for other in columns_of.get(opposite.name(), ())
    }
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
