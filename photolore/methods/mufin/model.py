"""The paper's figure 2: search, keywords, concepts, further sources, confidence, conflicts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from photolore.events import Explanation, Photo
from photolore.events.image_features import ImageFeatures
from photolore.methods.base import Fitting, Model, Scores
from photolore.methods.exif_features import FACE_CUES, exif_features
from photolore.methods.mufin.collection import Collection
from photolore.methods.mufin.confidence import Confidence, Matrix, Ontology
from photolore.methods.mufin.explaining import Explainer
from photolore.methods.mufin.keywords import Keywords
from photolore.methods.mufin.options import RUNS, MufinOptions
from photolore.methods.mufin.relations import Weighing, linker_of, select_relations
from photolore.methods.mufin.rules import Rules
from photolore.methods.mufin.search import SearchResult
from photolore.methods.mufin.terms import TermRows, photo_terms
from photolore.vocabulary.model import CUES

SOURCES = ("keywords", "neighbours", "faces", "exif", "rules", "broader")
_KEYWORDS, _NEIGHBOURS, _FACES, _EXIF, _RULES, _BROADER = range(len(SOURCES))

# These were chosen on MIRFLICKR's training photos.
# A photo's own words count as one more neighbour of this weight, and never below this share.
_OWN_WEIGHT, _OWN_SHARE = 0.15, 0.1
# A neighbour weighs its similarity to this power: sharing some words proves little.
_WORDS_POWER, _IMAGE_POWER = 5, 1.5
# A keyword on a third of the neighbours gives a score of 1 - 1/e.
_GAIN = 3.0
# Among the labeled neighbours' votes, the keywords' score has this weight.
_KEYWORD_VOTES = 0.5
# The surest cue moves a score this far towards 1, or towards 0.
_FOR, _AGAINST = 0.7, 0.3


class Mufin(Model):
    sources = SOURCES

    def __init__(self, fitting: Fitting) -> None:
        self.options: MufinOptions = fitting.options
        self.vocabulary = vocabulary = fitting.dataset.vocabulary
        self.run = RUNS[self.options.preset]
        self.linker = linker_of(vocabulary)
        self.collection = collection = Collection(fitting, self.linker)
        self.keywords = Keywords(collection)
        self.rules, self.ontology = Rules(collection, vocabulary), Ontology(vocabulary)
        cued = {at: cue for at, cue in vocabulary.cued.items() if cue in self.run.cues}
        self._cued, self._cues = list(cued), [CUES.index(cue) for cue in cued.values()]
        self._cue_sources = [_FACES if cue in FACE_CUES else _EXIF for cue in cued.values()]
        self._learn_from_trials()

    def _learn_from_trials(self) -> None:
        """Annotate labeled photos, each left out of its own search, and see what was right."""
        collection = self.collection
        examples, collection.trial = collection.trial, []
        photos = [example.photo for example in examples]
        image_features = [example.features for example in examples]
        shown, judged = collection.labels.of(slice(len(examples)))
        rows = range(len(examples))
        by_words = self._search(photos, [None] * len(photos), rows)
        by_image = self._search(photos, image_features, rows) if any(image_features) else by_words
        logged = by_image.shares @ collection.contributions
        logged += by_image.own * by_image.own_shares
        self.relation_weights = select_relations(logged, shown, judged)
        self._weighed = Weighing(self.relation_weights)
        self._relevance = self._weighed(collection.contributions)
        # Lookalikes are better witnesses than namesakes, so each kind of search has its curve.
        seen = by_image.seen[:, None]
        self._confidence = [
            Confidence(self._steps(found)[0][-1], shown, counted, self.run.concept_specific)
            for found, counted in ((by_words, judged), (by_image, judged & seen))
        ]

    def score(
        self, photos: Sequence[Photo], image_features: Sequence[ImageFeatures | None] | None
    ) -> Scores:
        found = self._search(photos, image_features or [None] * len(photos))
        steps, sources = self._steps(found)
        values, _ = self._finish(found, steps[-1], sources)
        scores = Scores(values, values >= self.options.threshold, sources)
        if self.options.keywords:
            scores.keywords = self.keywords.of(found.shares, self.options.keywords)
        return scores

    def explain(self, photo: Photo, features: ImageFeatures | None) -> Explanation:
        found = self._search([photo], [features])
        steps, sources = self._steps(found)
        values, conflicts = self._finish(found, steps[-1], sources)
        explainer = Explainer(
            self.options, self.linker, self.collection, self.keywords, self.relation_weights
        )
        return explainer.explain(found, [step[0] for step in steps], values[0], conflicts)

    def _search(
        self,
        photos: Sequence[Photo],
        image_features: Sequence[ImageFeatures | None],
        left_out: Sequence[int] | None = None,
    ) -> SearchResult:
        title_weight = self.options.title_weight
        terms = [photo_terms(photo, title_weight, self.run.exif_text) for photo in photos]
        nearest, labeled = self.collection.search(terms, image_features, left_out)
        seen = np.array(
            [self.collection.usable(features) is not None for features in image_features], bool
        )
        power = np.where(seen, _IMAGE_POWER, _WORDS_POWER).astype(np.float32)[:, None]
        weights = nearest.similarity**power
        closeness = np.maximum(1 - (1 - labeled.similarity) / self.options.radius, 0)
        total = weights.sum(1, keepdims=True) + _OWN_WEIGHT
        shares = _spread(weights / total, nearest.rows, len(self.collection.ids))
        own_shares = _OWN_SHARE + _OWN_WEIGHT / total
        own = self.linker.contributions(TermRows(terms))
        ballots = _spread(closeness**power, labeled.rows, self.collection.labeled)
        return SearchResult(
            photos, image_features, seen, terms, nearest, ballots, shares, own, own_shares
        )

    def _steps(self, found: SearchResult) -> tuple[list[Matrix], NDArray[np.uint8]]:
        """The scores after keywords, labeled neighbours, cues and rules; and what found each."""
        relevance = found.shares @ self._relevance
        relevance += self._weighed(found.own) * found.own_shares
        by_keywords = -np.expm1(-_GAIN * relevance.toarray())
        inherited = self.ontology.with_broader(by_keywords)
        sources = np.where(inherited > 1.5 * by_keywords, _BROADER, _KEYWORDS).astype(np.uint8)

        voted = inherited
        if self.run.labeled_search and self.collection.labeled:
            ayes, votes = self.collection.labels.votes(found.ballots)
            voted = (_KEYWORD_VOTES * inherited + ayes) / (_KEYWORD_VOTES + votes)
            sources[voted > inherited] = _NEIGHBOURS

        cued = voted.copy()
        if self._cued:
            evidence = exif_features(found.photos, found.image_features)[:, self._cues]
            before = voted[:, self._cued]
            change = evidence * np.where(evidence > 0, _FOR * (1 - before), _AGAINST * before)
            cued[:, self._cued] = before + change
            sources[:, self._cued] = np.where(
                change > before, self._cue_sources, sources[:, self._cued]
            )

        inferred = self.rules.infer(cued)
        sources[inferred > cued] = _RULES
        return [inherited, voted, cued, np.maximum(cued, inferred)], sources

    def _finish(
        self, found: SearchResult, scores: Matrix, sources: NDArray[np.uint8]
    ) -> tuple[Matrix, list[tuple[int, int, int]]]:
        confidence = np.empty_like(scores)
        for rows, curve in zip((~found.seen, found.seen), self._confidence, strict=True):
            confidence[rows] = curve(scores[rows])
        values = self.ontology.with_broader(confidence)
        sources[(values > confidence) & (confidence < self.options.threshold)] = _BROADER
        conflicts = self.ontology.conflicts(values)
        for row, column, _ in conflicts:
            values[row, column] = 0
        return values, conflicts


def _spread(weights: Matrix, columns: NDArray[np.intp], width: int) -> csr_array:
    """Each row's weights, put at their columns."""
    kept = weights > 0
    bounds = np.concatenate([[0], np.cumsum(kept.sum(1))])
    # With wider indices than a table has, SciPy would copy the table's for each product.
    places = columns[kept].astype(np.int32), bounds.astype(np.int32)
    return csr_array((weights[kept], *places), (len(weights), width))
