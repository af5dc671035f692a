"""Section 4.3: each term votes for the most similar of its most frequent concepts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from photolore.methods.manzato.matrices import Cells, heaviest_in_rows, row, rows_of
from photolore.methods.manzato.nouns import senses_named, senses_of
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.similarity import Senses, resnik, wu_palmer
from photolore.methods.manzato.tables import Tables
from photolore.vocabulary.model import Concept, Vocabulary

_NO_VOTE, _NOT_WORKED_OUT = -1, -2


class Nearest(NamedTuple):
    """The candidate that is most like a term."""

    column: int
    resnik: float
    wu_palmer: float
    accepted: bool


class FrequentConcepts:
    def __init__(
        self, tables: Tables, terms: Sequence[str], vocabulary: Vocabulary, options: ManzatoOptions
    ) -> None:
        self._terms, self._vocabulary, self._options = terms, vocabulary, options
        shares = tables.tag_concept().astype(float)
        # This ranks as w(c, t) does, but a concept added later is not held to older photos.
        shares.data /= tables.judged_beside_tags().at(rows_of(shares), shares.indices) + 1
        self._candidates = heaviest_in_rows(shares, options.candidates if options.frequent else 0)
        self._candidates.resize((len(terms), len(vocabulary)))
        # Most terms are rare, so each is worked out when a photo first has it.
        self._vote_of = np.where(np.diff(self._candidates.indptr), _NOT_WORKED_OUT, _NO_VOTE)

    def votes(self, terms: Cells) -> Cells:
        """From the votes of each photo's terms to those for its concepts."""
        columns = self._votes_of(terms.columns)
        return terms._replace(columns=columns).only(columns != _NO_VOTE)

    def _votes_of(self, terms: NDArray[np.integer]) -> NDArray[np.int64]:
        for term in set(terms[self._vote_of[terms] == _NOT_WORKED_OUT].tolist()):
            nearest = self.nearest(term)
            self._vote_of[term] = nearest.column if nearest and nearest.accepted else _NO_VOTE
        return self._vote_of[terms]

    def nearest(self, term: int) -> Nearest | None:
        """Equation (2). Of candidates with equal Resnik similarity, the more frequent wins."""
        senses = tuple(senses_of(self._terms[term])[: self._options.tag_senses])
        concepts = self._vocabulary.concepts
        compared = {
            column: resnik(senses, theirs)
            for column in row(self._candidates, term)
            if senses and (theirs := _meanings(concepts[column]))
        }
        if not compared:
            return None
        column = max(compared, key=compared.__getitem__)
        closeness = max(starmap(wu_palmer, product(senses, _meanings(concepts[column]))))
        return Nearest(column, compared[column], closeness, closeness >= self._options.gamma)


@lru_cache(20_000)
def _meanings(concept: Concept) -> Senses:
    firsts = (sense for alias in concept.aliases for sense in senses_of(alias)[:1])
    return tuple(senses_named(concept.senses) or firsts)
