"""The keyworded photos that are searched: the labeled ones, then the references."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from itertools import islice

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from photolore.errors import UsageError
from photolore.events import Photo
from photolore.events.image_features import ImageFeatures
from photolore.learning.dataset import Dataset, batched
from photolore.learning.examples import Example
from photolore.methods.base import Fitting
from photolore.methods.mufin.labels import LabelRows
from photolore.methods.mufin.options import MufinOptions
from photolore.methods.mufin.relations import Linker
from photolore.methods.mufin.search import ImageIndex, Neighbours, SearchIndex, merged
from photolore.methods.mufin.terms import TermRows, Terms, photo_terms, with_parts

_BATCH = 1000
# Trials on labeled photos take at most this many, and this many photos times concepts.
_TRIAL_PHOTOS, _TRIAL_CELLS = 2000, 4_000_000


class Collection:
    """Rows are in the state's order, which does not depend on the order of learning."""

    def __init__(self, fitting: Fitting, linker: Linker) -> None:
        dataset = fitting.dataset
        self._options: MufinOptions = fitting.options
        self.image_model = _image_model(fitting)
        self.ids: list[str] = []
        self.trial: list[Example] = []
        """The first labeled photos, for fitting. The model empties it afterwards."""
        terms, words = TermRows(), TermRows()
        labeled_images, reference_images = ImageIndex(), ImageIndex()
        labels = LabelRows(dataset)
        for examples in batched(_labeled(dataset, self._options.collection), _BATCH):
            self._add(examples, terms, words, labeled_images)
            labels.add(examples)
            room = min(_TRIAL_PHOTOS, _TRIAL_CELLS // len(dataset.vocabulary)) - len(self.trial)
            self.trial += examples[:room]
        self.labels = labels.labels()
        self.labeled = len(self.ids)
        labeled_ids = set(self.ids)
        references = islice(dataset.reference_examples(), self._options.collection)
        for examples in batched((r for r in references if r.photo.id not in labeled_ids), _BATCH):
            self._add(examples, terms, words, reference_images)

        if not labeled_images.rows and not reference_images.rows:
            self.image_model = None
        self.terms, self.term_weights = list(terms.column_of), terms.matrix()
        self.contributions = linker.contributions(terms)
        self._column_of_word, self.words = words.column_of, list(words.column_of)
        self.word_weights = words.matrix()
        """Photos by `words`."""
        uses = np.bincount(self.word_weights.indices, minlength=len(self.words))
        self._idf = np.log1p(len(self.ids) / uses).astype(np.float32)
        texts = self._tf_idf(self.word_weights)
        self._labeled_index = SearchIndex(0, texts[: self.labeled], labeled_images)
        self._reference_index = SearchIndex(self.labeled, texts[self.labeled :], reference_images)

    def _add(
        self, examples: Sequence[Example], terms: TermRows, words: TermRows, images: ImageIndex
    ) -> None:
        seen = {}
        for example in examples:
            if features := self.usable(example.features):
                seen[len(self.ids)] = features
            self.ids.append(example.photo.id)
            said = photo_terms(example.photo, self._options.title_weight)
            terms.add(said)
            words.add(with_parts(said))
        if seen:
            images.add(list(seen), list(seen.values()))

    def usable(self, features: ImageFeatures | None) -> ImageFeatures | None:
        return features if features and features.model == self.image_model else None

    def search(
        self,
        terms: Sequence[Terms],
        image_features: Sequence[ImageFeatures | None],
        left_out: Sequence[int] | None = None,
    ) -> tuple[Neighbours, Neighbours]:
        """The nearest of all photos, and the nearest of the labeled ones."""
        options = self._options
        texts = self._tf_idf(TermRows(map(with_parts, terms)).matrix_over(self._column_of_word))
        usable = list(map(self.usable, image_features))
        labeled, references = (
            index.search(texts, usable, options.neighbours, options.text_weight, left_out)
            for index in (self._labeled_index, self._reference_index)
        )
        return merged(labeled, references), labeled

    def _tf_idf(self, words: csr_array) -> csr_array:
        texts = words.sorted_indices()
        texts.data *= self._idf[texts.indices]
        lengths = np.sqrt(texts.power(2).sum(axis=1))
        texts.data /= np.repeat(lengths, np.diff(texts.indptr))
        return texts


def _labeled(dataset: Dataset, most: int) -> Iterable[Example]:
    """A verdict sent with an id alone takes its words and image from the reference of that id."""
    bare = {e.photo.id for e in dataset.reviewed_examples() if e.photo == Photo(e.photo.id)}
    references = dataset.reference_examples() if bare else ()
    described = {one.photo.id: one for one in references if one.photo.id in bare}
    for example in islice(dataset.examples(), most):
        other = described.get(example.photo.id)
        yield replace(example, photo=other.photo, features=other.features) if other else example


def _image_model(fitting: Fitting) -> str | None:
    """The one model whose embeddings are compared."""
    if fitting.image_encoder:
        if not find_spec("faiss"):
            raise UsageError("mufin needs faiss for images: pip install 'photolore[vision]'")
        return fitting.image_encoder.model
    if not find_spec("faiss"):
        return None
    held = Counter(_held_models(fitting.dataset, fitting.options.collection))
    return max(sorted(held), key=held.__getitem__, default=None)


def _held_models(dataset: Dataset, most: int) -> Iterator[str]:
    for examples in (dataset.examples(), dataset.reference_examples()):
        yield from (one.features.model for one in islice(examples, most) if one.features)
