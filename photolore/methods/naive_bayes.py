"""Manzato's baseline: tag enrichment, then a multinomial naive Bayes classifier a concept."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from photolore.events import Explanation, Photo, Stage
from photolore.events.image_features import ImageFeatures
from photolore.methods.base import Fitting, Method, Model, Scores, evidence_of
from photolore.methods.manzato.filtering import TagFilter
from photolore.methods.manzato.folksonomy import Folksonomy
from photolore.methods.manzato.matrices import Cells, cells
from photolore.methods.manzato.options import TagOptions
from photolore.methods.manzato.tables import Tables
from photolore.methods.manzato.tally import TALLY

_CONCEPTS_EXPLAINED = 10


class NaiveBayesOptions(TagOptions, frozen=True, kw_only=True):
    smoothing: Annotated[
        float, Meta(ge=1e-6, le=1e6, description="What is added to each count of a tag.")
    ] = 0.3


class NaiveBayesModel(Model):
    """A term's weight for a concept is log P(term | concept) - log P(term | not concept).

    Terms by concepts would be too large a matrix, so it is held as the weight of a term that was
    never seen with the concept, which is shared by a cohort of concepts, plus sparse differences.
    A term counts for a concept only if it was on a photo where that concept was judged.
    """

    sources = ("naive-bayes",)

    def __init__(self, fitting: Fitting) -> None:
        options: NaiveBayesOptions = fitting.options
        vocabulary, alpha = fitting.dataset.vocabulary, options.smoothing
        tag_filter = TagFilter(vocabulary, options)
        tables = Tables(fitting.dataset, tag_filter, options.model_tags)
        self._ids = vocabulary.ids
        self._folksonomy = Folksonomy(tables, tag_filter, options)

        shown, photos = tables.concept_concept().diagonal(), tables.judged_photos()
        odds = (shown + alpha) / (photos - shown + alpha)
        self._prior = np.where(shown > 0, np.log(odds), -np.inf).astype(np.float32)

        together, judged = tables.tag_concept(), tables.judged_beside_tags()
        rows, columns = (together + judged.verdicts).nonzero()
        with_it = cells(together, rows, columns)
        without = judged.at(rows, columns) - with_it
        seen = judged.by_cohort > 0
        by_verdict_only = ~seen[rows, judged.cohort_of[columns]]
        terms = seen.sum(axis=0)[judged.cohort_of]
        terms += np.bincount(columns[by_verdict_only], minlength=len(vocabulary))
        spread, positive = alpha * np.maximum(terms, 1), together.sum(axis=0)
        scale = np.log((judged.by_concept() - positive + spread) / (positive + spread))
        apart = np.log(alpha / (judged.by_cohort + alpha))
        differences = np.log((with_it + alpha) / (without + alpha))
        differences += by_verdict_only * scale[columns] - apart[rows, judged.cohort_of[columns]]

        unlearned = len(self._folksonomy.terms) - len(tables.terms)
        self._apart, self._seen = (
            np.pad(part.astype(np.float32), ((0, unlearned), (0, 0))) for part in (apart, seen)
        )
        self._scale, self._cohort_of = scale.astype(np.float32), judged.cohort_of
        shape = (len(self._apart), len(vocabulary))
        self._differences = sparse.csr_array((differences, (rows, columns)), shape, np.float32)

    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        terms = self._folksonomy.read(photos).weighed(own=1)
        with np.errstate(over="ignore"):  # several times as fast as `expit`
            values = 1 / (1 + np.exp(-self._prior - self._weights(terms, len(photos))))
        return Scores(values, values > 0.5, np.zeros(values.shape, np.uint8))

    def _weights(self, terms: Cells, height: int) -> NDArray[np.float32]:
        """The sum of the weights of each row's terms."""
        ones = terms.values.astype(np.float32), (terms.rows, terms.columns)
        tagged = sparse.csr_array(ones, (height, len(self._apart)))
        weights = (tagged @ self._differences).toarray()
        weights += (tagged @ self._apart).take(self._cohort_of, 1)
        weights += (tagged @ self._seen).take(self._cohort_of, 1) * self._scale
        return weights

    def explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        tagged = self._folksonomy.read([photo])
        terms, words = np.sort(tagged.weighed(own=1).columns), self._folksonomy.terms
        weights = self._weights(
            Cells(np.arange(len(terms)), terms, np.ones_like(terms)), len(terms)
        )
        log_odds = weights.sum(axis=0) + self._prior
        explained = max(_CONCEPTS_EXPLAINED, np.count_nonzero(log_odds > 0))
        notes, evidence = [], []
        for column in np.argsort(-log_odds, kind="stable")[:explained].tolist():
            if np.isfinite(log_odds[column]):
                name, before, after = self._ids[column], self._prior[column], log_odds[column]
                notes.append(
                    f"{name}: {expit(before):.2f} before the tags, {expit(after):.2f} after"
                )
                cues = zip([words[term] for term in terms], weights[:, column], strict=True)
                evidence.append(evidence_of(name, cues))
        stages = [*self._folksonomy.explain(photo, tagged), Stage("classify", notes)]
        return Explanation(stages, evidence)


METHOD = Method("naive-bayes", 1, NaiveBayesOptions, TALLY, NaiveBayesModel)
