"""The free-text annotation: the commonest words of a photo's neighbours."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from photolore.events import Keyword
from photolore.methods.mufin.collection import Collection
from photolore.methods.mufin.terms import is_keyword


class Keywords:
    def __init__(self, collection: Collection) -> None:
        kept = sorted((word, at) for at, word in enumerate(collection.words) if is_keyword(word))
        self._words = [word for word, _ in kept]
        self._weights = collection.word_weights[:, [at for _, at in kept]]

    def of(self, shares: csr_array, most: int) -> list[list[Keyword]]:
        """A keyword's confidence is the share of the neighbours that have it."""
        frequencies = shares @ self._weights
        listed = []
        for low, high in pairwise(frequencies.indptr.tolist()):
            columns, amounts = frequencies.indices[low:high], frequencies.data[low:high]
            best = np.lexsort((columns, -amounts))[:most]
            confidences = (amounts[best].astype(float) / amounts.max(initial=1)).round(4).tolist()
            words = [self._words[column] for column in columns[best]]
            listed.append(list(map(Keyword, words, confidences)))
        return listed
