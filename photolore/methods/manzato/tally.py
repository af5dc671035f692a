"""Counts the paper's three tables, and which concepts were judged beside each tag and concept.

Tags are counted as written and filtered when a model is made, so that the filter's parameters can
change without counting again.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from xxhash import xxh3_64_intdigest

from photolore.learning.counts import Counts, incidence
from photolore.learning.dataset import Tally
from photolore.learning.examples import Example
from photolore.methods.manzato.matrices import row
from photolore.words.spelling import normalise

PAIRED_TAGS = 64
ALL_PHOTOS = "photos"
# A judging is a judged set's name or, for a verdict, that name, this mark and the concept's key.
VERDICT_MARK = ":"


def count(examples: Sequence[Example]) -> dict[str, Counts]:
    tags = _tags(examples)
    concepts = incidence([one.concepts for one in examples])
    judgings = incidence(list(map(_judgings, examples)))
    photos = incidence([(ALL_PHOTOS,)] * len(examples))
    pairs = _together(*[_paired(*tags)] * 2)
    return {
        "tags": _together(tags, photos),
        # Names are sorted, so a pair falls in the same cell whichever batch it comes in.
        "tag_tag": Counts(pairs.rows, pairs.columns, sparse.triu(pairs.values, 1, "csr")),
        "tag_concept": _together(tags, concepts),
        "concept_concept": _together(concepts, concepts),
        "tag_judged": _together(tags, judgings),
        "concept_judged": _together(concepts, judgings),
        "photos_judged": _together(photos, judgings),
    }


def _together(
    rows: tuple[list[str], sparse.csr_array], columns: tuple[list[str], sparse.csr_array]
) -> Counts:
    return Counts(rows[0], columns[0], (rows[1].T @ columns[1]).tocsr())


def _tags(examples: Sequence[Example]) -> tuple[list[str], sparse.csr_array]:
    names, tags = incidence([one.photo.tags for one in examples], normalise)
    return (names[1:], tags[:, 1:]) if names[:1] == [""] else (names, tags)


def _paired(names: list[str], tags: sparse.csr_array) -> tuple[list[str], sparse.csr_array]:
    paired = tags.copy()
    for photo in np.flatnonzero(np.diff(tags.indptr) > PAIRED_TAGS).tolist():
        hashes = [xxh3_64_intdigest(names[column].encode()) for column in row(tags, photo)]
        paired.data[tags.indptr[photo] + np.array(hashes, np.uint64).argsort()[PAIRED_TAGS:]] = 0
    paired.eliminate_zeros()
    return names, paired


def _judgings(example: Example) -> list[str]:
    verdicts = [f"{example.judged}{VERDICT_MARK}{key}" for key, _ in example.verdicts]
    return [example.judged, *verdicts] if example.judged else verdicts


TALLY = Tally("manzato", 1, count)
