"""Section 4.3: each term votes for the most similar of its most frequent concepts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from photolore.methods.manzato.matrices import heaviest, row, rows_of
from photolore.methods.manzato.options import ManzatoOptions
from photolore.methods.manzato.similarity import Similarity, open_wordnet, similarity
from photolore.methods.manzato.tables import Tables
from photolore.vocabulary.model import Vocabulary

_NO_VOTE, _NOT_WORKED_OUT = -1, -2


class FrequentConcepts:
    def __init__(
        self, tables: Tables, terms: Sequence[str], vocabulary: Vocabulary, options: ManzatoOptions
    ) -> None:
        self._terms, self._vocabulary, self._options = terms, vocabulary, options
        shares = tables.tag_concept().astype(float)
        # This ranks as w(c, t) does, but a concept added later is not held to older photos.
        shares.data /= tables.judged_beside_tags().at(rows_of(shares), shares.indices) + 1
        self._candidates = heaviest(shares, options.candidates if options.frequent else 0)
        self._candidates.resize((len(terms), len(vocabulary)))
        # WordNet takes milliseconds a term, so each is worked out when a photo first has it.
        self._vote_of = np.where(np.diff(self._candidates.indptr), _NOT_WORKED_OUT, _NO_VOTE)
        if self._candidates.nnz:
            open_wordnet()

    def votes(self, tagged: sparse.csr_array) -> sparse.csr_array:
        """From the votes of each photo's terms to those for its concepts."""
        columns = self._votes_of(tagged.indices)
        cast = columns != _NO_VOTE
        where = rows_of(tagged)[cast], columns[cast]
        return sparse.csr_array(
            (tagged.data[cast], where), (tagged.shape[0], len(self._vocabulary))
        )

    def _votes_of(self, terms: NDArray[np.int32]) -> NDArray[np.int64]:
        for term in set(terms[self._vote_of[terms] == _NOT_WORKED_OUT].tolist()):
            nearest = self.nearest(term)
            self._vote_of[term] = nearest[0] if nearest and self.accepts(nearest[1]) else _NO_VOTE
        return self._vote_of[terms]

    def nearest(self, term: int) -> tuple[int, Similarity] | None:
        """The candidate with the highest Resnik similarity; of equals, the more frequent."""
        word, senses = self._terms[term], self._options.tag_senses
        compared = [
            (column, found)
            for column in row(self._candidates, term)
            if (found := similarity(word, senses, self._vocabulary.concepts[column]))
        ]
        return max(compared, key=lambda pair: pair[1].resnik, default=None)

    def accepts(self, found: Similarity) -> bool:
        return found.wu_palmer >= self._options.gamma  # (2)
