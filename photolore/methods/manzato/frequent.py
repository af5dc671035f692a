"""Section 4.3: each term votes for the most similar of its most frequent concepts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from photolore.learning.counts import row_numbers
from photolore.methods.manzato.matrices import Cells, heaviest_in_rows, row
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.similarity import open_wordnet, resnik, wu_palmer
from photolore.methods.manzato.tables import Tables
from photolore.vocabulary.model import Vocabulary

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
        shares.data /= tables.judged_beside_tags().at(row_numbers(shares), shares.indices) + 1
        self._candidates = heaviest_in_rows(shares, options.candidates if options.frequent else 0)
        self._candidates.resize((len(terms), len(vocabulary)))
        # WordNet takes milliseconds a term, so each is worked out when a photo first has it.
        self._vote_of = np.where(np.diff(self._candidates.indptr), _NOT_WORKED_OUT, _NO_VOTE)

    def warm_up(self) -> None:
        if self._candidates.nnz:
            open_wordnet()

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
        word, senses = self._terms[term], self._options.tag_senses
        concepts = self._vocabulary.concepts
        compared = {
            column: similarity
            for column in row(self._candidates, term)
            if (similarity := resnik(word, senses, concepts[column])) is not None
        }
        if not compared:
            return None
        column = max(compared, key=compared.__getitem__)
        closeness = wu_palmer(word, senses, concepts[column])
        return Nearest(column, compared[column], closeness, closeness >= self._options.gamma)
