"""Drafts a vocabulary from labeled photos: their concepts, telling tags, and relations."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.learning.counts import incidence
from photolore.vocabulary.model import Concept, Vocabulary
from photolore.vocabulary.source import alias_of, spelling_of
from photolore.vocabulary.structure import exclusive_groups

RELATED_WORDS = 10
_LEAST_TOGETHER = 3
_LEAST_LIFT = 1.5
# Labels have mistakes, so a concept implies another if this share of its photos has both.
_IMPLYING_SHARE = 0.98
_LEAST_PHOTOS = 10
_CHANCE = 0.001
# Two concepts exclude each other if they never meet, and by chance would meet this often.
_EXPECTED_MEETINGS = 10


class ListedPhoto(NamedTuple):
    """A photo with the full list of its concepts."""

    tags: Collection[str]
    concepts: Collection[str]


def draft_vocabulary(
    name: str, samples: Sequence[ListedPhoto], others: Iterable[str] = ()
) -> Vocabulary:
    """`others` are concepts that are known to exist, though no sample need show them."""
    written = Counter(chain(others, *(sample.concepts for sample in samples)))
    usual: dict[str, str] = {}
    for concept, _ in written.most_common():
        usual.setdefault(spelling_of(concept), concept.strip())
    id_of = {concept: usual[spelling_of(concept)] for concept in written if spelling_of(concept)}
    ids, shown = incidence([{id_of[c] for c in one.concepts if c in id_of} for one in samples])
    together = (shown.T @ shown).tocsr()
    related = _related(samples, ids, shown)
    broader = _broader(together, len(samples))
    concepts = {concept: Concept(concept) for concept in id_of.values()}
    for column, concept in enumerate(ids):
        above = tuple(ids[parent] for parent in broader[column])
        concepts[concept] = Concept(concept, related=related[column], broader=above)
    groups = exclusive_groups((ids[a], ids[b]) for a, b in _exclusive_pairs(together, len(samples)))
    in_order = sorted(set(id_of.values()), key=spelling_of)
    return Vocabulary(name, tuple(concepts[concept] for concept in in_order), tuple(groups))


def _related(
    samples: Sequence[ListedPhoto], ids: Sequence[str], shown: sparse.csr_array
) -> list[tuple[str, ...]]:
    """Each concept's tags, ranked by how surely they raise its chance."""
    tags, tagged = incidence([set(sample.tags) for sample in samples])
    together, uses = (shown.T @ tagged).tocsr(), tagged.sum(axis=0)
    related = []
    for column, share in enumerate((shown.sum(axis=0) / max(len(samples), 1)).tolist()):
        cells = slice(*together.indptr[column : column + 2])
        at, both = together.indices[cells], together.data[cells]
        surely = _at_least(both, uses[at])
        telling = (both >= _LEAST_TOGETHER) & (surely > min(_LEAST_LIFT * share, (1 + share) / 2))
        ranked = at[telling][np.lexsort((at[telling], -surely[telling]))][: RELATED_WORDS + 1]
        words = [tags[tag] for tag in ranked if tags[tag] != alias_of(ids[column])]
        related.append(tuple(words[:RELATED_WORDS]))
    return related


def _at_least(hits: NDArray[np.int64], tries: NDArray[np.int64]) -> NDArray[np.float64]:
    """The lower end of Wilson's interval for a share, at two standard errors."""
    return (hits + 2 - 2 * np.sqrt(hits * (1 - hits / tries) + 1)) / (tries + 4)


def _broader(together: sparse.csr_array, photos: int) -> list[list[int]]:
    sizes, cells = together.diagonal(), together.tocoo()
    own, other = sizes[cells.row], sizes[cells.col]
    implies = (own >= _LEAST_PHOTOS) & (other > own) & (cells.data >= _IMPLYING_SHARE * own)
    implies &= (other / max(photos, 1)) ** own < _CHANCE
    above: list[set[int]] = [set() for _ in sizes]
    for column, parent in zip(cells.row[implies], cells.col[implies].tolist(), strict=True):
        above[column].add(parent)
    return [sorted(parents.difference(*(above[one] for one in parents))) for parents in above]


def _exclusive_pairs(together: sparse.csr_array, photos: int) -> list[list[int]]:
    sizes = together.diagonal()
    common = np.flatnonzero(sizes * sizes.max(initial=0) >= _EXPECTED_MEETINGS * photos)
    apart = np.outer(sizes[common], sizes[common]) >= _EXPECTED_MEETINGS * photos
    apart &= together[common][:, common].toarray() == 0
    return common[np.argwhere(apart)].tolist()
